"""The answer for a treatment or an exposure: the lead, what stands beside it, and what the data only suggested."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Blocks, Paragraph, Text, joined
from survreport.render.facts import Facts
from survreport.render.page_one.absolute import absolute_results
from survreport.render.page_one.hypothesis import hypothesis_lead
from survreport.render.page_one.shared import design_remarks, level_name, level_names, reference_name
from survreport.render.page_one.tables import modifiers_table, ratios_table
from survreport.render.pieces.declared_test import test_name
from survreport.render.pieces.dose_response import shape_of_the_curve
from survreport.render.pieces.periods import period_spans
from survreport.render.pieces.phrases import listing
from survreport.render.sections.tipping_point import turning_factor
from survreport.results import Key
from survreport.results.answer import Lead
from survreport.study.terms import main_effects

MOST_ADJUSTMENTS_NAMED = 6


def comparison(facts: Facts) -> Blocks:
    leads = facts.answer.leads
    if facts.study.has_hypothesis:
        yield Paragraph(joined(hypothesis_lead(facts)), style="lead")
    else:
        lead = _one_comparison(facts, leads[0]) if len(leads) == 1 else _several_comparisons(facts, leads)
        yield Paragraph(joined([*lead, *_disagreements(facts)]), style="lead")
    if beside := joined(
        [*_periods(facts), *absolute_results(facts), *_other_ratios(facts), *_basis(facts), *turning_factor(facts)]
    ):
        yield Paragraph(beside)
    yield ratios_table(facts)
    if facts.answer.modifiers:
        yield modifiers_table(facts)
    if suggested := list(_exploratory(facts)):
        yield Paragraph(joined([facts.wording("comparison")("exploratory"), *suggested]))


def _one_comparison(facts: Facts, lead: Lead) -> Iterator[Text]:
    say, row, level = facts.wording("comparison"), facts.get(*lead.key), lead.key.code
    groups = (level_name(facts, level), reference_name(facts)) if facts.groups else ("", "")
    if facts.answer.tested is False:
        yield say("not_tested")
    elif lead.claim:
        yield say("difference", *groups, more_often=lead.claim > 0, on_average=facts.is_average)
    else:
        yield say("no_clear_difference", *groups, on_average=facts.is_average)
    step = "" if facts.groups else facts.labels.contrast(facts.focus)
    adjusted = bool(facts.answer.adjusted_for)
    if row.has("estimate"):
        yield say("ratio", row, step, adjusted, test_name(facts) if facts.trial else "", facts.is_average)
        return
    firth = facts.get("firth", "final", facts.focus, level)
    yield say("no_ratio", row, test_name(facts))
    if firth.has("hr"):
        yield say("firth", firth, facts.labels.contrast(facts.focus, level))


def _several_comparisons(facts: Facts, leads: Sequence[Lead]) -> Iterator[Text]:
    say = facts.wording("comparison")
    if facts.answer.tested is False:
        yield say("not_tested")
        return
    fewer, more = (level_names(facts, [lead for lead in leads if lead.claim == side]) for side in (-1, 1))
    unclear = level_names(facts, [lead for lead in leads if not lead.claim and facts.get(*lead.key).has("p")], "or")
    clear = say("levels", fewer, more, reference_name(facts), facts.is_average) if fewer or more else Text()
    if facts.trial:
        yield say("arms", clear, unclear, reference_name(facts))
    else:
        overall, trend = facts.get("answer", term=facts.focus), facts.get("trend", "final", facts.focus, "linear")
        yield say("overall", overall, bool(facts.answer.associated))
        if facts.main_figure == "dose_response":
            yield from shape_of_the_curve(facts, bool(facts.answer.associated))
        elif facts.answer.associated:
            yield clear or say("no_level_is_clear", reference_name(facts))
        if trend.has("p"):
            yield say("trend", trend)
    is_said = clear and facts.main_figure != "dose_response" and (facts.trial or facts.answer.associated)
    if facts.is_average and not is_said:
        yield say("ratios_are_averages")


def _disagreements(facts: Facts) -> Iterator[Text]:
    """The test decides. A reader who goes by the intervals is told where that would lead elsewhere."""
    say, leads = facts.wording("comparison"), facts.answer.leads
    if facts.answer.tested is False or facts.main_figure == "dose_response":
        return
    tested = [lead for lead in leads if lead.excludes_one is not None and facts.get(*lead.key).has("p")]
    for macro, found in (
        ("test_only", [lead for lead in tested if lead.claim and not lead.excludes_one]),
        ("interval_only", [lead for lead in tested if lead.excludes_one and not lead.claim]),
    ):
        if found:
            corrected = "p_adjusted" in facts.get(*found[0].key)
            yield say(macro, level_names(facts, found) if len(leads) > 1 else "", corrected)


def _periods(facts: Facts) -> Iterator[Text]:
    if (facts.is_average or facts.study.settings.periods) and len(facts.answer.leads) == 1:
        key = Key("time_split", facts.answer.model, facts.focus, facts.answer.leads[0].key.level)
        first, *later = ((facts.get(*key._replace(at=period)), span) for period, span in period_spans(facts).items())
        yield facts.wording("comparison")("periods", *first, later)


def _other_ratios(facts: Facts) -> Iterator[Text]:
    say = facts.wording("comparison")
    for wide in facts.find("across_quartiles"):
        if wide.has(facts.ratio):
            yield say("across_quartiles", wide, facts.ratio)
    fine_gray = facts.find("fine_gray_effect", "hr", model=facts.fine_gray)
    if len(fine_gray) == 1 and fine_gray[0].has("hr"):
        yield say("fine_gray", fine_gray[0])
    if scored := [each for each in facts.find("propensity", "hr") if each.has("hr")]:
        yield say("propensity", listing([say("by_method", each, each.key.model) for each in scored]))


def _basis(facts: Facts) -> Iterator[Text]:
    """What the ratios are adjusted for, and what they can be taken to mean."""
    say, study, adjusted_for = facts.wording("comparison"), facts.study, facts.answer.adjusted_for
    if len(facts.answer.leads) > 1:
        yield say("holm", test_name(facts), reference_name(facts), bool(facts.groups))
    if len(variables := main_effects(adjusted_for)) > MOST_ADJUSTMENTS_NAMED:
        yield say("adjusts_for_many", len(variables))
    elif variables:
        yield say("adjusts_for", variables)
    elif study.exposure and study.others:
        yield say("adjusts_for_nothing")
    yield from design_remarks(facts)
    if facts.trial and study.outcome.landmark:
        yield say("landmark_in_a_trial")
    if not facts.trial:
        yield facts.wording("answer")("not_causal")


def _exploratory(facts: Facts) -> Iterator[Text]:
    say = facts.wording("comparison")
    differing = [term for finding in facts.findings("subgroup_differs") for term in finding.terms]
    if facts.study.modifiers is None:
        differing += [each.key.term for each in facts.find("modification") if each["significant"]]
    if differing:
        yield say("differs_by", differing)
    within = [each for each in facts.find("frailty", "hr", term=facts.focus) if each.has("hr")]
    if facts.findings("frailty") and len(within) == 1 and not facts.modifiers:
        yield say("frailty", within[0])
