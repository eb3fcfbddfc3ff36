"""The six steps of a trial's analysis, each with its finding."""

from survreport.render.document import Blocks, Paragraph, Text, joined, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.declared_test import test_name
from survreport.render.pieces.ratios import estimates
from survreport.render.pieces.verdicts import is_slight
from survreport.render.words import words

MOST_ARMS_NAMED = 4


def trial_steps(facts: Facts) -> Blocks:
    say = facts.wording("trial_steps")
    findings = [
        _arms(facts),
        _curves(facts),
        _test(facts),
        joined(say("plot", each.outcome) for each in facts.decisions("log_log")),
        say("fit", estimates(facts, facts.effects), facts.study.strata) if facts.effects else say("one_arm"),
        _proportional_hazards(facts),
    ]
    rows = [row(step, finding) for step, finding in zip(say.each("steps"), findings, strict=True) if finding]
    yield Paragraph(say("opening"), "opens")
    yield table("steps", say("caption"), say.each("columns"), rows, prose=True)


def _arms(facts: Facts) -> Text:
    say = facts.wording("trial_steps")
    if len(facts.groups) > MOST_ARMS_NAMED:
        return say("many_arms", len(facts.groups), facts.sample)
    return say("arms", [facts.get("summary", "", facts.focus, code) for code in facts.groups])


def _curves(facts: Facts) -> Text:
    say, time = facts.wording("trial_steps"), facts.key_time
    arms = facts.find(facts.curve, term=facts.focus, at=time)
    known = sorted((arm[facts.height] for arm in arms if arm.has(facts.height)), key=lambda height: height.value)
    if known and len(facts.groups) > MOST_ARMS_NAMED:
        return say("many_curves", time, lowest=known[0], highest=known[-1])
    return say("curves", time, [(arm.key, arm[facts.height]) for arm in arms])


def _test(facts: Facts) -> Text:
    say = facts.wording("trial_steps")
    if facts.plan_decides and facts.answer.test:
        rows = [facts.get(*lead.key) for lead in facts.answer.leads]
        single = rows[0] if len(rows) == 1 else None
        return say("declared", test_name(facts), single, facts.study.to_test.sides, bool(facts.study.to_test.margin))
    tests = [each for each in facts.find("group_test", term=facts.focus) if each["primary"]]
    return joined(
        say("comparison", each, words()["tests"][each.key.model_name]) if each.has("p") else say("no_test", each)
        for each in tests
    )


def _proportional_hazards(facts: Facts) -> Text:
    say = facts.wording("trial_steps")
    if tests := [facts.evidence(each) for each in facts.decisions("proportional_hazards")]:
        return joined(
            say("proportional", each, is_slight(each)) if each.has("p") else say("no_test", each) for each in tests
        )
    return say("nothing_to_test" if facts.design.family.proportional_hazards else "not_assumed")
