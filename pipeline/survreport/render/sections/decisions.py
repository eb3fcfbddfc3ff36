"""The decision log: each round of a selection, and every other rule with its evidence."""

from collections.abc import Iterator

from survreport.render.document import Block, Blocks, Content, Row, Section, row, table
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.numbers import THRESHOLDS, plain
from survreport.render.pieces.phrases import DASH
from survreport.render.pieces.verdicts import outcome_of
from survreport.render.sections.parametric import family_label
from survreport.render.words import words
from survreport.results import Cause, Decision, Transition


def decisions(facts: Facts) -> Blocks:
    if not (facts.results.decisions and facts.sample["events"]):
        return
    say = facts.wording("decisions")
    blocks: list[Block] = []
    if facts.find("selection_round"):
        caption = say("rounds_caption", plain(facts.study.selection.alpha))
        blocks.append(table("rounds", caption, say.each("rounds_columns"), _rounds(facts), prose=True, verdicts=True))
    rows = [_rule(facts, each) for each in facts.results.decisions if each.evidence.analysis != "selection"]
    blocks.append(table("decisions", say("caption"), say.each("columns"), rows, prose=True, verdicts=True))
    yield Section("decisions", say("title"), blocks, "appendix")


def _rounds(facts: Facts) -> Iterator[Row]:
    say = facts.wording("decisions")
    for each_round in facts.find("selection_round"):
        if made := [each for each in facts.results.decisions if each.evidence.model == each_round.key.model]:
            question, if_none_moved = say.each(f"{made[0].rule}_round")
            tests = say("tests", [(each.term, facts.evidence(each)) for each in made])
            moves = [say(each.outcome, each.term) for each in made if each.outcome in ("dropped", "added")]
            yield row(each_round["step"], question, tests, moves[0] if moves else if_none_moved)


def _rule(facts: Facts, decision: Decision) -> Row:
    found = facts.evidence(decision)
    threshold = next((found[name] for name in THRESHOLDS if name in found.values), DASH)
    cells = [_subject(facts, decision), _evidence(facts, decision, found), threshold, _outcome(decision, found)]
    return row(words()["rules"][decision.rule], *cells)


def _subject(facts: Facts, decision: Decision) -> Content:
    say, model = facts.wording("decisions"), decision.evidence.model
    if decision.term and isinstance(model, Cause):
        return say("for_cause", decision.term, facts.labels.model(model))
    if decision.term:
        return facts.labels.term(decision.term)
    if decision.rule == "external_risk":
        return facts.wording("prediction")("at", decision.evidence.at)
    if isinstance(model, Transition) and facts.study.multistate:
        return " → ".join(facts.study.multistate.transitions[model.transition - 1])
    return words()["roles"][decision.evidence.model_name] if decision.rule == "balance" else say("whole_model")


def _evidence(facts: Facts, decision: Decision, found: Record) -> Content:
    """Rules judge statistics of many analyses, so this asks what the record holds, not what its analysis declares."""
    say, known = facts.wording("decisions"), [name for name in found.values if found.has(name)]
    if "change" in found.values:
        return found["change"]
    if decision.rule == "functional_form" and "p_adjusted" in known:
        return say("forms", found)
    if "p" in found.values:
        corrected = "p_adjusted" in known and (decision.rule != "modifier" or bool(facts.get("confounding")["holm"]))
        corrected = corrected and found["p_adjusted"].value != found["p"].value
        return say("tested", found, with_statistic="chisq" in known, corrected=corrected)
    judged = [(name, found[statistic]) for statistic, name in words()["evidence"].items() if statistic in known]
    return say("measured", judged) if judged else DASH


def _outcome(decision: Decision, found: Record) -> str:
    if decision.rule == "log_log":
        return words()["log_log"][decision.outcome]
    if decision.rule == "best_parametric":
        return family_label(decision.outcome)
    return words()["outcomes"]["skipped" if found.values.get("skipped") else outcome_of(decision, found)]
