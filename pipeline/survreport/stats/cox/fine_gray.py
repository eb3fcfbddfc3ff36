"""Fine and Gray's model of the subdistribution hazard, as in cmprsk::crr, on the Cox kernel.

A row with a competing event at T_i stays in the risk sets at t > T_i with the weight G(t−) / G(T_i−), where G is the
chance of still being under observation. Each censoring group of each stratum has its own G. Within a group the weight
is a factor of the slot times a factor of the row, so two cumulative sums replace the usual expanded data.

Fine and Gray (1999), JASA 94:496. With strata, Zhou, Latouche, Rocha and Fine (2011), Biometrics 67:661.
With delayed entry, Geskus (2011), Biometrics 67:39.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.model import Cox, CoxPoint
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.steps import Steps, share
from survreport.stats.fitting.columns import Bins


class _Observation:
    """G(t−) for each of several curves, up to a constant factor."""

    def __init__(self, time: Floats, cause: Ints, entry: Floats | None, curve: Ints, weights: Floats | None) -> None:
        self._time = time
        self._entry = entry
        self._curve = curve
        self._weights = np.ones(len(time)) if weights is None else weights
        # Without delayed entry G is the Kaplan-Meier curve of censoring. With it, G is found from that of any event.
        self.sets = RiskSets(time, cause == 0 if entry is None else cause > 0, entry, curve, weights, "breslow")
        at_risk, leaving = self.sets.sums(self._weights)
        self._kaplan_meier = self.sets.product_limit(share(leaving, at_risk))

    def before(self, curve: Ints, times: Floats) -> Floats:
        kaplan_meier = self._kaplan_meier[self.sets.slot_at(curve, times, just_before=True)]
        if self._entry is None:
            return kaplan_meier
        # Geskus: the number at risk is G(t−) times the chance of no event so far.
        at_risk = self._weight_before(self._entry, curve, times) - self._weight_before(self._time, curve, times)
        return share(at_risk, kaplan_meier)

    def _weight_before(self, moments: Floats, curve: Ints, times: Floats) -> Floats:
        """The total weight of each curve's rows whose moment is before each time."""
        sets = RiskSets(moments, np.ones(len(moments), bool), None, self._curve, self._weights, "breslow")
        return sets.cumulative(sets.slot_weight)[sets.slot_at(curve, times, just_before=True)]


class _CompetingRows:
    """One censoring group's rows with a competing event, and their weights in later risk sets."""

    def __init__(self, sets: "SubdistributionSets", rows: Ints, curve_by_slot: Ints) -> None:
        self._sets = sets
        self.rows = rows
        # A stratum that has none of the group borrows any curve: no row carries its weights.
        self.curve_by_slot = np.maximum(curve_by_slot, 0)
        self._by_slot = sets.observation.before(self.curve_by_slot, sets.slot_time)
        self._by_slot[sets.openings] = 0
        self._by_row = share(1.0, sets.observation.before(sets.curve[rows], sets.time[rows]))
        stratum = np.zeros(len(rows), np.intp) if sets.strata is None else sets.strata[rows]
        self._last_slot = sets.closings[stratum] - 1
        self._left = Bins(sets.slot_at(stratum, sets.time[rows]), sets.size)

    def sums(self, values: Floats) -> Floats:
        """For each slot, the weighted total of `values`, (rows,) or (p, rows), over the rows that left earlier."""
        sets = self._sets
        left = self._left.totals(np.atleast_2d(values), self._by_row).reshape(*values.shape[:-1], sets.size)
        joining = np.roll(left, 1, axis=-1)
        joining[..., sets.openings] = 0
        return self._by_slot * sets.cumulative(joining)

    def integrate(self, increments: Floats) -> Floats:
        """For each row, the weighted total of the slots' `increments` after it left."""
        cumulative = self._sets.cumulative(increments * self._by_slot)
        return self._by_row * (cumulative[self._last_slot] - cumulative[self._left.index])


