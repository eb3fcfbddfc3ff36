"""The verdict on a log(-log S) plot."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats
from survreport.modelling.units import as_sampled
from survreport.results import Decision, Key, NotEstimable, Output, numbers
from survreport.stages.preliminary.groups import Group
from survreport.stats.inference import normal_quantile
from survreport.stats.units import unit_totals

FEWEST_EVENTS_TO_JUDGE = 10


def judge_log_log(term: str, groups: list[Group], alpha: float) -> Iterator[Output]:
    """Judge whether the gap between each group's log cumulative hazard and the first's is the same early and late.

    The group whose gap drifts most, in standard errors, gives the verdict; the threshold allows for their number.
    """
    key = Key("log_log", term=term)
    judged = [group for group in groups if np.count_nonzero(group.rows.event) >= FEWEST_EVENTS_TO_JUDGE]
    drifts = [(*drift, group) for group in judged[1:] if (drift := _drift(group, judged[0]))]
    if not drifts:
        yield numbers(key, {"z": NotEstimable.UNDEFINED})
        yield Decision("log_log", term, "undetermined", key)
        return
    z, (early, late), (early_gap, late_gap), group = max(drifts, key=lambda drift: drift[0])
    threshold, key = normal_quantile(1 - alpha / len(drifts)), key._replace(level=group.level)
    gaps = {"early_gap": early_gap, "late_gap": late_gap}
    if group.in_detail:
        gaps |= {"early_time": early, "late_time": late}
    yield numbers(key, {"z": z, "threshold": threshold, **gaps})
    shape = "crossing" if early_gap * late_gap < 0 else "converging" if abs(late_gap) < abs(early_gap) else "diverging"
    yield Decision("log_log", term, shape if z > threshold else "parallel", key)


def _drift(group: Group, reference: Group) -> tuple[float, Floats, Floats] | None:
    """The z of the change in the gap, the two times at which it is measured, and the gap at each."""
    event_times = [one.rows.time[one.rows.event] for one in (group, reference)]
    early = max(np.quantile(np.concatenate(event_times), 0.2, method="lower"), *(times[0] for times in event_times))
    late = min(np.quantile(np.concatenate(event_times), 0.95, method="lower"), group.last, reference.last)
    if late <= early:
        return None
    times = np.array([early, late])
    hazards = np.array([one.cumulative_hazard.at(times) for one in (group, reference)])
    if group.rows.cluster is None or reference.rows.cluster is None:
        variances = np.array([one.cumulative_hazard.se_at(times) for one in (group, reference)]) ** 2
        # The cumulative hazard grows by independent increments.
        variance = np.sum(variances / hazards**2) - 2 * np.sum(variances[:, 0] / hazards.prod(axis=1))
    else:
        influence = np.concatenate([_on_growth(group, times), -_on_growth(reference, times)])
        units = as_sampled(group.rows, np.concatenate([group.rows.cluster, reference.rows.cluster]))
        variance = np.sum(unit_totals(units, influence) ** 2)
    gap = np.log(hazards[0] / hazards[1])
    return (float(abs(gap[1] - gap[0]) / np.sqrt(variance)), times, gap) if variance > 0 else None


def _on_growth(group: Group, times: Floats) -> Floats:
    """Each row's influence on log Λ at the second time, less log Λ at the first."""
    steps = group.steps
    early, late = (steps.time <= times[:, None]) / group.cumulative_hazard.at(times)[:, None]
    return steps.martingale_integral(group.rows.event, (late - early) / steps.at_risk)
