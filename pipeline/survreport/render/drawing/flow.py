"""The flow diagram: what was read, what was left out and why, and who was analysed."""

from collections.abc import Sequence

from survreport.render.drawing.canvas import LEADING, MUTED, RULE, WIDTH, Canvas, Pen, wrap
from survreport.render.labels import Labels

PADDING = 5.0
GAP = 10.0
TRUNK_WIDTH = 170.0
MOST_ABREAST = 4
EDGE, ARROW = Pen(RULE), Pen(MUTED, 0.7)
Lines = Sequence[str]


def draw_flow(labels: Labels, source: Lines, excluded: Lines, analysed: Lines, groups: Sequence[Lines]) -> Canvas:
    """Each box is given as its lines, of which the first is its title."""
    canvas, middle = Canvas(), WIDTH / 2
    top = _draw_box(canvas, source, middle - TRUNK_WIDTH / 2, 1, TRUNK_WIDTH)
    bottom = top + GAP
    if excluded:
        bottom = _draw_box(canvas, excluded, middle + 30, top + GAP / 2, middle - 31, "#ffffff")
        canvas.arrow(middle, (top + bottom + GAP / 2) / 2, middle + 30, (top + bottom + GAP / 2) / 2, ARROW)
    canvas.arrow(middle, top, middle, bottom + GAP / 2, ARROW)
    bottom = _draw_box(canvas, analysed, middle - TRUNK_WIDTH / 2, bottom + GAP / 2, TRUNK_WIDTH)
    # Several rows hold an even number each, so that the trunk runs down between their boxes.
    abreast = min(len(groups), MOST_ABREAST) or 1
    width = min((WIDTH - 2 + GAP) / abreast - GAP, TRUNK_WIDTH)
    trunk_from = bottom
    for first in range(0, len(groups), abreast):
        row, bar = groups[first : first + abreast], bottom + GAP * 0.7
        centres = [middle + (column - (abreast - 1) / 2) * (width + GAP) for column in range(len(row))]
        canvas.segments([middle, centres[0]], [trunk_from, bar], [middle, max(centres[-1], middle)], bar, ARROW)
        for centre, group in zip(centres, row, strict=True):
            canvas.arrow(centre, bar, centre, bar + GAP, ARROW)
            bottom = max(bottom, _draw_box(canvas, group, centre - width / 2, bar + GAP, width))
        trunk_from = bar
    canvas.height = bottom + 2
    return canvas


def _draw_box(canvas: Canvas, lines: Lines, left: float, top: float, width: float, fill: str = "#f2f5f8") -> float:
    title = wrap(lines[0], (width - 2 * PADDING) / 1.06)
    body = [part for line in lines[1:] for part in wrap(line, width - 2 * PADDING)]
    height = LEADING * len(title + body) + 2 * PADDING
    canvas.box(left, top, width, height, fill, EDGE)
    end = canvas.lines(left + width / 2, top + PADDING, title, "center", bold=True)
    canvas.lines(left + width / 2, end, body, "center")
    return top + height
