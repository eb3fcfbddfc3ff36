"""The supplement on follow-up and survival: the life table, and the outcome by each variable."""

from collections.abc import Iterator
from itertools import groupby

from survreport.render.document import Blocks, Heading, Row, Table, Text, group, row, table
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import panels
from survreport.render.pieces.phrases import by_level, cell, interval, known
from survreport.render.sections.each_variable import MOST_DRAWN_IN_TEXT, each_variable_figures, other_panels


def descriptive_details(facts: Facts) -> Blocks:
    if facts.released:
        return
    say = facts.wording("descriptive_details")
    yield Heading("descriptive-details", say("heading"))
    yield from _life_table(facts)
    yield from panels(facts, "follow-up", facts.panels("follow_up"), say("follow_up_caption"), say("follow_up_alt"))
    if not facts.sample["events"]:
        return
    if len(other_panels(facts)) > MOST_DRAWN_IN_TEXT:
        yield from each_variable_figures(facts)
    yield from _each_group(facts)


def _life_table(facts: Facts) -> Iterator[Table]:
    say, term = facts.wording("descriptive_details"), facts.focus if facts.groups else ""
    any_enter = any(each["entered"] for each in facts.find("life_table", "entered", term=term))
    entered, competing = ["entered"] * any_enter, ["competing"] * facts.competing
    height = "incidence" if competing else "survival"
    statistics = ["n_risk", *entered, "censored", "events", *competing, "risk", height]
    rows = []
    for level, intervals in by_level(facts.find("life_table", term=term)).items():
        if term:
            rows.append(group(facts.labels.level(term, level)))
        for each in intervals:
            cells = (known(each, statistic) for statistic in statistics)
            rows.append(row(_span(facts, each), *cells, style="indent" if term else ""))
    if rows:
        headings, note = say.each("life_table_columns", any_enter), say("life_table_note", any_enter)
        yield table("life-table", say("life_table_caption"), headings, rows, note)


def _span(facts: Facts, period: Record) -> Text:
    start, end = (facts.labels.formatter.time(float(time)) for time in (period.key.time or 0, period["end"].value))
    return facts.wording("descriptive_details")("span", start, end)


def _each_group(facts: Facts) -> Blocks:
    """Every variable that the preliminary investigations grouped by, beyond a treatment or a categorical exposure."""
    say, tabulated = facts.wording("descriptive_details"), ("", facts.focus if facts.groups else "")
    rows = []
    for term, summaries in groupby(facts.find("summary", model=""), lambda each: each.key.term):
        if term not in tabulated:
            rows.append(group(facts.labels.with_unit(term), bold=False))
            rows += [_group_row(facts, summary) for summary in summaries]
    if not rows:
        return
    varying = [term for term in facts.varying if term not in tabulated]
    note = say("each_group_note", varying) if varying else ""
    yield table("each-group", say("each_group_caption"), say.each("each_group_columns", facts.key_time), rows, note)
    for name in ("log_log", "cumulative_hazard", "hazard"):
        caption, alt = say("each_hazard_caption", say(name)), say("each_hazard_alt", say(name))
        yield from panels(facts, f"each-{name}", other_panels(facts, name), caption, alt)


def _group_row(facts: Facts, summary: Record) -> Row:
    term, level = summary.key.term, summary.key.level
    median = [] if facts.recurrent else [cell(facts.get(facts.curve, "", term, level), "median")]
    height = interval(facts.get(facts.curve, "", term, level, facts.key_time), facts.height)
    counts = summary["n"], summary["events"], cell(summary, "rate")
    return row(facts.labels.level(term, level), *counts, *median, height, style="indent")
