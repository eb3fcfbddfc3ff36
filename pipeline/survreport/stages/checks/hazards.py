"""Are hazards proportional?"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.modelling.dependence import clusters_of
from survreport.modelling.estimates import coefficients, test_statistics, test_values
from survreport.modelling.modeller import Model, Test, likelihood_ratio
from survreport.modelling.pooled import FEW_DATA_SETS
from survreport.modelling.subjects import subject_shares
from survreport.modelling.units import as_sampled
from survreport.results import Figure, Key, NotEstimable, Output, Panel, SubjectFigure, numbers
from survreport.stages.checks.levels import Departure, judged_together
from survreport.stages.context import Analysis
from survreport.stages.recording.plotting import Scatter, series, smooth
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.cox.time_varying import TimeScore, VaryingFits
from survreport.stats.curves.kaplan_meier import kaplan_meier
from survreport.stats.fitting.newton import FOR_LIKELIHOOD
from survreport.stats.imputation.pooling import pool_tests
from survreport.stats.inference import ChiSquare, Estimate, normal_quantile
from survreport.stats.parametric.accelerated import without_zeros
from survreport.stats.units import Units
from survreport.study.terms import Term, main_effects

# Above this many subjects, or event times, term × time is fitted on a few steps of time.
EXACT_UP_TO, COARSE_STEPS = 1000, 20
MOST_PANELS = 16


@stage(honours=WEIGHTED)
def proportional_hazards(analysis: Analysis) -> Iterator[Output]:
    """Test proportional hazards, for each term and for the whole model."""
    study = analysis.study
    if not study.family.proportional_hazards or not (model := analysis.final_cox).usable:
        return
    if not len(finite := _finite_columns(model)):
        return
    columns = {term: np.intersect1d(model.columns_of(term), finite) for term in model.terms} | {"": finite}
    clusters, alpha = as_sampled(model.cohort, clusters_of(model.cohort)), study.settings.alpha

    transform = study.settings.ph_transform
    # With weights, only the robust form means anything.
    plain = clusters if analysis.design.weighted else None
    # The score test takes rows to be independent, so with clusters its robust form decides.
    variances = {"final": plain} | ({"robust": clusters} if clusters is not None and plain is None else {})
    deciding = _score_tests(model, transform, columns, variances)
    score_tests = deciding["final"]
    for name, tests in deciding.items():
        for term, test in tests.items():
            is_significant = isinstance(test, ChiSquare) and test.p < alpha
            yield numbers(Key("ph_test", name, term), test_statistics(test) | {"significant": is_significant})
    name, tests = deciding.popitem()
    if len(model.terms) == 1:
        # The whole model is its one term.
        tests = {term: test for term, test in tests.items() if term}
    departures = {Key("ph_test", name, term): Departure.of(test, model, term) for term, test in tests.items()}
    yield from judged_together("proportional_hazards", analysis, departures)
    yield from _schoenfeld_figures(analysis, model.first, finite, _transformed_times(model, transform), score_tests)


def _score_tests(
    model: Model, transform: str, columns: dict[Term, Ints], variances: dict[str, Units | None]
) -> dict[str, dict[Term, Test]]:
    """Each term's test under each variance, pooled over the completed data sets."""
    found: dict[str, dict[Term, list[Test]]] = {name: {term: [] for term in columns} for name in variances}
    for each in model.completed():
        score = TimeScore(each.fit.point, _transformed_times(each, transform))
        for name, units in variances.items():
            for term, which in columns.items():
                found[name][term].append(_testable(score.test(which, units)))
    return {name: {term: pool_tests(tests) for term, tests in by_term.items()} for name, by_term in found.items()}


@stage(honours=WEIGHTED)
def time_interactions(analysis: Analysis) -> Iterator[Output]:
    """Test each variable's product with time. It stands beside the score test, and gives no verdict."""
    if not analysis.design.family.proportional_hazards or not (model := analysis.final_cox).usable:
        return
    if not len(finite := _finite_columns(model)):
        return
    cuts, times = _steps_of_time(model)
    coarsened = len(times) < len(np.unique(model.modeller.sets.slot_time)) - 1
    yield numbers(Key("time_steps", "final"), {"steps": len(times), "coarsened": coarsened})
    tests: dict[str, list[Test]] = {name: [] for name in main_effects(model.terms)}
    # These fits are slow and decide nothing, so a few of the completed data sets will do.
    for each in islice(model.completed(), FEW_DATA_SETS):
        fits = VaryingFits(each.fit, cuts, (times - times.mean()) / (np.ptp(times) or 1))
        for name, found in tests.items():
            found.append(_time_interaction(each, fits, np.intersect1d(model.columns_of(name), finite)))
    for name, found in tests.items():
        values = test_values(pool_tests(found), analysis.study.settings.alpha)
        yield numbers(Key("time_interaction", "final", name), values)


