"""The times at which a curve moves, who is at risk at each, and the martingale integrals behind robust variances.

In counting-process notation: Y_i(t) is 1 while row i is at risk, N_i(t) counts its events, Y and N are their weighted
totals, dΛ = dN / Y is the hazard, and dM_i = dN_i − Y_i dΛ is the row's martingale residual.
Shapes: n rows, in any order, and m steps.

Andersen, Borgan, Gill and Keiding (1993), Statistical Models Based on Counting Processes, ch. IV.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.units import Survey, Units


def share(part: Floats | float, whole: Floats) -> Floats:
    """A quotient that is zero where nobody is at risk."""
    return np.divide(part, whole, out=np.zeros(np.broadcast_shapes(np.shape(part), whole.shape)), where=whole > 0)


def running_total(increments: Floats) -> Floats:
    """Cumulative sums from an opening zero: entry k is the sum of the first k increments."""
    totals = np.zeros((*increments.shape[:-1], increments.shape[-1] + 1))
    np.cumsum(increments, axis=-1, out=totals[..., 1:])
    return totals


class InfluenceTerm(NamedTuple):
    """One term of row i's influence on a curve at step t: factor(t) × Σ_k ∫₀ᵗ h_k(u) dM_ik(u).

    Each of the `integrands` gives the rows that have an event of kind k, (n,), and h_k, (m,).
    """

    integrands: Sequence[tuple[Flags, Floats]]
    factor: Floats | float = 1.0


class _Coefficient(NamedTuple):
    """A cluster's multiple of a shared `curve`, just before and after each time that one of its rows changes it."""

    curve: Floats | float
    before: Floats
    after: Floats


