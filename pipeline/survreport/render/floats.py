"""Moves a tall figure behind the text that follows it, where it would leave much of a page empty.

WeasyPrint floats nothing from page to page, so the blocks are measured in one layout and reordered for the next.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from lxml.html import HtmlElement

# Left, top, right and bottom of each element that begins on a page, by its id.
Anchors = Mapping[str, tuple[float, float, float, float]]
BLOCKS = "//main/section[@id != 'answer']/*"
# Shares of a page: the most that may stay empty; what is worth filling, once the pages are laid out again anyway;
# the least that a paragraph or long table needs to begin; and the margin for what this estimate ignores.
MOST_EMPTY, WORTH_FILLING, TO_BEGIN, SPARE = 1 / 3, 0.2, 0.13, 0.03
# The space between two blocks, in CSS pixels.
BETWEEN = 14


@dataclass
class Piece:
    """A block with the headings and opening words that stay on its page. `height` is a share of a page."""

    elements: list[HtmlElement]
    height: float
    # What it needs at the foot of a page.
    needs: float
    # How much of the page before it is empty, if it opens a page.
    gap: float

    @property
    def floats(self) -> bool:
        return [element.tag for element in self.elements] == ["figure"]


def name_blocks(page: HtmlElement) -> None:
    """A layout tells the places only of elements that have an id."""
    for position, block in enumerate(page.xpath(BLOCKS)):
        block.set("id", block.get("id") or f"block:{position}")


def close_gaps(page: HtmlElement, pages: Sequence[Anchors]) -> bool:
    """Returns whether anything moved, so that the pages must be laid out again."""
    start, pieces = _measure(page.xpath(BLOCKS), pages)
    if not any(piece.gap > MOST_EMPTY and piece.elements[-1].tag == "figure" for piece in pieces):
        return False
    order = list(_in_new_order(pieces, start))
    place = {id(piece): position for position, piece in enumerate(pieces)}
    furthest = 0
    for earlier, piece in pairwise(order):
        furthest = max(furthest, place[id(earlier)])
        if place[id(piece)] < furthest:
            earlier.elements[-1].addnext(piece.elements[0])
    return list(map(id, order)) != list(place)


def _measure(blocks: Sequence[HtmlElement], pages: Sequence[Anchors]) -> tuple[float, list[Piece]]:
    """Where the first block begins on its page, and the pieces."""
    # In pages from the start of the report. An element that goes on overleaf reaches the foot of its page.
    boxes = [box for anchors in pages for box in anchors.values()]
    head, foot = min(box[1] for box in boxes), max(box[3] for box in boxes)
    spans = {
        name: (number + (top - head) / (foot - head), number + (bottom - head) / (foot - head))
        for number, anchors in reversed(list(enumerate(pages)))
        for name, (_, top, _, bottom) in anchors.items()
    }
    shown = [block for block in blocks if block.get("id") in spans]
    tops = [spans[block.get("id")][0] for block in shown]
    pieces: list[Piece] = []
    opening: list[HtmlElement] = []
    lead = gap = last = 0.0
    for block, top, following in zip(shown, tops, [*tops[1:], len(pages)], strict=True):
        bottom = spans[block.get("id")][1]
        ends_early = int(following) > int(top) and bottom < int(top) + 0.99
        height = bottom - top + BETWEEN / (foot - head) if ends_early else following - top
        if not opening:
            gap = top - last if pieces else 0.0
        opening.append(block)
        last = top + height
        if block.tag in ("h2", "h3", "h4") or "opens" in block.classes:
            lead += height
            continue
        is_whole = block.tag == "figure" or bool({"short", "box"} & set(block.classes))
        pieces.append(Piece(opening, lead + height, lead + (height if is_whole else min(height, TO_BEGIN)), gap))
        opening, lead = [], 0.0
    return (tops[0] % 1 if tops else 0.0), pieces


def _in_new_order(pieces: Sequence[Piece], used: float) -> Iterator[Piece]:
    """`used` is the share of the present page that is full. Figures keep their order among themselves."""
    waiting: list[Piece] = []
    ahead = list(pieces)
    while waiting or ahead:
        room = 1 - used
        if waiting and (waiting[0].needs + SPARE <= room or not (ahead and _may_pass(ahead[0], waiting, room))):
            piece = waiting.pop(0)
        else:
            piece = ahead.pop(0)
            if piece.floats and (waiting or (WORTH_FILLING < room < piece.needs + SPARE)):
                waiting.append(piece)
                continue
        used = (piece.height if piece.needs > room else used + piece.height) % 1
        yield piece


def _may_pass(piece: Piece, waiting: Sequence[Piece], room: float) -> bool:
    """Whether to look past the waiting figures for something to fill the page. Several seldom leave their section."""
    if piece.elements[-1].tag == "figure":
        return piece.floats
    return piece.needs <= room and (piece.elements[0].tag != "h2" or len(waiting) == 1 or room > MOST_EMPTY)
