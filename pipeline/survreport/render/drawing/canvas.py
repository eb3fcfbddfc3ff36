"""A drawing as a list of plain marks, in points from its top left corner.

Every figure is laid out from measured text. That keeps labels apart, and costs a fraction of a layout engine's time.
"""

import math
import re
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from survreport.arrays import Floats
from survreport.render.fonts import text_width

WIDTH = 482.0
SIZE = 8.0
LEADING = 10.0
INK, MUTED, RULE, FAINT = "#1c2430", "#566070", "#a9b0bb", "#e7eaee"
# Okabe and Ito's colour-blind-safe palette, with indigo for its yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#332288", "#56b4e9", "#555555")
DASHES = ((), (4, 1.5), (1.2, 1.2), (5, 1.2, 1.2, 1.2), (8, 2), (2.5, 2.5), (5, 1, 1, 1, 1, 1), (1, 2.5), (8, 1, 3, 1))

Align = Literal["left", "center", "right"]
Format = Literal["svg", "png", "pdf", "tiff"]


@dataclass(frozen=True)
class Pen:
    colour: str = INK
    width: float = 0.6
    dashes: tuple[float, ...] = ()
    opacity: float = 1.0


def level_pen(position: int, chosen: tuple[str, ...] = ()) -> Pen:
    """A level's colour and line style, the same in every figure. The palette follows the `chosen` colours."""
    return Pen((*chosen, *COLOURS)[position % (len(chosen) + len(COLOURS))], 1.25, DASHES[position % len(DASHES)])


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    text: str
    align: Align
    size: float
    colour: str
    bold: bool
    upright: bool


@dataclass(frozen=True)
class Shape:
    """Points joined in turn; a row of NaN lifts the pen."""

    points: Floats
    pen: Pen
    kind: Literal["line", "area", "dots"]


@dataclass(eq=False)
class Canvas:
    height: float = 0.0
    width: float = WIDTH
    shapes: list[Shape] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: Align = "left",
        *,
        size: float = SIZE,
        colour: str = INK,
        bold: bool = False,
        upright: bool = False,
    ) -> None:
        """One line, whose middle is at `y`; if upright it reads upward, and its middle is at `x`."""
        if text := "".join(filter(str.isprintable, " ".join(text.split()))):
            x, y = (x + 0.33 * size, y) if upright else (x, y + 0.33 * size)
            self.texts.append(Text(round(x, 1), round(y, 1), text, align, size, colour, bold, upright))

    def lines(
        self, x: float, top: float, lines: list[str], align: Align = "left", *, colour: str = INK, bold: bool = False
    ) -> float:
        """Lines of text below `top`; returns where they end."""
        for row, line in enumerate(lines):
            self.text(x, top + (row + 0.5) * LEADING, line, align, colour=colour, bold=bold)
        return top + len(lines) * LEADING

    def line(self, x: ArrayLike, y: ArrayLike, pen: Pen) -> None:
        self.shapes.append(Shape(_points(x, y), pen, "line"))

    def segments(self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, pen: Pen) -> None:
        x0, y0, x1, y1, lift = np.broadcast_arrays(x0, y0, x1, y1, [np.nan])
        self.line(np.column_stack([x0, x1, lift]).ravel(), np.column_stack([y0, y1, lift]).ravel(), pen)

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, opacity: float = 1.0) -> None:
        self.shapes.append(Shape(_points(x, y), Pen(colour, 0, opacity=opacity), "area"))

    def dots(self, x: ArrayLike, y: ArrayLike, pen: Pen) -> None:
        """Discs as wide as the pen."""
        self.shapes.append(Shape(np.unique(_points(x, y), axis=0), pen, "dots"))

    def box(self, left: float, top: float, width: float, height: float, fill: str, edge: Pen | None = None) -> None:
        x = [left, left + width, left + width, left, left]
        y = [top, top, top + height, top + height, top]
        self.area(x, y, fill)
        if edge:
            self.line(x, y, edge)

    def arrow(self, x0: float, y0: float, x1: float, y1: float, pen: Pen) -> None:
        length = math.hypot(x1 - x0, y1 - y0) or 1.0
        dx, dy = 4.5 * (x1 - x0) / length, 4.5 * (y1 - y0) / length
        self.line([x0, x1 - dx], [y0, y1 - dy], pen)
        self.area([x1, x1 - dx - dy / 2, x1 - dx + dy / 2], [y1, y1 - dy + dx / 2, y1 - dy - dx / 2], pen.colour)


def wrap(text: str, width: float, size: float = SIZE) -> list[str]:
    """Break text at spaces, or anywhere in a word that is too long by itself."""
    lines = [""]
    for word in re.findall(r"\S+\s*", text):
        for piece in [word] if text_width(word.rstrip(), size) <= width else word:
            if lines[-1] and text_width((lines[-1] + piece).rstrip(), size) > width + 1e-6:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def widest(texts: list[str], size: float = SIZE) -> float:
    return max((text_width(text, size) for text in texts), default=0.0)


def _points(x: ArrayLike, y: ArrayLike) -> Floats:
    return np.column_stack(np.broadcast_arrays(x, y)).astype(float).round(1)
