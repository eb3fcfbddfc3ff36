"""The model's performance: apparent, corrected for optimism by the bootstrap, and in external data."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from survreport.arrays import Floats
from survreport.results import Finding, Key, Output, numbers
from survreport.stages.absolute_risk import Risks
from survreport.stages.context import Analysis
from survreport.stages.design import Terms, variables_of
from survreport.stages.modelling import Modeller
from survreport.stages.prediction.equation import Equation, for_risks
from survreport.stages.prediction.figures import figures
from survreport.stages.prediction.handover import levels_without_events
from survreport.stages.prediction.measures import Assessment, Measures, Plan, Sample
from survreport.stages.prediction.records import SLOPE, Performance, performance_numbers, verdicts
from survreport.stages.prediction.risk_groups import risk_groups
from survreport.stages.resampling import bootstrap, stability
from survreport.stages.selection import select
from survreport.stages.subjects import origin_of
from survreport.stats.inference import Estimate
from survreport.study import Study

EVENTS_PER_GROUP, FEWEST_GROUPS, MOST_GROUPS = 20, 3, 10
THRESHOLD_STEPS = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.025, 0.05)
MOST_THRESHOLDS = 19
TOLERATED_FAILURES = 0.1


def validate(analysis: Analysis) -> Iterator[Output]:
    """Measure discrimination, accuracy, calibration and net benefit, and correct them by the bootstrap."""
    if analysis.final_risks is None:
        if analysis.final.usable:
            yield Finding("no_predictions", Key("sample"))
        return
    equation = Equation(analysis.final_risks)
    model = equation.model
    plan = _plan(analysis, equation)
    forecast = equation.forecast(model.fit.columns.x, model.cohort.values, plan.times)
    apparent = Performance.of("apparent", Assessment(Sample(model.modeller, plan), forecast))
    performances = [apparent]

    if count := analysis.study.validation.bootstrap:
        resamples = bootstrap(analysis, analysis.final.modeller, count, _Optimism(analysis.study, plan))
        yield from _resample_counts(analysis, resamples)
        if fitted := [resample.optimism for resample in resamples if resample]:
            performances.append(apparent.corrected(_mean(fitted)))

    if analysis.external is not None:
        external = _external(analysis, equation, plan)
        used = 0 if external is None else external.sample.modeller.cohort.subjects
        counts = {"subjects": analysis.external.subjects, "left_out": analysis.external.subjects - used}
        yield numbers(Key("validation", "external"), {"rows_read": analysis.external.rows_read, **counts})
        if external is None:
            yield Finding("no_external_subjects", Key("validation", "external"))
        else:
            performances.append(Performance.of("external", external))

    for performance in performances:
        yield from performance_numbers(performance, analysis)
    yield from verdicts(performances, analysis)
    yield from figures(performances, analysis)
    yield from risk_groups([performance for performance in performances if not performance.optimism], analysis)


def _plan(analysis: Analysis, equation: Equation) -> Plan:
    model, cohort = equation.model, equation.model.cohort
    origin = origin_of(cohort)
    reported = [time for time in analysis.description.times if origin <= time <= cohort.time[-1]]
    times = Plan.grid(origin, reported)
    forecast = equation.forecast(model.fit.columns.x, cohort.values, times)
    thresholds = {int(i): _thresholds(forecast.risk(i)) for i in np.searchsorted(times, reported)}
    return Plan(times, thresholds, int(np.clip(cohort.event.sum() // EVENTS_PER_GROUP, FEWEST_GROUPS, MOST_GROUPS)))


def _thresholds(risk: Floats) -> Floats:
    """Round risks at which one might act, up to about the highest that the model predicts."""
    highest = min(max(np.quantile(risk, 0.98), 1.5 * risk.mean()), 0.9)
    step = next(step for step in THRESHOLD_STEPS if step * MOST_THRESHOLDS >= highest)
    return np.round(step * np.arange(1, max(np.ceil(highest / step), 2) + 1), 6)


@dataclass(frozen=True)
class _Resample:
    terms: Terms
    optimism: Measures


@dataclass
class _Optimism:
    """Builds the model afresh in a resample, and finds how much better it does there than in the original rows."""

    study: Study
    plan: Plan
    _original: Sample | None = field(default=None, repr=False)

    def __call__(self, resample: Modeller, original: Modeller) -> _Resample | None:
        if not resample.cohort.event.any():
            return None
        terms = select(resample, self.study).terms
        model = for_risks(resample).model(terms)
        if not model.usable:
            return None
        self._original = self._original or Sample(for_risks(original), self.plan)
        equation, times = Equation(Risks(model)), self.plan.times
        own = Assessment(
            Sample(model.modeller, self.plan), equation.forecast(model.fit.columns.x, model.cohort.values, times)
        )
        x = original.columns(terms).x
        tested = Assessment(self._original, equation.forecast(x, original.cohort.values, times))
        at_home, away = own.measures(), tested.measures()
        optimism = {name: at_home[name] - away[name] for name in at_home if name in away}
        # In its own rows a model's slope is one.
        if isinstance(slope := tested.slope(with_error=False), Estimate):
            optimism[SLOPE] = 1 - slope.value
        return _Resample(terms, optimism)


def _mean(resamples: list[Measures]) -> Measures:
    """Each measure's mean over the resamples in which it is defined."""
    means: Measures = {}
    for name in dict.fromkeys(name for resample in resamples for name in resample):
        values = np.array([resample[name] for resample in resamples if name in resample])
        with np.errstate(invalid="ignore"):
            means[name] = np.nansum(values, axis=0) / np.sum(~np.isnan(values), axis=0)
    return means


def _resample_counts(analysis: Analysis, resamples: list[_Resample | None]) -> Iterator[Output]:
    study, key, failed = analysis.study, Key("validation", "corrected"), resamples.count(None)
    yield numbers(key, {"resamples": len(resamples), "failed": failed})
    if failed:
        yield Finding("resamples_failed", key, failed=failed > TOLERATED_FAILURES * len(resamples))
    # A study that asks for `selection.bootstrap` gets its shares from those resamples.
    if study.selection_method != "full" and study.selection.bootstrap is None:
        chosen = [resample.terms if resample else None for resample in resamples]
        yield from stability(study.others, chosen, analysis.final.terms)


def _external(analysis: Analysis, equation: Equation, plan: Plan) -> Assessment | None:
    """The frozen model in those external subjects for whom it has a prediction."""
    assert analysis.external is not None
    model, strata = equation.model, analysis.study.strata
    names = (*variables_of(model.terms), *strata)
    cohort = analysis.external.take(analysis.external.known(names))
    for name in variables_of(model.terms):
        cohort = cohort.take(~np.isin(cohort.values[name], levels_without_events(model.cohort, name)))
    if (stratum := equation.risks.strata_of(cohort.values)) is not None:
        cohort = cohort.take(stratum >= 0)
    if not len(cohort):
        return None
    modeller = for_risks(analysis.modeller_on(cohort, strata))
    values = modeller.cohort.values
    return Assessment(Sample(modeller, plan), equation.forecast(model.standardised(values), values, plan.times))
