"""Follow-up in intervals of time: the actuarial life table and the smoothed hazard. Times arrive sorted."""

from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.curves.steps import running_total, share

HAZARD_BINS = 60
FEWEST_AT_RISK = 10


@dataclass(frozen=True)
class LifeTable:
    """One entry for each interval, closed on the left. `survival`, from any event, and `incidence` hold at its end."""

    n_risk: Floats
    entered: Floats
    censored: Floats
    events: Floats
    competing: Floats
    effective: Floats
    risk: Floats
    survival: Floats
    se: Floats
    incidence: Floats


def life_table(time: Floats, cause: Ints, entry: Floats | None, edges: Floats) -> LifeTable:
    """Those censored within an interval count as at risk for half of it, and those who enter for what is left of it."""
    censored, events, competing = (_between(time[rows], edges) for rows in (cause == 0, cause == 1, cause > 1))
    late = np.empty(0) if entry is None else np.sort(entry)
    not_yet_in = len(late) - np.searchsorted(late, edges[:-1], side="right")
    n_risk = (len(time) - np.searchsorted(time, edges[:-1]) - not_yet_in).astype(float)
    within = late[~np.isin(late, edges)]
    entered, ends = _between(within, edges), np.minimum(edges[1:], time[-1])
    time_left = entered * ends - np.diff(running_total(within)[np.searchsorted(within, edges)])
    exits = events + competing
    effective = np.maximum(n_risk + share(time_left, ends - edges[:-1]) - censored / 2, exits)
    risk, any_risk = share(events, effective), share(exits, effective)
    survival = np.cumprod(1 - any_risk, dtype=float)
    se = survival * np.sqrt(np.cumsum(share(any_risk, effective - exits)))
    incidence = np.cumsum(np.append(1.0, survival[:-1]) * risk)
    return LifeTable(n_risk, entered, censored, events, competing, effective, risk, survival, se, incidence)


def _between(ordered: Floats, edges: Floats) -> Floats:
    return np.diff(np.searchsorted(ordered, edges)).astype(float)


def smoothed_hazard(time: Floats, event: Flags, entry: Floats | None) -> tuple[Floats, Floats]:
    """Times, and the events for each unit of time at risk around them, while ten or more are still to leave.

    Events and time at risk share one Epanechnikov kernel, so the ratio needs no correction at the boundaries.
    """
    entered = np.zeros(len(time)) if entry is None else np.sort(entry)
    first, last = entered[0], time[max(len(time) - FEWEST_AT_RISK, len(time) // 2)]
    edges = np.linspace(first, last, HAZARD_BINS + 1)
    events = np.diff(np.searchsorted(time[event], edges[1:], side="right"), prepend=0)
    if last <= first or not events.any():
        return np.empty(0), np.empty(0)
    exposure = np.diff(_time_spent(time, edges) - _time_spent(entered, edges))
    centres = (edges[:-1] + edges[1:]) / 2
    bandwidth = (last - first) * 0.6 * events.sum() ** -0.2
    kernel = np.maximum(1 - ((centres[:, None] - centres) / bandwidth) ** 2, 0)
    return centres, share(kernel @ events, kernel @ exposure)


def _time_spent(ordered: Floats, edges: Floats) -> Floats:
    """The sum of the times, each cut short at an edge."""
    ended = np.searchsorted(ordered, edges)
    return running_total(ordered)[ended] + (len(ordered) - ended) * edges
