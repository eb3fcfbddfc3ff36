"""The model's performance: apparent, corrected for optimism by the bootstrap, and in external data."""

from collections.abc import Generator, Iterator

import numpy as np

from survreport.arrays import Floats
from survreport.data.cohort import Cohort
from survreport.modelling.absolute_risk import Risks, equal_steps
from survreport.modelling.dependence import count_clusters
from survreport.modelling.pooled import FEW_DATA_SETS
from survreport.modelling.subjects import origin_of
from survreport.results import Finding, Key, NotEstimable, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.final_model.complete_cases import MOST_LOST
from survreport.stages.prediction.comparison import compared_model, differences
from survreport.stages.prediction.equation import AnyForecast, Equation, for_calibration, pooled_forecast
from survreport.stages.prediction.figures import figures
from survreport.stages.prediction.handover import levels_without_events
from survreport.stages.prediction.measures import Assessment, Plan, Sample
from survreport.stages.prediction.optimism import Part, Resamples, Trial, resample_counts
from survreport.stages.prediction.performance import Performance
from survreport.stages.prediction.records import performance_numbers
from survreport.stages.prediction.risk_groups import risk_groups
from survreport.stages.prediction.subsets import subset_numbers, within_groups
from survreport.stages.prediction.verdicts import verdicts
from survreport.stages.resampling import bootstrap
from survreport.stages.stage import ONE_WEIGHTED_ROW_EACH, stage
from survreport.stats.curves.kaplan_meier import kaplan_meier, quantile
from survreport.study.terms import variables_of

EVENTS_PER_GROUP, FEWEST_GROUPS, MOST_GROUPS = 20, 3, 10
THRESHOLD_STEPS = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.025, 0.05)
MOST_THRESHOLDS = 19


@stage(honours=ONE_WEIGHTED_ROW_EACH)
def validate(analysis: Analysis) -> Iterator[Output]:
    """Measure discrimination, accuracy, calibration and net benefit, and correct them by the bootstrap."""
    if (risks := analysis.prediction_risks) is None:
        return
    study, modeller, plan = analysis.study, analysis.final.modeller, plan_for(analysis, risks)
    # The study's own model has no name. Each has an equation for every completed data set.
    equations = {"": list(map(Equation, analysis.completed_prediction_risks()))}
    for name, terms in study.compared.items():
        model = modeller.model(terms)
        yield from compared_model(name, model, analysis)
        if model.usable:
            equations[name] = [Equation(Risks(each, risks.times)) for each in model.completed()]

    resamples = Resamples([], study.penalised)
    if count := study.validation.bootstrap:
        drawn = bootstrap(analysis, modeller, count, Trial(study, plan, analysis.shrinkage))
        yield from resample_counts(analysis, drawn)
        resamples.fitted.extend(filter(None, drawn))
    external = yield from _external_samples(analysis, [each[0] for each in equations.values()], plan)

    development, performances = Sample(for_calibration(modeller), plan), {}
    for name, completed in equations.items():
        at_home = [Assessment(development, forecast) for forecast in _own_forecasts(completed, plan.times)]
        apparent = Performance.pooled("apparent", at_home, name)
        found = (
            apparent,
            resamples.corrected(apparent, Part(name)),
            _tried(completed, external, name) if external else None,
        )
        performances[name] = list(filter(None, found))
    own = performances.pop("")
    yield from conclusions(own, [each for others in performances.values() for each in others], analysis)

    for where, apparent in (yield from within_groups(own[0], analysis)).items():
        if corrected := resamples.corrected(apparent, Part(among=where)):
            yield from subset_numbers(corrected, where, analysis)
    if external:
        yield from within_groups(own[-1], analysis)
    for *_, other in performances.values():
        if other.kind == own[-1].kind:
            yield from differences(own[-1], other, resamples, analysis)


def conclusions(own: list[Performance], compared: list[Performance], analysis: Analysis) -> Iterator[Output]:
    """Each list has the most honest of a model's performances last."""
    for performance in (*own, *compared):
        yield from performance_numbers(performance, analysis)
    yield from verdicts(own, analysis)
    yield from figures(own, compared, analysis)
    yield from risk_groups([performance for performance in own if performance.kind != "corrected"], analysis)


def plan_for(analysis: Analysis, risks: Risks) -> Plan:
    cohort = risks.model.cohort
    reported = [time for time in analysis.description.times if origin_of(cohort) <= time <= cohort.time[-1]]
    times = equal_steps(cohort, analysis.description.times)
    return plan_at(analysis, cohort, times, reported, Equation(risks).own_forecast(times))


