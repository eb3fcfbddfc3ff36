"""Correlations among variables, as the lower triangle of a shaded matrix."""

from collections.abc import Sequence

from survreport.render.drawing.canvas import COLOURS, LEADING, MUTED, SIZE, WIDTH, Canvas, widest, wrap
from survreport.render.labels import Labels
from survreport.render.lookup import Record
from survreport.study.terms import parts_of

LEAST_NUMBERED_CELL = 19.0


def draw_matrix(labels: Labels, pairs: Sequence[Record], statistic: str) -> Canvas:
    """Each record's term is a pair of variables. Columns are headed by the numbers of the rows."""
    by_pair = {frozenset(parts_of(record.key.term)): record for record in pairs}
    names = list(dict.fromkeys(name for record in pairs for name in parts_of(record.key.term)))
    titles = [f"{labels.term(name)} ({position})" for position, name in enumerate(names, 1)]
    left = min(widest(titles), WIDTH / 2 if len(names) < 25 else WIDTH / 3) + 6
    cell = min((WIDTH - left) / (len(names) - 1), 34.0)
    left += (WIDTH - left - cell * (len(names) - 1)) / 2
    canvas, top = Canvas(), 1.0
    for row, (name, title) in enumerate(zip(names, titles, strict=True)):
        lines = wrap(title, left - 5)
        height = max(LEADING * len(lines), min(cell, 14.0))
        canvas.lines(left - 4, top + (height - LEADING * len(lines)) / 2, lines, "right")
        for column, other in enumerate(names[:row]):
            record = by_pair.get(frozenset((name, other)))
            if record and record.has(statistic):
                _draw_cell(canvas, left + column * cell, top, cell, height, record, statistic)
        top += height
    for column in range(len(names) - 1):
        size = min(SIZE, cell * 0.75)
        canvas.text(left + (column + 0.5) * cell, top + 6, str(column + 1), "center", size=size, colour=MUTED)
    canvas.height = top + 13
    return canvas


def _draw_cell(canvas: Canvas, x: float, y: float, width: float, height: float, record: Record, statistic: str) -> None:
    value = float(record[statistic].value)
    right, bottom = x + width - 0.8, y + height - 0.8
    canvas.area([x, right, right, x], [y, y, bottom, bottom], COLOURS[value < 0], round(0.04 + 0.66 * abs(value), 2))
    if width >= LEAST_NUMBERED_CELL:
        canvas.text(x + width / 2, y + height / 2, str(record[statistic]), "center", size=min(7.0, width / 3))
