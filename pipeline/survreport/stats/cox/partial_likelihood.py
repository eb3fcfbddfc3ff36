"""Cox's partial likelihood and all that derives from it, at one value of the linear predictor η.

With r_i = w_i exp(η_i), a slot with d tied events of mean weight w̄ has S⁽⁰⁾ = Σ r_i over those at risk, and
E⁽⁰⁾ = Σ r_i over its events. Under Efron's rule it gives d factors, with f = 0, 1/d ... (d − 1)/d:

    denominator  D = S⁽⁰⁾ − f E⁽⁰⁾
    mean of x    x̄ = (S⁽¹⁾ − f E⁽¹⁾) / D
    loglik       Σ_events w_i η_i − Σ_factors w̄ log D

Breslow's rule is f = 0. Every sum over a slot's factors reduces to the scalars Σ w̄ fʲ / Dᵏ, so no array has a column
for each factor. Shapes are as in `risk_sets`.

Cox (1972), JRSS B 34:187; Efron (1977), JASA 72:557; Therneau and Grambsch (2000), Modeling Survival Data, ch. 3–4.
"""

from functools import cached_property

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import gram

# Where there are very many slots, columns are summed a few at a time, to keep the working arrays small.
MOST_SUMS = 100_000
# Past either bound, one row's risk is so far from the others' that cumulative sums would lose them.
LARGEST_PREDICTOR = 15.0
SMALLEST_DENOMINATOR = 1e-6
# A row whose predictor is this far below another's adds nothing to a risk set that holds both.
WIDEST_GAP = 50.0


