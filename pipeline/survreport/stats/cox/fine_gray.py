"""Fine and Gray's model of the subdistribution hazard, as in cmprsk::crr, on the Cox kernel.

A row with a competing event stays in later risk sets with the weight followed(t) / followed(its own time). That is a
factor of the slot times a factor of the row, so two more cumulative sums replace the usual expanded data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.model import Cox, CoxPoint
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.kaplan_meier import kaplan_meier
from survreport.stats.curves.steps import Steps, share
from survreport.stats.fitting.columns import Bins


class SubdistributionSets(RiskSets):
    def __init__(self, time: Floats, cause: Ints, entry: Floats | None = None, strata: Ints | None = None) -> None:
        super().__init__(time, cause == 1, entry, strata, ties="breslow")
        self.censored, self.competing = cause == 0, np.flatnonzero(cause > 1)
        self.followed = self._followed(self.slot_time)
        self.followed[self.openings] = 0
        self.own_weight = share(1.0, self._followed(time[self.competing]))
        stratum = np.zeros(len(self.competing), dtype=np.intp) if strata is None else strata[self.competing]
        self._last = self.closings[stratum] - 1
        self._left = Bins(RiskSets(time, self.event, None, strata).leave_of(self.competing), self.size)

    def _followed(self, times: Floats) -> Floats:
        """In proportion to the chance of being under observation just before each time."""
        if self.entry is None:
            return kaplan_meier(self.time, self.censored).before(times)
        # Geskus (2011): the number at risk is that chance times the chance of no event so far.
        at_risk = np.searchsorted(np.sort(self.entry), times) - np.searchsorted(np.sort(self.time), times)
        return share(at_risk.astype(float), kaplan_meier(self.time, ~self.censored, self.entry).before(times))

    def lingering(self, values: Floats) -> Floats:
        """For each slot, the weighted total of `values`, one for each competing row, over those that left earlier."""
        left = self._left.totals(np.atleast_2d(values), self.own_weight).reshape(*values.shape[:-1], self.size)
        before = np.roll(left, 1, axis=-1)
        before[..., self.openings] = 0
        return self.followed * self.running(before)

    def afterwards(self, amount: Floats) -> Floats:
        """For each competing row, the weighted total of a slot's `amount` after it left."""
        running = self.running(amount * self.followed)
        return self.own_weight * (running[self._last] - running[self._left.index])

    def sums(self, risk: Floats, x: Floats | None = None) -> tuple[Floats, Floats]:
        at_risk, dying = super().sums(risk, x)
        values = risk[self.competing] if x is None else x[:, self.competing] * risk[self.competing]
        return at_risk + self.lingering(values), dying

    def exposure(self, amount: Floats, relief: Floats | None = None) -> Floats:
        total = super().exposure(amount, relief)
        total[self.competing] += self.afterwards(amount)
        return total


class FineGrayPoint(CoxPoint):
    def __init__(self, sets: SubdistributionSets, x: Floats, coefficients: Floats) -> None:
        super().__init__(sets, x, coefficients)
        self._sets = sets

    def score_residuals(self) -> Floats:
        """With each row's influence through the estimated censoring curve, where there is no late entry."""
        sets, likelihood, residuals = self._sets, self.likelihood, super().score_residuals()
        if sets.entry is not None:
            return residuals
        censorings = Steps.of(sets.time, sets.censored)
        risk, hazard, size = likelihood.risk[sets.competing], likelihood.hazard, len(censorings) + 1
        opens, closes = (
            np.searchsorted(censorings.time, t, "right") for t in (sets.time[sets.competing], sets.slot_time)
        )
        row_hazard, slot_risk = sets.afterwards(hazard), sets.lingering(risk)
        for x, means, residual in zip(
            self.x[:, sets.competing], likelihood.hazard_times_mean(self.x), residuals, strict=True
        ):
            # A censoring bears on each pair of an earlier competing event and an event at or after it.
            by_row = risk * (x * row_hazard - sets.afterwards(means))
            by_slot = hazard * sets.lingering(risk * x) - means * slot_risk
            spanning = np.cumsum(np.bincount(opens, by_row, size) - np.bincount(closes, by_slot, size))[:-1]
            residual += censorings.surprise(sets.censored, spanning / censorings.at_risk)
        return residuals


@dataclass(frozen=True, eq=False)
class FineGray(Cox):
    """Only its robust variance is valid: fit it with each subject, or cluster, as a cluster."""

    sets: SubdistributionSets

    def objective(self, x: Floats) -> Callable[[Floats], CoxPoint]:
        return partial(FineGrayPoint, self.sets, x)
