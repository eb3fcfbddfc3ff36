"""Scales with round ticks, a pair of axes, and legends."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from survreport.arrays import Floats
from survreport.render.drawing.canvas import FAINT, LEADING, MUTED, RULE, SIZE, Canvas, Pen, widest, wrap
from survreport.render.fonts import text_width
from survreport.render.numbers import plain

TICK_SIZE = 7.5
Legend = list[tuple[str, Pen]]


@dataclass(frozen=True)
class Scale:
    """Maps values from `low` to `high` onto the canvas, from `start` to `end`."""

    low: float
    high: float
    ticks: dict[float, str]
    log: bool = False
    start: float = 0.0
    end: float = 1.0

    def __call__(self, values: ArrayLike) -> Floats:
        """Where values lie; those beyond the scale lie at its ends."""
        warp = np.log if self.log else np.asarray
        share = (warp(np.clip(values, self.low, self.high)) - warp(self.low)) / (warp(self.high) - warp(self.low))
        return np.asarray(self.start + share * (self.end - self.start))

    def between(self, start: float, end: float) -> "Scale":
        """This scale on the canvas."""
        return replace(self, start=start, end=end)

    def thinned(self, least: float = 0.0) -> "Scale":
        """With only as many ticks as have room for their labels, and for `least` points, side by side."""
        ticks = list(self.ticks.items())
        room = max(widest(list(self.ticks.values()), TICK_SIZE), least) + 4
        while len(ticks) > 2 and np.abs(np.diff(self([value for value, _ in ticks]))).min() < room:
            # A ratio's axis keeps its tick at 1.
            ticks = ticks[self.log and 1 in dict(ticks[1::2]) :: 2]
        return replace(self, ticks=dict(ticks))


def linear_scale(low: float, high: float, most: int = 5, *, percent: bool = False, pad: float = 0.0) -> Scale:
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        low, high = (0.0, 1.0) if low == 0 else (low - abs(low) / 2, high + abs(high) / 2)
    round_values = MaxNLocator(most, steps=(1, 2, 2.5, 5, 10)).tick_values(low, high)
    low, high, slack = low - pad * (high - low), high + pad * (high - low), 1e-9 * (high - low)
    # The locator's ticks enclose the values, so the outer ones may lie beyond the scale.
    ticks = [float(tick) for tick in round_values if low - slack <= tick <= high + slack]
    return Scale(low, high, {tick: plain(100 * tick) + "%" if percent else plain(tick) for tick in ticks})


def log_scale(low: float, high: float, most: int = 6) -> Scale:
    """Ticks at the finest round values of which at most `most` fall in the range."""
    if high < 1.3 * low:
        low, high = low / 1.15, high * 1.15
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for multiples in ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [tick for decade in decades for m in multiples if low <= (tick := m * 10.0**decade) <= high]
        if len(ticks) <= most:
            break
    return Scale(low, high, {tick: plain(tick) for tick in ticks[:: math.ceil(len(ticks) / most) or 1]}, log=True)


def draw_x_axis(canvas: Canvas, x: Scale, at: float, title: list[str]) -> float:
    """Returns where the axis and its title end."""
    places = x(list(x.ticks))
    y0, y1 = np.full(len(places) + 1, at), np.append(np.full(len(places), at + 2.5), at)
    canvas.segments(np.append(places, x.start), y0, np.append(places, x.end), y1, Pen(RULE))
    for place, label in zip(places, x.ticks.values(), strict=True):
        canvas.text(place, at + 8.5, label, "center", size=TICK_SIZE, colour=MUTED)
    return canvas.lines((x.start + x.end) / 2, at + 14, title, "center")


def draw_y_axis(canvas: Canvas, x: Scale, y: Scale) -> None:
    places = y(list(y.ticks))
    canvas.segments(x.start, places, x.end, places, Pen(FAINT, 0.5))
    for place, label in zip(places, y.ticks.values(), strict=True):
        canvas.text(x.start - 4, place, label, "right", size=TICK_SIZE, colour=MUTED)


def draw_y_title(canvas: Canvas, title: list[str], left: float, middle: float) -> None:
    for row, line in enumerate(title):
        canvas.text(left + (row + 0.5) * LEADING, middle, line, "center", upright=True)


def draw_legend(canvas: Canvas, entries: Iterable[tuple[str, Pen]], left: float, top: float, width: float) -> float:
    """Entries side by side, on as many lines as they need; returns where they end."""
    x, bottom = left, top
    for label, pen in entries:
        lines = wrap(label, width - 17)
        room = 17 + max(text_width(line, SIZE) for line in lines)
        if x > left and x + room > left + width:
            x, top = left, bottom
        draw_key(canvas, x, top + LEADING / 2, pen)
        bottom = max(bottom, canvas.lines(x + 17, top, lines))
        x += room + 7
    return bottom


def draw_key(canvas: Canvas, x: float, y: float, pen: Pen) -> None:
    if pen.width > 2:
        canvas.dots([x + 9], [y], replace(pen, width=4))
    else:
        canvas.line([x, x + 14], [y, y], pen)
