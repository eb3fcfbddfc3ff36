"""Survival that a fitted model predicts, S(t | x) = exp(−Λ(t | x)), with the delta method's standard error.

For a Cox model the variance has a part from the coefficients and an independent one from the baseline, as in R's
survfit: Tsiatis (1981), Ann Stat 9:93. It takes the rows' covariates as given, and the subjects as independent.
`x` is (columns, rows), standardised as in the fit.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.model import CoxPoint
from survreport.stats.fitting.columns import Bins
from survreport.stats.fitting.fit import Fit
from survreport.stats.parametric.accelerated import ErrorTerms, ParametricPoint

# An estimate that runs to infinity can give a predictor whose exponential overflows. The risk is 0 or 1 long before.
MOST_EXPONENT = 300


def relative_risk(predictor: Floats) -> Floats:
    return np.exp(np.minimum(predictor, MOST_EXPONENT))


def _outcome(hazard: Floats, counts: bool) -> tuple[Floats, Floats]:
    """Survival or, where events recur, their expected count; and minus its derivative in the cumulative hazard."""
    value = hazard if counts else np.exp(-hazard)
    return value, np.broadcast_to(-1.0, hazard.shape) if counts else value


@dataclass(frozen=True, eq=False)
class MeanSurvival:
    """A mean over rows at each time, with its derivatives."""

    # (times,) and (times, rows).
    value: Floats
    of_rows: Floats
    # (parameters, times).
    by_parameter: Floats
    # The derivative in each stratum's cumulative baseline, and that baseline's variance: (strata, times).
    by_baseline: Floats
    baseline_variance: Floats

    def __sub__(self, other: "MeanSurvival") -> "MeanSurvival":
        return MeanSurvival(
            self.value - other.value,
            self.of_rows - other.of_rows,
            self.by_parameter - other.by_parameter,
            self.by_baseline - other.by_baseline,
            self.baseline_variance,
        )

    def se(self, variance: Floats) -> Floats:
        from_parameters = np.einsum("it,it->t", self.by_parameter, variance @ self.by_parameter)
        from_baselines = np.sum(self.by_baseline**2 * self.baseline_variance, axis=0)
        return np.sqrt(np.maximum(from_parameters, 0) + from_baselines)


def _equal(shares: Floats | None, x: Floats) -> Floats:
    return np.full(x.shape[1], 1 / x.shape[1]) if shares is None else shares


class CoxBaseline:
    """The hazard in each stratum at the centre of the columns, by the fit's own risk sets and tie rule."""

    def __init__(self, fit: Fit[CoxPoint]) -> None:
        self._fit = fit
        self._likelihood = fit.point.likelihood
        self.sets = self._likelihood.sets
        self.cumulative = self.sets.cumulative(self._likelihood.hazard)

    def _slots(self, times: Floats) -> Ints:
        """The last slot by each time, (strata, times)."""
        return self.sets.slot_at(np.arange(len(self.sets.openings))[:, None], times)

    def at(self, times: Floats) -> Floats:
        """Λ₀, (strata, times)."""
        return self.cumulative[self._slots(times)]

    def jumps(self, ends: Floats) -> Floats:
        """The total of Λ₀'s jumps in each interval up to the rising `ends`, and of their squares: (2, strata, ends)."""
        shape = (len(self.sets.openings), len(ends) + 1)
        cells = Bins(self.sets.slot_stratum * shape[1] + np.searchsorted(ends, self.sets.slot_time), math.prod(shape))
        totals = cells.totals(np.array([self._likelihood.hazard, self._likelihood.squared_jumps]))
        return totals.reshape(2, *shape)[..., :-1]

    def cumulative_hazard(self, predictor: Floats, strata: Ints | None, times: Floats) -> Floats:
        """Λ₀ exp(η), (times, rows)."""
        baseline = self.at(times).T
        return (baseline if strata is None else baseline[:, strata]) * relative_risk(predictor)

    @cached_property
    def hazard_times_mean(self) -> Floats:
        """−∂dΛ₀/∂β, (p, slots)."""
        return self._likelihood.hazard_times_mean(self._fit.columns.x)

    @cached_property
    def _minus_gradient(self) -> Floats:
        """−∂Λ₀/∂β, (p, slots)."""
        return self.sets.cumulative(self.hazard_times_mean)

    @cached_property
    def _variance(self) -> Floats:
        return np.abs(self.sets.cumulative(self._likelihood.hazard_variance))

    def mean_survival(
        self, x: Floats, strata: Ints | None, times: Floats, counts: bool = False, shares: Floats | None = None
    ) -> MeanSurvival:
        """The rows count equally, or by `shares` that add up to one."""
        slots = self._slots(times)
        shares = _equal(shares, x)
        predictor = self._fit.maximum.estimate @ x
        hazard = self.cumulative_hazard(predictor, strata, times)
        value, minus_slope = _outcome(hazard, counts)
        by_hazard = minus_slope * -shares
        index = np.zeros(len(predictor), dtype=np.intp) if strata is None else strata
        by_baseline = Bins(index, len(slots)).totals(by_hazard, relative_risk(predictor)).T
        through_predictor = x @ (by_hazard * hazard).T
        through_baseline = -np.einsum("ist,st->it", self._minus_gradient[:, slots], by_baseline)
        by_parameter = through_predictor + through_baseline
        return MeanSurvival(value @ shares, value, by_parameter, by_baseline, self._variance[slots])


class ParametricBaseline:
    """The fitted distribution at the centre of the columns. A parametric model has no strata."""

    def __init__(self, fit: Fit[ParametricPoint]) -> None:
        self._family = fit.point.family
        self._estimate = fit.maximum.estimate
        self.location = self._family.location(self._estimate)
        self.scale = self._family.scale(self._estimate)

    def _terms(self, predictor: Floats, times: Floats) -> tuple[ErrorTerms, Floats, Floats]:
        started = (times > 0).astype(float)[:, None]
        log_time = np.log(np.where(times > 0, times, 1))
        z = (log_time[:, None] - self.location - predictor) / self.scale
        return self._family.error(np.clip(z, -MOST_EXPONENT, MOST_EXPONENT)), started, log_time

    def cumulative_hazard(self, predictor: Floats, strata: Ints | None, times: Floats) -> Floats:
        """As (times, rows)."""
        terms, started, _ = self._terms(predictor, times)
        return terms.cumulative * started

    def mean_survival(
        self, x: Floats, strata: Ints | None, times: Floats, counts: bool = False, shares: Floats | None = None
    ) -> MeanSurvival:
        """The rows count equally, or by `shares` that add up to one."""
        shares = _equal(shares, x)
        terms, started, log_time = self._terms(self._family.coefficients(self._estimate)[0] @ x, times)
        value, minus_slope = _outcome(terms.cumulative * started, counts)
        by_minus_z = minus_slope * terms.hazard * started * shares
        by_intercept = by_minus_z.sum(axis=1)
        by_precision = [(self._family.log_centre - log_time) * by_intercept] if self._family.has_scale else []
        by_parameter = np.vstack([x @ by_minus_z.T, by_intercept, *by_precision])
        return MeanSurvival(value @ shares, value, by_parameter, np.zeros((1, 1)), np.zeros((1, 1)))


def baseline_of(fit: Fit[Any]) -> CoxBaseline | ParametricBaseline:
    return ParametricBaseline(fit) if isinstance(fit.point, ParametricPoint) else CoxBaseline(fit)
