"""Page one of a study that describes survival, and claims nothing."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Content, Paragraph, Table, Text, joined, row, table
from survreport.render.facts import Facts
from survreport.render.page_one.shared import design_remarks
from survreport.render.pieces.phrases import cell, interval, named

MOST_TIMES, MOST_NAMED, MOST_ROWS = 3, 3, 12


def description(facts: Facts) -> Blocks:
    yield Paragraph(joined(_lead(facts)), style="" if facts.is_open else "lead")
    remarks = [facts.wording("description")("not_adjusted")] * bool(facts.focus)
    if remarks := [*remarks, *(() if facts.is_open else design_remarks(facts))]:
        yield Paragraph(joined(remarks))
    yield _table(facts)


def _lead(facts: Facts) -> Iterator[Text]:
    say, time = facts.wording("description"), facts.answer.time
    term = facts.focus if len(facts.groups) <= MOST_NAMED else ""
    names = {code: named(facts.labels, term, code) for code in facts.groups} if term else {"": ""}
    heights = [(facts.get(facts.curve, "", term, code, time or ""), name) for code, name in names.items()]
    if time is not None and all(record.has(facts.height) for record, _ in heights):
        yield say("heights", time, heights, facts.height, overall=term != facts.focus)
    if facts.curve == "km":
        yield say("medians", [(facts.get("km", "", term, code), name) for code, name in names.items()])


def _table(facts: Facts) -> Table:
    """The last few report times up to page one's own; a later table has them all."""
    say, term = facts.wording("description"), facts.focus if len(facts.groups) <= MOST_ROWS else ""
    recorded = (each.key.time for each in facts.find(facts.curve, term=""))
    times = [time for time in recorded if time and time <= facts.key_time][-MOST_TIMES:]
    has_median = facts.curve == "km"

    def cells(code: str) -> Iterator[Content]:
        summary = facts.get("summary", "", term, code)
        yield from (say("counts", summary), cell(summary, "rate"))
        if has_median:
            yield interval(facts.get("km", "", term, code), "median")
        yield from (interval(facts.get(facts.curve, "", term, code, time), facts.height) for time in times)

    names = {code: facts.labels.level(term, code) for code in facts.groups} if term else {"": str(say("everyone"))}
    headings = [*say.each("columns", term, has_median), *(say("at", time) for time in times)]
    return table("answer", say("caption"), headings, [row(name, *cells(code)) for code, name in names.items()])
