"""The pages about runs rather than of them: an output folder's index, a batch's, and their text for a terminal."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment

from survreport.render.environment import environment
from survreport.results.run import BatchRow, Changes, Estimate, Event

if TYPE_CHECKING:
    from lxml.html import HtmlElement

BATCH_MARK = b'<meta name="generator" content="survreport batch">'
MOST_PLOTS = 4
MOST_LABELLED_RUNS = 8
# The area within the axes, in the units of the drawing's viewBox.
LEFT, RIGHT, TOP, BOTTOM = 56, 790, 10, 170
RATIO_TICKS = (0.01, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class Point:
    event: Event
    estimate: Estimate
    x: float
    y: float
    lower: float
    upper: float
    labelled: bool


@dataclass(frozen=True)
class Plot:
    """One estimate over the runs. `ticks` gives each tick's height by its value."""

    points: list[Point]
    ticks: dict[float, float]


def index_page(events: Sequence[Event]) -> str:
    runs = [event for event in events if event.summary]
    latest = runs[-1].summary.estimates if runs and runs[-1].summary else ()
    plots = [plot for estimate in latest[:MOST_PLOTS] if (plot := _plot(runs, estimate))]
    return _render("index.html", events=events, runs=runs, plots=plots, left=LEFT, right=RIGHT, bottom=BOTTOM)


def batch_page(rows: Sequence[BatchRow]) -> str:
    return _render("batch.html", rows=rows)


def history_text(events: Sequence[Event]) -> str:
    return _as_text(_render("log.html", events=events))


def changes_text(changes: Changes) -> str:
    return _as_text(_render("diff.html", changes=changes))


def _render(name: str, **data: object) -> str:
    return _environment().get_template(f"history/{name}").render(**data)


@cache
def _environment() -> Environment:
    return environment()


def _plot(runs: list[Event], of: Estimate) -> Plot | None:
    found = [
        (place, event, estimate, estimate.value)
        for place, event in enumerate(runs)
        if event.summary and (estimate := event.summary.like(of)) and isinstance(estimate.value, float)
    ]
    if not found:
        return None
    drawn = [end for _, _, e, _ in found for end in (e.value, e.lower, e.upper) if isinstance(end, float)]
    choices = RATIO_TICKS if of.is_ratio else tuple(tenths / 10 for tenths in range(11))
    null = 1 if of.is_ratio else 0.5
    low = max((tick for tick in choices if tick < min(null, *drawn)), default=choices[0])
    high = min((tick for tick in choices if tick > max(null, *drawn)), default=choices[-1])
    scale = math.log if of.is_ratio else float

    def height(value: object, otherwise: float = 0) -> float:
        within = min(max(value if isinstance(value, float | int) else otherwise, low), high)
        return round(BOTTOM - (BOTTOM - TOP) * (scale(within) - scale(low)) / (scale(high) - scale(low)), 1)

    step, every = (RIGHT - LEFT) / len(runs), math.ceil(len(runs) / MOST_LABELLED_RUNS)
    points = [
        Point(
            event,
            estimate,
            round(LEFT + (place + 0.5) * step, 1),
            height(value),
            height(estimate.lower, value),
            height(estimate.upper, value),
            labelled=place % every == every // 2,
        )
        for place, event, estimate, value in found
    ]
    return Plot(points, {tick: height(tick) for tick in choices if low <= tick <= high})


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
