"""Harrell's C and the pair counts behind it, in O(n log n)."""

import math
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import Bins
from survreport.stats.inference import Estimate


@dataclass(frozen=True, eq=False)
class Pairs:
    """For each of `sets.event_rows`: the rows that outlive it, and how many of those score lower (ties count half)."""

    comparable: Floats
    concordant: Floats

    def concordance(self, weights: Floats | float = 1.0) -> float:
        """Harrell's C or, with a weight for each event, a weighted C such as Uno's."""
        total = float(np.sum(weights * self.comparable))
        return float(np.sum(weights * self.concordant)) / total if total else math.nan


def rank_scores(score: Floats) -> Ints:
    """Ranks without gaps. Scores that differ only by rounding error tie, as equal covariates must."""
    order = np.argsort(score)
    ordered = score[order]
    ranks = np.zeros(len(score), dtype=np.intp)
    ranks[order[1:]] = np.cumsum(np.diff(ordered) > 1e-13 * np.abs(ordered).max(initial=0))
    return ranks


def count_pairs(sets: RiskSets, ranks: Ints) -> Pairs:
    """Compare each event with the others at risk in its stratum, apart from events at the same time."""
    slots = sets.leave_of(sets.event_rows)
    closings, own = sets.closings[sets.slot_stratum[slots]], ranks[sets.event_rows]
    comparable, concordant = count_below(sets.bins.index, ranks, 2 * slots + 1, 2 * closings, own)
    if sets.enter is not None:
        not_yet_in, of_those = count_below(sets.enter, ranks, slots, closings, own)
        comparable, concordant = comparable - not_yet_in, concordant - of_those
    return Pairs(comparable, concordant)


def harrell(sets: RiskSets, score: Floats, groups: Ints | None = None) -> Estimate:
    """C for a score that rises with risk, with its infinitesimal-jackknife error over rows or `groups` of rows."""
    ranks, events = rank_scores(score), sets.event_rows
    pairs = count_pairs(sets, ranks)
    concordance = pairs.concordance()
    if math.isnan(concordance):
        return Estimate(math.nan, math.nan)
    enter = sets.openings[sets.slot_stratum[sets.bins.index >> 1]] if sets.enter is None else sets.enter
    outlived, lower = count_below(sets.leave_of(events), ranks[events], enter + 1, (sets.bins.index + 1) >> 1, ranks)
    influence = outlived * (1 - concordance) - lower
    influence[events] += pairs.concordant - concordance * pairs.comparable
    if groups is not None:
        influence = Bins(groups).total(influence)
    return Estimate(concordance, float(np.sqrt(influence @ influence) / pairs.comparable.sum()))


def count_below(
    keys: Ints, ranks: Ints, first: Ints, stop: Ints, bound: Ints, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """For each query, the items with first <= key < stop, and how many of them rank below `bound` (ties count half).

    This is a wavelet matrix: each bit of the ranks, from the highest, splits the items stably in two,
    and every query follows the half that holds its own bound.
    """
    starts = np.concatenate([[0], np.cumsum(np.bincount(keys, minlength=int(stop.max(initial=0)) + 1))])
    order = np.argsort(keys, kind="stable")
    items, weights = ranks[order].astype(np.int32), None if weights is None else weights[order]
    bound32, size = bound.astype(np.int32), len(items) + 1
    ends = starts[np.stack([np.minimum(first, stop), stop])].astype(np.int32)

    def between_ends() -> Floats:
        low, high = ends if weights is None else np.append(0.0, weights.cumsum())[ends]
        return high - low

    total = width = between_ends()
    below = np.zeros_like(total)
    positions, moved = np.arange(size, dtype=np.int32), np.zeros(2 * size, dtype=np.int32)
    after_zero, after_one = moved[:size], moved[size:]
    for bit in reversed(range(int(max(ranks.max(initial=0), bound.max(initial=0))).bit_length())):
        zero = items & (1 << bit) == 0
        zero.cumsum(dtype=np.int32, out=after_zero[1:])
        np.subtract(positions, after_zero, out=after_one)
        after_one += after_zero[-1]
        items = np.concatenate([items.compress(zero), items.compress(~zero)])
        if weights is not None:
            weights = np.concatenate([weights.compress(zero), weights.compress(~zero)])
        one = bound32 >> bit & 1
        ends += one * size
        ends = moved.take(ends, mode="clip")
        narrowed = between_ends()
        below += one * (width - narrowed)
        width = narrowed
    return total.astype(float), below + width / 2
