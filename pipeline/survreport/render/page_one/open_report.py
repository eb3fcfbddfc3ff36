"""What sets an open report or a dry run apart, and how far the trial has come."""

from collections.abc import Iterator
from datetime import timedelta

from survreport.render.document import Blocks, Paragraph, Text, joined, row, table
from survreport.render.facts import Facts
from survreport.render.numbers import FIRST_DAY
from survreport.render.page_one.analyses import title_of
from survreport.render.pieces.phrases import DASH, cell, events
from survreport.study.plan import PRIMARY
from survreport.study.units import DAYS_IN

LONGEST_WAIT_DAYS = 36_525


def preamble(facts: Facts) -> Blocks:
    say = facts.wording("open_report")
    if facts.run.view == "dry_run":
        yield Paragraph(say("dry_run", facts.study.settings.seed), style="lead")
    elif facts.is_open:
        yield Paragraph(joined([say(facts.run.view), *_progress(facts)]), style="lead")


def _progress(facts: Facts) -> Iterator[Text]:
    """Of the primary endpoint. The table has the others."""
    say, progress = facts.wording("open_report"), facts.get("progress")
    if not progress:
        return
    yield say("events_so_far", progress)
    if "next_look" in progress:
        is_dated = "expected_date" in progress
        yield say(
            "next_look",
            progress,
            _expected(facts),
            is_dated,
            progress["expected_date" if is_dated else "expected_wait"],
        )


def _expected(facts: Facts) -> Text:
    """The month of the next planned look. Data without dates are taken to be current."""
    say, progress = facts.wording("open_report"), facts.get("progress")
    if progress.has("expected_date"):
        return say("month", FIRST_DAY + timedelta(float(progress["expected_date"].value)))
    if not progress.has("expected_wait"):
        return Text()
    days = float(progress["expected_wait"].value) * DAYS_IN[facts.study.outcome.unit]
    return say("month", facts.run.time + timedelta(days)) if days < LONGEST_WAIT_DAYS else Text()


def pooled_endpoints(facts: Facts) -> Blocks:
    if not (facts.is_open and facts.further):
        return
    say, rows = facts.wording("open_report"), []
    for name, own in {PRIMARY: facts, **facts.further}.items():
        plan = [cell(own.get("progress"), statistic) for statistic in ("planned", "information", "next_look")]
        rows.append(row(title_of(facts, name), events(own.sample), *plan, _expected(own) or DASH))
    yield table("endpoints", say("endpoints_caption"), say.each("endpoints_columns"), rows)
