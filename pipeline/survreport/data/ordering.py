"""One order for a cohort's rows, whatever order the file had."""

from dataclasses import replace

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort

# R's tolerance in aeqSurv: the square root of the machine epsilon.
_SAME_TIME = 2.0**-26
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def merge_near_ties(*times: Floats) -> list[Floats]:
    """Times that differ by rounding error become the least of them. The tolerance is relative to the mean time."""
    distinct = np.unique(np.concatenate(times))
    distinct = distinct[~np.isnan(distinct)]
    if len(distinct) < 2:
        return list(times)
    apart = np.diff(distinct) > _SAME_TIME * np.abs(distinct).mean()
    moved = distinct[1:][~apart]
    if not len(moved):
        return list(times)
    kept = distinct[np.append(True, apart)]
    merged = [values.copy() for values in times]
    for values in merged:
        rows = moved[np.searchsorted(moved[:-1], values)] == values
        values[rows] = kept[np.searchsorted(kept, values[rows]) - 1]
    return merged


def in_order(cohort: Cohort) -> tuple[Cohort, Ints]:
    """The sorted cohort, and each subject's former number."""
    alone = cohort.subjects == len(cohort)
    labels = (None if alone else cohort.subject, cohort.cluster, cohort.frailty)
    content = (cohort.cause, cohort.entry, cohort.censoring_reason, cohort.state_before, cohort.state_after, *labels)
    columns = [cohort.values[name] for name in sorted(cohort.values)] + [each for each in content if each is not None]
    # One key, since a single sort is several times faster than a sort by three: time, then censoring, then the hash.
    time_rank = np.unique(cohort.time, return_inverse=True)[1].astype(np.uint64)
    key = time_rank << np.uint64(36) | (cohort.cause == 0).astype(np.uint64) << np.uint64(35)
    key |= (cohort.cause > 1).astype(np.uint64) << np.uint64(34) | _hash(columns) >> np.uint64(30)
    cohort = cohort.take(np.argsort(key))
    former, subject = (cohort.subject, np.arange(len(cohort))) if alone else _without_gaps(cohort.subject)
    cluster, frailty = (None if each is None else _without_gaps(each)[1] for each in (cohort.cluster, cohort.frailty))
    return replace(cohort, subject=subject, cluster=cluster, frailty=frailty), former


def _hash(columns: list[Floats | Ints]) -> np.ndarray:
    state = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        # Single precision, so that the last digits, which formats round differently, play no part.
        state ^= column.astype(np.float32).view(np.uint32)
        state *= _MIXER
        state ^= state >> np.uint64(32)
    return state * _MIXER


def _without_gaps(groups: Ints) -> tuple[Ints, Ints]:
    present = np.bincount(groups) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[groups]
