"""One panel of a figure: its scales, words and marks."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from survreport.arrays import Floats
from survreport.render.drawing.axes import Legend, Scale, linear_scale, log_scale
from survreport.render.drawing.canvas import INK, MUTED, Canvas, Pen, level_pen
from survreport.render.labels import Labels
from survreport.render.words import words
from survreport.results import Panel, Series
from survreport.study.terms import spelt

# Bands around more curves than this would hide them.
MOST_BANDS = 4
DENSITY_SHADES = 5
# As a share of the panel's height.
DISTRIBUTION_HEIGHT = 0.22


class Plot:
    def __init__(self, labels: Labels, panel: Panel, *, wide: bool, banded: bool | None = None) -> None:
        self.labels = labels
        self.panel = panel
        self.banded = sum(bool(series.lower) for series in panel.series) <= MOST_BANDS if banded is None else banded
        x = [value for series in panel.series for value in series.x]
        y = [value for series in panel.series if series.mark != "distribution" for value in series.y]
        y += [value for series in panel.series if self.banded for value in (*series.lower, *series.upper)]
        for series in panel.series:
            if series.mark == "density":
                left, right, bottom, top = _cell_edges(series, panel.log_x)
                x += [*left, *right]
                y += [*bottom, *top]
        if panel.log_y and any(series.mark == "distribution" for series in panel.series):
            # Room below the curve, for the histogram.
            y.append(min(y) * (min(y) / max(y)) ** (DISTRIBUTION_HEIGHT / (1 - DISTRIBUTION_HEIGHT)))
        self.x = self._scale(panel.x, x, panel.log_x, 8 if wide else 5)
        self.y = self._scale(panel.y, y, panel.log_y, 5)

    @property
    def title(self) -> str:
        labels, panel = self.labels, self.panel
        grouped = any(series.level for series in panel.series)
        term = (labels.with_unit if grouped else labels.term)(panel.term) if panel.term else ""
        if grouped and panel.role:
            return labels.role(panel.role)
        level = labels.level(panel.term, panel.level) if panel.level else ""
        role = labels.role(panel.role)
        return ", ".join(
            filter(
                None, (": ".join(filter(None, (term, level))), role, "" if panel.at == "" else labels.when(panel.at))
            )
        )

    def axis_title(self, quantity: str) -> str:
        term = self.labels.with_unit(self.panel.term, measured=quantity == "term") if self.panel.term else ""
        return self.labels.axis(quantity, term, self.panel.log_x)

    @property
    def legend(self) -> Legend:
        entries: dict[str, Pen] = {}
        for series in self.panel.series:
            level = series.level and self.labels.level(self.panel.term, series.level)
            role = self.labels.role(series.role)
            # Where levels take the colours, the caption explains any second kind of mark.
            if name := level or (not self._levels and len(self._roles) > 1 and role) or self._own_name(series):
                entries.setdefault(name, self.pen(series))
        return list(entries.items())

    def pen(self, series: Series) -> Pen:
        chosen = self.labels.colours.get(self.panel.term, ())
        if series.level:
            pen = level_pen(self._levels.index(series.level), chosen)
        elif series.role == "observed_curve":
            return Pen(INK, 1.6)
        elif series.mark == "guide":
            return Pen(MUTED, 0.7, (3, 2))
        elif series.mark == "faint":
            return Pen(MUTED, 0.5, opacity=0.45)
        elif series.role and len(self._roles) > 1:
            pen = level_pen(self._roles.index(series.role))
        else:
            over_points = any(other.mark in ("points", "density") for other in self.panel.series)
            pen = level_pen(0, chosen) if series.mark != "points" or not over_points else Pen(MUTED)
        if series.mark == "points":
            few = len(series.x) <= 30
            return Pen(pen.colour, 3.6 if few else 2.3, opacity=1.0 if few else 0.6)
        if series.level and series.role == "fitted":
            return replace(pen, width=0.7)
        return pen

    def draw(self, canvas: Canvas, x: Scale, y: Scale) -> None:
        """Bands and clouds go first, so that they cover no line."""
        for series in self.panel.series:
            colour = self.pen(series).colour
            if series.mark in ("step", "line") and series.lower and self.banded:
                lower, upper = (_trace(series, x(series.x), y(edge)) for edge in (series.lower, series.upper))
                canvas.area(np.append(lower[0], upper[0][::-1]), np.append(lower[1], upper[1][::-1]), colour, 0.14)
            elif series.mark == "density":
                _draw_density(canvas, series, x, y, self.panel.log_x)
            elif series.mark == "bars":
                _draw_bars(canvas, x(series.x), y(series.y), y.start, colour)
            elif series.mark == "faint":
                canvas.line(x(series.x), y(series.y), self.pen(series))
            elif series.mark == "ticks":
                canvas.segments(x(series.x), y(series.y) - 2.5, x(series.x), y(series.y) + 2.5, Pen(colour))
            elif series.mark == "distribution" and any(series.y):
                heights = DISTRIBUTION_HEIGHT * (y.start - y.end) * np.array(series.y) / max(series.y)
                _draw_bars(canvas, x(series.x), y.start - heights, y.start, MUTED, opacity=0.3)
            elif series.mark == "points":
                if series.lower:
                    canvas.segments(x(series.x), y(series.lower), x(series.x), y(series.upper), Pen(colour, 0.7))
                canvas.dots(x(series.x), y(series.y), self.pen(series))
        for series in self.panel.series:
            if series.mark == "line" and len(series.x) == 1 and series.x[0] > 0:
                canvas.dots(x(series.x), y(series.y), replace(self.pen(series), width=3))
            elif series.mark in ("step", "line", "guide") and series.x:
                canvas.line(*_trace(series, x(series.x), y(series.y)), self.pen(series))

    def _own_name(self, series: Series) -> str:
        return series.role if series.role not in words()["roles"] else ""

    @property
    def _levels(self) -> list[str]:
        """In their declared order, so that a level keeps its pen where others are absent."""
        drawn = [series.level for series in self.panel.series if series.level]
        variable = self.labels.variables.get(spelt(self.panel.term))
        return list(dict.fromkeys((*(variable.levels if variable and drawn else ()), *drawn)))

    @property
    def _roles(self) -> list[str]:
        return list(
            dict.fromkeys(series.role for series in self.panel.series if series.role and series.mark != "guide")
        )

    def _scale(self, quantity: str, values: list[float], log: bool, most: int) -> Scale:
        kind = words()["axis_kinds"].get(quantity, "")
        values = [value for value in values if value > 0 or not log] or [1.0]
        factor = self.labels.formatter.factor(kind)
        low, high = factor * min(values), factor * max(values)
        if log:
            scale = log_scale(low / 1.05, high * 1.05, most)
        elif kind == "time" and self._on_time_axis(min(values)):
            return self._time_scale(min(values), max(values), most)
        elif kind == "horizon":
            factor = self.labels.formatter.factor("time")
            scale = linear_scale(0, factor * max(values), most)
        elif kind == "survival":
            scale = linear_scale(0, 1, 4, percent=True)
        elif kind in ("proportion", "rate", "count"):
            top = 1.06 * high if kind != "proportion" else min(1.0, 1.06 * high)
            scale = linear_scale(min(low, 0), top, most, percent=kind == "proportion")
        else:
            scale = linear_scale(low, high, most, pad=0.04)
        ticks = {tick / factor: label for tick, label in scale.ticks.items()}
        return replace(scale, low=scale.low / factor, high=scale.high / factor, ticks=ticks)

    def _on_time_axis(self, earliest: float) -> bool:
        """Durations are not, where time is counted from long before entry, as age is."""
        ticks = self.labels.description.ticks
        return len(ticks) < 2 or earliest >= ticks[0] - (ticks[1] - ticks[0])

    def _time_scale(self, low: float, high: float, most: int) -> Scale:
        ticks = self.labels.description.ticks
        ticks = ticks[: max(bisect_left(ticks, high) + 1, 2)]
        low, high = min(low, ticks[0]), max(high, ticks[-1])
        ticks = ticks[::2] if len(ticks) > most + 1 else ticks
        return Scale(low, high if high > low else low + 1, {tick: self.labels.formatter.time(tick) for tick in ticks})


def _trace(series: Series, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    return (np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]) if series.mark == "step" else (x, y)


def _cell_edges(density: Series, log_x: bool) -> tuple[Floats, Floats, Floats, Floats]:
    x, y = np.array(density.x), np.array(density.y)
    across, up = np.array(density.cell) / 2
    left, right = (x * np.exp(-across), x * np.exp(across)) if log_x else (x - across, x + across)
    return left, right, y - up, y + up


def _draw_density(canvas: Canvas, density: Series, x: Scale, y: Scale, log_x: bool) -> None:
    """Each cell is a stroke as wide as itself, so that one path holds all the cells of a shade."""
    if not density.count:
        return
    left, right, bottom, top = _cell_edges(density, log_x)
    width = round(float(np.median(x(right) - x(left))), 2)
    shade = np.ceil(DENSITY_SHADES * np.sqrt(np.array(density.count) / max(density.count)))
    for darkness in np.unique(shade):
        cells, pen = shade == darkness, Pen(INK, width, opacity=round(0.3 * darkness / DENSITY_SHADES, 2))
        centres = x(density.x)[cells]
        canvas.segments(centres, y(bottom[cells]), centres, y(top[cells]), pen)


def _draw_bars(canvas: Canvas, x: Floats, top: Floats, bottom: float, colour: str, opacity: float = 0.6) -> None:
    width = 0.9 * np.diff(x).min() if len(x) > 1 else 8.0
    canvas.segments(x, bottom, x, top, Pen(colour, round(float(width), 1), opacity=opacity))
