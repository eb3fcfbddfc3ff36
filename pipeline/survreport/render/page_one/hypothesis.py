"""Page one's lead for a trial with a hypothesis: whether it was met, by which test, and at what level."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Text
from survreport.render.facts import Facts
from survreport.render.numbers import plain
from survreport.render.page_one.shared import level_names, reference_name
from survreport.render.pieces.declared_test import log_rank_name, test_name
from survreport.results.answer import Lead

Sentences = Iterator[Text]


def hypothesis_lead(facts: Facts) -> Sentences:
    leads = facts.answer.leads
    if facts.answer.tested is False:
        yield facts.wording("comparison")("not_tested")
    elif facts.answer.look:
        yield from _at_a_look(facts, leads[0])
        return
    else:
        yield from _verdict(facts, leads)
    if len(leads) == 1:
        yield from _estimate(facts, leads[0])
    elif facts.is_average:
        yield facts.wording("comparison")("ratios_are_averages")
    yield _test(facts, leads)
    if facts.answer.tested is not False:
        yield from _superiority(facts, leads) if facts.study.to_test.margin else ()
        yield from _disagreements(facts, leads)


def _at_a_look(facts: Facts, lead: Lead) -> Sentences:
    say, answer, hypothesis = facts.wording("monitoring"), facts.answer, facts.study.to_test
    assert answer.look and facts.study.monitoring
    look, row = answer.look, facts.get("monitoring", at=str(answer.look_number))
    if not look.boundary:
        yield say("concluded_elsewhere", row)
    elif not look.concludes:
        yield say("not_crossed", answer.look_number)
    else:
        yield say("verdict", look.met, facts.is_primary, answer.look_number, look.final)
        yield from _findings(facts, [lead])
    if look.boundary:
        planned = f"{facts.study.monitoring.events:,}"
        yield say("test_at_a_look", row, planned, test_name(facts), hypothesis.sides, bool(hypothesis.margin))
    if answer.is_follow_up:
        yield say("follow_up")
    yield from _estimate(facts, lead)
    if row.has("repeated_lower"):
        yield say("repeated_interval", row, stopped_early=look.crossed and not look.final)
    if row.has("conditional_power") and not look.crossed:
        yield say("conditional_power", row)
    if hypothesis.margin and look.met:
        yield say("superiority", bool(look.claim), log_rank_name(facts))
    if not (answer.is_follow_up or look.crossed):
        yield from _disagreements(facts, [lead])


def _verdict(facts: Facts, leads: Sequence[Lead]) -> Sentences:
    met = [lead for lead in leads if lead.met]
    only = level_names(facts, met) if 0 < len(met) < len(leads) else ""
    yield facts.wording("hypothesis")("verdict", bool(met), facts.is_primary, only)
    yield from _findings(facts, leads)


def _findings(facts: Facts, leads: Sequence[Lead]) -> Sentences:
    say, hypothesis, reference = facts.wording("hypothesis"), facts.study.to_test, reference_name(facts)
    met, unmet = [lead for lead in leads if lead.met], [lead for lead in leads if not lead.met]
    if hypothesis.margin:
        for macro, arms, joint in (("non_inferior", met, "and"), ("not_non_inferior", unmet, "or")):
            if arms:
                yield say(macro, level_names(facts, arms, joint), len(arms), reference, plain(hypothesis.margin))
        return
    for side in (-1, 1):
        if arms := [lead for lead in leads if lead.claim == side]:
            finding = _finding(facts, level_names(facts, arms), side)
            yield say("shown", finding, against=side == -hypothesis.direction)
    if unclear := [lead for lead in leads if not lead.claim]:
        arms_named = level_names(facts, unclear, "or")
        if hypothesis.sides == 1:
            yield say("not_shown", _finding(facts, arms_named, hypothesis.direction))
        else:
            yield say("no_clear_difference", arms_named, reference)


def _finding(facts: Facts, arms: object, side: int) -> Text:
    """A claim, in the terms of what the test compares."""
    say, test, reference = facts.wording("hypothesis"), facts.answer.test, reference_name(facts)
    if test == "rmst":
        return say("of_means", arms, reference, is_longer=(side > 0) == facts.competing)
    comparison = facts.wording("comparison")
    moved = comparison("quantity"), comparison("moved", side > 0)
    return say("of_hazards", *moved, arms, reference, bool(facts.study.to_test.powers), facts.is_average)


def _estimate(facts: Facts, lead: Lead) -> Sentences:
    say, ratio = facts.wording("hypothesis"), facts.page_one_ratio(lead.key.code)
    if lead.is_difference:
        horizon = facts.get(*facts.answer.means[0])["horizon"].value if facts.answer.means else None
        yield say("mean_difference", facts.get(*lead.key), horizon)
        return
    yield say("ratio", ratio, facts.is_average)
    if (firth := facts.get("firth", "final", facts.focus, lead.key.level)).has("hr"):
        yield facts.wording("comparison")("firth", firth, facts.labels.contrast(facts.focus, lead.key.level))


def _test(facts: Facts, leads: Sequence[Lead]) -> Text:
    say, hypothesis, row = facts.wording("hypothesis"), facts.study.to_test, facts.get(*leads[0].key)
    if len(leads) > 1:
        return say("shared_level", hypothesis.sides, row["threshold"])
    if not row.has("p"):
        return say("no_test", test_name(facts))
    level = None if facts.answer.tested is False else row["threshold"]
    return say(
        "test_result", test_name(facts), row, hypothesis.sides, level, bool(hypothesis.margin), "p_adjusted" in row
    )


def _superiority(facts: Facts, leads: Sequence[Lead]) -> Sentences:
    say, hypothesis = facts.wording("hypothesis"), facts.study.to_test
    if not any(lead.met for lead in leads):
        return
    if not all(lead.met for lead in leads):
        yield say("superiority_not_tested")
        return
    superior = [lead for lead in leads if lead.claim]
    finding = _finding(facts, level_names(facts, superior), hypothesis.direction) if superior else ""
    test = facts.get("superiority", "", facts.focus, leads[0].key.level)
    yield say("superiority", finding, log_rank_name(facts), test if len(leads) == 1 else None, hypothesis.sides)


def _disagreements(facts: Facts, leads: Sequence[Lead]) -> Sentences:
    """The test decides. A reader who goes by the interval is told where that would lead elsewhere."""
    say, hypothesis = facts.wording("hypothesis"), facts.study.to_test
    is_difference = leads[0].is_difference
    null = 0.0 if is_difference else hypothesis.margin or 1.0
    # The side of the null on which the estimate lies where events come more often.
    orientation = (1 if facts.competing else -1) if is_difference else facts.design.family.form.direction
    found: dict[str, list[Lead]] = {"test_only": [], "interval_only": [], "interval_against": []}
    for lead in leads:
        side = lead.side_of(null)
        if side is None or not facts.get(*lead.key).has("p"):
            continue
        is_significant = lead.met or (lead.claim and not hypothesis.margin)
        if is_significant and not side:
            found["test_only"].append(lead)
        elif side and not is_significant:
            is_against = side * orientation == -hypothesis.direction and (hypothesis.sides == 1 or hypothesis.margin)
            found["interval_against" if is_against else "interval_only"].append(lead)
    for macro, arms in found.items():
        if arms:
            yield say(macro, level_names(facts, arms) if len(leads) > 1 else "", plain(null))
