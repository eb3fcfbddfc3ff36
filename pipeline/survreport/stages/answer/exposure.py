"""An exposure's answer: its ratios in the model without interactions, led by its overall test if it has several."""

from survreport.modelling.dependence import clustered, few_clusters
from survreport.modelling.estimates import verdict
from survreport.results import Key, numbers
from survreport.results.answer import Answer
from survreport.stages.answer.leads import Deciding, leads_of, ratios_of, term_p, wald_evidence, wald_test
from survreport.stages.choice.modifiers import described_modifiers
from survreport.stages.context import Analysis
from survreport.study.terms import without


def exposure_answer(analysis: Analysis) -> Deciding:
    model, exposure, alpha = clustered(analysis.model_named("overall")), analysis.focus, analysis.study.settings.alpha
    if not model.usable:
        return Answer("not_fitted")
    if not (ratios := ratios_of(model, exposure)):
        return Answer("one_group")
    is_associated = True
    if len(ratios) > 1:
        p = term_p(model, model.terms, exposure)
        is_associated = p < alpha
        yield numbers(Key("answer", term=exposure), verdict(p, alpha))
    evidence = {level: wald_evidence(model, ratio) for level, ratio in ratios.items()}
    leads = yield from leads_of(analysis, Key("effect", "overall", exposure), ratios, evidence, is_associated)
    if len(leads) == 1:
        is_associated = bool(leads[0].claim)
    return Answer(
        "answered",
        leads,
        wald_test(model),
        associated=(exposure,) if is_associated else (),
        adjusted_for=without(model.terms, exposure),
        modifiers=described_modifiers(analysis),
        few_clusters=few_clusters(model.cohort),
    )
