"""Preliminary investigations: follow-up, the groups compared before any model, and each variable alone."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Heading, Paragraph, Section, Text, joined
from survreport.render.facts import Facts
from survreport.render.pieces.curve_plot import stopped
from survreport.render.pieces.curves import observed_curves, where_curves_stop
from survreport.render.pieces.figures import panels
from survreport.render.sections.differences import differences
from survreport.render.sections.each_variable import each_variable
from survreport.render.sections.time_to_event import is_quoted, primary_test, time_to_event
from survreport.results import Panel


def preliminary(facts: Facts) -> Blocks:
    blocks = [block for part in (_follow_up, _comparison, _curves, each_variable) for block in part(facts)]
    yield Section("preliminary", facts.wording("preliminary")("title"), blocks)


def _follow_up(facts: Facts) -> Blocks:
    say = facts.wording("preliminary")
    yield Heading("follow-up", say("follow_up_heading"))
    yield Paragraph(say("follow_up", facts.get("summary")))
    yield from time_to_event(facts)


def _comparison(facts: Facts) -> Blocks:
    if not (facts.focus and facts.sample["events"]):
        return
    say, test = facts.wording("preliminary"), primary_test(facts, facts.focus)
    tests = filter(is_quoted, facts.find("group_test", term=facts.focus))
    unstratified = ("peto", "gray", "gray_robust") if facts.study.strata else ()
    macro = "descriptive_test" if facts.plan_decides else "primary_test"
    sentences = [
        say(macro, test) if test.has("p") else say("no_comparison", why=test["p"].why),
        *_beside_the_declared_test(facts),
        *(
            say("other_test", each, each.key.model in unstratified)
            for each in tests
            if not each["primary"] and each.has("p")
        ),
        *(say("log_log", each.outcome) for each in facts.decisions("log_log") if each.term == facts.focus),
    ]
    yield Heading("comparison", say("comparison_heading"))
    yield Paragraph(joined(sentences))
    yield from differences(facts)


def _beside_the_declared_test(facts: Facts) -> Iterator[Text]:
    """How a trial's deciding test differs from the one test of all its arms."""
    say, answer = facts.wording("preliminary"), facts.results.answer
    if not (facts.trial and answer.test):
        return
    if facts.plan_decides:
        yield say("plan_decides")
        return
    if len(answer.leads) > 1:
        yield say("each_arm_decides")
    if facts.study.frailty and not facts.design.clustered:
        yield say("frailty_decides")
    elif answer.few_clusters:
        yield say("few_clusters_decide")


def _curves(facts: Facts) -> Blocks:
    say = facts.wording("preliminary")
    if not facts.curves_on_page_one:
        yield observed_curves(facts, "curves")
    competing = _main_panels(facts, "competing_curves")
    caption = joined([say("competing_caption"), where_curves_stop(facts)])
    yield from panels(facts, "competing", competing, caption, say("competing_alt"))
    hazards = _main_panels(facts, "log_log", "cumulative_hazard", "hazard")
    caption = joined([say("hazards_caption", facts.focus), where_curves_stop(facts)])
    yield from panels(facts, "hazards", hazards, caption, say("hazards_alt"))


def _main_panels(facts: Facts, *figures: str) -> list[Panel]:
    """Those of the treatment or exposure, or else of everyone."""
    return [stopped(facts, panel) for name in figures for panel in facts.panels(name) if panel.term == facts.focus]
