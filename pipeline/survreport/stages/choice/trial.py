"""The models of a randomised trial. All are declared; nothing is selected from the data."""

from collections.abc import Iterator

from survreport.modelling.dependence import corrected_p, few_clusters, with_clusters
from survreport.modelling.estimates import comparisons, estimate_of, ratio_values, test_values
from survreport.modelling.selection import all_terms
from survreport.results import Decision, Finding, Key, Output, Where, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import counts, firth_records, level_counts, model_records
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.inference import ChiSquare, holm
from survreport.study.terms import Product, without


@stage(honours=WEIGHTED, essential=True)
def primary_model(analysis: Analysis) -> Iterator[Output]:
    """Fit the treatment alone."""
    terms = (analysis.focus,)
    yield from model_records(analysis.modeller(terms).model(terms), "final", analysis.study, terms)


@stage(honours=WEIGHTED)
def adjusted_model(analysis: Analysis) -> Iterator[Output]:
    """Adjust for the declared covariates."""
    study = analysis.study
    if study.others:
        known = (analysis.focus, *study.others)
        model = analysis.modeller(known).model((analysis.focus, *all_terms(study)))
        yield from model_records(model, "adjusted", study, known)


@stage(honours=WEIGHTED)
def subgroups(analysis: Analysis) -> Iterator[Output]:
    """Fit the treatment within each subgroup, and test for interaction. The tests share one level."""
    study, treatment = analysis.study, analysis.focus
    tests, p = {}, {}
    for name in study.subgroups:
        modeller = with_clusters(analysis.modeller((name,)))
        if not study.settings.stratify_subgroups:
            modeller = modeller.variant(strata=())
        for i, code in enumerate(analysis.cohort.variables[name].levels):
            key = Key("subgroup", term=treatment, at=Where(name, code))
            model = modeller.subset(modeller.cohort.values[name] == i).model((treatment,))
            yield numbers(key._replace(term=""), counts(model.cohort))
            yield from level_counts(model, key, treatment)
            for level, contrast in comparisons(model, treatment).items():
                # An arm that is absent here must not pass its comparison on to another.
                estimate = estimate_of(model, contrast, unique=True)
                yield numbers(key._replace(level=level), ratio_values(estimate, study, model.form.ratio))
            yield from firth_records(model, Key("firth", "subgroup", at=key.at), study)

        product = Product(treatment, name)
        test = tests[name] = modeller.test((treatment, *without([name], *modeller.strata), product), product)
        yield numbers(Key("interaction", term=name), counts(modeller.cohort))
        if isinstance(test, ChiSquare):
            p[name] = corrected_p(test, few_clusters(modeller.cohort))

    adjusted = dict(zip(p, holm(list(p.values())), strict=True))
    for name, test in tests.items():
        evidence, values = Key("interaction", term=name), test_values(test, study.settings.alpha)
        if name not in adjusted:
            yield numbers(evidence, values)
            yield Decision("subgroup", name, "untestable", evidence)
            continue
        differs = adjusted[name] < study.settings.alpha
        yield numbers(evidence, values | {"p_adjusted": adjusted[name], "significant": differs})
        yield Decision("subgroup", name, "differs" if differs else "consistent", evidence)
        if differs:
            yield Finding("subgroup_differs", evidence, (name,), failed=False)
