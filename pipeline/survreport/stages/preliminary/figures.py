"""One variable's panel in each figure of the preliminary investigations."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.modelling.subjects import origin_of, subject_shares
from survreport.results import Mark, Panel, Series
from survreport.results.figures import STEPS_IN_DETAIL
from survreport.stages.preliminary.groups import Group
from survreport.stages.recording.disclosure import are_several, pool_ends
from survreport.stages.recording.plotting import series
from survreport.stats.curves.kaplan_meier import Curve
from survreport.stats.curves.life_table import smoothed_hazard
from survreport.stats.curves.steps import running_total

# Below this risk by the end of follow-up, a survival curve would hug the top of its plot.
RARE = 0.2
QUANTITY = {"km": "survival", "cif": "incidence", "mean_count": "mean_count"}


def events_are_rare(everyone: Group) -> bool:
    return everyone.kind == "km" and 0 < 1 - float(everyone.curve.at(everyone.last)) < RARE


def panels(groups: list[Group], rare: bool, grid: Floats | None = None) -> Iterator[tuple[str, Panel]]:
    """Each panel of the whole sample, or of the treatment or exposure, with its figure's name.

    Curves step at each event or, given a `grid`, are saved at its times alone.
    """
    term, kind = groups[0].term, groups[0].kind
    curves = tuple(step_series(group, group.curve, grid, True, rare) for group in groups)
    yield "curves", Panel("time", "incidence" if rare else QUANTITY[kind], curves, term)
    if not any(group.rows.event.any() for group in groups):
        return
    hazards = tuple(step_series(group, group.cumulative_hazard, grid) for group in groups)
    yield "cumulative_hazard", Panel("time", "cumulative_hazard", hazards, term)
    if smoothed := tuple(line for line in map(_smoothed_hazard, groups) if line.x):
        yield "hazard", Panel("time", "hazard", smoothed, term)
    if logged := tuple(line for group in groups if (line := _log_log(group, grid)).x):
        yield "log_log", Panel("time", "log_log" if kind == "km" else "log_cumulative_hazard", logged, term, log_x=True)
    for cause, name in enumerate(groups[0].rows.causes[1:], 2) if kind == "cif" else ():
        steps = tuple(step_series(group, group.competing_curves[cause], grid, band=True) for group in groups)
        yield "competing_curves", Panel("time", "competing_incidence", steps, term, role=name)


def panels_on_grid(groups: list[Group], origin: float, grid: Floats, rare: bool) -> Iterator[tuple[str, Panel]]:
    """The same panels for any other variable. They hold each curve's values at times of the shared grid alone."""
    term, kind = groups[0].term, groups[0].kind
    lines: dict[str, list[Series]] = {"curves": [], "cumulative_hazard": [], "hazard": [], "log_log": []}
    for group in groups:
        if not len(times := times_on_grid(group, grid)):
            continue
        from_origin, hazard = np.append(origin, times), np.append(0, group.cumulative_hazard.at(times))
        lines["curves"].append(line_on_grid(group, origin, times, rare))
        lines["cumulative_hazard"].append(series("line", from_origin, hazard, level=group.level))
        if hazard.any() and times[-1] > origin:
            lines["hazard"].append(series("line", times, _slopes(from_origin, hazard), level=group.level))
            with np.errstate(divide="ignore"):
                logged = np.log(-np.log(group.curve.at(times)) if kind == "km" else hazard[1:])
            lines["log_log"].append(series("line", times[times > 0], logged[times > 0], level=group.level))
    quantities = {
        "curves": "incidence" if rare else QUANTITY[kind],
        "log_log": "log_log" if kind == "km" else "log_cumulative_hazard",
    }
    for name, drawn in lines.items():
        if drawn:
            yield name, Panel("time", quantities.get(name, name), tuple(drawn), term, log_x=name == "log_log")


def times_on_grid(group: Group, grid: Floats) -> Floats:
    """The times of the grid at which the group has several subjects at risk, and several more with an event."""
    rows = group.rows
    grid = grid[are_several(group.at_risk(grid, -np.inf))]
    if not rows.event.any():
        return grid[-1:]
    step = np.searchsorted(grid, rows.time[rows.event])
    ends = pool_ends(np.bincount(step, subject_shares(rows.subject[rows.event]), len(grid))[: len(grid)])
    # The events left over join the last step, so that the curve runs as far as the group was followed.
    return np.append(grid[ends[:-1]], grid[-1]) if len(ends) else grid[:0]


def line_on_grid(group: Group, origin: float, times: Floats, upward: bool) -> Series:
    """The curve's values joined by straight lines: steps so far apart would lag behind it."""
    estimate = np.append(group.curve.initial, group.curve.at(times))
    return series("line", np.append(origin, times), 1 - estimate if upward else estimate, level=group.level)


def _slopes(times: Floats, cumulative: Floats) -> Floats:
    """The mean hazard around each time but the first, over up to two fifths of their span."""
    reach = np.ptp(times) / 5
    start, end = np.maximum(times[1:] - reach, times[0]), np.minimum(times[1:] + reach, times[-1])
    return (np.interp(end, times, cumulative) - np.interp(start, times, cumulative)) / (end - start)


def step_series(group: Group, curve: Curve, grid: Floats | None, band: bool = False, upward: bool = False) -> Series:
    """The curve from the group's first entry to its last exit; if `upward`, its complement."""
    if grid is None:
        time = np.concatenate([[origin_of(group.rows)], curve.time, [curve.last]])
        heights = np.concatenate([[curve.initial], curve.estimate, curve.at([curve.last])])
        time = time[visible_steps(time, heights, STEPS_IN_DETAIL)]
    else:
        time = np.append(origin_of(group.rows), times_on_grid(group, grid))
    estimate, se = np.append(curve.initial, curve.at(time[1:])), np.append(0, curve.se_at(time[1:]))
    lower, upper = group.limits(estimate, np.nan_to_num(se))
    if upward:
        estimate, lower, upper = 1 - estimate, 1 - upper, 1 - lower
    mark: Mark = "step" if grid is None else "line"
    return series(mark, time, estimate, (lower, upper) if band else None, level=group.level)


def visible_steps(x: Floats, y: Floats, most: int) -> Ints:
    """Positions spaced evenly along a curve's path, so that thinning it keeps every large step."""
    if len(x) <= most:
        return np.arange(len(x))
    path = running_total(np.diff(x) / (np.ptp(x) or 1) + np.abs(np.diff(y)) / (np.ptp(y) or 1))
    return np.unique(np.append(np.searchsorted(path, np.linspace(0, path[-1], most - 1)), len(x) - 1))


def _smoothed_hazard(group: Group) -> Series:
    rows = group.rows
    return series("line", *smoothed_hazard(rows.time, rows.event, rows.entry, rows.weights), level=group.level)


def _log_log(group: Group, grid: Floats | None) -> Series:
    with np.errstate(divide="ignore"):
        logged = np.log(-np.log(group.curve.estimate) if group.kind == "km" else group.cumulative_hazard.estimate)
    if grid is not None:
        times = times_on_grid(group, grid[grid > 0])
        heights = np.append(np.nan, logged)[np.searchsorted(group.steps.time, times, side="right")]
        return series("line", times, heights, level=group.level)
    finite = np.flatnonzero(np.isfinite(logged) & (group.steps.time > 0))
    shown = finite[visible_steps(np.log(group.steps.time[finite]), logged[finite], STEPS_IN_DETAIL)]
    return series("step", group.steps.time[shown], logged[shown], level=group.level)
