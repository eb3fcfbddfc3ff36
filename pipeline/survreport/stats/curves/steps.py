"""The times at which a curve moves, and who is at risk at each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.cox.risk_sets import RiskSets


def share(part: Floats | float, whole: Floats) -> Floats:
    """A quotient that is zero where nobody is at risk."""
    return np.divide(part, whole, out=np.zeros(np.broadcast_shapes(np.shape(part), whole.shape)), where=whole > 0)


def running_total(increments: Floats) -> Floats:
    """Cumulative sums from an opening zero: entry k is the sum of the first k increments."""
    totals = np.zeros((*increments.shape[:-1], increments.shape[-1] + 1))
    np.cumsum(increments, axis=-1, out=totals[..., 1:])
    return totals


class Surprise(NamedTuple):
    """One part of a row's influence on a curve at step t.

    It is `factor[t]` times the sum, over the steps up to t, of the row's observed less expected events of each kind.
    Each of the `kinds` says which rows have that event, and how it is scaled at each step.
    """

    kinds: Sequence[tuple[Flags, Floats]]
    factor: Floats | float = 1.0


@dataclass(frozen=True, eq=False)
class Steps:
    """Each row is at risk at the steps from `start` up to, but without, `stop`; its event falls on the last of them."""

    time: Floats
    start: Ints
    stop: Ints
    weights: Floats | None = None

    @classmethod
    def of(cls, time: Floats, moves: Flags, entry: Floats | None = None, weights: Floats | None = None) -> "Steps":
        """One step for each distinct time of the rows in `moves`. Rows may come in any order."""
        steps = np.unique(time[moves])
        start = np.zeros(len(time), np.intp) if entry is None else np.searchsorted(steps, entry, side="right")
        return cls(steps, start, np.searchsorted(steps, time, side="right"), weights)

    @classmethod
    def of_sets(cls, sets: RiskSets) -> "Steps":
        """The steps of each stratum, laid end to end."""
        stop = sets.leave_of(np.arange(len(sets)))
        start = sets.openings[sets.slot_stratum[stop]] if sets.enter is None else sets.enter
        return cls(sets.slot_time[1:], start, stop, sets.weights)

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def at_risk(self) -> Floats:
        return self.at_risk_by(0, 1)[0]

    def at_risk_by(self, group: Ints | int, groups: int) -> Floats:
        """The number at risk, with a row for each group."""
        everyone = slice(None)
        change = self._tally(self.stop, everyone, group, groups)
        if self.start.any():
            change -= self._tally(self.start, everyone, group, groups)
        return np.cumsum(change[:, :0:-1], axis=1)[:, ::-1]

    def count(self, event: Flags) -> Floats:
        return self.count_by(event, 0, 1)[0]

    def count_by(self, event: Flags, group: Ints | int, groups: int) -> Floats:
        """The number of events, with a row for each group."""
        return self._tally(self.stop, np.flatnonzero(event), group, groups)[:, 1:]

    def _tally(self, position: Ints, rows: Ints | slice, group: Ints | int, groups: int) -> Floats:
        width = len(self) + 1
        cells = position[rows] if groups == 1 else np.asarray(group)[rows] * width + position[rows]
        weights = None if self.weights is None else self.weights[rows]
        return np.bincount(cells, weights, groups * width).astype(float).reshape(groups, width)

    def hazard(self, event: Flags) -> Floats:
        return share(self.count(event), self.at_risk)

    def surprise(self, event: Flags, scale: Floats) -> Floats:
        """For each row, its observed less expected events, summed over the steps with the weights `scale`."""
        observed, expected = self._observed_and_expected(event, scale)
        return (observed - expected[self.stop] + expected[self.start]) * self._row_weights

    def _observed_and_expected(self, event: Flags, scale: Floats) -> tuple[Floats, Floats]:
        return event * np.append(0.0, scale)[self.stop], running_total(scale * self.hazard(event))

    @property
    def _row_weights(self) -> Floats:
        return np.ones(len(self.stop)) if self.weights is None else self.weights

    def robust_variance(self, parts: Sequence[Surprise], cluster: Ints) -> Floats:
        """At each step, the sum over clusters of their squared influence: the infinitesimal jackknife.

        A cluster's influence is a few coefficients times curves that all clusters share. The coefficients change only
        where one of its rows starts or stops, so their products can be accumulated without a clusters × steps table.
        """
        rows = np.flatnonzero(self.stop > self.start)
        start, stop, weights = self.start[rows], self.stop[rows], self._row_weights[rows]
        when, owner = np.column_stack([start, stop - 1]).ravel(), np.repeat(cluster[rows], 2)
        order = np.argsort(owner * len(self) + when, kind="stable")
        when, owner = when[order], owner[order]
        opening = np.maximum.accumulate(np.arange(len(owner)) * (np.diff(owner, prepend=-1) != 0))

        def coefficient(on_start: Floats, on_stop: Floats) -> tuple[Floats, Floats]:
            totals = running_total(np.column_stack([weights * on_start, weights * on_stop]).ravel()[order])
            earlier_clusters = totals[opening]
            return totals[:-1] - earlier_clusters, totals[1:] - earlier_clusters

        terms, while_at_risk = [], np.zeros(len(self))
        for kinds, factor in parts:
            each = [self._observed_and_expected(event, scale) for event, scale in kinds]
            observed, expected = (reduce(np.add, values) for values in zip(*each, strict=True))
            terms.append((factor, *coefficient(expected[start], observed[rows] - expected[stop])))
            while_at_risk -= factor * expected[1:]
        terms.append((while_at_risk, *coefficient(np.ones(len(rows)), -np.ones(len(rows)))))

        variance = np.zeros(len(self))
        for one, other in combinations_with_replacement(terms, 2):
            products = np.cumsum(np.bincount(when, one[2] * other[2] - one[1] * other[1], len(self)))
            variance += (1 if one is other else 2) * one[0] * other[0] * products
        return np.maximum(variance, 0)
