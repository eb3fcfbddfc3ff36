"""Cox's partial likelihood and all that derives from it, at one value of the linear predictor."""

from functools import cached_property

import numpy as np

from survreport.arrays import Floats
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import gram

# Where there are very many slots, columns are summed a few at a time, to keep the working arrays small.
MOST_SUMS = 100_000


class PartialLikelihood:
    """Under Efron's rule a slot's sums over its tied events are scalars, called moments here.

    With `gone` the share of the events that has left, moment (j, k) adds up weight * gone**j / denominator**k.
    """

    def __init__(self, sets: RiskSets, predictor: Floats) -> None:
        self.sets = sets
        self.risk = np.exp(predictor)
        if sets.weights is not None:
            self.risk *= sets.weights
        at_risk, dying = sets.sums(self.risk)
        self.denominator = at_risk[sets.steps.index]
        if sets.splits_ties:
            self.denominator -= sets.step_gone * dying[sets.steps.index]
        self.loglik = float(sets.event_weight @ predictor - sets.step_weight @ np.log(self.denominator))
        self._jump = sets.step_weight / self.denominator
        self.hazard, self._relief = self._moments(self._jump)
        self.expected = sets.exposure(self.hazard, self._relief)
        self.expected *= self.risk

    @property
    def martingale(self) -> Floats:
        """Observed less expected events, times the row's weight: the derivative in its linear predictor."""
        return self.sets.event_weight - self.expected

    def _moments(self, by_step: Floats) -> tuple[Floats, Floats | None]:
        sets = self.sets
        return sets.steps.total(by_step), sets.steps.total(by_step * sets.step_gone) if sets.splits_ties else None

    @cached_property
    def _second_moments(self) -> tuple[Floats, ...]:
        squared, gone, total = self._jump / self.denominator, self.sets.step_gone, self.sets.steps.total
        if not self.sets.splits_ties:
            return (total(squared),)
        return total(squared), total(squared * gone), total(squared * gone * gone)

    @property
    def hazard_variance(self) -> Floats:
        return self._second_moments[0]

    def _weighted_means(self, at_risk: Floats, dying: Floats) -> tuple[Floats, Floats | None]:
        """Each slot's hazard times its mean of x, and the part of that which its own events are spared."""
        if not self.sets.splits_ties:
            return at_risk * self.hazard_variance, None
        whole, mixed, gone = self._second_moments
        return at_risk * whole - dying * mixed, at_risk * mixed - dying * gone

    def hazard_times_mean(self, x: Floats) -> Floats:
        """Minus the derivative of each slot's baseline hazard in the coefficients."""
        return self._weighted_means(*self.sets.sums(self.risk, x))[0]

    def expected_over(self, by_slot: Floats) -> Floats:
        """Each row's expected events, with each slot's share multiplied by `by_slot`."""
        relief = None if self._relief is None else self._relief * by_slot
        return self.risk * self.sets.exposure(self.hazard * by_slot, relief)

    def information(self, x: Floats) -> Floats:
        return self.informations(x, [None])[0]

    def informations(self, x: Floats, slot_weights: list[Floats | None]) -> list[Floats]:
        """The information matrix, once for each weighting of the slots."""
        sets, tied = self.sets, self.sets.tied_slots
        at_risk, dying = np.empty((len(x), sets.size)), np.empty((len(x), len(tied)))
        together = max(1, MOST_SUMS // sets.size)
        for start in range(0, len(x), together):
            part = slice(start, start + together)
            at_risk[part], of_events = sets.sums(self.risk, x[part])
            dying[part] = of_events.take(tied, axis=1)
        matrices = []
        for by_slot in slot_weights:
            whole, *of_ties = (moment if by_slot is None else moment * by_slot for moment in self._second_moments)
            matrix = gram(x, self.expected if by_slot is None else self.expected_over(by_slot)) - gram(at_risk, whole)
            if of_ties:
                mixed = (at_risk.take(tied, axis=1) * of_ties[0][tied]) @ dying.T
                matrix += mixed + mixed.T - gram(dying, of_ties[1][tied])
            matrices.append(matrix)
        return matrices

    def information_times(self, direction: Floats) -> Floats:
        """The information in the rows' linear predictors times a vector, without forming that n by n matrix."""
        means, spared = self._weighted_means(*self.sets.sums(self.risk * direction))
        return self.expected * direction - self.risk * self.sets.exposure(means, spared)

    def _event_means(self, at_risk: Floats, dying: Floats) -> Floats:
        """The mean of x in the risk set of each event."""
        total = at_risk * self.hazard - (0 if self._relief is None else dying * self._relief)
        slots = self.sets.leave_of(self.sets.event_rows)
        return total[..., slots] / self.sets.slot_weight[slots]

    def schoenfeld(self, x: Floats) -> Floats:
        """One column for each of `sets.event_rows`."""
        return x[:, self.sets.event_rows] - self._event_means(*self.sets.sums(self.risk, x))

    def score_residuals(self, x: Floats) -> Floats:
        """Each row's share of the score, its weight included."""
        sets, events = self.sets, self.sets.event_rows
        residuals = x * self.martingale
        for column, residual in zip(x, residuals, strict=True):
            sums = sets.sums(self.risk * column)
            residual += self.risk * sets.exposure(*self._weighted_means(*sums))
            residual[events] -= sets.event_weight[events] * self._event_means(*sums)
        return residuals

    def trace_gradient(self, x: Floats, variance: Floats) -> Floats:
        """The derivative of trace(variance @ information) in the coefficients, `variance` held fixed."""
        sets, slot = self.sets, self.sets.steps.index
        turned = variance @ x
        leverage = np.einsum("ij,ij->j", x, turned)
        at_risk, dying = sets.sums(self.risk, np.vstack([x, leverage]))
        means = (at_risk[:, slot] - sets.step_gone * dying[:, slot]) / self.denominator
        by_step = self._jump * (2 * np.einsum("ij,ij->j", means[:-1], variance @ means[:-1]) - means[-1])
        total = sets.exposure(*self._moments(by_step))
        for mean, column in zip(means[:-1], turned, strict=True):
            total -= 2 * column * sets.exposure(*self._moments(self._jump * mean))
        return x @ (leverage * self.expected + self.risk * total)
