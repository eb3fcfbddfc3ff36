"""All that is recorded of one named model."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Flags
from survreport.data.cohort import Cohort
from survreport.modelling.dependence import count_clusters
from survreport.modelling.estimates import Effects, Statistics, coefficients, ratio_values, reported
from survreport.modelling.modeller import Model, Modeller
from survreport.modelling.units import as_sampled
from survreport.results import Finding, Key, ModelTerms, NotEstimable, Output, numbers
from survreport.stats.cox.firth import Firth
from survreport.stats.cox.model import score_test
from survreport.stats.imputation.pooling import pool
from survreport.stats.inference import ChiSquare
from survreport.stats.validation.concordance import harrell
from survreport.study import Study
from survreport.study.families import PARTIAL_LIKELIHOOD
from survreport.study.terms import Product, Term, VariableNames, main_effects, variables_of

EVENTS_PER_PARAMETER, EVENTS_PER_GROUP, FEWEST_CLUSTERS = 10, 5, 30
# A few sparse strata cost little. They are worth a warning once they hold this share of the events.
MOST_IN_SPARSE_STRATA = 0.5


def counts(cohort: Cohort, rows: Flags | None = None) -> Statistics:
    """`n` counts rows, which are more than the subjects where follow-up is split."""
    if rows is None:
        return {"n": len(cohort), "subjects": cohort.subjects, "events": np.count_nonzero(cohort.event)}
    n = np.count_nonzero(rows)
    subjects = n if cohort.subjects == len(cohort) else cohort.subjects_in(rows)
    return {"n": n, "subjects": subjects, "events": np.count_nonzero(cohort.event & rows)}


def mean_counts(modeller: Modeller, name: str | None = None, position: float = 0) -> Statistics:
    """Of all rows, or of those at one level of a factor. Where it was imputed, the mean over the data sets."""
    cohorts = [each.cohort for each in modeller.completed]
    found = [counts(cohort, None if name is None else cohort.values[name] == position) for cohort in cohorts]
    return {count: round(sum(float(each[count]) for each in found) / len(found)) for count in found[0]}


def level_counts(model: Model, key: Key, name: str) -> Iterator[Output]:
    """Subjects and events at each level of a variable, and which level is the reference."""
    coding = model.modeller.codings.coding(name)
    for i, code in enumerate(coding.info.levels):
        values = mean_counts(model.modeller, name, i) | {"reference": i == coding.reference}
        yield numbers(key._replace(term=name, level=code), values)


def coefficient_records(model: Model, key: Key, study: Study, *terms: Term) -> Iterator[Output]:
    """The ratios of these terms, or of all, under the key's analysis, model and `at`."""
    for term in terms or model.terms:
        if isinstance(term, str):
            yield from level_counts(model, key, term)
        for place, _, estimate in reported(model, key, term):
            yield numbers(place, ratio_values(estimate, study, model.form.ratio))
        if isinstance(term, str):
            yield from _empty_levels(model, key._replace(term=term), study)


def effect_records(model: Model, found: Effects, key: Key, study: Study) -> Iterator[Output]:
    for (level, at), estimate in found.items():
        yield numbers(key._replace(level=level, at=at), ratio_values(estimate, study, model.form.ratio))
    for at in dict.fromkeys(at for _, at in found):
        yield from _empty_levels(model, key._replace(at=at), study)


def _empty_levels(model: Model, key: Key, study: Study) -> Iterator[Output]:
    """The declared levels of the key's term that have no rows, and so no column in any model."""
    for code in model.cohort.variables[key.variable].empty_levels:
        values = ratio_values(NotEstimable.NO_ROWS, study, model.form.ratio)
        yield numbers(key._replace(level=code), {"n": 0, "subjects": 0, "events": 0, **values})


def firth_records(model: Model, key: Key, study: Study) -> Iterator[Output]:
    """Firth's estimate for each coefficient of a Cox model that runs to infinity. It has no rule for pooling."""
    if model.form != PARTIAL_LIKELIHOOD or model.is_pooled or model.fit.maximum.earlier_variance is None:
        return
    firth = Firth(model.fit)
    for column, (term, level, estimate) in enumerate(coefficients(model)):
        if estimate is NotEstimable.INFINITE:
            found = firth.estimate(column, study.settings.confidence)
            with np.errstate(over="ignore"):
                hr, lower, upper = np.exp([found.coef, found.lower, found.upper])
            values = {"coef": found.coef, "hr": hr, "lower": lower, "upper": upper}
            yield numbers(key._replace(term=term, level=level), values, NotEstimable.NOT_CONVERGED)


