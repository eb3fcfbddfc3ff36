"""The answer of an association study."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Content, Paragraph, Text, joined
from survreport.render.facts import Facts
from survreport.render.page_one.penalised import penalised_answer
from survreport.render.page_one.shared import design_remarks
from survreport.render.pieces.phrases import listing, named
from survreport.render.words import words
from survreport.study.terms import main_effects, partners_of

MOST_NAMED, MOST_LEVELS_NAMED = 8, 3


def association(facts: Facts) -> Blocks:
    if facts.study.penalised:
        yield from penalised_answer(facts)
        return
    yield Paragraph(joined(_lead(facts)), style="lead")
    yield Paragraph(joined(_remarks(facts)))


def _lead(facts: Facts) -> Iterator[Text]:
    say, study, associated = facts.wording("association"), facts.study, facts.answer.associated
    kept, candidates = main_effects(facts.terms), len(study.others)
    if not kept:
        yield say("none_selected", candidates)
        return
    names = facts.listed(associated) if len(associated) <= MOST_NAMED else say("many", len(associated))
    if associated:
        yield say("associated", names, len(associated), candidates)
    else:
        yield say("none_clear", study.others, candidates)
    if len(associated) > 1:
        yield say("strongest", associated[0])
    if associated or candidates == 1:
        yield from _ratio(facts, main_effects(associated or kept)[0])


def _ratio(facts: Facts, name: str) -> Iterator[Text]:
    """The ratio of a variable that has just one."""
    statistic: str
    if partners := partners_of(facts.terms, name):
        found = facts.find(facts.fit, facts.ratio, model="final", term=name)
        records, statistic = (
            [facts.ratio_of(facts.fit, facts.answer.model, name, each.key.level) for each in found],
            facts.ratio,
        )
    else:
        records, statistic = facts.find("answer", "estimate", term=name), "estimate"
    if len(records) == 1 and records[0].has(statistic):
        say, variables = facts.wording("association"), facts.description.variables
        held = listing([say("held", partner, variables[partner].is_factor) for partner in partners])
        contrast = facts.labels.contrast(name, records[0].key.level)
        yield say("ratio", records[0], statistic, contrast, held, on_average=name in facts.answer.averages)


def _remarks(facts: Facts) -> Iterator[Text]:
    say, study, kept = facts.wording("association"), facts.study, main_effects(facts.terms)
    more, fewer = (_claimed(facts, side) for side in (1, -1))
    if more or fewer:
        yield say("directions", more, fewer, among_others=len(kept) > 1)
    if varying := [name for name in kept if name in facts.varying]:
        yield say("current_values", varying)
    if facts.selection_mattered and kept:
        stability = facts.get("stability")
        names = facts.listed(kept) if len(kept) <= MOST_NAMED else ""
        share = stability["same_share"] if stability.has("same_share") else None
        yield say("selected", len(kept), len(study.others), names, share)
    elif facts.selects and kept:
        yield say("all_kept", len(kept))
    overall = facts.get(facts.curve, at=facts.answer.time or "")
    if overall.has(facts.height):
        yield say("overall", overall, facts.height, facts.answer.time)
    yield from design_remarks(facts)
    if facts.competing:
        yield say("cause_specific")
    if kept:
        yield facts.wording("answer")("not_causal")


def _claimed(facts: Facts, side: int) -> Text:
    """The variables and levels with which events came more often, or less."""
    say, labels = facts.wording("association"), facts.labels
    phrases: list[Content] = []
    for name in main_effects(facts.answer.associated):
        codes = [lead.key.code for lead in facts.answer.leads if lead.key.term == name and lead.claim == side]
        levels = labels.variables[name].levels
        if codes == [""]:
            phrases.append(say("higher", name))
        elif len(codes) == 1 and len(levels) == 2 and levels[codes[0]].lower() in words()["people"]:
            phrases.append(say("in_people", named(labels, name, codes[0])))
        elif len(codes) == 1 and len(levels) == 2 and levels[codes[0]].lower() in ("yes", "present"):
            phrases.append(say("present", name))
        elif codes and levels:
            named_levels = listing([levels[code] for code in codes]) if len(codes) <= MOST_LEVELS_NAMED else ""
            phrases.append(say("levels", name, named_levels, levels[labels.reference(name)]))
    return listing([*phrases[:MOST_NAMED], say("others")] if len(phrases) > MOST_NAMED else phrases)
