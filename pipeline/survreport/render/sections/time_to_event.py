"""The time-to-event table of regulatory submissions, with the groups as its columns."""

from collections.abc import Iterator

from survreport.render.document import Row, Table, group, joined, row, table
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.declared_test import log_rank_name, test_name
from survreport.render.pieces.figures import in_parts
from survreport.render.pieces.group_columns import Columns
from survreport.render.pieces.names import group_heading
from survreport.render.pieces.phrases import cell, count_and_share, interval
from survreport.render.sections.time_to_event_in_full import rows_in_full
from survreport.render.words import words

MOST_COLUMNS = 4


def primary_test(facts: Facts, term: str) -> Record:
    """The test of a variable's groups that suits the design."""
    return next(test for test in facts.find("group_test", term=term) if test["primary"])


def is_quoted(test: Record) -> bool:
    """Of the tests of cumulative incidence, the text keeps to the one that suits the design."""
    return "primary_for_incidence" not in test or bool(test["primary_for_incidence"])


def time_to_event(facts: Facts) -> Iterator[Table]:
    say, term = facts.wording("time_to_event"), facts.focus if facts.groups else ""
    caption = say("caption", term)
    is_marked = any(
        each[end] for end in ("min_censored", "max_censored") for each in facts.find("summary", end, term=term)
    )
    remarks = say("remarks", varying=term in facts.varying, marked=is_marked)
    parts = in_parts(facts, "table", "time-to-event", caption, facts.groups or [""], MOST_COLUMNS)
    for name, own_caption, codes in parts:
        columns = Columns(facts, term, codes)
        headings = [
            group_heading(facts, facts.labels.level(term, code) if term else say("all_subjects"), summary)
            for code, summary in zip(codes, columns.get("summary"), strict=True)
        ]
        rows = [each for part in (_outcomes, _times, _comparison, _heights) for each in part(facts, columns)]
        brief = table(name, own_caption, [say("measure"), *headings], rows, joined([say("note"), remarks]))
        if not facts.recurrent:
            note = joined([facts.wording("time_to_event_in_full")("note", compared=len(facts.groups) > 1), remarks])
            brief.for_study_report = table(name, own_caption, ["", *headings], rows_in_full(columns), note)
        yield brief


def _outcomes(facts: Facts, columns: Columns) -> Iterator[Row]:
    say, summaries = facts.wording("time_to_event"), columns.get("summary")
    yield row(say("with_event"), *(count_and_share(each, "with_event", "event_share") for each in summaries))
    if facts.recurrent:
        yield row(say("events"), *(cell(each, "events") for each in summaries), style="indent")
    for label, counts in columns.components().items():
        yield row(
            say("came_first", label), *(count_and_share(each, "events", "share") for each in counts), style="indent"
        )
    if facts.competing:
        yield row(say("with_competing"), *(count_and_share(each, "competing", "competing_share") for each in summaries))
    if not facts.recurrent:
        yield row(say("censored"), *(count_and_share(each, "censored", "censored_share") for each in summaries))
    for label, counts in columns.censoring_reasons().items():
        yield row(label, *(count_and_share(each, "n", "share") for each in counts), style="indent")
    yield row(say("rate"), *(cell(each, "rate") for each in summaries))


def _times(facts: Facts, columns: Columns) -> Iterator[Row]:
    if facts.recurrent:
        return
    say, curves = facts.wording("time_to_event"), columns.get(facts.curve)
    yield group(say("times"))
    for quartile in ("q25", "median", "q75"):
        yield row(say(quartile), *(interval(curve, quartile) for curve in curves), style="indent")
    if facts.released:
        return
    ranges = (say("span", summary) for summary in columns.get("summary"))
    # A competing event can end the range, which is then no range of times to the event.
    yield row(say("range_of_any"), *ranges) if facts.competing else row(say("range_of_times"), *ranges, style="indent")


def _comparison(facts: Facts, columns: Columns) -> Iterator[Row]:
    """Page one's ratios and declared tests, so that the two never differ."""
    if not (facts.trial and facts.results.answer.test):
        return
    say, leads = facts.wording("time_to_event"), columns.get("answer")
    control = columns.control_code
    reference, study = words()["joints"]["reference"], facts.study
    ratios = (
        reference if code == control else interval(facts.page_one_ratio(code), "estimate") for code in columns.codes
    )
    yield group(say("comparison", columns.control))
    yield row(say("ratio", study.strata), *ratios, style="indent")
    name = say("declared_test", test_name(facts), study.to_test.sides, bool(study.to_test.margin))
    yield row(name, *(each["p"] if each else "" for each in leads), style="indent")
    if facts.find("answer", "p_adjusted"):
        yield row(say("adjusted_p"), *(each["p_adjusted"] if each else "" for each in leads), style="indent")
    if facts.find("unstratified_test"):
        ratios = (
            reference if each.key.level == control else interval(each, "hr")
            for each in columns.get("cox", "unstratified")
        )
        yield row(say("unstratified_ratio"), *ratios, style="indent")
        name = say("unstratified_test", log_rank_name(facts, stratified=False))
        yield row(name, *(each["p"] if each else "" for each in columns.get("unstratified_test")), style="indent")


def _heights(facts: Facts, columns: Columns) -> Iterator[Row]:
    say = facts.wording("time_to_event")
    yield group(say("heights"))
    for time in columns.report_times:
        heights = (interval(each, facts.height) for each in columns.get(facts.curve, at=time))
        yield row(say("at", time), *heights, style="indent")
