"""The treatment or exposure within each declared subgroup. Nothing is selected by them."""

from collections.abc import Iterator

from survreport.modelling.dependence import corrected_p, few_clusters, with_clusters
from survreport.modelling.estimates import comparisons, estimate_of, ratio_values, test_values
from survreport.modelling.modeller import Model, Test
from survreport.results import Decision, Finding, Key, Output, Where, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import firth_records, level_counts, mean_counts
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.inference import ChiSquare, holm
from survreport.study import Study
from survreport.study.terms import Product, terms_with, without


@stage(honours=WEIGHTED, asked=lambda study: study.subgroups)
def subgroups(analysis: Analysis) -> Iterator[Output]:
    """Fit the model of the answer within each subgroup, and test for interaction. The tests share one level."""
    study, focus = analysis.study, analysis.focus
    whole = analysis.models["overall" if study.exposure else "final"]
    tests, p = {}, {}
    for name in study.subgroups:
        modeller = with_clusters(analysis.modeller_like(whole, (*whole.known, name)))
        if not study.settings.stratify_subgroups:
            modeller = modeller.variant(strata=())
        for i, code in enumerate(analysis.cohort.variables[name].levels):
            model = modeller.within(name, i).model(without(whole.terms, *terms_with(whole.terms, name)))
            yield from _within(model, Key("subgroup", term=focus, at=Where(name, code)), study)

        # An exposure's confounders have tests of interaction too, which choose its modifiers.
        evidence, product = Key("interaction", "subgroups" if study.exposure else "", name), Product(focus, name)
        terms = (*whole.terms, *without([name], *whole.terms, *modeller.strata), product)
        test = tests[evidence] = modeller.test(terms, product)
        yield numbers(evidence, mean_counts(modeller))
        if isinstance(test, ChiSquare):
            p[evidence] = corrected_p(test, few_clusters(modeller.cohort))
    yield from _verdicts(tests, dict(zip(p, holm(list(p.values())), strict=True)), study.settings.alpha)


def _within(model: Model, key: Key, study: Study) -> Iterator[Output]:
    yield numbers(key._replace(term=""), mean_counts(model.modeller))
    yield from level_counts(model, key, key.variable)
    for level, contrast in comparisons(model, key.variable).items():
        # A level that is absent here must not pass its comparison on to another.
        estimate = estimate_of(model, contrast, unique=True)
        yield numbers(key._replace(level=level), ratio_values(estimate, study, model.form.ratio))
    if study.treatment:
        yield from firth_records(model, Key("firth", "subgroup", at=key.at), study)


def _verdicts(tests: dict[Key, Test], adjusted: dict[Key, float], alpha: float) -> Iterator[Output]:
    for evidence, test in tests.items():
        values = test_values(test, alpha)
        if evidence not in adjusted:
            yield numbers(evidence, values)
            yield Decision("subgroup", evidence.term, "untestable", evidence)
            continue
        differs = adjusted[evidence] < alpha
        yield numbers(evidence, values | {"p_adjusted": adjusted[evidence], "significant": differs})
        yield Decision("subgroup", evidence.term, "differs" if differs else "consistent", evidence)
        if differs:
            yield Finding("subgroup_differs", evidence, (evidence.term,), failed=False)
