"""The time-to-event table of regulatory submissions, with the groups as its columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from survreport.render.document import Row, Table, group, row, table
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.declared_test import log_rank_name, test_name
from survreport.render.pieces.figures import in_parts
from survreport.render.pieces.names import group_heading
from survreport.render.pieces.phrases import cell, count_and_share, interval
from survreport.render.words import words
from survreport.results import At, ModelName, Where

MOST_COLUMNS = 4


@dataclass(frozen=True)
class Columns:
    """Some levels of the treatment or exposure. Without a `term`, the one column is everyone's."""

    facts: Facts
    term: str
    codes: Sequence[str]

    def get(self, analysis: str, model: ModelName = "", at: At = "") -> list[Record]:
        return [self.facts.get(analysis, model, self.term, code, at) for code in self.codes]


def primary_test(facts: Facts, term: str) -> Record:
    """The test of a variable's groups that suits the design."""
    return next(test for test in facts.find("group_test", term=term) if test["primary"])


def is_quoted(test: Record) -> bool:
    """Of the tests of cumulative incidence, the text keeps to the one that suits the design."""
    return "primary_for_incidence" not in test or bool(test["primary_for_incidence"])


def time_to_event(facts: Facts) -> Iterator[Table]:
    say, term = facts.wording("time_to_event"), facts.focus if facts.groups else ""
    caption = say("caption", term)
    note = say("note", varying=term in facts.varying, ends_on_quartile=_ends_on_quartile(facts, term))
    parts = in_parts(facts, "table", "time-to-event", caption, facts.groups or [""], MOST_COLUMNS)
    for name, own_caption, codes in parts:
        columns = Columns(facts, term, codes)
        headings = [
            group_heading(facts, facts.labels.level(term, code) if term else say("all_subjects"), summary)
            for code, summary in zip(codes, columns.get("summary"), strict=True)
        ]
        rows = [each for part in (_outcomes, _times, _comparison, _heights) for each in part(facts, columns)]
        yield table(name, own_caption, [say("measure"), *headings], rows, note)


def _ends_on_quartile(facts: Facts, term: str) -> bool:
    """Programs differ on what such a curve's quartile is."""
    curves = (curve for panel in facts.panels("curves") if panel.term == term for curve in panel.series)
    return not facts.recurrent and any(curve.y[-1] in (0.25, 0.5, 0.75) for curve in curves if curve.y)


def _outcomes(facts: Facts, columns: Columns) -> Iterator[Row]:
    say, summaries = facts.wording("time_to_event"), columns.get("summary")
    yield row(say("with_event"), *(count_and_share(each, "with_event", "event_share") for each in summaries))
    if facts.recurrent:
        yield row(say("events"), *(cell(each, "events") for each in summaries), style="indent")
    for label in (each.key.code for each in facts.find("component", at="")):
        places: list[At] = [Where(columns.term, code) if columns.term else "" for code in columns.codes]
        counts = (count_and_share(facts.get("component", level=label, at=at), "events", "share") for at in places)
        yield row(say("came_first", label), *counts, style="indent")
    if facts.competing:
        yield row(say("with_competing"), *(count_and_share(each, "competing", "competing_share") for each in summaries))
    if not facts.recurrent:
        yield row(say("censored"), *(count_and_share(each, "censored", "censored_share") for each in summaries))
    for reason in _censoring_reasons(facts):
        counts = (count_and_share(each, "n", "share") for each in columns.get("censoring", reason))
        yield row(facts.labels.model(reason), *counts, style="indent")
    yield row(say("rate"), *(cell(each, "rate") for each in summaries))


def _censoring_reasons(facts: Facts) -> list[ModelName]:
    # In a multi-state study the other status codes are states, not reasons.
    if (facts.study.multistate or facts.recurrent) and not facts.study.outcome.censoring_reason:
        return []
    reasons = [each.key.model for each in facts.find("censoring", term="") if each["n"]]
    return reasons if len(reasons) > 1 else []


def _times(facts: Facts, columns: Columns) -> Iterator[Row]:
    if facts.recurrent:
        return
    say, curves = facts.wording("time_to_event"), columns.get(facts.curve)
    yield group(say("times"))
    for quartile in ("q25", "median", "q75"):
        yield row(say(quartile), *(interval(curve, quartile) for curve in curves), style="indent")
    ranges = (say("span", summary) for summary in columns.get("summary"))
    # A competing event can end the range, which is then no range of times to the event.
    yield row(say("range_of_any"), *ranges) if facts.competing else row(say("range_of_times"), *ranges, style="indent")


def _comparison(facts: Facts, columns: Columns) -> Iterator[Row]:
    """Page one's ratios and declared tests, so that the two never differ."""
    if not (facts.trial and facts.results.answer.test):
        return
    say, leads = facts.wording("time_to_event"), columns.get("answer")
    # The first arm that the primary model holds.
    control = next(each.key.level for each in facts.find(facts.fit, "reference", model="final") if each["reference"])
    reference, study = words()["joints"]["reference"], facts.study
    ratios = (
        reference if code == control else interval(facts.page_one_ratio(code), "estimate") for code in columns.codes
    )
    yield group(say("comparison", facts.labels.level(facts.focus, control)))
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
    for time in (each.key.time for each in facts.find(facts.curve, term="")):
        if time is not None:
            heights = (interval(each, facts.height) for each in columns.get(facts.curve, at=time))
            yield row(say("at", time), *heights, style="indent")
