"""A nomogram: rulers that turn each predictor into points, and the total into risks."""

from collections.abc import Sequence

import numpy as np

from survreport.arrays import Floats
from survreport.render.drawing.axes import TICK_SIZE, Scale, linear_scale
from survreport.render.drawing.canvas import COLOURS, FAINT, INK, LEADING, WIDTH, Canvas, Pen, wrap
from survreport.render.fonts import text_width
from survreport.render.labels import Labels
from survreport.render.numbers import plain
from survreport.results import Panel

TITLE_WIDTH = 112.0
LEFT, RIGHT = TITLE_WIDTH + 22, WIDTH - 14
TIER = 9.0


def draw_nomogram(labels: Labels, panels: Sequence[Panel], titles: Sequence[str], most_points: float) -> Canvas:
    """`titles` name the panels' rulers, in order."""
    canvas, rulers = Canvas(), list(zip(panels, titles, strict=True))
    top = 0.0
    for quantity, scale in (("points", linear_scale(0, 100, 10)), ("total_points", linear_scale(0, most_points, 14))):
        scale, marks = scale.between(LEFT, RIGHT), Canvas()
        ticks, title = scale(list(scale.ticks)), labels.phrase("axes", quantity)
        start = bottom = _draw_ruler(marks, title, ticks, list(scale.ticks.values()), top, scale=scale)
        for panel, title in rulers:
            if panel.x == quantity and panel.series[0].x:
                names = [_name(labels, panel, value) for value in panel.series[0].y]
                factor = bool(panel.term) and labels.variables[panel.term].is_factor
                bottom = _draw_ruler(marks, title, scale(panel.series[0].x), names, bottom, every_name=factor)
        canvas.segments(ticks, start - 7, ticks, bottom - 4, Pen(FAINT, 0.5))
        canvas.shapes += marks.shapes
        canvas.texts += marks.texts
        top = bottom + 6
    canvas.height = top - 6
    return canvas


def _name(labels: Labels, panel: Panel, value: float) -> str:
    if not panel.term:
        return f"{plain(100 * value)}%"
    levels = list(labels.variables[panel.term].levels.values())
    return levels[int(value)] if levels else plain(value)


def _draw_ruler(
    canvas: Canvas,
    title: str,
    places: Floats,
    names: list[str],
    top: float,
    every_name: bool = False,
    scale: Scale | None = None,
) -> float:
    """Returns where the ruler ends. One with a `scale` is a line of points, and spans it."""
    centres = [
        float(np.clip(x, TITLE_WIDTH + text_width(name, TICK_SIZE) / 2 + 4, WIDTH - text_width(name, TICK_SIZE) / 2))
        for x, name in zip(places, names, strict=True)
    ]
    tiers = _tiers(centres, names, every_name)
    lines = wrap(title, TITLE_WIDTH / 1.06)
    above = max((tier // 2 + 1 for tier in tiers.values() if tier % 2 == 0), default=1)
    below = max((tier // 2 + 1 for tier in tiers.values() if tier % 2), default=0)
    y = top + max(TIER * above + 4, LEADING * len(lines) / 2)
    pen = Pen(INK, 0.7) if scale else Pen(COLOURS[0], 0.9)
    canvas.lines(0, y - LEADING * len(lines) / 2, lines, bold=scale is not None)
    canvas.line([scale.start, scale.end] if scale else [places.min(), places.max()], [y, y], pen)
    for mark, tier in tiers.items():
        side, reach = (1 if tier % 2 else -1), 3 + TIER * (tier // 2)
        canvas.line([places[mark]] * 2, [y, y + side * reach], Pen(pen.colour, 0.6))
        canvas.text(centres[mark], y + side * (reach + 4.5), names[mark], "center", size=TICK_SIZE)
    return y + max(TIER * below + 3, LEADING * len(lines) / 2, 3) + 4


def _tiers(centres: list[float], names: list[str], every_name: bool) -> dict[int, int]:
    """Where each name that has room stands: even tiers lie above the ruler, and odd ones below.

    Every level of a factor is named, on as many tiers as that takes. Numbers go below once their ruler turns back.
    """
    tiers: dict[int, int] = {}
    halves, steps = [text_width(name, TICK_SIZE) / 2 + 2 for name in names], np.sign(np.diff(centres))

    def has_room(mark: int, tier: int) -> bool:
        return all(
            abs(centres[mark] - centres[other]) >= halves[mark] + halves[other]
            for other in tiers
            if tiers[other] == tier
        )

    for mark in dict.fromkeys([0, len(names) - 1, *range(len(names))]):
        turned = int(mark > 0 and steps[mark - 1] != steps[0])
        allowed = range(len(names)) if every_name else (0, 1) if mark == len(names) - 1 and not turned else (turned,)
        if (tier := next((tier for tier in allowed if has_room(mark, tier)), None)) is not None:
            tiers[mark] = tier
    return tiers