@dataclass(frozen=True, eq=False)
class Steps:
    """Each row is at risk at the steps from `start` up to, but without, `stop`; its event falls on the last of them."""

    time: Floats
    start: Ints
    stop: Ints
    weights: Floats | None = None

    @classmethod
    def of(cls, time: Floats, moves: Flags, entry: Floats | None = None, weights: Floats | None = None) -> "Steps":
        """One step for each distinct time of the rows in `moves`."""
        steps = np.unique(time[moves])
        start = np.zeros(len(time), np.intp) if entry is None else np.searchsorted(steps, entry, side="right")
        stop = np.searchsorted(steps, time, side="right")
        return cls(steps, start, stop, weights)

    @classmethod
    def of_sets(cls, sets: RiskSets) -> "Steps":
        """The steps of each stratum, laid end to end: every slot but the first."""
        return cls(sets.slot_time[1:], sets.enter_of_all(), sets.leave_of(slice(None)), sets.weights)

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def at_risk(self) -> Floats:
        """Y, (m,)."""
        return self.at_risk_by(0, 1)[0]

    def at_risk_by(self, group: Ints | int, groups: int) -> Floats:
        """Y in each group, (groups, m)."""
        everyone = slice(None)
        net_leaving = self._tally(self.stop, everyone, group, groups)
        if self.start.any():
            net_leaving -= self._tally(self.start, everyone, group, groups)
        return np.cumsum(net_leaving[:, :0:-1], axis=1)[:, ::-1]

    def count(self, event: Flags) -> Floats:
        """dN, (m,)."""
        return self.count_by(event, 0, 1)[0]

    def count_by(self, event: Flags, group: Ints | int, groups: int) -> Floats:
        """dN in each group, (groups, m)."""
        return self._tally(self.stop, np.flatnonzero(event), group, groups)[:, 1:]

    def _tally(self, position: Ints, rows: Ints | slice, group: Ints | int, groups: int) -> Floats:
        width = len(self) + 1
        cells = position[rows] if groups == 1 else np.asarray(group)[rows] * width + position[rows]
        weights = None if self.weights is None else self.weights[rows]
        return np.bincount(cells, weights, groups * width).astype(float).reshape(groups, width)

    def hazard(self, event: Flags) -> Floats:
        """dΛ, (m,)."""
        events = self.count(event)
        if self.weights is not None:
            events = np.where(self.survivors(event) > 0, events, self.at_risk * (events > 0))
        return share(events, self.at_risk)

    def survivors(self, event: Flags) -> Floats:
        """Y − dN, (m,). Sums of weights leave rounding error where nobody is left."""
        left = self.at_risk - self.count(event)
        return left if self.weights is None else np.where(left > 1e-11 * self.at_risk.max(initial=0), left, 0)

    def martingale_integral(self, event: Flags, integrand: Floats) -> Floats:
        """w_i ∫ h dM_i for each row, (n,), where h is the `integrand`, (m,)."""
        observed, compensator = self._observed_and_compensator(event, integrand)
        return (observed - compensator[self.stop] + compensator[self.start]) * self._row_weights

    def _observed_and_compensator(self, event: Flags, integrand: Floats) -> tuple[Floats, Floats]:
        """∫ h dN_i for each row; and ∫ h dΛ at the outset and after each step."""
        observed = event * np.append(0.0, integrand)[self.stop]
        return observed, running_total(integrand * self.hazard(event))

    @property
    def _row_weights(self) -> Floats:
        return np.ones(len(self.stop)) if self.weights is None else self.weights

    def robust_variance(self, terms: Sequence[InfluenceTerm], units: Units) -> Floats:
        """The infinitesimal jackknife's, at each step. A survey's is Σ_h n_h / (n_h − 1) (Σ T_c² − (Σ T_c)² / n_h)."""
        if not isinstance(units, Survey):
            return self._squared_influence(terms, units, self._row_weights)
        sizes = units.sizes[units.cluster]
        weights = self._row_weights / np.sqrt(sizes - 1)
        of_clusters = self._squared_influence(terms, units.cluster, weights * np.sqrt(sizes))
        return np.maximum(of_clusters - self._squared_influence(terms, units.strata[units.cluster], weights), 0)

    def _squared_influence(self, terms: Sequence[InfluenceTerm], cluster: Ints, weights: Floats) -> Floats:
        """At each step, the sum over clusters of their squared influence.

        A cluster's influence is a few coefficients times curves that all clusters share. The coefficients change only
        where one of its rows starts or stops, so their products can be accumulated without a clusters × steps table.
        """
        rows = np.flatnonzero(self.stop > self.start)
        start = self.start[rows]
        stop = self.stop[rows]
        weights = weights[rows]
        # Each row makes two changes. They are put in order of cluster, and then of time.
        change_step = np.column_stack([start, stop - 1]).ravel()
        change_cluster = np.repeat(cluster[rows], 2)
        order = np.argsort(change_cluster * len(self) + change_step, kind="stable")
        change_step = change_step[order]
        opens_cluster = np.diff(change_cluster[order], prepend=-1) != 0
        first_of_cluster = np.maximum.accumulate(np.arange(len(order)) * opens_cluster)

        def coefficient(curve: Floats | float, on_start: Floats, on_stop: Floats) -> _Coefficient:
            totals = running_total(np.column_stack([weights * on_start, weights * on_stop]).ravel()[order])
            earlier_clusters = totals[first_of_cluster]
            return _Coefficient(curve, totals[:-1] - earlier_clusters, totals[1:] - earlier_clusters)

        coefficients = []
        while_at_risk = np.zeros(len(self))
        for term in terms:
            parts = [self._observed_and_compensator(event, integrand) for event, integrand in term.integrands]
            observed, compensator = (sum(values[1:], values[0]) for values in zip(*parts, strict=True))
            coefficients.append(coefficient(term.factor, compensator[start], observed[rows] - compensator[stop]))
            while_at_risk -= term.factor * compensator[1:]
        coefficients.append(coefficient(while_at_risk, np.ones(len(rows)), -np.ones(len(rows))))

        variance = np.zeros(len(self))
        for one, other in combinations_with_replacement(coefficients, 2):
            change_in_product = one.after * other.after - one.before * other.before
            sum_of_products = np.cumsum(np.bincount(change_step, change_in_product, len(self)))
            variance += (1 if one is other else 2) * one.curve * other.curve * sum_of_products
        return np.maximum(variance, 0)
