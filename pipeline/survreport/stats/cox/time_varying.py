"""Effects that change with time, β(t) = β + γ g(t): the score test that γ = 0, and the fit of γ.

With V(t) the information that the slot at t contributes, the score for γ is Σ_events g(t_i) (x_i − x̄(t_i)), and the
information for (β, γ) has the blocks Σ V, Σ g V and Σ g² V. Grambsch and Therneau (1994), Biometrika 81:515.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.model import Cox, CoxPoint
from survreport.stats.cox.partial_likelihood import PartialLikelihood
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import Columns
from survreport.stats.fitting.fit import Fit
from survreport.stats.fitting.newton import FOR_ESTIMATES, free_and_variance, maximise
from survreport.stats.inference import ChiSquare, quadratic_test
from survreport.stats.units import Units, for_design, unit_totals

# Periods are taken together until they hold about this many rows.
BATCH_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class _Evaluated:
    loglik: float
    score: Floats
    information: Floats


class TimeScore:
    """The score and information for adding column × g(time) to a model, at the model's own estimate."""

    def __init__(self, point: CoxPoint, g_by_slot: Floats) -> None:
        likelihood = point.likelihood
        sets = likelihood.sets
        self._point = point
        self._g_by_slot = g_by_slot
        self._width = len(point.x)
        observed = sets.event_weight * g_by_slot[sets.leave_of(slice(None))]
        self._score = np.concatenate([point.score, point.x @ (observed - likelihood.expected_over(g_by_slot))])
        times_g, times_g_squared = likelihood.informations(point.x, [g_by_slot, g_by_slot**2])
        self._information = np.block([[point.information, times_g], [times_g.T, times_g_squared]])

    def with_varying(self, varying: Ints) -> _Evaluated:
        kept = np.concatenate([np.arange(self._width), self._width + varying])
        return _Evaluated(self._point.loglik, self._score[kept], self._information[np.ix_(kept, kept)])

    def test(self, varying: Ints, cluster: Units | None = None) -> ChiSquare:
        """The score test of R's cox.zph or, with `cluster`, its robust form."""
        at = self.with_varying(varying)
        free, variance = free_and_variance(at, at.information)
        of_gamma = np.arange(len(free)) >= self._width
        if cluster is None:
            score = np.where(of_gamma, at.score, 0)
            return ChiSquare(float(score @ variance @ score), int(free[of_gamma].sum()))
        # Each cluster's influence on the one-step estimate of γ, period_of_row allows for β having been estimated.
        point = self._point
        timed = point.likelihood.score_residuals(point.x[varying], self._g_by_slot)
        by_row = variance[of_gamma & free] @ np.vstack([point.score_residuals(), timed])
        influence = unit_totals(cluster, by_row)
        return for_design(quadratic_test(by_row.sum(axis=1), influence @ influence.T), cluster)


@dataclass(frozen=True, eq=False)
class _Batch:
    """The rows at risk in some periods, each period a stratum."""

    rows: Ints | slice
    g: Floats | float
    sets: RiskSets

    def add(self, totals: Floats, values: Floats) -> None:
        if isinstance(self.rows, slice):
            totals[self.rows] += values
        else:
            totals += np.bincount(self.rows, values, len(totals))


