"""Panels in a grid, with one legend where they all share it."""

from collections.abc import Sequence

from survreport.render.drawing.axes import TICK_SIZE, draw_legend, draw_x_axis, draw_y_axis, draw_y_title
from survreport.render.drawing.canvas import LEADING, WIDTH, Canvas, widest, wrap
from survreport.render.drawing.plot import Plot
from survreport.render.labels import Labels
from survreport.results import Panel

# Quantities whose axes do not say which term they belong to.
NAMED_ALONE = ("schoenfeld", "dfbetas")
GAP = 9.0
PLOT_HEIGHT = {1: 115.0, 2: 90.0, 3: 76.0, 4: 66.0}


def draw_panels(
    labels: Labels, panels: Sequence[Panel], columns: int = 0, height: float = 0, across: float = WIDTH
) -> Canvas:
    columns = columns or {1: 1, 2: 2, 3: 3, 4: 2, 5: 3, 6: 3}.get(len(panels), 4)
    height = height or PLOT_HEIGHT[columns]
    plots = [Plot(labels, panel, wide=columns == 1 and across == WIDTH) for panel in panels]
    # One title serves a row of like panels.
    alike = len({plot.axis_title(plot.panel.y) for plot in plots}) == 1
    y_title = wrap(plots[0].axis_title(panels[0].y), height + 14) if alike else []
    start = LEADING * len(y_title)
    width = (across - start - GAP * (columns - 1)) / columns
    canvas, top = Canvas(width=across), 2.0
    shared = len(plots) > 1 and all(plot.legend == plots[0].legend for plot in plots)
    if shared and plots[0].legend:
        top = draw_legend(canvas, plots[0].legend, 0, top, across) + 5
    titled = len({plot.title for plot in plots}) > 1 or any(
        panel.at or panel.role or panel.y in NAMED_ALONE for panel in panels
    )
    for first in range(0, len(plots), columns):
        row = {start + column * (width + GAP): plot for column, plot in enumerate(plots[first : first + columns])}
        heads = []
        for left, plot in row.items():
            end = canvas.lines(left, top, wrap(plot.title, width / 1.06), bold=True) if titled else top
            heads.append(end if shared else draw_legend(canvas, plot.legend, left, end, width))
        top = max(heads) + 7
        draw_y_title(canvas, y_title, 0, top + height / 2)
        top = max(_draw_plot(canvas, plot, left, top, width, height, not alike) for left, plot in row.items()) + 9
    canvas.height = top - 6
    return canvas


def _draw_plot(canvas: Canvas, plot: Plot, left: float, top: float, width: float, height: float, titled: bool) -> float:
    y_title = wrap(plot.axis_title(plot.panel.y), height + 14) if titled else []
    draw_y_title(canvas, y_title, left, top + height / 2)
    margin = LEADING * len(y_title) + max(widest(list(plot.y.ticks.values()), TICK_SIZE), 14) + 6
    overhang = widest(list(plot.x.ticks.values())[-1:], TICK_SIZE) / 2
    x = plot.x.between(left + margin, left + width - max(overhang, 3)).thinned()
    y = plot.y.between(top + height, top)
    draw_y_axis(canvas, x, y)
    plot.draw(canvas, x, y)
    return draw_x_axis(canvas, x, y.start, wrap(plot.axis_title(plot.panel.x), x.end - x.start))
