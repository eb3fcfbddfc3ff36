"""Survival that a fitted model predicts, for single rows and averaged over many, with standard errors."""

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
    """Survival or, where events recur, their expected count; and how fast that falls as the hazard accumulates."""
    value = hazard if counts else np.exp(-hazard)
    return value, np.broadcast_to(-1.0, hazard.shape) if counts else value


@dataclass(frozen=True, eq=False)
class MeanSurvival:
    """At each time, a mean with its derivatives: in the parameters, and in each baseline per standard error."""

    value: Floats
    by_parameter: Floats
    by_baseline: Floats

    def __sub__(self, other: "MeanSurvival") -> "MeanSurvival":
        return MeanSurvival(
            self.value - other.value, self.by_parameter - other.by_parameter, self.by_baseline - other.by_baseline
        )

    def se(self, variance: Floats) -> Floats:
        from_parameters = np.einsum("it,it->t", self.by_parameter, variance @ self.by_parameter)
        return np.sqrt(np.maximum(from_parameters, 0) + np.sum(self.by_baseline**2, axis=0))


class CoxBaseline:
    """The hazard in each stratum at the mean of the columns, by the fit's own risk sets and tie rule."""

    def __init__(self, fit: Fit[CoxPoint]) -> None:
        self._fit, self._likelihood = fit, fit.point.likelihood
        self._sets = self._likelihood.sets
        self._cumulative = self._sets.running(self._likelihood.hazard)

    def _slots(self, times: Floats) -> Ints:
        """The last slot of each stratum by each of the rising `times`."""
        width, strata = len(times) + 1, np.arange(len(self._sets.openings))
        keys = self._sets.slot_stratum * width + np.searchsorted(times, self._sets.slot_time)
        return np.searchsorted(keys, strata[:, None] * width + np.arange(len(times)), side="right") - 1

    def at(self, times: Floats) -> Floats:
        """The cumulative baseline hazard, as (strata, times)."""
        return self._cumulative[self._slots(times)]

    def cumulative_hazard(self, predictor: Floats, strata: Ints | None, times: Floats) -> Floats:
        """As (times, rows)."""
        baseline = self.at(times).T
        return (baseline if strata is None else baseline[:, strata]) * relative_risk(predictor)

    @cached_property
    def _derivatives(self) -> Floats:
        return self._sets.running(self._likelihood.hazard_times_mean(self._fit.columns.x))

    def mean_survival(self, x: Floats, strata: Ints | None, times: Floats, counts: bool = False) -> MeanSurvival:
        slots, predictor = self._slots(times), self._fit.maximum.estimate @ x
        hazard = self.cumulative_hazard(predictor, strata, times)
        value, fall = _outcome(hazard, counts)
        pull = fall * relative_risk(predictor) / len(predictor)
        index = np.zeros(len(predictor), dtype=np.intp) if strata is None else strata
        by_stratum = Bins(index, len(slots)).totals(pull).T
        by_parameter = np.einsum("ist,st->it", self._derivatives[:, slots], by_stratum)
        by_parameter -= x @ (fall * hazard).T / len(predictor)
        baseline_variance = self._sets.running(self._likelihood.hazard_variance)[slots]
        return MeanSurvival(value.mean(axis=1), by_parameter, by_stratum * np.sqrt(np.abs(baseline_variance)))


class ParametricBaseline:
    """The fitted distribution at the mean of the columns. A parametric model has no strata."""

    def __init__(self, fit: Fit[ParametricPoint]) -> None:
        self._family, self._estimate = fit.point.family, fit.maximum.estimate
        self.location, self.scale = self._family.location(self._estimate), self._family.scale(self._estimate)

    def _terms(self, predictor: Floats, times: Floats) -> tuple[ErrorTerms, Floats, Floats]:
        started = (times > 0).astype(float)[:, None]
        log_time = np.log(np.where(times > 0, times, 1))
        z = (log_time[:, None] - self.location - predictor) / self.scale
        return self._family.error(np.clip(z, -MOST_EXPONENT, MOST_EXPONENT)), started, log_time

    def cumulative_hazard(self, predictor: Floats, strata: Ints | None, times: Floats) -> Floats:
        """As (times, rows)."""
        terms, started, _ = self._terms(predictor, times)
        return terms.cumulative * started

    def mean_survival(self, x: Floats, strata: Ints | None, times: Floats, counts: bool = False) -> MeanSurvival:
        terms, started, log_time = self._terms(self._family.coefficients(self._estimate)[0] @ x, times)
        value, fall = _outcome(terms.cumulative * started, counts)
        density = fall * terms.hazard * started / x.shape[1]
        total = density.sum(axis=1)
        by_scale = [(self._family.log_centre - log_time) * total] if self._family.has_scale else []
        return MeanSurvival(value.mean(axis=1), np.vstack([x @ density.T, total, *by_scale]), np.zeros((1, 1)))


def baseline_of(fit: Fit[Any]) -> CoxBaseline | ParametricBaseline:
    return ParametricBaseline(fit) if isinstance(fit.point, ParametricPoint) else CoxBaseline(fit)