def whole_model_test(model: Model, transform: str) -> Test:
    """The score test of all of a model's terms together; with clusters, its robust form."""
    if not (model.usable and len(finite := _finite_columns(model))):
        return NotEstimable.UNDEFINED
    score = TimeScore(model.fit.point, _transformed_times(model, transform))
    return _testable(score.test(finite, as_sampled(model.cohort, clusters_of(model.cohort))))


def _finite_columns(model: Model) -> Ints:
    return np.flatnonzero([isinstance(estimate, Estimate) for *_, estimate in coefficients(model)])


def _testable(test: ChiSquare) -> Test:
    return test if test.df else NotEstimable.UNDEFINED


def _transformed_times(model: Model, transform: str) -> Floats:
    """Each slot's time on the scale of the test, centred on the events."""
    cohort, sets = model.cohort, model.modeller.sets
    times = np.maximum(sets.slot_time, cohort.time[0])
    if transform == "km":
        times = 1 - kaplan_meier(cohort.time, cohort.event, cohort.entry, cohort.weights).before(times)
    elif transform == "rank":
        times = (np.searchsorted(cohort.time, times) + np.searchsorted(cohort.time, times, side="right") + 1) / 2
    elif transform == "log":
        times = np.log(np.maximum(times, without_zeros(cohort.time).min()))
    return (times - np.average(times, weights=sets.slot_events)) / (np.ptp(times) or 1)


def _steps_of_time(model: Model) -> tuple[Floats, Floats]:
    """Where to cut follow-up, and the time that stands for each piece."""
    event_times = model.cohort.time[model.cohort.event]
    distinct = np.unique(event_times)
    if len(distinct) <= COARSE_STEPS or max(model.cohort.subjects, len(distinct)) <= EXACT_UP_TO:
        return distinct[:-1], distinct
    cuts = np.unique(np.quantile(event_times, np.arange(1, COARSE_STEPS + 1) / COARSE_STEPS, method="lower"))[:-1]
    step = np.searchsorted(cuts, event_times)
    return cuts, np.bincount(step, event_times) / np.bincount(step)


def _time_interaction(model: Model, fits: VaryingFits, columns: Ints) -> Test:
    if not len(columns):
        return NotEstimable.UNDEFINED
    if model.cohort.cluster is not None:
        return fits.fit(columns).wald(len(model.labels) + np.arange(len(columns)))
    return likelihood_ratio(fits.fit(columns, FOR_LIKELIHOOD).maximum, model.fit.maximum)


def _schoenfeld_figures(
    analysis: Analysis, model: Model, finite: Ints, transformed: Floats, tests: dict[Term, Test]
) -> Iterator[Output]:
    def interest(column: int) -> tuple[bool, float]:
        term = model.labels[column][0]
        test = tests[term]
        return term != analysis.study.focus, test.p if isinstance(test, ChiSquare) else 1.0

    fit, sets = model.fit, model.modeller.sets
    shown = sorted(sorted(finite.tolist(), key=interest)[:MOST_PANELS])
    residuals = fit.dfbeta(fit.point.likelihood.schoenfeld(fit.columns.x))
    times, along = model.cohort.time[sets.event_rows], transformed[sets.leave_of(sets.event_rows)]
    z, panels = normal_quantile(analysis.study.settings.confidence), []
    shares = subject_shares(model.cohort.subject[sets.event_rows])
    for column in shown:
        scaled = fit.coef[column] + sets.event_weight.sum() * residuals[column]
        grid, fitted, band = smooth(along, scaled, shares, z, weights=model.cohort.weights_of(sets.event_rows))
        trend = series("line", np.interp(grid, along, times), fitted, band, role="smooth")
        frame = Panel("time", "schoenfeld", (trend,), *model.labels[column])
        panels.append(Scatter(times, scaled, shares, fit.coef[column], "constant").panels(frame))
    shared, private = zip(*panels, strict=True)
    yield Figure("schoenfeld", shared)
    yield SubjectFigure("schoenfeld", private)
