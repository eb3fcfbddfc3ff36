"""Survival or incidence curves in the KMunicate style, with counts under the axis, aligned with its ticks."""

from collections.abc import Mapping, Sequence

from survreport.render.drawing.axes import TICK_SIZE, draw_key, draw_legend, draw_x_axis, draw_y_axis, draw_y_title
from survreport.render.drawing.canvas import LEADING, MUTED, Canvas, widest, wrap
from survreport.render.drawing.plot import Plot
from survreport.render.lookup import Record

ROW = 9.0


def draw_curves(plot: Plot, counts: Sequence[Record], rows: Mapping[str, str], height: float, width: float) -> Canvas:
    """`counts` has a record for each level and tick, and `rows` names the statistics to show from them."""
    labels, panel, canvas = plot.labels, plot.panel, Canvas(width=width)
    room = widest([str(record[name]) for record in counts for name in rows], TICK_SIZE)
    left = max(widest(list(rows.values()), TICK_SIZE) + 24 + room / 2, 50)
    top = draw_legend(canvas, plot.legend, left, 2, width - left) + 6
    x, y = plot.x.between(left, width - max(room / 2, 6)).thinned(room), plot.y.between(top + height, top)
    y_title = wrap(plot.axis_title(panel.y), height)
    draw_y_axis(canvas, x, y)
    draw_y_title(canvas, y_title, max(left - 30 - LEADING * len(y_title), 0), top + height / 2)
    plot.draw(canvas, x, y)
    top = draw_x_axis(canvas, x, y.start, [plot.axis_title(panel.x)])
    for level, series in {series.level: series for series in panel.series}.items():
        if level and rows:
            draw_key(canvas, 0, top + LEADING / 2, plot.pen(series))
        if level and len(rows) > 1:
            name_width = (width - 20) / 1.06
            top = canvas.lines(18, top, wrap(labels.level(panel.term, level), name_width), bold=True)
        for statistic, name in rows.items():
            canvas.text(18, top + LEADING / 2, name, size=TICK_SIZE, colour=MUTED)
            for record in counts:
                if record.key.level == level and (time := record.key.time) is not None and time in x.ticks:
                    at = float(x(time))
                    canvas.text(at, top + LEADING / 2, str(record[statistic]), "center", size=TICK_SIZE)
            top += ROW
        top += 2 * (len(rows) > 1)
    canvas.height = top + 3
    return canvas
