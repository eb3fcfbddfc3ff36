"""The time-to-event table in the layout of a clinical study report, which the TLG catalogue calls TTET01."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Content, Row, Text, group, row, text
from survreport.render.lookup import Record
from survreport.render.pieces.declared_test import log_rank_name, test_name
from survreport.render.pieces.group_columns import Columns
from survreport.render.pieces.phrases import cell, count_and_share, limits
from survreport.results import At


def rows_in_full(columns: Columns) -> list[Row]:
    return [each for part in (_outcomes, _times, _comparison, _at_report_times) for each in part(columns)]


def _outcomes(columns: Columns) -> Iterator[Row]:
    facts, summaries = columns.facts, columns.get("summary")
    say = facts.wording("time_to_event_in_full")
    yield row(say("with_event"), *(count_and_share(each, "with_event", "event_share") for each in summaries))
    if components := columns.components():
        yield row(say("earliest"), *[""] * len(summaries), style="indent")
    for label, counts in components.items():
        yield row(label, *(cell(each, "events") for each in counts), style="indent-twice")
    if facts.competing:
        yield row(say("with_competing"), *(count_and_share(each, "competing", "competing_share") for each in summaries))
    yield row(say("without_event"), *(count_and_share(each, "censored", "censored_share") for each in summaries))
    for label, counts in columns.censoring_reasons().items():
        yield row(label, *(cell(each, "n") for each in counts), style="indent")


def _times(columns: Columns) -> Iterator[Row]:
    facts, curves = columns.facts, columns.get(columns.facts.curve)
    say, brief = facts.wording("time_to_event_in_full"), facts.wording("time_to_event")
    yield group(brief("times"))
    yield row(brief("median"), *(cell(curve, "median") for curve in curves), style="indent")
    yield row(say("ci"), *(_limits(curve, "median_") for curve in curves), style="indent-twice")
    yield row(say("quartiles"), *(text(cell(each, "q25"), ", ", cell(each, "q75")) for each in curves), style="indent")
    if facts.released:
        return
    ranges = (brief("span", summary) for summary in columns.get("summary"))
    yield row(brief("range_of_any" if facts.competing else "range_of_times"), *ranges, style="indent")


def _comparison(columns: Columns) -> Iterator[Row]:
    """Page one's ratios and declared tests, so that the two never differ."""
    facts, leads = columns.facts, columns.get("answer")
    if not (facts.trial and facts.answer.test):
        return
    say, study = facts.wording("time_to_event_in_full"), facts.study
    yield group(say("analysis", stratified=bool(study.strata), control=columns.control))
    name = say("p_value", test_name(facts), study.to_test.sides, bool(study.to_test.margin))
    yield row(name, *(_own(each, "p") for each in leads), style="indent")
    if facts.find("answer", "p_adjusted"):
        yield row(say("adjusted_p"), *(_own(each, "p_adjusted") for each in leads), style="indent-twice")
    yield from _ratios(columns, [facts.page_one_ratio(code) for code in columns.codes], "estimate")
    if facts.find("unstratified_test"):
        yield group(say("analysis", stratified=False, control=columns.control))
        name = say("p_value", log_rank_name(facts, stratified=False), sides=2, of_margin=False)
        yield row(name, *(_own(each, "p") for each in columns.get("unstratified_test")), style="indent")
        yield from _ratios(columns, columns.get("cox", "unstratified"), "hr")


def _ratios(columns: Columns, records: Sequence[Record], statistic: str) -> Iterator[Row]:
    say = columns.facts.wording("time_to_event_in_full")
    compared = [(each, code != columns.control_code) for each, code in zip(records, columns.codes, strict=True)]
    yield row(say("ratio"), *(cell(each, statistic) if shown else "" for each, shown in compared), style="indent")
    yield row(say("ci"), *(_limits(each) if shown else "" for each, shown in compared), style="indent-twice")


def _at_report_times(columns: Columns) -> Iterator[Row]:
    facts, say = columns.facts, columns.facts.wording("time_to_event_in_full")
    for time in columns.report_times:
        heights = columns.get(facts.curve, at=time)
        yield group(facts.wording("time_to_event")("at", time))
        yield row(say("at_risk"), *(cell(each, "n_risk") for each in heights), style="indent")
        yield row(say("height"), *(cell(each, facts.height) for each in heights), style="indent")
        yield row(say("ci"), *map(_limits, heights), style="indent-twice")
        yield from _differences(columns, time)


def _differences(columns: Columns, time: At) -> Iterator[Row]:
    say, gaps = (
        columns.facts.wording("time_to_event_in_full"),
        columns.get(f"{columns.facts.curve}_difference", at=time),
    )
    if any(gaps):
        yield row(say("difference"), *(_own(each, "difference") for each in gaps), style="indent")
        yield row(say("ci"), *(_limits(each, "difference_") for each in gaps), style="indent-twice")
        yield row(say("z_test"), *(_own(each, "p") for each in gaps), style="indent-twice")


def _own(record: Record, statistic: str) -> Content:
    """The reference column stays empty."""
    return cell(record, statistic) if record else ""


def _limits(record: Record, prefix: str = "") -> Text:
    return text("(", limits(record, prefix), ")") if f"{prefix}lower" in record else Text()
