"""Bins, grids and bounds that rest on several subjects, for whatever is saved outside private/."""

import math
from collections.abc import Sequence

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.subjects import subject_shares
from survreport.study.limits import FEWEST_SUBJECTS

# A step of the shared grid holds this many subjects' events, and more where there would be too many steps.
EVENTS_TO_A_STEP, MOST_STEPS = 2 * FEWEST_SUBJECTS, 100
_ROUNDING_ERROR = 1e-9


def are_several(subjects: Floats | Ints) -> Flags:
    return subjects >= FEWEST_SUBJECTS - _ROUNDING_ERROR


def pool_ends(subjects: Floats | Ints, fewest: float = FEWEST_SUBJECTS) -> Ints:
    """The last bin of each run of neighbours that holds `fewest` subjects. Those left over are in no run."""
    total = np.cumsum(subjects)
    ends, reached = [], 0.0
    while (end := int(np.searchsorted(total, reached + fewest - _ROUNDING_ERROR))) < len(total):
        ends.append(end)
        reached = total[end]
    return np.array(ends, np.intp)


def pools(subjects: Floats | Ints) -> Ints:
    """For each bin, its run of several subjects. Those left over join the last run."""
    return np.searchsorted(pool_ends(subjects)[:-1], np.arange(len(subjects)))


def pooled_histogram(values: Floats, edges: Floats, weights: Floats) -> Floats:
    """The weight in each bin, of one value for each subject.

    Sparse neighbours share their weight evenly, and the few outermost values count with the next one in.
    """
    values, weights = values[weights > 0], weights[weights > 0]
    if len(values) < FEWEST_SUBJECTS:
        return np.zeros(len(edges) - 1)
    bins = np.searchsorted(edges[1:-1], np.clip(values, *inner_range(values)), side="right")
    first = bins.min()
    pool = pools(np.bincount(bins - first))
    heights = np.zeros(len(edges) - 1)
    heights[first : first + len(pool)] = (np.bincount(pool[bins - first], weights) / np.bincount(pool))[pool]
    return heights


def inner_range(values: Floats) -> tuple[float, float]:
    """The lowest and highest values that several reach or pass."""
    skipped = min(FEWEST_SUBJECTS - 1, (len(values) - 1) // 2)
    ordered = np.partition(values, (skipped, len(values) - 1 - skipped))
    return float(ordered[skipped]), float(ordered[-1 - skipped])


def round_range(low: float, high: float) -> tuple[float, float]:
    """Round numbers around these two, in 10 to 25 steps. A positive range stays positive."""
    coarsest = (high - low) / 10 or abs(high) / 10 or 1.0
    decade = 10.0 ** math.floor(math.log10(coarsest))
    step = max((size * decade for size in (2, 5) if size * decade <= coarsest), default=decade)
    below = step * math.floor(low / step + _ROUNDING_ERROR)
    if low > 0 and below <= 0:
        leading = 10.0 ** math.floor(math.log10(low))
        below = leading * math.floor(low / leading + _ROUNDING_ERROR)
    return float(f"{below:.12g}"), float(f"{step * math.ceil(high / step - _ROUNDING_ERROR):.12g}")


def roughly(value: float, figures: int = 3) -> float:
    """One subject's score or weight at full precision could be solved for their variables."""
    return float(f"{value:.{figures}g}")


def telling_times(cohort: Cohort, times: Sequence[float]) -> set[float]:
    """The report times at which values by group would tell the groups of a few subjects.

    Those are the few who had the event since the last time that is shown, or the few who are still followed.
    """
    telling, shown = set(), -np.inf
    for time in times:
        since = cohort.subjects_in(cohort.event & (cohort.time > shown) & (cohort.time <= time))
        if 0 < since < FEWEST_SUBJECTS or 0 < cohort.subjects_in(cohort.time >= time) < FEWEST_SUBJECTS:
            telling.add(time)
        else:
            shown = time
    return telling


def shared_grid(cohort: Cohort) -> Floats:
    """The only times at which curves by other variables than the treatment or exposure are saved.

    Curves that stepped at each event could be joined on its time, to give that subject's group in each.
    """
    at = cohort.time[cohort.event]
    times, position = np.unique(_rounded_up(at) if cohort.is_beside_another else at, return_inverse=True)
    subjects = np.bincount(position, subject_shares(cohort.subject[cohort.event]))
    ends = pool_ends(subjects, max(EVENTS_TO_A_STEP, subjects.sum() / MOST_STEPS))
    if len(ends) and are_several(subjects[ends[-1] + 1 :].sum()):
        ends = np.append(ends, len(times) - 1)
    return times[ends][times[ends] <= cohort.time.max(initial=0)]


def _rounded_up(times: Floats) -> Floats:
    """To a round step, of 20 to 50 in all. An event's own time would tell that its subject is among these rows."""
    if not times.any():
        return times
    coarsest = np.abs(times).max() / 20
    decade = 10.0 ** math.floor(math.log10(coarsest))
    step = max(size * decade for size in (1, 2, 5) if size * decade <= coarsest * (1 + _ROUNDING_ERROR))
    return step * np.ceil(times / step - _ROUNDING_ERROR)


def may_step_at_events(cohort: Cohort) -> bool:
    """Whether the main curves may. A weighted step tells a weight, and a subset's step that its subject is in it."""
    return cohort.weights is None and not cohort.is_beside_another
