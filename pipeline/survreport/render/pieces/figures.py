"""Figures of saved panels, and the names of tables and figures that come in several parts."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Literal, TypeVar

from survreport.render.document import Content, Figure, Text, figure, joined
from survreport.render.drawing.canvas import WIDTH, Canvas
from survreport.render.drawing.panels import draw_panels
from survreport.render.facts import Facts
from survreport.results import Panel

# Two rows, so that two figures share a page.
MOST_PANELS = 8
T = TypeVar("T")


def numbered(facts: Facts, kind: Literal["table", "figure"], name: str, caption: Text) -> Iterator[tuple[str, Text]]:
    """The name and caption of each part in turn, without end."""
    yield name, caption
    for position in count(2):
        yield f"{name}-{position}", joined([caption, facts.wording("common")("continued", f"{kind}-{name}")])


def in_parts(
    facts: Facts, kind: Literal["table", "figure"], name: str, caption: Text, items: Sequence[T], most: int
) -> Iterator[tuple[str, Text, Sequence[T]]]:
    """The name, caption and items of each part, with at most `most` items to a part."""
    parts = (items[first : first + most] for first in range(0, len(items), most))
    for part, (own_name, own_caption) in zip(parts, numbered(facts, kind, name, caption), strict=False):
        yield own_name, own_caption, part


def panels(
    facts: Facts, name: str, shown: Sequence[Panel], caption: Text, alt: Content, columns: int = 0
) -> Iterator[Figure]:
    """Any number of panels, in as many figures as they need."""
    if any(series.mark == "density" for panel in shown for series in panel.series):
        caption = joined([caption, facts.wording("figures")("density")])
    for own_name, own_caption, part in in_parts(facts, "figure", name, caption, shown, MOST_PANELS):
        yield figure(own_name, partial(_grid, facts, part, columns if own_name == name else 4), own_caption, alt)


def _grid(facts: Facts, shown: Sequence[Panel], columns: int, width: float) -> Canvas:
    """In a narrow figure the panels stand one above another."""
    return draw_panels(facts.labels, shown, columns if width == WIDTH else 1, across=width)


def schoenfeld(facts: Facts, name: str, shown: Sequence[Panel]) -> Iterator[Figure]:
    say = facts.wording("figures")
    return panels(facts, name, shown, say("schoenfeld"), say("schoenfeld_alt"), 4 if len(shown) == 4 else 0)
