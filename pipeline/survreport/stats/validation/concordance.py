"""Harrell's C and the pair counts behind it, in O(n log n).

    C = concordant pairs / comparable pairs

A pair is comparable if one row has the event while the other is at risk in its stratum, and concordant if the first
scores higher. Harrell, Califf, Pryor, Lee and Rosati (1982), JAMA 247:2543. Ties and errors are as in R's concordance.
"""

import math
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.inference import Estimate
from survreport.stats.units import Units, unit_totals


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
    closings = sets.closings[sets.slot_stratum[slots]]
    own = ranks[sets.event_rows]
    comparable, concordant = count_below(sets.bins.index, ranks, 2 * slots + 1, 2 * closings, own, sets.weights)
    if sets.enter is not None:
        not_yet_in, of_those = count_below(sets.enter, ranks, slots, closings, own, sets.weights)
        comparable = comparable - not_yet_in
        concordant = concordant - of_those
    if sets.weights is not None:
        comparable, concordant = sets.weights[sets.event_rows] * np.array([comparable, concordant])
    return Pairs(comparable, concordant)


def harrell(sets: RiskSets, score: Floats, groups: Units | None = None) -> Estimate:
    """C for a score that rises with risk, with its infinitesimal-jackknife error over rows or `groups` of rows."""
    ranks = rank_scores(score)
    events = sets.event_rows
    pairs = count_pairs(sets, ranks)
    concordance = pairs.concordance()
    if math.isnan(concordance):
        return Estimate(math.nan, math.nan)
    # A row's influence is its concordant pairs less C times its comparable ones: as the survivor, then as the event.
    first_slot = sets.enter_of_all() + 1
    past_last_slot = (sets.bins.index + 1) >> 1
    weights = None if sets.weights is None else sets.weights[events]
    outlived, discordant = count_below(sets.leave_of(events), ranks[events], first_slot, past_last_slot, ranks, weights)
    influence = outlived * (1 - concordance) - discordant
    if sets.weights is not None:
        influence *= sets.weights
    influence[events] += pairs.concordant - concordance * pairs.comparable
    if groups is not None:
        influence = unit_totals(groups, influence)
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
    items = ranks[order].astype(np.int32)
    weights = None if weights is None else weights[order]
    bound32 = bound.astype(np.int32)
    size = len(items) + 1
    # Each query's range of items, (2, queries).
    ends = starts[np.stack([np.minimum(first, stop), stop])].astype(np.int32)

    def between_ends() -> Floats:
        low, high = ends if weights is None else np.append(0.0, weights.cumsum())[ends]
        return high - low

    total = width = between_ends()
    below = np.zeros_like(total)
    positions = np.arange(size, dtype=np.int32)
    # Where each position lands after a split: among the items whose bit is zero, and among those whose bit is one.
    moved = np.zeros(2 * size, dtype=np.int32)
    after_zero = moved[:size]
    after_one = moved[size:]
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
