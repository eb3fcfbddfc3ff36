"""One order for a cohort's rows, whatever order the file had."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort, SampledClusters

Hashes = NDArray[np.uint64]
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
    time_rank = np.unique(cohort.time, return_inverse=True)[1]
    content = np.zeros(len(cohort), np.uint64)
    outcome = (time_rank, cohort.cause, cohort.entry, cohort.censoring_reason, cohort.state_before, cohort.state_after)
    for column in (
        *outcome,
        cohort.weights,
        *cohort.ungrouped.values(),
        *(cohort.values[name] for name in sorted(cohort.values)),
    ):
        if column is not None:
            _mix(content, column)
    alone = cohort.subjects == len(cohort)
    cluster, frailty, subject = (
        None if groups is None else _numbered_by_content(groups, content)
        for groups in (cohort.cluster, cohort.frailty, None if alone else cohort.subject)
    )
    # One key, which sorts several times faster than three: time; event, competing event or censoring; content.
    place = (time_rank << 2 | np.where(cohort.cause == 0, 2, cohort.cause > 1)).astype(np.uint64)
    bits = int(place.max()).bit_length() + 1
    order = np.argsort(place << np.uint64(64 - bits) | content >> np.uint64(bits))
    survey = cohort.survey and _renumbered(cohort.survey, cohort.cluster, cluster)
    cohort = replace(cohort, cluster=cluster, frailty=frailty, survey=survey).take(order)
    subject = np.arange(len(cohort)) if subject is None else subject[order]
    former = np.empty(subject.max() + 1, np.intp)
    former[subject] = cohort.subject
    return replace(cohort, subject=subject), former


def _renumbered(survey: SampledClusters, former: Ints | None, cluster: Ints | None) -> SampledClusters:
    """The clusters under their new numbers, then those without rows. Strata are numbered as they first come."""
    assert former is not None and cluster is not None
    with_rows = np.empty(cluster.max() + 1, np.intp)
    with_rows[cluster] = survey.strata[former]
    place = np.full(survey.strata.max() + 1, len(with_rows)) + np.bincount(survey.strata)
    np.minimum.at(place, with_rows, np.arange(len(with_rows)))
    number = np.argsort(np.argsort(place))
    return SampledClusters(np.append(number[with_rows], np.sort(number[np.delete(survey.strata, former)])))


def _mix(content: Hashes, column: Floats | Ints) -> None:
    # Single precision, so that the last digits, which formats round differently, play no part.
    content ^= column.astype(np.float32).view(np.uint32)
    content *= _MIXER
    content ^= content >> np.uint64(32)


def _numbered_by_content(groups: Ints, content: Hashes) -> Ints:
    """New numbers, from 0 without gaps, that follow from what each group's rows hold. They join the rows' content."""
    totals = np.zeros(groups.max() + 1, np.uint64)
    np.add.at(totals, groups, content)
    present = np.flatnonzero(np.bincount(groups))
    numbers = np.empty(len(totals), np.intp)
    numbers[present[np.argsort(totals[present])]] = np.arange(len(present))
    _mix(content, numbers[groups])
    return numbers[groups]
