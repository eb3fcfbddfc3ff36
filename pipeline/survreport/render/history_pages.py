"""The pages about runs rather than of them: an output folder's index, a batch's, and their text for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment

from survreport.render.environment import environment
from survreport.render.estimate_plot import plot
from survreport.report_formats import REPORT_FORMATS
from survreport.results.run import BatchRow, Changes, Estimate, Event

if TYPE_CHECKING:
    from lxml.html import HtmlElement

BATCH_MARK = b'<meta name="generator" content="survreport batch">'
MOST_ESTIMATES = 4
FILE_LABELS = {format.file: format.label for format in REPORT_FORMATS.values()} | {"results.csv": "CSV"}


@dataclass(frozen=True)
class LogLine:
    """`estimate` is this run's counterpart of the latest run's first one. `links` has addresses by their labels."""

    event: Event
    estimate: Estimate | None
    links: dict[str, str]


@dataclass(frozen=True)
class Log:
    main: Estimate | None
    lines: list[LogLine]
    any_doubtful: bool


@dataclass(frozen=True)
class BatchLine:
    """`more` counts the estimates beyond those that are shown."""

    row: BatchRow
    estimates: tuple[Estimate, ...]
    more: int
    links: dict[str, str]


def index_page(events: Sequence[Event]) -> str:
    runs = _current_runs(events)
    latest = runs[-1] if runs else None
    full_runs = [run for run in runs if not run.detail]
    estimates = full_runs[-1].summary.estimates[:MOST_ESTIMATES] if full_runs and full_runs[-1].summary else ()
    attempts = [event for event in events if event.kind in ("run", "skipped", "failed")]
    return _render(
        "index.html",
        runs=sum(event.kind == "run" for event in events),
        latest=latest,
        links=_links(f"runs/{latest.run}", latest.reports) if latest else {},
        failure=attempts[-1] if attempts and attempts[-1].kind == "failed" else None,
        holding_rows=sum(event.holds_rows for event in events),
        plots=list(filter(None, (plot(full_runs, estimate) for estimate in estimates))),
        signed=[event for event in reversed(events) if event.signatures],
        log=_log(events, linked=True),
    )


def batch_page(rows: Sequence[BatchRow], earlier: Sequence[BatchRow]) -> str:
    """`earlier` are the folder's other analyses."""
    finished, finished_earlier = (sum(not row.failed for row in some) for some in (rows, earlier))
    return _render(
        "batch.html",
        lines=list(map(_batch_line, rows)),
        earlier=list(map(_batch_line, earlier)),
        analyses=len(rows) + len(earlier),
        finished=finished,
        several=finished + finished_earlier > 1,
        any_unchanged=any(row.status == "unchanged" for row in rows),
        any_doubtful=any(row.summary and row.summary.read_with_care for row in (*rows, *earlier)),
        failed=[row.name for row in rows if row.failed],
    )


def history_text(events: Sequence[Event]) -> str:
    return _as_text(_render("log.html", log=_log(events, linked=False)))


def changes_text(changes: Changes) -> str:
    return _as_text(changes_markup(changes))


def changes_markup(changes: Changes) -> str:
    return _render("diff.html", changes=changes)


def _current_runs(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if event.summary and event.detail != "overtaken"]


def _log(events: Sequence[Event], linked: bool) -> Log:
    """Newest first and with links on the index page, oldest first on a terminal."""
    summaries = [event.summary for event in reversed(_current_runs(events)) if event.summary]
    main = next((summary.estimates[0] for summary in summaries if summary.estimates), None)
    lines = [
        LogLine(
            event,
            event.summary.like(main) if event.summary and main else None,
            _links(f"runs/{event.run}", event.reports) if event.summary and linked else {},
        )
        for event in (reversed(events) if linked else events)
    ]
    return Log(main, lines, any(event.summary and event.summary.read_with_care for event in events))


def _batch_line(row: BatchRow) -> BatchLine:
    if row.summary is None:
        return BatchLine(row, (), 0, {})
    shown, rest = row.summary.estimates[:MOST_ESTIMATES], row.summary.estimates[MOST_ESTIMATES:]
    return BatchLine(row, shown, len(rest), _links(f"{row.name}/runs/{row.run}", row.reports))


def _links(folder: str, reports: tuple[str, ...]) -> dict[str, str]:
    return {FILE_LABELS[file]: f"{folder}/{file}" for file in (*reports, "results.csv")}


def _render(name: str, **data: object) -> str:
    return _environment().get_template(f"history/{name}").render(**data)


@cache
def _environment() -> Environment:
    return environment()


def _as_text(markup: str) -> str:
    """The same words for a terminal: paragraphs wrapped, tables in columns."""
    from lxml import html

    page = html.fragment_fromstring(markup, create_parent="div")
    return "\n\n".join("\n".join(_lines(block)) for block in page.iter("h3", "p", "ul", "table"))


def _lines(block: "HtmlElement") -> Iterator[str]:
    def text_of(element: "HtmlElement") -> str:
        return " ".join(element.text_content().split())

    if block.tag == "table":
        rows = [[text_of(cell) for cell in row] for row in block.iter("tr")]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    elif block.tag == "ul":
        yield from (f"- {text_of(item)}" for item in block)
    elif block.tag == "h3":
        yield from (text_of(block), "-" * len(text_of(block)))
    else:
        yield from textwrap.wrap(text_of(block), 120, break_on_hyphens=False)
