"""One variable's panel in each figure of the preliminary investigations."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.results import Panel, Series
from survreport.stages.plotting import series
from survreport.stages.preliminary.groups import Group
from survreport.stages.subjects import origin_of
from survreport.stats.curves.kaplan_meier import Curve
from survreport.stats.curves.life_table import smoothed_hazard
from survreport.stats.curves.steps import running_total

# Below this risk by the end of follow-up, a survival curve would hug the top of its plot.
RARE = 0.2
STEPS_IN_DETAIL, STEPS_IN_SMALL = 400, 100
QUANTITY = {"km": "survival", "cif": "incidence", "mean_count": "mean_count"}


def events_are_rare(everyone: Group) -> bool:
    return everyone.kind == "km" and 0 < 1 - float(everyone.curve.at(everyone.last)) < RARE


def panels(groups: list[Group], in_detail: bool, rare: bool) -> Iterator[tuple[str, Panel]]:
    """Each panel with its figure's name. Panels that are not `in_detail` are drawn small, and so without bands."""
    term, kind = groups[0].term, groups[0].kind
    most = STEPS_IN_DETAIL if in_detail else STEPS_IN_SMALL
    curves = tuple(step_series(group, group.curve, most, in_detail, rare) for group in groups)
    yield "curves", Panel("time", "incidence" if rare else QUANTITY[kind], curves, term)
    if not any(group.rows.event.any() for group in groups):
        return
    hazards = tuple(step_series(group, group.cumulative_hazard, most) for group in groups)
    yield "cumulative_hazard", Panel("time", "cumulative_hazard", hazards, term)
    if smoothed := tuple(line for line in map(_smoothed_hazard, groups) if line.x):
        yield "hazard", Panel("time", "hazard", smoothed, term)
    if logged := tuple(line for group in groups if (line := _log_log(group, most)).x):
        yield "log_log", Panel("time", "log_log" if kind == "km" else "log_cumulative_hazard", logged, term, log_x=True)
    for cause, name in enumerate(groups[0].rows.causes[1:], 2) if in_detail and kind == "cif" else ():
        steps = tuple(step_series(group, group.competing_curves[cause], most, band=True) for group in groups)
        yield "competing_curves", Panel("time", "competing_incidence", steps, term, role=name)


def step_series(group: Group, curve: Curve, most: int, band: bool = False, upward: bool = False) -> Series:
    """The curve from the group's first entry to its last exit; if `upward`, its complement."""
    time = np.concatenate([[origin_of(group.rows)], curve.time, [curve.last]])
    time = time[visible_steps(time, np.concatenate([[curve.initial], curve.estimate, curve.at([curve.last])]), most)]
    estimate, se = np.append(curve.initial, curve.at(time[1:])), np.append(0, curve.se_at(time[1:]))
    lower, upper = group.limits(estimate, np.nan_to_num(se))
    if upward:
        estimate, lower, upper = 1 - estimate, 1 - upper, 1 - lower
    return series("step", time, estimate, (lower, upper) if band else None, level=group.level)


def visible_steps(x: Floats, y: Floats, most: int) -> Ints:
    """Positions spaced evenly along a curve's path, so that thinning it keeps every large step."""
    if len(x) <= most:
        return np.arange(len(x))
    path = running_total(np.diff(x) / (np.ptp(x) or 1) + np.abs(np.diff(y)) / (np.ptp(y) or 1))
    return np.unique(np.append(np.searchsorted(path, np.linspace(0, path[-1], most - 1)), len(x) - 1))


def _smoothed_hazard(group: Group) -> Series:
    return series("line", *smoothed_hazard(group.rows.time, group.rows.event, group.rows.entry), level=group.level)


def _log_log(group: Group, most: int) -> Series:
    with np.errstate(divide="ignore"):
        logged = np.log(-np.log(group.curve.estimate) if group.kind == "km" else group.cumulative_hazard.estimate)
    finite = np.flatnonzero(np.isfinite(logged) & (group.steps.time > 0))
    shown = finite[visible_steps(np.log(group.steps.time[finite]), logged[finite], most)]
    return series("step", group.steps.time[shown], logged[shown], level=group.level)