class Periods:
    """Follow-up cut at `cuts`, with one value of `g` for each period. The model matrix is never expanded whole."""

    def __init__(self, sets: RiskSets, cuts: Floats, g: Floats) -> None:
        self.g_by_slot = g[np.searchsorted(cuts, sets.slot_time)]
        last = np.searchsorted(cuts, sets.time)
        first = None if sets.entry is None else np.searchsorted(cuts, sets.entry, side="right")
        together = max(1, BATCH_ROWS // len(sets))
        batches = (np.arange(start, min(start + together, len(g))) for start in range(0, len(g), together))
        self.batches = [self._batch(sets, periods, first, last, g) for periods in batches]

    @staticmethod
    def _batch(sets: RiskSets, periods: Ints, first: Ints | None, last: Ints, g: Floats) -> _Batch:
        at_risk = last >= periods[:, None]
        if first is not None:
            at_risk &= first <= periods[:, None]
        period_of_row, positions = np.divmod(np.flatnonzero(at_risk), len(sets))
        single = len(periods) == 1
        unbroken = single and len(positions) and positions[-1] - positions[0] == len(positions) - 1
        rows = slice(positions[0], positions[-1] + 1) if unbroken else positions
        strata = None if single else period_of_row
        if sets.strata is not None:
            strata = period_of_row * len(sets.openings) + sets.strata[rows]
        entry, weights = (None if values is None else values[rows] for values in (sets.entry, sets.weights))
        event = sets.event[rows] & (last[rows] == periods[0] + period_of_row)
        part = RiskSets(sets.time[rows], event, entry, strata, weights, sets.ties)
        return _Batch(rows, float(g[periods[0]]) if single else g[periods[period_of_row]], part)


class VaryingPoint:
    """The partial likelihood at one (β, γ). Row i's predictor is steady_i + g(t) slope_i."""

    def __init__(self, periods: Periods, x: Floats, varying: Floats, estimate: Floats) -> None:
        self._periods = periods
        self._x = x
        self._varying = varying
        self._steady = np.dot(estimate[: len(x)], x)
        self._slope = np.dot(estimate[len(x) :], varying)
        self.loglik = 0.0
        plain, timed = np.zeros((2, x.shape[1]))
        for batch in periods.batches:
            likelihood = self._likelihood(batch)
            self.loglik += likelihood.loglik
            martingale = likelihood.martingale
            batch.add(plain, martingale)
            martingale *= batch.g
            batch.add(timed, martingale)
        self.score = np.concatenate([x @ plain, varying @ timed])

    def _likelihood(self, batch: _Batch) -> PartialLikelihood:
        return PartialLikelihood(batch.sets, batch.g * self._slope[batch.rows] + self._steady[batch.rows])

    def _expanded(self, batch: _Batch) -> Floats:
        return np.concatenate([self._x[:, batch.rows], self._varying[:, batch.rows] * batch.g])

    @cached_property
    def information(self) -> Floats:
        parts = (self._likelihood(batch).information(self._expanded(batch)) for batch in self._periods.batches)
        return sum(parts, np.zeros((len(self.score), len(self.score))))

    def score_residuals(self) -> Floats:
        totals = np.zeros((len(self.score), self._x.shape[1]))
        for batch in self._periods.batches:
            residuals = self._likelihood(batch).score_residuals(self._expanded(batch))
            for total, residual in zip(totals, residuals, strict=True):
                batch.add(total, residual)
        return totals


@dataclass(frozen=True, eq=False)
class _Varying(Cox):
    periods: Periods
    varying: Ints

    def objective(self, x: Floats) -> Callable[[Floats], VaryingPoint]:  # type: ignore[override]
        return partial(VaryingPoint, self.periods, x, x[self.varying])


class VaryingFits:
    """Fits that each add column × g(time), for some of its columns, to one Cox model."""

    def __init__(self, base: Fit[CoxPoint], cuts: Floats, g: Floats) -> None:
        self._base = base
        self._sets = base.point.likelihood.sets
        self._periods = Periods(self._sets, cuts, g)
        # An infinite estimate leaves too little information to tell period_of_row columns are aliased.
        self._start = base.maximum.estimate * base.maximum.regular
        origin = base.point if base.maximum.regular else CoxPoint(self._sets, base.columns.x, self._start)
        self._score = TimeScore(origin, self._periods.g_by_slot)

    def fit(self, varying: Ints, tolerance: float = FOR_ESTIMATES) -> Fit[VaryingPoint]:
        """The coefficients are the model's own, then one for each varying column."""
        columns = self._base.columns
        family = _Varying(self._sets, self._periods, varying)
        start = np.concatenate([self._start, np.zeros(len(varying))])
        solved = maximise(
            family.objective(columns.x), start, tolerance=tolerance, first=self._score.with_varying(varying)
        )
        both = np.concatenate([np.arange(len(columns)), varying])
        extended = Columns(columns.x, columns.centre[both], columns.scale[both])
        return Fit(family, extended, solved.maximum, solved.point, self._base.cluster)
