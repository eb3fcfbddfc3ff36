"""The statistical methods, as a paper would give them: a sentence for each thing that this run did."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Paragraph, Section, Text, joined
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.names import unknowns
from survreport.render.pieces.phrases import listing
from survreport.render.pieces.validation import estimate_kinds
from survreport.render.sections.analyses import plan_methods
from survreport.render.sections.differences import span_of
from survreport.render.sections.model_methods import model_methods
from survreport.render.sections.time_to_event import is_quoted
from survreport.render.words import words

Sentences = Iterator[Text]


def methods(facts: Facts) -> Blocks:
    apart = [(_checks, _further), (_validation, _conventions)]
    paragraphs = (
        (_description, _comparison),
        (model_methods, _absolute, plan_methods),
        *(apart if estimate_kinds(facts) else [(_checks, _further, _conventions)]),
    )
    texts = (joined(sentence for part in parts for sentence in part(facts)) for parts in paragraphs)
    yield Section(
        "methods", facts.wording("methods")("title"), [Paragraph(each) for each in texts if each], style="appendix"
    )


def _description(facts: Facts) -> Sentences:
    say, study = facts.wording("methods"), facts.study
    if study.outcome.landmark:
        yield say("landmark", study.outcome.landmark)
    yield say("curves", study.settings.km_interval)
    if facts.design.has_entry:
        yield say("entry")
    if facts.varying:
        yield say("varying", facts.varying)
    if facts.get("excluded_as_unknown"):
        yield say("excluded", unknowns(facts))


def _comparison(facts: Facts) -> Sentences:
    say = facts.wording("methods")
    # The test that suits the design is recorded last, and named first.
    tests = dict.fromkeys(test.key.model for test in facts.find("group_test") if _is_shown(facts, test))
    if tests:
        yield say("group_tests", [facts.wording("common")("the_test", name) for name in reversed(tests)])
    if (means := facts.find(facts.mean, "difference")) and facts.sample["events"]:
        yield say("restricted_mean", *span_of(means[0]))


def _is_shown(facts: Facts, test: Record) -> bool:
    """A variable other than the treatment or exposure shows only the tests that suit the design."""
    is_chosen = any(flag in test and test[flag] for flag in ("primary", "primary_for_incidence"))
    return test.has("p") and is_quoted(test) and (test.key.term == facts.focus or is_chosen)


def _absolute(facts: Facts) -> Sentences:
    say, source = facts.wording("methods"), facts.results.answer.risk_source
    if source == "weighted":
        allocation = facts.get("allocation", term=facts.focus)
        yield say("weighted", allocation, some_left_out=allocation["share"].value != 1)
    standardised = facts.find("standardised", facts.height)
    if standardised:
        separate = any(each.key.model == "separate" for each in standardised) and source != "final"
        is_crude = separate and not facts.is_adjusted
        yield say("unadjusted_risks") if is_crude else say("standardised", separate, by_level=bool(facts.groups))
        entered_early = facts.get("standardised")
        if not is_crude and entered_early.has("share") and entered_early["share"].value != 1:
            yield say("standardised_entry", entered_early)
    if facts.competing and (
        standardised or facts.find("prediction") or (facts.results.saved_model and not facts.study.published)
    ):
        yield say("cause_specific_risks")


def _checks(facts: Facts) -> Sentences:
    say = facts.wording("methods")
    if facts.decisions("proportional_hazards"):
        yield say("proportional_hazards", robust=facts.design.weighted or bool(facts.find("ph_test", model="robust")))
        if facts.get("time_split", "final") and not (facts.is_locked or facts.study.settings.periods):
            yield say("remedies", stratified="stratified" in facts.models)
    if facts.get("time_split", "final") and facts.study.settings.periods:
        yield say("periods", listing(list(map(facts.labels.when, facts.study.settings.periods))))
    if facts.decisions("functional_form"):
        yield say("linearity")
    if facts.decisions("outliers"):
        yield say("residuals")
    if facts.decisions("proportional_hazards", "functional_form", "outliers"):
        yield say("shared_level", facts.study.settings.check_alpha)


def _further(facts: Facts) -> Sentences:
    say, study = facts.wording("methods"), facts.study
    if facts.get("parametric") and not facts.is_locked:
        yield say("parametric", study.settings.generalised_gamma)
    if facts.find("cause_specific") and facts.fitted:
        yield say("cause_specific", bool(facts.find("fine_gray")), bool(facts.groups), bool(study.strata))
    if facts.get("frailty", "gamma"):
        yield say("frailty")
    if facts.find("propensity"):
        yield say("propensity", [words()["propensity_methods"][method] for method in study.propensity], study.strata)
    if "mediated" in facts.models:
        yield say("mediators")
    if facts.imputation:
        scored, predicts = bool(facts.find("propensity")), study.type == "prediction"
        yield say("compatible_imputation", facts.imputation, study.auxiliary, scored, predicts)
    elif facts.find("imputed"):
        yield from (say("imputation", summary) for summary in facts.find("imputation", "datasets"))
    if facts.find("tipping_point", "p"):
        yield facts.wording("tipping_point")("methods")
    if study.extrapolation and facts.find("extrapolation"):
        yield facts.wording("extrapolation")("methods", study.extrapolation.horizon)
    if facts.find("transition"):
        yield say("multistate")


def _validation(facts: Facts) -> Sentences:
    if not (kinds := estimate_kinds(facts)):
        return
    say, study = facts.wording("methods"), facts.study
    yield say("performance", facts.design.has_entry)
    if "corrected" in kinds:
        bootstrap = facts.get("validation", "corrected")
        yield say(
            "optimism", bootstrap, selected=study.selection_method not in ("full", "ridge"), penalised=study.penalised
        )
    if study.shrink:
        yield say("shrunk")
    if "external" in kinds and not study.published:
        yield say("external_validation")
        if "datasets" in (external := facts.get("validation", "external")):
            yield say("external_imputation", external)
    if study.validation.by:
        yield say("validated_by", study.validation.by)
    if study.validation.leave_out:
        yield say("left_out_centres", study.validation.leave_out)
    if study.compare:
        yield say("compared")
    if facts.get("riley"):
        yield say("sample_size")


def _conventions(facts: Facts) -> Sentences:
    say = facts.wording("methods")
    if facts.results.left_out:
        yield say("left_out")
    if facts.is_locked and (facts.get("parametric") or (facts.find("period") and not facts.study.settings.periods)):
        yield say("not_in_the_plan")
    yield say("conventions", facts.run.version)