def model_records(model: Model, name: str, study: Study, known: VariableNames) -> Iterator[Output]:
    """A model in full: its terms, ratios, tests and concordance, and what a reader must know of it."""
    key = Key(model.form.analysis, name)
    yield ModelTerms(name, model.terms, model.modeller.strata, known)
    yield numbers(key, counts(model.cohort))
    yield from coefficient_records(model, key, study)
    yield from firth_records(model, Key("firth", name), study)
    if model.usable:
        yield numbers(key, _fit_statistics(model))
    if model.cohort.event.any():
        yield from _cautions(model, key, failed=name == "final")
    if name == "final" and model.usable:
        yield from _sparse_levels(model, study)


def _sparse_levels(model: Model, study: Study) -> Iterator[Output]:
    """Levels that page one's estimates rest on, and that have only a few events. Those with none are not estimable."""
    cohort = model.cohort
    for name in variables_of(term for term in model.terms if term == study.focus or isinstance(term, Product)):
        if levels := cohort.variables[name].levels:
            events = np.bincount(cohort.values[name][cohort.event].astype(np.intp), minlength=len(levels))
            for code, count in zip(levels, events, strict=True):
                if 0 < count < EVENTS_PER_GROUP:
                    evidence = Key("sparse_level", "final", name, code)
                    yield numbers(evidence, {"events": count, "threshold": EVENTS_PER_GROUP})
                    yield Finding("sparse_level", evidence, (name,))


def _fit_statistics(model: Model) -> Statistics:
    fit, modeller, cohort = model.fit, model.modeller, model.cohort
    values: Statistics = {"loglik": fit.loglik, "aic": fit.aic, "df": np.count_nonzero(fit.free)}
    if cohort.weights is not None:
        del values["aic"]
    if modeller.family.parametric:
        fits = (each.fit for each in model.completed())
        values["scale"] = np.mean([each.point.family.scale(each.maximum.estimate) for each in fits])
    if not model.terms:
        return values
    tests = {"wald": fit.wald(model.columns_of(*model.terms))}
    if cohort.cluster is None and not model.is_pooled:
        tests["lrt"] = modeller.test(model.terms, *model.terms)
    if not (modeller.family.parametric or model.is_pooled):
        tests["score"] = score_test(modeller.sets, fit.columns.x, as_sampled(cohort, cohort.cluster))
    for name, test in tests.items():
        values[name], values[f"{name}_p"] = (test.chisq, test.p) if isinstance(test, ChiSquare) else (test, test)
    groups = cohort.cluster if cohort.cluster is not None or cohort.subjects == len(cohort) else cohort.subject
    found = [harrell(each.modeller.sets, each.risk_score, as_sampled(cohort, groups)) for each in model.completed()]
    concordance = pool(found) if model.is_pooled else found[0]
    return values | {"concordance": concordance.value, "concordance_se": concordance.se}


def _cautions(model: Model, key: Key, *, failed: bool) -> Iterator[Output]:
    if not model.fit.maximum.converged:
        yield Finding("not_converged", key, failed=failed)
        return
    for term, level, estimate in coefficients(model):
        if isinstance(estimate, NotEstimable) and term not in model.modeller.strata:
            yield Finding("not_estimable", key._replace(term=term, level=level), (term,), failed)
    sets, parameters = model.modeller.sets, np.count_nonzero(model.fit.free)
    if parameters:
        each, evidence = len(sets.event_rows) / parameters, Key("sample_size", key.model)
        few = each < EVENTS_PER_PARAMETER
        values: Statistics = {"events_per_parameter": each, "parameters": parameters, "threshold": EVENTS_PER_PARAMETER}
        yield numbers(evidence, {**values, "failed": few})
        if few:
            yield Finding("few_events", evidence, main_effects(model.terms), failed)
    if model.modeller.strata and failed:
        events = np.add.reduceat(sets.slot_events, sets.openings)
        sparse = events < EVENTS_PER_GROUP
        share, evidence = events[sparse].sum() / events.sum(), Key("strata", key.model)
        values = {"strata": len(events), "sparse": sparse.sum(), "threshold": EVENTS_PER_GROUP, "share": share}
        yield numbers(evidence, values | {"failed": share > MOST_IN_SPARSE_STRATA})
        if share > MOST_IN_SPARSE_STRATA:
            yield Finding("sparse_strata", evidence, model.modeller.strata)
    if (clusters := count_clusters(model.cohort)) and failed:
        evidence = Key("clusters", key.model)
        yield numbers(
            evidence, {"clusters": clusters, "threshold": FEWEST_CLUSTERS, "failed": clusters < FEWEST_CLUSTERS}
        )
        if clusters < FEWEST_CLUSTERS:
            yield Finding("few_clusters", evidence)