class PartialLikelihood:
    """`hazard`, (m,), is the baseline's increment dΛ₀ = Σ w̄ / D; `expected`, (n,), is r_i ∫ Y_i dΛ₀."""

    def __init__(self, sets: RiskSets, predictor: Floats) -> None:
        # On short arrays argmax is several times quicker than max, and every step of every fit comes here.
        ordinary = not len(predictor) or predictor[predictor.argmax()] < LARGEST_PREDICTOR
        if ordinary:
            self._sum_risks(sets, predictor)
            ordinary = not len(sets.event_rows) or self.denominator[self.denominator.argmin()] > SMALLEST_DENOMINATOR
        if ordinary:
            self._evaluate(predictor)
        else:
            self._evaluate_extreme(sets, predictor)

    def _sum_risks(self, sets: RiskSets, predictor: Floats) -> None:
        self.sets = sets
        self.risk = np.exp(predictor)
        if sets.weights is not None:
            self.risk *= sets.weights
        at_risk, of_events = sets.sums(self.risk)
        self.denominator = at_risk[sets.factors.index]
        if sets.splits_ties:
            self.denominator -= sets.efron_fraction * of_events[sets.factors.index]

    def _evaluate(self, predictor: Floats) -> None:
        sets = self.sets
        self.loglik = float(sets.event_weight @ predictor - sets.factor_weight @ np.log(self.denominator))
        self._hazard_by_factor = sets.factor_weight / self.denominator
        self.hazard, self._efron_correction = self._by_slot(self._hazard_by_factor)
        self.expected = sets.integrate(self.hazard, self._efron_correction)
        self.expected *= self.risk

    def _evaluate_extreme(self, sets: RiskSets, predictor: Floats) -> None:
        """Narrow each wide gap between predictors, so that exp cannot overflow. No share of a risk set changes."""
        order = np.argsort(predictor)
        surplus = np.maximum(np.diff(predictor[order], prepend=predictor[order[0]]) - WIDEST_GAP, 0).cumsum()
        removed = np.empty(len(order))
        removed[order] = surplus - surplus[len(order) // 2]
        narrowed = predictor - removed
        self._sum_risks(sets.without_cancellation, narrowed)
        self._evaluate(narrowed)
        # Across such a gap the log likelihood is linear in η, and its slope is the martingale residual.
        restored = float(removed @ self.martingale)
        rounding = 1e-13 * float(np.abs(removed) @ sets.event_weight)
        self.loglik += restored if abs(restored) > rounding else 0.0

    @property
    def martingale(self) -> Floats:
        """Observed less expected events, times the row's weight: the derivative of `loglik` in η_i."""
        return self.sets.event_weight - self.expected

    def _by_slot(self, by_factor: Floats) -> tuple[Floats, Floats | None]:
        """Σ v and Σ f v over each slot's factors. The second is None where every f is zero."""
        sets = self.sets
        plain = sets.factors.total(by_factor)
        return plain, sets.factors.total(by_factor * sets.efron_fraction) if sets.splits_ties else None

    @cached_property
    def _second_moments(self) -> tuple[Floats, ...]:
        """Σ w̄ fʲ / D² in each slot, for j = 0 and, with Efron's ties, 1 and 2."""
        sets = self.sets
        over_square = self._hazard_by_factor / self.denominator
        if not sets.splits_ties:
            return (sets.factors.total(over_square),)
        times_f = over_square * sets.efron_fraction
        times_f_squared = times_f * sets.efron_fraction
        return sets.factors.total(over_square), sets.factors.total(times_f), sets.factors.total(times_f_squared)

    @property
    def hazard_variance(self) -> Floats:
        """The variance of each increment of the baseline, were the coefficients known."""
        return self._second_moments[0]

    @property
    def squared_jumps(self) -> Floats:
        """Σ (w̄ / D)² in each slot."""
        return self.sets.factors.total(self._hazard_by_factor**2)

    def _hazard_times_mean(self, at_risk: Floats, of_events: Floats) -> tuple[Floats, Floats | None]:
        """x̄ dΛ₀ in each slot, from S⁽¹⁾ and E⁽¹⁾; and its Efron correction."""
        if not self.sets.splits_ties:
            return at_risk * self.hazard_variance, None
        plain, with_f, with_f_squared = self._second_moments
        return at_risk * plain - of_events * with_f, at_risk * with_f - of_events * with_f_squared

    def hazard_times_mean(self, x: Floats) -> Floats:
        """x̄ dΛ₀, (p, m): minus the derivative of each increment of the baseline in the coefficients."""
        return self._hazard_times_mean(*self.sets.sums(self.risk, x))[0]

    def expected_over(self, by_slot: Floats) -> Floats:
        """r_i ∫ g(t) Y_i dΛ₀: each row's expected events, with each slot's share multiplied by g."""
        correction = None if self._efron_correction is None else self._efron_correction * by_slot
        return self.risk * self.sets.integrate(self.hazard * by_slot, correction)

    def hazard_influence(self, by_slot: Floats) -> Floats:
        """∫ g(t) dM_i / S⁽⁰⁾: each row's influence on ∫ g dΛ₀, were the coefficients known."""
        sets = self.sets
        correction = self._second_moments[1] * by_slot if sets.splits_ties else None
        influence = sets.integrate(self.hazard_variance * by_slot, correction)
        influence *= -self.risk
        slots, per_event = self._hazard_per_event
        influence[sets.event_rows] += per_event * by_slot[slots]
        return influence

    @cached_property
    def _hazard_per_event(self) -> tuple[Ints, Floats]:
        """The slot of each event, and the event's part of that slot's increment."""
        sets = self.sets
        slots = sets.leave_of(sets.event_rows)
        return slots, sets.event_weight[sets.event_rows] * self.hazard[slots] / sets.slot_weight[slots]

    def information(self, x: Floats) -> Floats:
        """Σ_i expected_i x_i x_i' − Σ_factors w̄ x̄ x̄', (p, p)."""
        return self.informations(x, [None])[0]

    def informations(self, x: Floats, slot_weights: list[Floats | None]) -> list[Floats]:
        """The information matrix, once for each weighting g(t) of the slots."""
        sets = self.sets
        tied = sets.tied_slots
        at_risk = np.empty((len(x), sets.size))
        of_tied = np.empty((len(x), len(tied)))
        together = max(1, MOST_SUMS // sets.size)
        for start in range(0, len(x), together):
            part = slice(start, start + together)
            at_risk[part], of_events = sets.sums(self.risk, x[part])
            of_tied[part] = of_events.take(tied, axis=1)
        matrices = []
        for by_slot in slot_weights:
            moments = [moment if by_slot is None else moment * by_slot for moment in self._second_moments]
            expected = self.expected if by_slot is None else self.expected_over(by_slot)
            matrix = gram(x, expected) - gram(at_risk, moments[0])
            if sets.splits_ties:
                cross = (at_risk.take(tied, axis=1) * moments[1][tied]) @ of_tied.T
                matrix += cross + cross.T - gram(of_tied, moments[2][tied])
            matrices.append(matrix)
        return matrices

    def information_times(self, direction: Floats) -> Floats:
        """The information in η times a vector, (n,), without forming that n by n matrix."""
        means, correction = self._hazard_times_mean(*self.sets.sums(self.risk * direction))
        return self.expected * direction - self.risk * self.sets.integrate(means, correction)

    def _event_means(self, at_risk: Floats, of_events: Floats) -> Floats:
        """x̄ at each event, averaged over its slot's factors."""
        total = at_risk * self.hazard
        if self._efron_correction is not None:
            total -= of_events * self._efron_correction
        slots = self.sets.leave_of(self.sets.event_rows)
        return total[..., slots] / self.sets.slot_weight[slots]

    def schoenfeld(self, x: Floats) -> Floats:
        """x_i − x̄(t_i), with one column for each of `sets.event_rows`."""
        return x[:, self.sets.event_rows] - self._event_means(*self.sets.sums(self.risk, x))

    def score_residuals(self, x: Floats, by_slot: Floats | None = None) -> Floats:
        """∫ g(t) (x_i − x̄(t)) dM_i, (p, n): each row's share of the score, its weight included. g is 1 by default."""
        sets = self.sets
        events = sets.event_rows
        observed = sets.event_weight if by_slot is None else sets.event_weight * by_slot[sets.leave_of(slice(None))]
        expected = self.expected if by_slot is None else self.expected_over(by_slot)
        residuals = x * (observed - expected)
        for column, residual in zip(x, residuals, strict=True):
            sums = sets.sums(self.risk * column)
            means, correction = self._hazard_times_mean(*sums)
            if by_slot is not None:
                means = means * by_slot
                correction = None if correction is None else correction * by_slot
            residual += self.risk * sets.integrate(means, correction)
            residual[events] -= observed[events] * self._event_means(*sums)
        return residuals

    def trace_gradient(self, x: Floats, variance: Floats) -> Floats:
        """The derivative of trace(V × information) in the coefficients, with V held fixed. Firth's penalty needs it.

        It is Σ_factors w̄ E[(x − x̄) (x − x̄)' V (x − x̄)], where E is the risk-weighted mean over the risk set.
        """
        sets = self.sets
        slot = sets.factors.index
        v_x = variance @ x
        leverage = np.einsum("ij,ij->j", x, v_x)
        at_risk, of_events = sets.sums(self.risk, np.vstack([x, leverage]))
        means = (at_risk[:, slot] - sets.efron_fraction * of_events[:, slot]) / self.denominator
        mean_x, mean_leverage = means[:-1], means[-1]
        leverage_of_mean = np.einsum("ij,ij->j", mean_x, variance @ mean_x)
        total = sets.integrate(*self._by_slot(self._hazard_by_factor * (2 * leverage_of_mean - mean_leverage)))
        for mean, column in zip(mean_x, v_x, strict=True):
            total -= 2 * column * sets.integrate(*self._by_slot(self._hazard_by_factor * mean))
        return x @ (leverage * self.expected + self.risk * total)
