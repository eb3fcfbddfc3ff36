"""Text and tables for the formats that have no style sheets to set them."""

import base64
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from survreport.render.document.blocks import Row
from survreport.render.document.inline import Span, Text, words_of
from survreport.render.document.reading import CONTROL, SPACE

FONT_TAGS = ("strong", "b", "em", "i", "sub", "sup")
PAPER_MM = {"a4": (210, 297), "letter": (215.9, 279.4)}
INDENTS = {"indent": 1, "indent-twice": 2}
BOLD_ROWS = ("group", "accent")


def runs(source: Text, keep_space: bool = False) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each stretch of words in one font, with the tags that set the font. Spaces collapse, as they do in HTML."""
    at_start = True
    for tags, pieces in groupby(_pieces(source, (), keep_space), key=lambda piece: piece[1]):
        run = "".join(piece for piece, _ in pieces)
        if not keep_space:
            run = re.sub(" +", " ", run.lstrip(" ") if at_start else run)
        if run:
            at_start = run.endswith(" ")
            yield run, tags


def _pieces(source: Text, tags: tuple[str, ...], keep_space: bool) -> Iterator[tuple[str, tuple[str, ...]]]:
    for part in source.parts:
        if not isinstance(part, Span):
            yield (CONTROL if keep_space else SPACE).sub(" ", words_of(part)), tags
        elif part.tag == "br":
            yield "\n", tags
        else:
            yield from _pieces(part.text, (*tags, part.tag) if part.tag in FONT_TAGS else tags, keep_space)


def images(source: Text) -> Iterator[tuple[bytes, str]]:
    """Each PNG or JPEG picture that a user's template embedded, with its description."""
    for image in _image_spans(source):
        address = image.attributes.get("src", "")
        if address.startswith(("data:image/png", "data:image/jpeg")):
            yield base64.b64decode(address.partition(",")[2]), image.attributes.get("alt", "")


def _image_spans(source: Text) -> Iterator[Span]:
    for part in source.parts:
        if isinstance(part, Span):
            yield from [part] if part.tag == "img" else _image_spans(part.text)


def column_widths(rows: list[Row], total: int) -> list[int]:
    """Shares that grow with each column's longest text, less than in proportion so that long text wraps."""
    needs = [4.0] * max((sum(cell.columns for cell in row.cells) for row in rows), default=0) or [4.0]
    for position, row in enumerate(rows):
        if len(row.cells) == len(needs):
            for column, cell in enumerate(row.cells):
                shown = str(cell.text)
                length = len(shown) if position else 1.3 * max(map(len, shown.split()), default=0)
                needs[column] = max(needs[column], 3 + min(length, 22 + length / 5))
    return [int(total * need / sum(needs)) for need in needs]


def lines_needed(row: Row, characters: Sequence[int], keep_breaks: bool = True) -> int:
    """About how many lines a row takes, in columns that hold so many characters each."""
    needed, column = 1, 0
    for cell in row.cells:
        room = max(sum(characters[column : column + cell.columns]), 1)
        lines = cell.text.lines() if keep_breaks else [str(cell.text)]
        needed = max(needed, sum(len(textwrap.wrap(line, room)) for line in lines))
        column += cell.columns
    return needed
