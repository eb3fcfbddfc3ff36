"""Forest plots: ratios on a logarithmic axis, with their counts and numbers beside them."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from survreport.render.drawing.axes import Scale, draw_x_axis, linear_scale, log_scale
from survreport.render.drawing.canvas import COLOURS, INK, LEADING, MUTED, RULE, WIDTH, Canvas, Pen, widest, wrap
from survreport.render.labels import Labels
from survreport.render.lookup import Record

# The axis always holds the estimates. It follows their limits only this far; arrows mark the rest.
REACH = 20.0
LEAST_AXIS = 120.0
INDENT = 8.0
GAP = 10.0


class Row(TypedDict):
    """A line of the plot. It has a mark if it has a `record` with an estimate, or is the `reference`."""

    label: str
    cells: NotRequired[Sequence[object]]
    record: NotRequired[Record]
    heading: NotRequired[bool]
    indent: NotRequired[bool]
    reference: NotRequired[bool]
    accent: NotRequired[bool]


def draw_forest(
    labels: Labels,
    rows: Sequence[Row],
    headings: Sequence[list[str]],
    statistic: str,
    title: str,
    before: int = 0,
    sides: Sequence[str] = (),
    linear_about: float | None = None,
) -> Canvas:
    """`headings` are the lines over each column, of which `before` stand left of the plot. `sides` name its sides.

    A measure that is no ratio has a linear axis, with its line at `linear_about`.
    """
    null = 1.0 if linear_about is None else linear_about
    cells = [[str(cell) for cell in row.get("cells", ())] for row in rows]
    widths = [
        GAP + max(1.06 * widest(heading), widest([line[column] for line in cells if column < len(line)]))
        for column, heading in enumerate(headings)
    ]
    room = WIDTH - sum(widths) - LEAST_AXIS - 2 * GAP
    label_width = min(1.06 * widest([row["label"] for row in rows]) + INDENT, max(room, 70))
    start = label_width + sum(widths[:before]) + 1.5 * GAP
    scale = _scale(rows, statistic) if linear_about is None else _linear_scale(rows, statistic, null)
    x = scale.between(start, WIDTH - sum(widths[before:]) - GAP / 2).thinned()
    edges = [
        label_width + sum(widths[: column + 1]) if column < before else WIDTH - 1 - sum(widths[column + 1 :])
        for column in range(len(widths))
    ]
    canvas = Canvas()
    depth = max(map(len, headings))
    for edge, heading in zip(edges, headings, strict=True):
        canvas.lines(edge, LEADING * (depth - len(heading)), heading, "right", bold=True)
    top = first = LEADING * depth + 3
    canvas.line([0, WIDTH], [top, top], Pen(RULE))
    for row, line in zip(rows, cells, strict=True):
        top += 2.5 if row.get("indent") else 4.5
        for edge, cell in zip(edges, line, strict=False):
            canvas.text(edge, top + LEADING / 2, cell, "right", colour=MUTED if row.get("reference") else INK)
        _draw_mark(canvas, x, top + LEADING / 2, row, statistic)
        indent = INDENT * row.get("indent", False)
        lines = wrap(
            row["label"],
            ((label_width if any(line[:before]) or "record" in row else float(x(null)) - 4) - indent) / 1.06 + 0.1,
        )
        top = canvas.lines(indent, top, lines, bold=row.get("heading", False) or row.get("accent", False))
    canvas.line([x(null), x(null)], [first, top + 4], Pen(MUTED, 0.6, (2, 2)))
    top = draw_x_axis(canvas, x, top + 4, [title])
    if sides:
        one = float(x(null))
        left = canvas.lines(one - 5, top, wrap(sides[0], one - 5), "right", colour=MUTED)
        top = max(left, canvas.lines(one + 5, top, wrap(sides[1], WIDTH - one - 5), colour=MUTED))
    canvas.height = top + 3
    return canvas


def _values(row: Row, *statistics: str) -> list[float]:
    record = row.get("record")
    return [float(record[name].value) for name in statistics if record and record.has(name)]


def _limits(row: Row, statistic: str) -> list[float]:
    prefix = f"{statistic}_" if "record" in row and f"{statistic}_lower" in row["record"].values else ""
    return _values(row, f"{prefix}lower", f"{prefix}upper")


def _linear_scale(rows: Sequence[Row], statistic: str, null: float) -> Scale:
    estimates = [null, *(value for row in rows for value in _values(row, statistic))]
    reach = max(max(estimates) - min(estimates), null)
    limits = [value for row in rows for value in _limits(row, statistic)]
    low, high = (
        max(min(limits + estimates), min(estimates) - reach),
        min(max(limits + estimates), max(estimates) + reach),
    )
    return linear_scale(low, high, 6, pad=0.04)


def _scale(rows: Sequence[Row], statistic: str) -> Scale:
    estimates = [min(max(value, 1e-3), 1e3) for row in rows for value in _values(row, statistic)]
    limits = [min(max(value, 1 / REACH), REACH) for row in rows for value in _limits(row, statistic)]
    low = min(0.8, *(value / 1.2 for value in estimates), *limits, 1)
    high = max(1.25, *(value * 1.2 for value in estimates), *limits, 1)
    return log_scale(low, high, 7)


def _draw_mark(canvas: Canvas, x: Scale, y: float, row: Row, statistic: str) -> None:
    if row.get("reference"):
        canvas.dots([x(1)], [y], Pen(RULE, 3.5))
    if not (estimate := _values(row, statistic)):
        return
    pen, middle = Pen(INK if row.get("accent") else COLOURS[0], 1.0), float(x(estimate[0]))
    for limit in _limits(row, statistic):
        if x.low <= limit <= x.high:
            canvas.line([middle, float(x(limit))], [y, y], pen)
        else:
            canvas.arrow(middle, y, float(x(limit)), y, pen)
    if row.get("accent"):
        canvas.area([middle - 4, middle, middle + 4, middle], [y, y - 4, y, y + 4], pen.colour)
    else:
        canvas.box(middle - 2.3, y - 2.3, 4.6, 4.6, pen.colour)
