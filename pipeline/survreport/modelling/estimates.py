"""Recording estimates and tests, and comparing values of a variable within a model."""

from collections.abc import Iterator, Mapping
from typing import SupportsFloat

import numpy as np

from survreport.arrays import Floats
from survreport.modelling.modeller import Model, Test
from survreport.results import At, Key, NotEstimable, Where
from survreport.results.declared.models import typical
from survreport.stats.imputation.pooling import Pooled
from survreport.stats.inference import Estimate
from survreport.study import Study
from survreport.study.terms import (
    Level,
    Term,
    Terms,
    VariableNames,
    main_effects,
    partners_of,
    terms_with,
    variables_of,
)

Statistics = dict[str, SupportsFloat | NotEstimable]
Estimated = Estimate | NotEstimable
# The estimate for each level of a variable, at each value of its modifiers.
Effects = dict[tuple[str, At], Estimated]


def ratio_values(estimate: Estimated, study: Study, ratio: str = "hr") -> Statistics:
    """A log ratio and the ratio itself, with Wald limits."""
    if isinstance(estimate, NotEstimable):
        return dict.fromkeys(("coef", "se", ratio, "lower", "upper", "p"), estimate)
    with np.errstate(over="ignore"):
        value, lower, upper = np.exp([estimate.value, *estimate.limits(study.settings.confidence)])
    values: Statistics = {"coef": estimate.value, "se": estimate.se, ratio: value, "lower": lower, "upper": upper}
    return values | verdict(estimate.p, study.settings.alpha) | missing_information(estimate)


def missing_information(estimate: Estimate | None, name: str = "missing_information") -> Statistics:
    return {name: estimate.missing_information} if isinstance(estimate, Pooled) else {}


def test_statistics(test: Test) -> Statistics:
    if isinstance(test, NotEstimable):
        return dict.fromkeys(("chisq", "df", "p"), test)
    return {"chisq": test.chisq, "df": test.df, "p": test.p}


def test_values(test: Test, threshold: float, flag: str = "significant") -> Statistics:
    passes = not isinstance(test, NotEstimable) and test.p < threshold
    return test_statistics(test) | {"threshold": threshold, flag: passes}


def verdict(p: float, threshold: float, flag: str = "significant") -> Statistics:
    return {"p": p, "threshold": threshold, flag: p < threshold}


def estimate_of(model: Model, contrast: Floats, *, unique: bool = False) -> Estimated:
    if not len(model.modeller.sets.event_rows):
        return NotEstimable.NO_EVENTS if len(model.cohort) else NotEstimable.NO_ROWS
    return model.fit.estimate(contrast, unique=unique) if contrast.any() else NotEstimable.ALIASED


def coefficients(model: Model, *terms: Term) -> Iterator[tuple[Term, Level, Estimated]]:
    """The term, level and estimate of each column of these terms, or of all."""
    for column, (term, level) in enumerate(model.labels):
        if not terms or term in terms:
            estimate = estimate_of(model, np.eye(1, len(model.labels), column)[0])
            empty = estimate is NotEstimable.ALIASED and level and not model.fit.columns.centre[column]
            yield term, level, NotEstimable.NO_ROWS if empty else estimate


def typical_value(model: Model, name: str) -> float:
    """The reference level or the median."""
    coding = model.modeller.codings.coding(name)
    return coding.reference if coding.info.is_factor else coding.quartiles["q50"]


def reference_value(model: Model, name: str) -> float:
    """What a variable's other values are compared with: a curve's declared `reference`, or else the typical value."""
    declared = model.cohort.variables[name].reference
    return typical_value(model, name) if declared is None else declared


def rows_varying(
    model: Model, name: str, values: Floats, held: Mapping[str, float] | None = None, terms: Terms = ()
) -> dict[str, Floats]:
    """One row for each value of a variable, with the others `held` or typical; or just those others in `terms`."""
    fixed = {other: typical_value(model, other) for other in variables_of(terms or model.terms)} | dict(held or {})
    return {other: np.full(len(values), float(value)) for other, value in fixed.items()} | {name: values}


def comparisons(model: Model, name: str, held: Mapping[str, float] | None = None) -> dict[str, Floats]:
    """Contrasts: each level with the reference, one step of a line, or a curve's quartiles with its reference."""
    coding = model.modeller.codings.coding(name)
    info, origin = coding.info, reference_value(model, name)
    if info.is_factor:
        targets = {code: float(i) for i, code in enumerate(info.levels) if i != coding.reference}
    elif coding.curved:
        targets = {label: coding.quartiles[label] for label in ("q25", "q75")}
    else:
        origin, targets = (1.0, {"": float(np.exp(info.per))}) if info.log else (0.0, {"": info.per})
    # Only the terms that hold this variable differ between the rows.
    own, values = terms_with(model.terms, name), np.array([origin, *targets.values()])
    contrasts = np.zeros((len(targets), len(model.labels)))
    x = model.modeller.codings.matrix(own, rows_varying(model, name, values, held, own))
    contrasts[:, model.columns_of(*own)] = (x[:, 1:] - x[:, :1]).T
    return dict(zip(targets, contrasts, strict=True))


def reported(model: Model, key: Key, *terms: Term) -> Iterator[tuple[Key, Floats, Estimated]]:
    """The key, contrast and estimate of each ratio that is given for these terms, or for all.

    A curve's coefficients mean nothing singly, and one that interacts with a measurement holds where that is zero.
    Such variables are also compared at typical values, under `<analysis>_typical`.
    """
    columns = model.columns_of(*(terms or model.terms))
    for column, (term, level, estimate) in zip(columns, coefficients(model, *terms), strict=True):
        yield key._replace(term=term, level=level), np.eye(1, len(model.labels), column)[0], estimate
    for name in main_effects(terms or model.terms):
        measured = any(not model.cohort.variables[partner].is_factor for partner in partners_of(model.terms, name))
        if measured or model.modeller.codings.coding(name).curved:
            for level, contrast in comparisons(model, name).items():
                place = key._replace(analysis=typical(key.analysis), term=name, level=level)
                yield place, contrast, estimate_of(model, contrast, unique=measured)


def modifier_values(model: Model, name: str) -> dict[str, float]:
    coding = model.modeller.codings.coding(name)
    return {code: float(i) for i, code in enumerate(coding.info.levels)} if coding.info.is_factor else coding.quartiles


def effects(model: Model, name: str, modifiers: VariableNames = ()) -> Effects:
    """A variable's log ratios by level and, with modifiers, at each level or quartile of each."""
    points: dict[At, dict[str, float]] = {
        Where(m, label): {m: value} for m in modifiers for label, value in modifier_values(model, m).items()
    }
    return {
        (level, at): estimate_of(model, contrast, unique=bool(modifiers))
        for at, held in (points or {"": {}}).items()
        for level, contrast in comparisons(model, name, held).items()
    }
