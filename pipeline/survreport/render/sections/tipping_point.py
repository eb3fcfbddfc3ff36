"""The tipping point: one sentence for page one, and the result at each factor."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Heading, Paragraph, Text, joined, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.phrases import cell, interval, listing, named
from survreport.results import NotEstimable


def turning_factor(facts: Facts) -> Iterator[Text]:
    """Nothing where there is no verdict to turn."""
    say = facts.wording("tipping_point")
    for summary in facts.find("tipping_point", "factor", at=""):
        factors, turn = facts.find("tipping_point", "p"), summary["factor"]
        whose = say("whose", summary, named(facts.labels, facts.focus, summary.key.code), _reasons(facts))
        if turn.known:
            yield say("turns_at_once" if turn.value == 1 else "turns", whose, turn, bool(summary["raised"]))
        elif turn.value is NotEstimable.NEVER_TURNS and factors:
            yield say("holds", whose, factors[-1]["factor"], bool(summary["raised"]))


def _reasons(facts: Facts) -> Text:
    assert facts.study.tipping_point
    labels = facts.study.outcome.labels
    return listing([f"“{labels.get(reason, reason)}”" for reason in facts.study.tipping_point.reasons], "or")


def tipping_point(facts: Facts) -> Blocks:
    say, factors = facts.wording("tipping_point"), facts.find("tipping_point", "p")
    for summary in facts.find("tipping_point", "subjects"):
        arm = named(facts.labels, facts.focus, summary.key.code)
        yield Heading("tipping-point", say("heading"))
        if not factors:
            yield Paragraph(say("nobody", arm, _reasons(facts)))
            return
        method = say("method", say("whose", summary, arm, _reasons(facts)), summary)
        yield Paragraph(joined([method, joined(turning_factor(facts)) or say("no_verdict")]))
        judged = "holds" in factors[0]
        rows = (
            row(each["factor"], interval(each, "hr"), each["p"], *[cell(each, "holds")] * judged) for each in factors
        )
        yield table("tipping-point", say("caption"), say.each("columns", facts.study.to_test, judged), rows)
