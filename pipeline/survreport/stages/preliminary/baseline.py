"""The subjects at the start of follow-up: the baseline table, and how the variables go together."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.subjects import Subjects
from survreport.modelling.units import as_sampled
from survreport.results import At, Finding, Key, NotEstimable, Output, VariableInfo, Where, numbers
from survreport.stages.context import Analysis
from survreport.stages.preliminary.groups import Grouping
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.balance.baseline_table import (
    Associations,
    moments,
    quantiles,
    standardised_difference,
    standardised_difference_of_shares,
)
from survreport.stats.inference import ChiSquare
from survreport.study.limits import FEWEST_SUBJECTS, LEVELS
from survreport.study.terms import Product

IMBALANCE = 0.1
STRONG_CORRELATION = 0.8
# Among more candidates, only so many of the strong correlations are kept.
MOST_CORRELATED, MOST_STRONG_PAIRS = 40, 20


@stage(honours=WEIGHTED)
def baseline_table(analysis: Analysis) -> Iterator[Output]:
    """Describe each variable overall and by treatment or exposure, with standardised differences."""
    cohort, focus = analysis.cohort, analysis.study.focus
    subjects = Subjects(cohort)
    columns: dict[At, Ints] = {}
    if focus:
        grouping = Grouping.by(focus, subjects)
        # An exposure that changes is tabulated by the level at which each subject ends.
        code = grouping.code[subjects.last_rows]
        columns = {Where(focus, level): subjects.first_rows[code == i] for i, level in enumerate(grouping.levels)}
    yield from _table(cohort, {"": subjects.first_rows, **columns}, focus)
    for name, variable in cohort.variables.items():
        if len(columns) > 1 and name != focus and len(variable.levels) <= LEVELS:
            yield _imbalance(variable, [_Known.of(cohort, name, rows) for rows in columns.values()])
    if analysis.external is not None:
        yield from _table(analysis.external, {"external": Subjects(analysis.external).first_rows}, focus)


class _Known(NamedTuple):
    """The values that some rows have of a variable."""

    values: Floats
    weights: Floats | None

    @classmethod
    def of(cls, cohort: Cohort, name: str, rows: Ints) -> "_Known":
        values, weights = cohort.values[name][rows], cohort.weights_of(rows)
        known = ~np.isnan(values)
        return cls(values[known], None if weights is None else weights[known])

    def shares(self, variable: VariableInfo) -> Floats:
        totals = np.bincount(self.values.astype(np.intp), self.weights, len(variable.levels))
        return totals / (totals.sum() or np.nan)


def _table(cohort: Cohort, columns: dict[At, Ints], focus: str | None) -> Iterator[Output]:
    # The whole, less the other columns, would give away the mean of a few subjects.
    telling = set()
    for name, values in cohort.values.items():
        sizes = [np.count_nonzero(~np.isnan(values[rows])) for at, rows in columns.items() if at]
        if 0 < sum(size for size in sizes if size < FEWEST_SUBJECTS) < FEWEST_SUBJECTS:
            telling.add(name)
    for at, rows in columns.items():
        yield numbers(Key("baseline", at=at), {"n": len(rows)})
        for name in cohort.values:
            if name != focus:
                known = _Known.of(cohort, name, rows)
                yield from _describe(cohort.variables[name], known, len(rows), at, name in telling and not at)


def _describe(variable: VariableInfo, found: _Known, rows: int, at: At, without_moments: bool) -> Iterator[Output]:
    known = found.values
    key = Key("baseline", term=variable.name, at=at)
    yield numbers(key, {"n": len(known), "missing": rows - len(known)})
    if len(variable.levels) > LEVELS:
        return
    if variable.is_factor:
        counts = np.bincount(known.astype(np.intp), minlength=len(variable.levels))
        for level, count, share in zip(variable.levels, counts, found.shares(variable), strict=True):
            yield numbers(key._replace(level=level), {"n": count, "share": share}, NotEstimable.NO_ROWS)
        return
    names = ("mean", "sd", "q25", "median", "q75")
    summary = np.full(len(names), np.nan)
    if len(known) >= FEWEST_SUBJECTS:
        mean, variance = moments(*found)
        summary[:] = mean, variance**0.5, *quantiles(known, [0.25, 0.5, 0.75], found.weights)
    if without_moments:
        summary[:2] = np.nan
    why = NotEstimable.FEW_SUBJECTS if len(known) else NotEstimable.NO_ROWS
    yield numbers(key, dict(zip(names, summary, strict=True)), why)


def _imbalance(variable: VariableInfo, columns: list[_Known]) -> Output:
    key = Key("baseline", term=variable.name)
    groups = [known for known in columns if len(known.values) > 1]
    if len(groups) < 2:
        return numbers(key, {"smd": NotEstimable.ONE_GROUP, "imbalanced": False})
    if variable.is_factor:
        shares = [known.shares(variable) for known in groups]
        smd = standardised_difference_of_shares(np.array(shares))
    else:
        origin = groups[0].values[0]
        smd = standardised_difference(*np.array([moments(known.values - origin, known.weights) for known in groups]).T)
    return numbers(key, {"smd": smd, "imbalanced": smd > IMBALANCE})


@stage(honours=WEIGHTED)
def associations(analysis: Analysis) -> Iterator[Output]:
    """Relate each confounder to the exposure, or the candidates to each other, on the subjects complete for all."""
    study, cohort = analysis.study, analysis.cohort
    names = (study.exposure, *study.others) if study.exposure else study.others
    if study.type in ("rct", "description") or len(names) < 2:
        return
    subjects = Subjects(cohort)
    rows = {name: subjects.last_rows if name == study.exposure else subjects.first_rows for name in names}
    values = [cohort.values[name][rows[name]] for name in names]
    complete = np.flatnonzero(~np.logical_or.reduce([np.isnan(column) for column in values]))
    if not len(complete):
        return
    columns = [_columns(cohort.variables[name], column[complete]) for name, column in zip(names, values, strict=True)]
    related = Associations(columns, cohort.weights_of(subjects.first_rows[complete]))
    if study.exposure:
        for position, name in enumerate(study.others, 1):
            strength, chisq, df = related.between(0, position)
            test = ChiSquare(chisq, df)
            if (study.cluster or study.weights) and cohort.cluster is not None and df:
                units = as_sampled(cohort, cohort.cluster[subjects.first_rows[complete]])
                test = related.robust_test(0, position, units)
            found = {"n": len(complete), "strength": strength, "chisq": test.chisq, "df": test.df, "p": test.p}
            yield numbers(Key("exposure_association", term=name), found, NotEstimable.ONE_GROUP)
        return
    yield numbers(Key("correlation"), {"n": len(complete), "threshold": STRONG_CORRELATION})
    pairs = list(combinations(range(len(names)), 2))
    if len(names) > MOST_CORRELATED:
        pairs = related.strongest_pairs(STRONG_CORRELATION)[:MOST_STRONG_PAIRS]
    for one, other in pairs:
        key, strength = Key("correlation", term=Product(names[one], names[other])), related.between(one, other)[0]
        yield numbers(key, {"strength": strength}, NotEstimable.ONE_GROUP)
        if abs(strength) >= STRONG_CORRELATION:
            yield Finding("correlated_candidates", key, (names[one], names[other]), failed=False)


def _columns(variable: VariableInfo, values: Floats) -> Floats:
    if variable.is_factor:
        return (values == np.arange(1, len(variable.levels))[:, None]).astype(float)
    return (np.log(values) if variable.log else values)[None]
