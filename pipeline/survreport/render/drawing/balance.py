"""Standardised differences before and after each propensity score method."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from survreport.render.drawing.axes import draw_legend, draw_x_axis, linear_scale
from survreport.render.drawing.canvas import FAINT, LEADING, MUTED, WIDTH, Canvas, Pen, level_pen, widest, wrap
from survreport.render.labels import Labels
from survreport.render.lookup import Number, Record


class Row(TypedDict):
    label: str
    records: Sequence[Record]


def draw_balance(labels: Labels, rows: Sequence[Row], threshold: Number) -> Canvas:
    methods = [str(record.key.model) for record in rows[0]["records"]]
    pens = {name: replace(level_pen(i - 1) if i else Pen(), width=4.0) for i, name in enumerate(methods)}
    sizes = [{str(r.key.model): abs(float(r["smd"].value)) for r in row["records"] if r.has("smd")} for row in rows]
    limit, left = float(threshold.value), min(widest([row["label"] for row in rows]), WIDTH / 2) + 12
    x = linear_scale(0, 1.05 * max(limit, *(max(size.values(), default=0) for size in sizes))).between(left, WIDTH - 10)
    canvas = Canvas()
    top = first = (
        draw_legend(canvas, [(labels.role(name), pen) for name, pen in pens.items()], left, 1, WIDTH - left) + 3
    )
    for row, size in zip(rows, sizes, strict=True):
        middle = top + 3 + LEADING / 2
        canvas.line([x.start, x.end], [middle, middle], Pen(FAINT))
        for name, value in size.items():
            # Each method sits at a height of its own, so that equal values stay visible.
            canvas.dots([x(value)], [middle + 1.6 * (methods.index(name) - (len(methods) - 1) / 2)], pens[name])
        top = canvas.lines(0, top + 3, wrap(row["label"], left - 11))
    canvas.line([x(limit), x(limit)], [first, top + 3], Pen(MUTED, 0.6, (2, 2)))
    canvas.height = draw_x_axis(canvas, x, top + 3, [labels.phrase("axes", "smd")]) + 2
    return canvas
