"""The exposure-effect strategy: its steps with their evidence, and the models that stand beside the final one."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from survreport.modelling.coding import on_model_scale
from survreport.modelling.confounding import MOST_GAP, Confounding, Trial, largest_change
from survreport.modelling.estimates import (
    Statistics,
    comparisons,
    effects,
    estimate_of,
    ratio_values,
    test_values,
)
from survreport.modelling.modeller import Modeller
from survreport.modelling.selection import all_terms, fixed_terms
from survreport.modelling.subjects import Subjects
from survreport.results import Decision, Key, ModelTerms, NotEstimable, Output, Step, numbers
from survreport.results.declared import DOUBLED
from survreport.stages.context import Analysis
from survreport.stages.recording.models import effect_records, model_records
from survreport.stages.resampling import bootstrap, selection_resamples, stability
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.inference import Estimate
from survreport.study import Study
from survreport.study.families import COX
from survreport.study.terms import Terms, VariableNames, partners_of

# Below this share of subjects with the event, a hazard ratio stands for a risk ratio.
RARE = 0.15
MOST_STEPS = 20


@stage(honours=WEIGHTED, essential=True)
def choose_confounders(analysis: Analysis) -> Iterator[Output]:
    """Choose confounders and modifiers in eight steps."""
    study, exposure = analysis.study, analysis.focus
    known = (exposure, *study.others)
    steps = Confounding(analysis.modeller(known), study, exposure)

    def reported(name: str, adjusted_for: Terms, modifiers: VariableNames = ()) -> Iterator[Output]:
        model = steps.model(adjusted_for, modifiers)
        yield from model_records(model, name, study, known)
        yield from effect_records(model, effects(model, exposure, modifiers), Key("effect", name, exposure), study)

    yield from reported("crude", ())
    yield from _evidence(steps, known)
    gaps = {"gap": steps.gap, "gap_after": steps.gap_of(steps.kept), "most_gap": MOST_GAP}
    yield numbers(Key("confounding", "together"), gaps)
    for name in study.others:
        evidence = Key("selection", "final", name)
        roles = {"selected": steps.kept, "modifier": steps.kept_modifiers, "restored": steps.restored}
        yield numbers(evidence, {role: name in names for role, names in roles.items()})
        if name in steps.restored:
            yield Decision("together", name, "restored", Key("confounding", "together"))
    yield from reported("final", steps.kept, steps.kept_modifiers)
    yield from reported("overall", steps.kept)
    yield from reported("full", all_terms(study))


def _evidence(steps: Confounding, known: VariableNames) -> Iterator[Output]:
    study, exposure, crude = steps.study, steps.exposure, steps.model(())

    def judged(rule: str, name: str, trial: Trial, yes: str, no: str) -> Iterator[Output]:
        evidence, threshold = Key("confounding", rule, name), study.settings.change_in_estimate
        yield numbers(evidence, {"change": trial.change, "threshold": threshold, "confounder": trial.counts})
        otherwise = "untestable" if isinstance(trial.change, NotEstimable) else no
        outcome = "forced" if name in fixed_terms(study) else yes if trial.counts else otherwise
        yield Decision(rule, name, outcome, evidence)

    yield numbers(Key("confounding"), {"spread": steps.spread, "holm": study.modifiers is None})
    for name, trial in steps.one_at_a_time.items():
        yield from effect_records(
            crude, trial.effects, Key(crude.form.analysis, Step("adjusted", name), exposure), study
        )
        yield from judged("one_at_a_time", name, trial, "confounder", "not_confounder")
    for name, found in steps.interactions.items():
        evidence = Key("interaction", term=name)
        verdict: Statistics = {"p_adjusted": found.p, "significant": found.counts}
        yield numbers(evidence, test_values(found.test, study.settings.alpha) | verdict)
        yield ModelTerms(Step("interaction", name), found.terms, study.strata, known)
        otherwise = "untestable" if isinstance(found.test, NotEstimable) else "not_modifier"
        yield Decision("modifier", name, "modifier" if found.counts else otherwise, evidence)
    yield ModelTerms("provisional", steps.terms(steps.provisional, steps.modifiers), study.strata, known)
    yield from effect_records(crude, steps.provisional_effects, Key("effect", "provisional", exposure), study)
    for name, trial in steps.added_back.items():
        yield from effect_records(crude, trial.effects, Key("effect", Step("add_back", name), exposure), study)
        yield from judged("add_back", name, trial, "added", "left_out")


@stage(honours=WEIGHTED)
def across_quartiles(analysis: Analysis) -> Iterator[Output]:
    """Where one step of the exposure is too small to show its effect, compare its quartiles as well."""
    exposure = analysis.focus
    coding = analysis.final.modeller.codings.coding(exposure)
    if coding.info.is_factor or coding.curved:
        return
    low, high = coding.quartiles["q25"], coding.quartiles["q75"]
    steps = np.ptp(on_model_scale(coding.info, np.array([low, high])))
    if steps > MOST_STEPS:
        model = analysis.model_named("overall")
        estimate = estimate_of(model, steps * comparisons(model, exposure)[""])
        values = ratio_values(estimate, analysis.study, model.form.ratio)
        yield numbers(Key("across_quartiles", "overall", exposure), {**values, "q25": low, "q75": high})


@stage(honours=WEIGHTED)
def e_values(analysis: Analysis) -> Iterator[Output]:
    """Ask how strong an unmeasured confounder would have to be to explain the effect away."""
    model = analysis.model_named("overall")
    if model.modeller.family.parametric:
        model = model.modeller.variant(family=COX).model(model.terms)
        key = Key("effect", "overall_cox", analysis.focus)
        yield from effect_records(model, effects(model, analysis.focus), key, analysis.study)
    cohort = model.cohort
    first = Subjects(cohort).first_rows
    had_event = np.isin(cohort.subject[first], cohort.subject[cohort.event])
    rare = bool(np.average(had_event, weights=cohort.weights_of(first)) < RARE)
    steps = {"effect": 1.0} | (
        {DOUBLED["effect"]: np.log(2)} if cohort.variables[analysis.focus].is_shown_doubled else {}
    )
    for (level, _), estimate in effects(model, analysis.focus).items():
        for name, step in steps.items():
            values: Statistics = dict.fromkeys(("e_value", "e_value_limit"), NotEstimable.UNDEFINED)
            if isinstance(estimate, Estimate):
                lower, upper = estimate.limits(analysis.study.settings.confidence)
                nearest = min(max(lower, 0), upper)
                values = {
                    "e_value": _e_value(step * estimate.value, rare),
                    "e_value_limit": _e_value(step * nearest, rare),
                }
            yield numbers(Key(name, "overall", analysis.focus, level), values)


def _e_value(log_hr: float, rare: bool) -> float:
    hr = math.exp(min(abs(log_hr), 300))
    risk_ratio = hr if rare else math.expm1(-math.log(2) * hr**0.5) / math.expm1(-math.log(2) / hr**0.5)
    return risk_ratio + math.sqrt(risk_ratio * (risk_ratio - 1))


@stage(honours=WEIGHTED, asked=lambda study: study.mediators)
def mediation(analysis: Analysis) -> Iterator[Output]:
    """Show how the estimate moves once the declared mediators are added."""
    study, exposure, overall = analysis.study, analysis.focus, analysis.models["overall"]
    known = (*overall.known, *study.mediators)
    found = []
    for name, terms in (("unmediated", overall.terms), ("mediated", (*overall.terms, *study.mediators))):
        model = analysis.modeller(known).model(terms)
        found.append(effects(model, exposure))
        yield from model_records(model, name, study, known)
        yield from effect_records(model, found[-1], Key("effect", name, exposure), study)
    spread = float(analysis.numbers[Key("confounding")]["spread"])
    yield numbers(Key("mediation"), {"change": largest_change(found[0], found[1], spread)})


@stage(honours=WEIGHTED)
def confounder_stability(analysis: Analysis) -> Iterator[Output]:
    """Repeat the eight steps on bootstrap resamples."""
    study, final, count = analysis.study, analysis.final, selection_resamples(analysis)
    if not (count and study.others and final.usable) or study.selection_method == "full":
        return
    chosen = bootstrap(analysis, final.modeller, count, partial(_choose_again, study, analysis.focus))
    yield from stability(study.others, chosen, final.terms)
    fitted = [terms for terms in chosen if terms is not None]
    for name in study.others if study.modifiers is None else study.modifiers:
        hits = sum(name in partners_of(terms, analysis.focus) for terms in fitted)
        yield numbers(Key("stability", term=name), {"modifier_share": hits / len(fitted) if fitted else math.nan})


def _choose_again(study: Study, exposure: str, resample: Modeller, original: Modeller) -> Terms | None:
    steps = Confounding(resample, study, exposure)
    fitted = any(isinstance(estimate, Estimate) for estimate in steps.provisional_effects.values())
    return steps.terms(steps.kept, steps.kept_modifiers) if fitted else None
