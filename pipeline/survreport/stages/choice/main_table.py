"""The main table of a cohort paper: the exposure's rates, and its ratios in each declared model, on the same rows."""

from collections.abc import Callable, Iterator

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.cohort import Cohort
from survreport.modelling.dependence import corrected, corrected_p, correction, few_clusters, with_clusters
from survreport.modelling.estimates import Statistics, coefficients, ratio_values, reported, test_values, verdict
from survreport.modelling.modeller import Modeller
from survreport.modelling.units import as_sampled
from survreport.results import Key, ModelName, ModelTerms, NotEstimable, Output, Step, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import counts, level_counts
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.balance.baseline_table import moments
from survreport.stats.curves.rates import exact_limits, robust_log_rate
from survreport.stats.inference import ChiSquare, for_few_clusters
from survreport.study import Study
from survreport.study.limits import FEWEST_SUBJECTS
from survreport.study.terms import Terms, main_effects, parts_of


@stage(honours=WEIGHTED, asked=lambda study: study.models)
def main_table(analysis: Analysis) -> Iterator[Output]:
    """Give the exposure's rates by level, and its ratios, overall test and trend in each declared model."""
    study, exposure = analysis.study, analysis.focus
    known = (exposure, *study.in_declared_models)
    modeller = with_clusters(analysis.modeller_like(analysis.models["overall"], known))
    cohort, everyone = modeller.cohort, analysis.cohort
    yield _rate(Key("summary", "models"), cohort, np.ones(len(cohort), bool), study)
    for position, code in enumerate(cohort.variables[exposure].levels):
        yield _rate(Key("summary", "models", exposure, code), cohort, cohort.values[exposure] == position, study)

    scores = _scores(everyone, exposure)
    lines: dict[Key, Callable[[Cohort], Floats]] = {}
    if scores is not None:
        lines[Key("trend", "", exposure, "score")] = lambda rows: scores[rows.values[exposure].astype(np.intp)][None]
    if scores is not None and exposure in everyone.ungrouped:
        sd = moments(everyone.ungrouped[exposure], everyone.weights)[1] ** 0.5
        lines[Key("per_sd", "", exposure)] = lambda rows: rows.ungrouped[exposure][None] / sd
        yield numbers(Key("per_sd", term=exposure), {"sd": sd})
        yield from _medians(everyone, exposure, scores)

    for name, adjusted_for in _models(study).items():
        yield ModelTerms(name, (exposure, *adjusted_for), study.strata, known)
        yield from _model(modeller, name, (exposure, *adjusted_for), study)
        for key, column in lines.items():
            yield numbers(key._replace(model=name), _slope(modeller, column, adjusted_for, study))


def _models(study: Study) -> dict[ModelName, Terms]:
    """Each has the declared interactions among its variables."""
    models: dict[ModelName, Terms] = {"unadjusted": ()}
    for title, names in study.models.items():
        products = (product for product in study.products if set(parts_of(product)) <= set(names))
        models[Step("model", title)] = (*names, *products)
    return models


def _rate(key: Key, cohort: Cohort, rows: Flags, study: Study) -> Output:
    own, confidence = cohort.take(rows), study.settings.confidence
    events, limits = int(own.event.sum()), np.full(2, np.nan)
    if cohort.cluster is None and own.person_time:
        limits[:] = exact_limits(events, own.person_time, confidence)
    elif cohort.cluster is not None and events and own.person_time:
        weights = rows * (1.0 if cohort.weights is None else cohort.weights)
        at_risk = cohort.time if cohort.entry is None else cohort.time - cohort.entry
        log_rate = robust_log_rate(weights * cohort.event, weights * at_risk, as_sampled(cohort, cohort.cluster))
        limits[:] = np.exp(for_few_clusters(log_rate, few_clusters(cohort, rows), means=1).limits(confidence))
    values = {"n": own.subjects, "events": events, "person_time": own.person_time, "rate": own.rate}
    why = NotEstimable.NO_EVENTS if len(own) else NotEstimable.NO_ROWS
    return numbers(key, values | {"rate_lower": limits[0], "rate_upper": limits[1]}, why)


def _scores(cohort: Cohort, exposure: str) -> Floats | None:
    """For each ordered level, the median of a group of measurements, or else its rank."""
    variable = cohort.variables[exposure]
    if variable.type != "ordinal":
        return None
    if exposure in cohort.ungrouped:
        groups = (cohort.values[exposure] == position for position in range(len(variable.levels)))
        return np.array([np.median(cohort.ungrouped[exposure][rows]) for rows in groups])
    return np.argsort(variable.rising).astype(float) + 1


def _medians(cohort: Cohort, exposure: str, scores: Floats) -> Iterator[Output]:
    for position, code in enumerate(cohort.variables[exposure].levels):
        is_shown = cohort.subjects_in(cohort.values[exposure] == position) >= FEWEST_SUBJECTS
        median = scores[position] if is_shown else NotEstimable.FEW_SUBJECTS
        yield numbers(Key("summary", "models", exposure, code), {"median": median})


def _model(modeller: Modeller, name: ModelName, terms: Terms, study: Study) -> Iterator[Output]:
    model, alpha = modeller.model(terms), study.settings.alpha
    clusters = correction(model)
    key = Key(model.form.analysis, name)
    yield numbers(key, counts(model.cohort))
    for term in main_effects(terms):
        yield from level_counts(model, key, term)
    for place, _, estimate in reported(model, key):
        yield numbers(place, ratio_values(corrected(estimate, clusters), study, model.form.ratio))
    test = modeller.test(terms, terms[0])
    values = test_values(test, alpha)
    if isinstance(test, ChiSquare):
        values |= verdict(corrected_p(test, clusters), alpha)
    yield numbers(Key("exposure_test", name, terms[0]), values)


def _slope(modeller: Modeller, column: Callable[[Cohort], Floats], adjusted_for: Terms, study: Study) -> Statistics:
    """The ratio for a unit of one column, which takes the exposure's place."""
    term = modeller.define("slope", column)
    model = modeller.model((term, *adjusted_for))
    estimate = corrected(next(coefficients(model, term))[2], correction(model, term))
    modeller.forget(term)
    return ratio_values(estimate, study, model.form.ratio)
