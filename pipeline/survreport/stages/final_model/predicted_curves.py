"""Curves that the final model predicts: for declared patterns, and standardised over the cohort."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats
from survreport.data.variables import pattern_value
from survreport.modelling.absolute_risk import Risks
from survreport.modelling.coding import Values
from survreport.modelling.estimates import Statistics, estimate_of, verdict
from survreport.modelling.subjects import Subjects, origin_of
from survreport.results import Figure, Key, NotEstimable, Output, Panel, Series, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.disclosure import shared_grid
from survreport.stages.recording.plotting import series, spread_evenly
from survreport.stages.stage import UNWEIGHTED, stage
from survreport.stats.absolute_risk.predicted import MeanSurvival
from survreport.stats.curves.kaplan_meier import count_limits, limits
from survreport.stats.inference import Estimate
from survreport.study.terms import partners_of, variables_of

CURVE_POINTS = 120
# A drawn curve is averaged over this many rows, spread evenly by risk. Reported numbers use every row.
CURVE_ROWS = 2000


@stage(honours=UNWEIGHTED, asked=lambda study: study.patterns)
def patterns(analysis: Analysis) -> Iterator[Output]:
    """Predict survival for each declared pattern."""
    study, risks = analysis.study, analysis.final_risks
    if not risks:
        return
    variables, times, curves = analysis.cohort.variables, np.array(analysis.description.times), []
    for title, pattern in study.patterns.items():
        row = {name: np.array([pattern_value(variables[name], typed)]) for name, typed in pattern.items()}
        key, strata = Key("prediction", "final", level=title), risks.strata_of(row)
        if strata is not None and strata[0] < 0:
            yield from (numbers(key._replace(at=at_time(t)), {_quantity(risks): NotEstimable.NO_ROWS}) for t in times)
            continue
        last = risks.last_time(None if strata is None else int(strata[0]))
        yield from _at_times(analysis, risks, key, risks.mean_survival(row, times), last)
        curves.append(_curve(analysis, risks, row, last, role=title))
    if curves:
        yield Figure("patterns", (Panel("time", _axis(risks), tuple(curves)),))


@stage(honours=UNWEIGHTED)
def standardised_curves(analysis: Analysis) -> Iterator[Output]:
    """Average the predicted curves with everyone set to each value of the exposure."""
    study, risks, exposure = analysis.study, analysis.final_risks, analysis.focus
    if not risks:
        return
    model, times, last = risks.model, np.array(analysis.description.times), risks.last_time()
    coding, cohort = model.modeller.codings.coding(exposure), model.cohort
    settings = dict(coding.quartiles)
    if coding.info.is_factor:
        present = np.unique(cohort.values[exposure]).tolist()
        settings = {code: float(i) for i, code in enumerate(coding.info.levels) if i in present}
    rows = Subjects(cohort).first_rows
    drawn = rows[np.argsort(model.fit.predictor[rows], kind="stable")[spread_evenly(len(rows), CURVE_ROWS)]]
    reference, curves, first = None, [], None
    modified = bool(partners_of(model.terms, exposure))
    for level, value in settings.items():
        everyone, sample = (
            {name: cohort.values[name][which] for name in (*variables_of(model.terms), *study.strata)}
            | {exposure: np.full(len(which), value)}
            for which in (rows, drawn)
        )
        key, centre = Key("standardised", "final", exposure, level), model.matrix(sample).mean(axis=1)
        if not coding.info.is_factor:
            yield numbers(key, {"value": value})
        first = centre if first is None else first
        # The fit holds an aliased coefficient at zero, which must not pass for a prediction.
        if (centre != first).any() and estimate_of(model, centre - first, unique=modified) is NotEstimable.ALIASED:
            unknown = dict.fromkeys((_quantity(risks), "difference"), NotEstimable.ALIASED)
            yield from (numbers(key._replace(at=at_time(time)), unknown) for time in times)
            continue
        mean = risks.mean_survival(everyone, times)
        yield from _at_times(analysis, risks, key, mean, last)
        if reference:
            yield from _differences(analysis, risks, key, mean - reference, last)
        reference = reference or mean
        curves.append(_curve(analysis, risks, sample, last, level=level))
    yield Figure("standardised", (Panel("time", _axis(risks), tuple(curves), term=exposure),))


def _quantity(risks: Risks) -> str:
    return "mean_count" if risks.counts else "cif" if risks.model.cohort.has_competing else "survival"


def _axis(risks: Risks) -> str:
    return "incidence" if risks.model.cohort.has_competing else _quantity(risks)


def _with_limits(analysis: Analysis, risks: Risks, mean: MeanSurvival) -> tuple[Floats, Floats, Floats, Floats]:
    """Survival, cumulative incidence or a mean count; then its standard error and limits."""
    settings, fit = analysis.study.settings, risks.model.fit
    se = mean.se(fit.variance)
    if risks.counts:
        lower, upper = count_limits(mean.value, se, settings.confidence)
    else:
        lower, upper = limits(mean.value, se, settings.km_interval, settings.confidence)
    if not fit.maximum.regular:
        # Limits from the curvature mean nothing where a coefficient runs to infinity.
        se = lower = upper = np.full(len(se), np.nan)
    if risks.model.cohort.has_competing:
        return 1 - mean.value, se, 1 - upper, 1 - lower
    return mean.value, se, lower, upper


def _at_times(analysis: Analysis, risks: Risks, key: Key, mean: MeanSurvival, last: float) -> Iterator[Output]:
    names = (_quantity(risks), "se", "lower", "upper")
    for time, *found in zip(analysis.description.times, *_with_limits(analysis, risks, mean), strict=True):
        values = found if time <= last else [NotEstimable.PAST_FOLLOW_UP] * len(names)
        yield numbers(key._replace(at=at_time(time)), dict(zip(names, values, strict=True)), NotEstimable.INFINITE)


def _differences(analysis: Analysis, risks: Risks, key: Key, gap: MeanSurvival, last: float) -> Iterator[Output]:
    settings, fit = analysis.study.settings, risks.model.fit
    sign = -1 if risks.model.cohort.has_competing else 1
    for time, value, se in zip(analysis.description.times, sign * gap.value, gap.se(fit.variance), strict=True):
        estimate = Estimate(value, se if fit.maximum.regular else np.nan)
        lower, upper = estimate.limits(settings.confidence)
        values: Statistics = {"difference": value, "difference_lower": lower, "difference_upper": upper}
        if time > last:
            values = dict.fromkeys(values, NotEstimable.PAST_FOLLOW_UP)
        elif fit.maximum.regular:
            values |= verdict(estimate.p, settings.alpha)
        yield numbers(key._replace(at=at_time(time)), values, NotEstimable.INFINITE)


def _curve(analysis: Analysis, risks: Risks, rows: Values, last: float, *, level: str = "", role: str = "") -> Series:
    cohort, parametric = risks.model.cohort, risks.model.modeller.family.parametric
    first = origin_of(cohort)
    # A step at each event would tell that subject's stratum, and by its height their risk score.
    grid = shared_grid(analysis.cohort)
    times = np.append(first, grid[grid <= last])
    if parametric or not analysis.study.strata:
        times = np.linspace(first, last, CURVE_POINTS) if parametric else np.unique([*times, last])
    value, _, lower, upper = _with_limits(analysis, risks, risks.mean_survival(rows, times))
    band = (lower, upper) if risks.model.fit.maximum.regular else None
    return series("line", times, value, band, level=level, role=role)
