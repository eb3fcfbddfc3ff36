"""An exposure's ratios within the levels of each modifier, one modifier at a time."""

from collections.abc import Iterator

from survreport.modelling.dependence import corrected, corrected_p, correction, with_clusters
from survreport.modelling.estimates import effects, modifier_values, test_values
from survreport.modelling.modeller import Model
from survreport.modelling.selection import all_terms
from survreport.results import Key, Output, Step, Where, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import effect_records, mean_counts
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.inference import ChiSquare, holm
from survreport.study.terms import Product, VariableNames, in_order, main_effects


def described_modifiers(analysis: Analysis) -> VariableNames:
    """Those that the study declares, whatever their tests say; or else those that step 4 found."""
    if analysis.study.modifiers is not None:
        return analysis.study.modifiers
    return main_effects(each.term for each in analysis.decisions if each.outcome == "modifier")


@stage(honours=WEIGHTED)
def each_modifier(analysis: Analysis) -> Iterator[Output]:
    """Add each modifier's interaction, alone, to the model of the answer, so that each ratio holds by itself."""
    if not described_modifiers(analysis):
        return
    study, exposure, overall = analysis.study, analysis.focus, analysis.models["overall"]
    modeller, tests = with_clusters(analysis.modeller(overall.known)), {}
    clusters = correction(modeller.model(overall.terms))
    for name in described_modifiers(analysis):
        product = Product(exposure, name)
        terms = (exposure, *in_order((*overall.terms, name), all_terms(study)), product)
        model, key = modeller.model(terms), Key("effect", Step("modifier", name), exposure)
        ratios = {place: corrected(ratio, clusters) for place, ratio in effects(model, exposure, (name,)).items()}
        yield from effect_records(model, ratios, key, study)
        yield from _levels(model, name)
        tests[name] = modeller.test(terms, product)

    p = {name: corrected_p(test, clusters) for name, test in tests.items() if isinstance(test, ChiSquare)}
    # Modifiers that the data suggested were picked from among all the confounders.
    others = [1.0] * (len(study.others) - len(p) if study.modifiers is None else 0)
    adjusted = dict(zip(p, holm([*p.values(), *others]), strict=False))
    for name, test in tests.items():
        values = test_values(test, study.settings.alpha)
        if name in adjusted:
            values |= {"p": p[name], "p_adjusted": adjusted[name], "significant": adjusted[name] < study.settings.alpha}
        yield numbers(Key("modification", "overall", name), values)


def _levels(model: Model, name: str) -> Iterator[Output]:
    """The counts at each level of a modifier, or its value at each quartile."""
    cohort = model.cohort
    for code, value in modifier_values(model, name).items():
        values = mean_counts(model.modeller, name, value) if cohort.variables[name].is_factor else {"value": value}
        yield numbers(Key("modifier", "final", name, at=Where(name, code)), values)
