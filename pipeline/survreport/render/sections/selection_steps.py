"""How the terms of an association or prediction model were chosen."""

from itertools import groupby

from survreport.render.document import Blocks, Paragraph, Row, Table, Text, group, joined, row, table
from survreport.render.facts import Facts
from survreport.render.numbers import plain
from survreport.render.pieces.phrases import cell, known
from survreport.study.terms import Term

# The steps of Collett's procedure in which a term can leave or enter. Backward elimination is its third.
DROPPING, OFFERING_AGAIN, STEPWISE = 3, 5, 6


def selection_steps(facts: Facts) -> Blocks:
    say, stability = facts.wording("selection_steps"), facts.get("stability")
    if not facts.selects:
        yield Paragraph(say("no_selection", facts.final))
    else:
        collett, threshold = facts.study.selection_method == "collett", plain(facts.study.selection.alpha)
        forced = [each.key.term for each in facts.find("selection", "forced", model="final") if each["forced"]]
        yield Paragraph(say("method", collett, threshold, facts.final, forced))
        if collett:
            yield from _collett(facts, threshold)
        else:
            yield Paragraph(say("backward", threshold, _moves(facts, DROPPING)))
        if stability.has("same_share"):
            yield Paragraph(say("stability", stability))
    yield _evidence(facts)


def _collett(facts: Facts, threshold: str) -> Blocks:
    say, screened = facts.wording("selection_steps"), facts.decisions("screen")
    passed = [each.term for each in screened if each.outcome == "passed"]
    failed = [each.term for each in screened if each.outcome != "passed"]
    yield Paragraph(say("step_1", passed, failed))
    yield Paragraph(say("steps_2_to_4", passed, threshold, _moves(facts, DROPPING)))
    yield Paragraph(say("step_5", failed, _moves(facts, OFFERING_AGAIN)))
    yield Paragraph(say("step_6", _moves(facts, STEPWISE), circled=bool(facts.decisions("cycle"))))


def _moves(facts: Facts, step: int) -> Text:
    """What was dropped or added in one step, in order, each with its evidence."""
    say = facts.wording("selection_steps")
    rounds = [each.key.model for each in facts.find("selection_round") if each["step"].value == step]
    moves = [each for each in facts.decisions("drop", "add") if each.outcome in ("dropped", "added")]
    sentences: list[Text] = []
    for outcome, alike in groupby((each for each in moves if each.evidence.model in rounds), lambda each: each.outcome):
        tests = [(each.term, facts.evidence(each)) for each in alike]
        sentences.append(say("moves", outcome == "added", tests, first=not sentences))
    return joined(sentences)


def _evidence(facts: Facts) -> Table:
    say, resampled = facts.wording("selection_steps"), bool(facts.find("stability", "share"))
    left_out: list[Term] = [name for name in facts.study.others if name not in facts.terms]
    rows = []
    for title, terms in zip(say.each("groups"), (facts.ranked, left_out), strict=True):
        if terms and facts.selects:
            rows.append(group(title))
        rows += [_evidence_row(facts, term, resampled) for term in terms]
    note = say("note", facts.selects, bool(facts.study.interactions), resampled)
    if facts.study.frailty and not facts.design.clustered:
        note = joined([note, say("ignores_frailty")])
    return table("selection", say("caption"), say.each("columns", resampled), rows, note)


def _evidence_row(facts: Facts, term: Term, resampled: bool) -> Row:
    alone, beside = facts.get("selection", "univariable", term), facts.get("selection", "final", term)
    cells = [known(alone, "chisq"), cell(alone, "p")]
    cells += [known(beside, "chisq"), known(beside, "df"), cell(beside, "p"), cell(beside, "importance")]
    if resampled:
        cells.append(cell(facts.get("stability", term=term), "share"))
    return row(facts.labels.term(term), *cells, style="indent" if facts.selects else "")
