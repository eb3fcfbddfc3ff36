"""An association study's answer. All its candidates share one level, whether or not the selection kept them."""

import math

from survreport.modelling.dependence import clustered, few_clusters
from survreport.modelling.modeller import Model
from survreport.results import Key, numbers
from survreport.results.answer import Answer, Lead
from survreport.results.declared.models import typical
from survreport.stages.answer.leads import (
    Deciding,
    adjusted_by_holm,
    leads_of,
    ratios_of,
    term_p,
    wald_evidence,
    wald_test,
)
from survreport.stages.context import Analysis
from survreport.study.terms import main_effects, terms_with, without


def association_answer(analysis: Analysis) -> Deciding:
    study, model = analysis.study, clustered(analysis.final)
    p = {name: _p(model, name) if name in model.terms else math.nan for name in study.others}
    adjusted = adjusted_by_holm(p)
    kept = sorted(main_effects(model.terms), key=lambda name: p[name] if math.isfinite(p[name]) else math.inf)
    associated = tuple(name for name in kept if adjusted[name] < study.settings.alpha)

    leads: list[Lead] = []
    for name in without(main_effects(model.terms), *study.interacting):
        ratios = ratios_of(model, name)
        fitted = model.form.analysis
        source = Key(typical(fitted) if model.modeller.codings.coding(name).curved else fitted, "final", name)
        evidence = {level: wald_evidence(model, ratio) for level, ratio in ratios.items()}
        leads += yield from leads_of(analysis, source, ratios, evidence, name in associated)
    for name in study.others:
        key = Key("answer_candidate", term=name)
        if name in model.terms:
            yield numbers(key, {"p": p[name], "p_adjusted": adjusted[name], "threshold": study.settings.alpha})
        else:
            yield numbers(Key("answer", term=name), {"claim": 0})
    return Answer("answered", tuple(leads), wald_test(model), associated, few_clusters=few_clusters(model.cohort))


def _p(model: Model, name: str) -> float:
    """A variable is tested together with the interactions that it is part of."""
    return term_p(model, model.terms, *terms_with(model.terms, name))
