"""The plot of a main figure's curves, as `report.curves` asks for it."""

from dataclasses import replace

import numpy as np

from survreport.render.drawing.axes import Scale, linear_scale
from survreport.render.drawing.plot import Plot
from survreport.render.facts import Facts
from survreport.render.numbers import plain
from survreport.results import Panel, Series

OF_DIRECTION = {"down": "survival", "up": "incidence"}
UNBOUNDED = (-np.inf, np.inf)


def curve_plot(facts: Facts, panel: Panel, marks: Panel | None = None) -> Plot:
    """`marks` holds the censorings to show on these curves."""
    settings = facts.study.report.curves
    quantity = OF_DIRECTION[settings.direction] if settings.direction and facts.curve == "km" else panel.y
    (first, last), shown = settings.x_limits or UNBOUNDED, []
    for source in filter(None, (panel, marks)):
        for series in source.series:
            upright = series if source.y == quantity else _complement(series)
            in_time = _between_times(upright, first, min(last, stop_of(facts, series.level)))
            shown.append(_between_heights(in_time, *(settings.y_limits or UNBOUNDED)))
    plot = Plot(facts.labels, replace(panel, y=quantity, series=tuple(shown)), wide=True, banded=settings.bands)
    plot.x, plot.y = _time_axis(facts, plot.x), _height_axis(facts, plot.y)
    return plot


def stopped(facts: Facts, panel: Panel) -> Panel:
    """Any other curves of the same groups, up to where few are left."""
    return replace(
        panel, series=tuple(_between_times(each, -np.inf, stop_of(facts, each.level)) for each in panel.series)
    )


def stop_of(facts: Facts, level: str) -> float:
    """Where a level's curve stops for want of subjects at risk. Infinite if it runs to its end."""
    summary = facts.get("summary", term=facts.focus, level=level)
    return float(summary["few_left_at"].value) if summary.has("few_left_at") else np.inf


def _complement(series: Series) -> Series:
    y, lower, upper = (tuple(1 - value for value in values) for values in (series.y, series.upper, series.lower))
    return replace(series, y=y, lower=lower, upper=upper)


def _between_times(series: Series, first: float, last: float) -> Series:
    if not series.x:
        return series
    x = np.array(series.x)
    times = x[(first <= x) & (x <= last)]
    if series.mark != "ticks":
        # A curve that crosses a limit runs right up to it.
        before, after = [first] * int(x[0] < first < x[-1]), [last] * int(x[0] < last < x[-1])
        times = np.concatenate([before, times, after])

    def at_times(values: tuple[float, ...]) -> tuple[float, ...]:
        if not values or series.mark == "line":
            return values and tuple(np.interp(times, x, values).tolist())
        return tuple(np.array(values)[np.searchsorted(x, times, side="right") - 1].tolist())

    if np.array_equal(times, x):
        return series
    y, lower, upper = map(at_times, (series.y, series.lower, series.upper))
    return replace(series, x=tuple(times.tolist()), y=y, lower=lower, upper=upper)


def _between_heights(series: Series, low: float, high: float) -> Series:
    """A curve leaves the plot at its edge. Drawn along the edge, it would seem to be level."""
    inside = np.flatnonzero((low <= np.array(series.y)) & (np.array(series.y) <= high))
    if len(inside) == len(series.y):
        return series
    if not len(inside):
        return replace(series, x=(), y=(), lower=(), upper=())
    kept = slice(inside[0], inside[-1] + (1 if series.mark == "ticks" else 2))
    x, y, lower, upper = (values[kept] for values in (series.x, series.y, series.lower, series.upper))
    if series.mark == "line" and not low <= y[-1] <= high:
        share = (np.clip(y[-1], low, high) - y[-2]) / (y[-1] - y[-2])
        x = (*x[:-1], float(x[-2] + share * (x[-1] - x[-2])))
    return replace(series, x=x, y=y, lower=lower, upper=upper)


def _time_axis(facts: Facts, own: Scale) -> Scale:
    settings = facts.study.report.curves
    if not (ticks := settings.chosen_ticks(facts.study.outcome.unit, facts.description.shown_unit)):
        return own
    low, high = settings.x_limits or (min(own.low, *ticks), max(own.high, *ticks))
    return Scale(low, high, {tick: facts.labels.formatter.time(tick) for tick in ticks})


def _height_axis(facts: Facts, own: Scale) -> Scale:
    settings, percent = facts.study.report.curves, not facts.recurrent
    if not settings.y_ticks:
        return linear_scale(settings.y_limits[0], settings.y_limits[1], percent=percent) if settings.y_limits else own
    low, high = settings.y_limits or (min(own.low, *settings.y_ticks), max(own.high, *settings.y_ticks))
    return Scale(low, high, {tick: f"{plain(100 * tick)}%" if percent else plain(tick) for tick in settings.y_ticks})