class SubdistributionSets(RiskSets):
    """`cause` is 0 if censored, 1 for the event, and more for a competing one. `censoring_group` is crr's cengroup."""

    def __init__(
        self,
        time: Floats,
        cause: Ints,
        entry: Floats | None = None,
        strata: Ints | None = None,
        censoring_group: Ints | None = None,
        weights: Floats | None = None,
    ) -> None:
        super().__init__(time, cause == 1, entry, strata, weights, ties="breslow")
        group = np.zeros(len(time), np.intp) if censoring_group is None else censoring_group
        stratum = np.zeros(len(time), np.intp) if strata is None else strata
        groups = int(group.max(initial=0)) + 1
        cell = stratum * groups + group
        occupied = np.bincount(cell, minlength=len(self.openings) * groups) > 0
        curve_of_cell = np.cumsum(occupied) - 1
        self.curve = curve_of_cell[cell]
        self.observation = _Observation(time, cause, entry, self.curve, weights)
        competing = np.flatnonzero(cause > 1)
        self.competing = [
            _CompetingRows(self, competing[group[competing] == one], curve_of_cell[self.slot_stratum * groups + one])
            for one in np.unique(group[competing])
        ]

    def sums(self, risk: Floats, x: Floats | None = None) -> tuple[Floats, Floats]:
        at_risk, of_events = super().sums(risk, x)
        for group in self.competing:
            at_risk += group.sums(risk[group.rows] if x is None else x[:, group.rows] * risk[group.rows])
        return at_risk, of_events

    def integrate(self, increments: Floats, efron_correction: Floats | None = None) -> Floats:
        total = super().integrate(increments, efron_correction)
        for group in self.competing:
            total[group.rows] += group.integrate(increments)
        return total


class FineGrayPoint(CoxPoint):
    def __init__(self, sets: SubdistributionSets, x: Floats, coefficients: Floats) -> None:
        super().__init__(sets, x, coefficients)
        self._sets = sets

    def score_residuals(self) -> Floats:
        """η_i + ψ_i in the paper. ψ_i = ∫ q(u) / π(u) dM_iᶜ(u) is the row's influence through the estimate of G.

        With delayed entry ψ is left out, as Geskus advises.
        """
        sets = self._sets
        residuals = super().score_residuals()
        if sets.entry is None:
            censoring = sets.observation.sets
            steps = Steps.of_sets(censoring)
            for residual, q in zip(residuals, self._q(), strict=True):
                residual += steps.martingale_integral(censoring.event, share(q, steps.at_risk))
        return residuals

    def _q(self) -> Floats:
        """q(u) at each censoring time, (p, times): the score's terms for a competing event before u and a slot after.

        A pair starts to count after its row's time, and stops after its slot's.
        """
        sets = self._sets
        censoring = sets.observation.sets
        hazard = self.likelihood.hazard
        hazard_times_means = self.likelihood.hazard_times_mean(self.x)
        change = np.zeros((len(self.x), censoring.size))
        for group in sets.competing:
            risk = self.likelihood.risk[group.rows]
            starts = censoring.leave_of(group.rows)
            stops = censoring.slot_at(group.curve_by_slot, sets.slot_time)
            row_hazard = group.integrate(hazard)
            slot_risk = group.sums(risk)
            for x, hazard_times_mean, total in zip(self.x[:, group.rows], hazard_times_means, change, strict=True):
                by_row = risk * (x * row_hazard - group.integrate(hazard_times_mean))
                by_slot = hazard * group.sums(risk * x) - hazard_times_mean * slot_risk
                total += np.bincount(starts, by_row, censoring.size) - np.bincount(stops, by_slot, censoring.size)
        return np.cumsum(change, axis=1)[:, :-1]


@dataclass(frozen=True, eq=False)
class FineGray(Cox):
    """Only its robust variance is valid: fit it with each subject, or cluster, as a cluster."""

    sets: SubdistributionSets

    def objective(self, x: Floats) -> Callable[[Floats], CoxPoint]:
        return partial(FineGrayPoint, self.sets, x)
