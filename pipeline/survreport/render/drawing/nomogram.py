"""A nomogram: rulers that turn each predictor into points, and the total into risks."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from survreport.arrays import Floats
from survreport.render.drawing.axes import TICK_SIZE, linear_scale
from survreport.render.drawing.canvas import COLOURS, FAINT, INK, LEADING, WIDTH, Canvas, Pen, wrap
from survreport.render.fonts import text_width
from survreport.render.labels import Labels
from survreport.render.numbers import plain
from survreport.results import Panel
from survreport.study.terms import spelt

TITLE_WIDTH = 112.0
LEFT, RIGHT = TITLE_WIDTH + 22, WIDTH - 14
NAME_HEIGHT = 12.0
ABOVE, BELOW = -1, 1


def draw_nomogram(labels: Labels, panels: Sequence[Panel], titles: Sequence[str], most_points: float) -> Canvas:
    """`titles` name the panels' rulers, in order."""
    canvas, top = Canvas(), 0.0
    for quantity, scale in (("points", linear_scale(0, 100, 10)), ("total_points", linear_scale(0, most_points, 14))):
        scale, first_shape = scale.between(LEFT, RIGHT), len(canvas.shapes)
        ticks, names = scale(list(scale.ticks)), list(scale.ticks.values())
        start = bottom = _draw_ruler(canvas, labels.phrase("axes", quantity), ticks, names, top, is_scale=True)
        for panel, title in zip(panels, titles, strict=True):
            if panel.x == quantity and panel.series[0].x:
                places, names = scale(panel.series[0].x), [_name(labels, panel, value) for value in panel.series[0].y]
                is_factor = bool(panel.term) and labels.variables[spelt(panel.term)].is_factor
                crowded = is_factor and len(_sides(places, names, either=True)) < len(names)
                draw = _draw_list if crowded else partial(_draw_ruler, either=is_factor)
                bottom = draw(canvas, title, places, names, bottom)
        canvas.segments(ticks, start - 7, ticks, bottom - 4, Pen(FAINT, 0.5))
        # The grid goes under the rulers.
        canvas.shapes.insert(first_shape, canvas.shapes.pop())
        top = bottom + 6
    canvas.height = top - 6
    return canvas


def _name(labels: Labels, panel: Panel, value: float) -> str:
    if not panel.term:
        return f"{plain(100 * value)}%"
    levels = list(labels.variables[spelt(panel.term)].levels.values())
    return levels[int(value)] if levels else plain(value)


def _draw_ruler(
    canvas: Canvas,
    title: str,
    places: Floats,
    names: list[str],
    top: float,
    *,
    either: bool = False,
    is_scale: bool = False,
) -> float:
    """Returns where the ruler ends."""
    sides, centres, lines = _sides(places, names, either), _centres(places, names), wrap(title, TITLE_WIDTH / 1.06)
    half_title, pen = LEADING * len(lines) / 2, Pen(INK, 0.7) if is_scale else Pen(COLOURS[0], 0.8)
    y = top + max(NAME_HEIGHT + 1, half_title)
    canvas.lines(0, y - half_title, lines, bold=is_scale)
    canvas.line([LEFT, RIGHT] if is_scale else [places.min(), places.max()], [y, y], pen)
    for mark, side in sides.items():
        canvas.line([places[mark]] * 2, [y, y + 3 * side], pen)
        canvas.text(centres[mark], y + 7.5 * side, names[mark], "center", size=TICK_SIZE)
    return y + max(NAME_HEIGHT * (BELOW in sides.values()), half_title) + 4


def _draw_list(canvas: Canvas, title: str, places: Floats, names: list[str], top: float) -> float:
    """A line for each level of a factor whose names one ruler cannot hold."""
    title_end = canvas.lines(0, top, wrap(title, TITLE_WIDTH / 1.06))
    for mark in np.argsort(places, kind="stable"):
        x, on_the_right = places[mark], places[mark] < (LEFT + RIGHT) / 2
        canvas.dots([x], [top + LEADING / 2], Pen(COLOURS[0], 3.2))
        lines = wrap(names[mark], WIDTH - x - 6 if on_the_right else x - TITLE_WIDTH - 10)
        top = canvas.lines(x + 5, top, lines) if on_the_right else canvas.lines(x - 5, top, lines, "right")
    return max(top, title_end) + 4


def _centres(places: Floats, names: list[str]) -> Floats:
    """Names stand over their marks, as far as the title and the edge of the page allow."""
    halves = np.array([text_width(name, TICK_SIZE) for name in names]) / 2
    return np.clip(places, TITLE_WIDTH + 4 + halves, WIDTH - halves)


def _sides(places: Floats, names: list[str], either: bool) -> dict[int, int]:
    """The side of the ruler for each name that has room, the ends first.

    Levels take `either` side. Numbers go below where their ruler has turned back.
    """
    sides: dict[int, int] = {}
    centres, steps = _centres(places, names), np.sign(np.diff(places))
    halves = [text_width(name, TICK_SIZE) / 2 + 2 for name in names]
    for mark in dict.fromkeys([0, len(names) - 1, *range(len(names))]):
        taken = {sides[other] for other in sides if abs(centres[mark] - centres[other]) < halves[mark] + halves[other]}
        turned = not either and mark > 0 and steps[mark - 1] != steps[0]
        allowed = (BELOW,) if turned else (ABOVE, BELOW) if either or mark == len(names) - 1 else (ABOVE,)
        if free := [side for side in allowed if side not in taken]:
            sides[mark] = free[0]
    return sides
