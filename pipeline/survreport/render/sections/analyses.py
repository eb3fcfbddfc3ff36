"""A plan's further analyses: a short chapter for each secondary endpoint, and a summary of each of the others."""

from collections.abc import Iterator

from survreport.render.document import Block, Blocks, Heading, Paragraph, Section, Text, joined, resting_on, text
from survreport.render.document.chapters import set_apart
from survreport.render.facts import Facts
from survreport.render.page_one.analyses import left_for_the_section, named_analyses, ratio_forest, title_of
from survreport.render.page_one.answer import answer
from survreport.render.page_one.figure import figures_of, has_room_for_the_figure
from survreport.render.pieces.phrases import listing
from survreport.render.sections.extrapolation import extrapolated
from survreport.render.sections.further import left_out
from survreport.render.sections.monitoring import spending_plan
from survreport.render.sections.study import excluded_lines
from survreport.render.sections.time_to_event import time_to_event
from survreport.render.sections.tipping_point import tipping_point
from survreport.render.sections.trial_tests import weighted_tests
from survreport.render.words import words
from survreport.study.plan import Holm


def analyses(facts: Facts) -> Blocks:
    if not facts.further:
        return
    say = facts.wording("analyses")
    blocks: list[Block] = [
        Paragraph(facts.wording("open_report")("opening") if facts.is_open else say("opening")),
        *([] if has_room_for_the_figure(facts) else _displaced_figure(facts)),
    ]
    blocks += [*left_for_the_section(facts), *ratio_forest(facts, "negative-control")]
    for position, (name, own) in enumerate(facts.further.items(), 1):
        role = facts.study.analyses[name].role
        blocks.append(Heading(f"analysis-{position}", say("heading", title_of(facts, name), role)))
        chapter = resting_on(own.basis, _chapter(own, facts, name, in_full=role == "secondary"))
        blocks += set_apart(chapter, f"-analysis-{position}")
    yield Section("analyses", say("title"), blocks)


def _displaced_figure(facts: Facts) -> Blocks:
    """The observed curves have a place of their own."""
    if facts.answer.figure != "curves":
        yield from figures_of(facts)


def _chapter(facts: Facts, primary: Facts, name: str, in_full: bool) -> Blocks:
    say, names = facts.wording("analyses"), words()["flip_rules"]
    yield from answer(facts, with_question=in_full)
    if (steps := list(excluded_lines(facts))[1:]) and steps != list(excluded_lines(primary))[1:]:
        yield Paragraph(say("excluded", steps))
    failed = [text(names.get(check, check.replace("_", " ")).lower()) for check in facts.answer.failed_checks]
    verdict = say("failed", listing(failed), len(failed)) if failed else "" if facts.is_open else say("none_failed")
    yield Paragraph(joined([verdict, say("rest", name)]))
    if in_full:
        yield from figures_of(facts)
        yield from time_to_event(facts)
    own_parts = (*weighted_tests(facts), *tipping_point(facts), *extrapolated(facts), *left_out(facts))
    yield from (block for block in own_parts if not isinstance(block, Heading))


def plan_methods(facts: Facts) -> Iterator[Text]:
    say, study = facts.wording("analyses"), facts.study
    for role in () if facts.is_open else ("secondary", "sensitivity", "negative-control"):
        if titles := [f"“{title_of(facts, name)}”" for name in named_analyses(facts, role)]:
            yield say("methods_of_role", role, listing(titles), len(titles))
    if len(study.tested) > 1 and not facts.is_open:
        titles = [f"“{title_of(facts, name)}”" for name in study.tested]
        yield say("methods_of_testing", listing(titles), isinstance(study.testing, Holm))
    for name, own in facts.further.items():
        if own.answer.look:
            yield say("methods_of_monitoring", title_of(facts, name), spending_plan(own))