def plan_at(analysis: Analysis, cohort: Cohort, times: Floats, reported: list[float], forecast: AnyForecast) -> Plan:
    thresholds = {int(i): _thresholds(forecast.risk(i)) for i in np.searchsorted(times, reported)}
    groups = int(np.clip(cohort.event.sum() // EVENTS_PER_GROUP, FEWEST_GROUPS, MOST_GROUPS))
    declared = tuple(sorted(analysis.study.validation.thresholds))
    return Plan(times, thresholds, groups, declared, from_origin=cohort.published is None)


def _thresholds(risk: Floats) -> Floats:
    """Round risks at which one might act, up to about the highest that the model predicts."""
    highest = min(max(np.quantile(risk, 0.98), 1.5 * risk.mean()), 0.9)
    step = next(step for step in THRESHOLD_STEPS if step * MOST_THRESHOLDS >= highest)
    return np.round(step * np.arange(1, max(np.ceil(highest / step), 2) + 1), 6)


def _external_samples(
    analysis: Analysis, equations: list[Equation], plan: Plan
) -> Generator[Output, None, list[Sample]]:
    """Those external subjects for whom every model has a prediction, in each of their completed data sets."""
    if analysis.external is None:
        return []
    own, strata = equations[0], analysis.study.strata
    names = variables_of(term for equation in equations for term in equation.model.terms)
    cohorts = analysis.external_cohorts()
    scored = cohorts[0].known((*names, *strata))
    for name in names:
        if len(unsupported := levels_without_events(own.model.cohort, name)):
            scored &= ~np.isin([each.values[name] for each in cohorts], unsupported).any(axis=0)
    if (stratum := own.risks.strata_of(cohorts[0].take(scored).values)) is not None:
        scored[scored] = stratum >= 0
    yield from scored_counts(analysis.external, cohorts[0].take(scored))
    if len(cohorts) > 1:
        yield numbers(Key("validation", "external"), {"datasets": len(cohorts)})
    return [
        Sample(for_calibration(analysis.modeller_on(each.take(scored), strata)), plan)
        for each in cohorts
        if scored.any()
    ]


def scored_counts(offered: Cohort, scored: Cohort) -> Iterator[Output]:
    counts = {"subjects": offered.subjects, "left_out": offered.subjects - scored.subjects}
    key, share = Key("validation", "external"), counts["left_out"] / counts["subjects"]
    yield numbers(key, {"rows_read": offered.rows_read, **counts, "share": share, "threshold": MOST_LOST})
    if not len(scored):
        yield Finding("no_external_subjects", key)
        return
    duration = scored.time - (0 if scored.entry is None else scored.entry)
    reverse = kaplan_meier(duration, scored.cause == 0, weights=scored.weights)
    follow_up = quantile(reverse.time, 1 - reverse.estimate, 0.5, reverse.last)
    yield numbers(
        key, {"median_follow_up": follow_up, "weighted": scored.weights is not None}, NotEstimable.NOT_REACHED
    )
    if clusters := count_clusters(scored):
        yield numbers(key, {"clusters": clusters})
    if share > MOST_LOST:
        yield Finding("external_lost", key)


def _own_forecasts(equations: list[Equation], times: Floats) -> Iterator[AnyForecast]:
    """In each completed data set. Its own model would flatter the pooled one, for which the mean of a few stands."""
    if len(equations) == 1:
        yield equations[0].own_forecast(times)
        return
    for position, own in enumerate(equations):
        values, few = own.model.cohort.values, (equations[position:] + equations[:position])[:FEW_DATA_SETS]
        yield pooled_forecast([each.forecast(each.model.standardised(values), values, times) for each in few])


def _tried(equations: list[Equation], external: list[Sample], name: str) -> Performance:
    assessments, expected = [], np.zeros(len(external[0].modeller.cohort))
    for sample in external:
        cohort, times, forecasts = sample.modeller.cohort, sample.plan.times, []
        for equation in equations:
            x = equation.model.standardised(cohort.values)
            forecasts.append(equation.forecast(x, cohort.values, times))
            expected += equation.expected_events(x, cohort, times[-1]) / (len(equations) * len(external))
        assessments.append(Assessment(sample, pooled_forecast(forecasts)))
    return Performance.pooled("external", assessments, name).with_expected_events(expected)
