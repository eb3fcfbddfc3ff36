"""Follow-up in intervals of time: the actuarial life table and the smoothed hazard. Times arrive sorted.

In each interval the risk is q = events / effective number at risk. Survival is ∏ (1 − q), with Greenwood's variance
or, for clusters, the infinitesimal jackknife's. Cutler and Ederer (1958), J Chronic Dis 8:699.
"""

from dataclasses import dataclass
from itertools import pairwise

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


def life_table(
    time: Floats, cause: Ints, entry: Floats | None, edges: Floats, cluster: Ints | None = None
) -> LifeTable:
    """Those censored within an interval count as at risk for half of it, and those who enter for what is left of it."""
    censored = _between(time[cause == 0], edges)
    events = _between(time[cause == 1], edges)
    competing = _between(time[cause > 1], edges)
    exits = events + competing
    entries = np.empty(0) if entry is None else np.sort(entry)
    not_yet_in = len(entries) - np.searchsorted(entries, edges[:-1], side="right")
    n_risk = (len(time) - np.searchsorted(time, edges[:-1]) - not_yet_in).astype(float)

    inside = entries[~np.isin(entries, edges)]
    entered = _between(inside, edges)
    ends = np.minimum(edges[1:], time[-1])
    sum_of_entry_times = np.diff(running_total(inside)[np.searchsorted(inside, edges)])
    entrants_at_risk = share(entered * ends - sum_of_entry_times, ends - edges[:-1])
    effective = np.maximum(n_risk + entrants_at_risk - censored / 2, exits)

    risk = share(events, effective)
    any_risk = share(exits, effective)
    survival = np.cumprod(1 - any_risk, dtype=float)
    se = survival * np.sqrt(np.cumsum(share(any_risk, effective - exits)))
    if cluster is not None:
        se = survival * _robust_log_se(time, cause, entry, edges, cluster, any_risk, effective - exits)
    incidence = np.cumsum(np.append(1.0, survival[:-1]) * risk)
    return LifeTable(n_risk, entered, censored, events, competing, effective, risk, survival, se, incidence)


def _robust_log_se(
    time: Floats, cause: Ints, entry: Floats | None, edges: Floats, cluster: Ints, risk: Floats, survivors: Floats
) -> Floats:
    """Of log survival. A row's influence in an interval is (its events − q × its part at risk) / survivors."""
    influence = np.zeros(int(cluster.max()) + 1)
    se = np.zeros(len(risk))
    for i, (start, stop) in enumerate(pairwise(edges)):
        leaves = (start <= time) & (time < stop)
        at_risk = (time >= start) - leaves * (cause == 0) / 2
        if entry is not None:
            end = min(stop, time[-1])
            at_risk -= np.clip(share(entry - start, np.array(end - start)), 0, 1)
        if survivors[i] > 0:
            influence += np.bincount(cluster, leaves * (cause > 0) - risk[i] * at_risk) / survivors[i]
        se[i] = np.linalg.norm(influence)
    return se


def _between(ordered: Floats, edges: Floats) -> Floats:
    return np.diff(np.searchsorted(ordered, edges)).astype(float)


def smoothed_hazard(
    time: Floats, event: Flags, entry: Floats | None, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """Times, and the events for each unit of time at risk around them, while ten or more are still to leave.

    Events and time at risk share one Epanechnikov kernel, so the ratio needs no correction at the boundaries.
    """
    entered = np.zeros(len(time)) if entry is None else np.sort(entry)
    first = entered[0]
    last = time[max(len(time) - FEWEST_AT_RISK, len(time) // 2)]
    edges = np.linspace(first, last, HAZARD_BINS + 1)
    by_edge = np.searchsorted(time[event], edges[1:], side="right")
    events = np.diff(by_edge if weights is None else running_total(weights[event])[by_edge], prepend=0)
    if last <= first or not events.any():
        return np.empty(0), np.empty(0)
    of_entrants = weights if weights is None or entry is None else weights[np.argsort(entry)]
    person_time = np.diff(_time_spent(time, edges, weights) - _time_spent(entered, edges, of_entrants))
    centres = (edges[:-1] + edges[1:]) / 2
    bandwidth = (last - first) * 0.6 * by_edge[-1] ** -0.2
    kernel = np.maximum(1 - ((centres[:, None] - centres) / bandwidth) ** 2, 0)
    return centres, share(kernel @ events, kernel @ person_time)


def _time_spent(ordered: Floats, edges: Floats, weights: Floats | None) -> Floats:
    """The sum of the times, each cut short at an edge."""
    ended = np.searchsorted(ordered, edges)
    if weights is None:
        return running_total(ordered)[ended] + (len(ordered) - ended) * edges
    return running_total(ordered * weights)[ended] + (weights.sum() - running_total(weights)[ended]) * edges
