"""The model's performance: apparent, corrected for optimism by the bootstrap, and in external data."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats
from survreport.modelling.absolute_risk import equal_steps
from survreport.modelling.dependence import count_clusters
from survreport.modelling.subjects import origin_of
from survreport.results import Finding, Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.final_model.complete_cases import MOST_LOST
from survreport.stages.prediction.equation import Equation, for_calibration
from survreport.stages.prediction.figures import figures
from survreport.stages.prediction.handover import levels_without_events
from survreport.stages.prediction.measures import Assessment, Plan, Sample
from survreport.stages.prediction.optimism import Optimism, mean_of, resample_counts
from survreport.stages.prediction.records import Performance, performance_numbers, verdicts
from survreport.stages.prediction.risk_groups import risk_groups
from survreport.stages.resampling import bootstrap
from survreport.stages.stage import ONE_ROW_EACH, stage
from survreport.study.terms import variables_of

EVENTS_PER_GROUP, FEWEST_GROUPS, MOST_GROUPS = 20, 3, 10
THRESHOLD_STEPS = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.025, 0.05)
MOST_THRESHOLDS = 19


@stage(honours=ONE_ROW_EACH)
def validate(analysis: Analysis) -> Iterator[Output]:
    """Measure discrimination, accuracy, calibration and net benefit, and correct them by the bootstrap."""
    if analysis.final_risks is None:
        return
    equation = Equation(analysis.final_risks)
    plan = _plan(analysis, equation)
    forecast = equation.own_forecast(plan.times)
    apparent = Performance.of("apparent", Assessment(Sample(for_calibration(equation.model.modeller), plan), forecast))
    performances = [apparent]

    if count := analysis.study.validation.bootstrap:
        resamples = bootstrap(analysis, analysis.final.modeller, count, Optimism(analysis.study, plan))
        yield from resample_counts(analysis, resamples)
        if fitted := [resample.optimism for resample in resamples if resample]:
            performances.append(apparent.corrected(mean_of(fitted)))

    if analysis.external is not None:
        external = _external(analysis, equation, plan)
        used = 0 if external is None else external.sample.modeller.cohort.subjects
        counts = {"subjects": analysis.external.subjects, "left_out": analysis.external.subjects - used}
        key, share = Key("validation", "external"), counts["left_out"] / counts["subjects"]
        yield numbers(key, {"rows_read": analysis.external.rows_read, **counts, "share": share, "threshold": MOST_LOST})
        if external is None:
            yield Finding("no_external_subjects", key)
        else:
            performances.append(Performance.of("external", external))
            if clusters := count_clusters(external.sample.modeller.cohort):
                yield numbers(key, {"clusters": clusters})
            if share > MOST_LOST:
                yield Finding("external_lost", key)

    for performance in performances:
        yield from performance_numbers(performance, analysis)
    yield from verdicts(performances, analysis)
    yield from figures(performances, analysis)
    yield from risk_groups([performance for performance in performances if not performance.optimism], analysis)


def _plan(analysis: Analysis, equation: Equation) -> Plan:
    cohort = equation.model.cohort
    origin = origin_of(cohort)
    reported = [time for time in analysis.description.times if origin <= time <= cohort.time[-1]]
    times = equal_steps(cohort, analysis.description.times)
    forecast = equation.own_forecast(times)
    thresholds = {int(i): _thresholds(forecast.risk(i)) for i in np.searchsorted(times, reported)}
    return Plan(times, thresholds, int(np.clip(cohort.event.sum() // EVENTS_PER_GROUP, FEWEST_GROUPS, MOST_GROUPS)))


def _thresholds(risk: Floats) -> Floats:
    """Round risks at which one might act, up to about the highest that the model predicts."""
    highest = min(max(np.quantile(risk, 0.98), 1.5 * risk.mean()), 0.9)
    step = next(step for step in THRESHOLD_STEPS if step * MOST_THRESHOLDS >= highest)
    return np.round(step * np.arange(1, max(np.ceil(highest / step), 2) + 1), 6)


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
    modeller = for_calibration(analysis.modeller_on(cohort, strata))
    values = modeller.cohort.values
    return Assessment(Sample(modeller, plan), equation.forecast(model.standardised(values), values, plan.times))
