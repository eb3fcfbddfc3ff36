"""The table of the subjects at the start of follow-up."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Content, Row, Table, Text, joined, row, table
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import in_parts
from survreport.render.pieces.names import group_heading
from survreport.render.pieces.phrases import cell, count_and_share
from survreport.results import At, Where
from survreport.study.limits import LEVELS

MOST_COLUMNS = 5
EVERYONE, EXTERNAL = "", "external"


def baseline_tables(facts: Facts) -> Iterator[Table]:
    say = facts.wording("study")
    names = [name for name in facts.description.variables if name != facts.focus and facts.get("baseline", term=name)]
    if not names:
        return
    groups = [each.key.at for each in facts.find("baseline", term="") if each.key.at != EVERYONE]
    samples: list[At] = [*groups, EVERYONE] if facts.focus else [EVERYONE, *groups]
    caption = say("baseline_caption", facts.focus)
    if facts.study.describes_only_the_leading:
        caption = joined([caption, say("only_the_leading")])
    for id, own_caption, columns in in_parts(facts, "table", "baseline", caption, samples, MOST_COLUMNS):
        compared = samples[-1] in columns and bool(facts.find("baseline", "smd"))
        headings = [say("characteristic"), *(_heading(facts, at) for at in columns), *[say("smd")] * compared]
        rows = [each for name in names for each in _rows(facts, name, columns, compared)]
        yield table(id, own_caption, headings, rows, say("baseline_note", compared, many_groups=len(groups) > 2))


def _heading(facts: Facts, at: At) -> Text:
    say = facts.wording("study")
    title: Content
    if isinstance(at, Where):
        title = facts.labels.level(*at)
    elif at == EXTERNAL:
        title = say("validation_data")
    else:
        title = say("development_data" if facts.get("baseline", at=EXTERNAL) else "all_subjects")
    return group_heading(facts, title, facts.get("baseline", at=at))


def _rows(facts: Facts, name: str, columns: Sequence[At], compared: bool) -> Iterator[Row]:
    levels, blank = facts.description.variables[name].levels, [""] * compared
    if len(levels) > LEVELS:
        yield row(facts.wording("study")("many_levels", name, f"{len(levels):,}"), *[""] * len(columns), *blank)
        return
    summaries = [facts.get("baseline", "", name, "", at) for at in columns]
    difference = [cell(facts.get("baseline", "", name), "smd")] * compared
    medians = (_median(facts, summary) for summary in summaries)
    yield row(facts.labels.with_unit(name), *medians, *difference, style="opens" if levels else "")
    for code, label in levels.items():
        counts = (count_and_share(facts.get("baseline", "", name, code, at), "n", "share") for at in columns)
        yield row(label, *counts, *blank, style="indent")
    if any(each["missing"] for each in facts.find("baseline", "missing", term=name)):
        missing = (cell(summary, "missing") for summary in summaries)
        yield row(facts.wording("study")("missing_row"), *missing, *blank, style="indent")


def _median(facts: Facts, summary: Record) -> Content:
    if "median" not in summary:
        return ""
    return facts.wording("study")("quartiles", summary) if summary.has("median") else summary["median"]
