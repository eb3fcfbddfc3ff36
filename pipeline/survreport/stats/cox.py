"""The Cox model as a family, with its score test and baseline hazard."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.columns import Bins
from survreport.stats.fit import Fit
from survreport.stats.inference import ChiSquare, quadratic_test
from survreport.stats.newton import free_and_variance
from survreport.stats.partial_likelihood import PartialLikelihood
from survreport.stats.risk_sets import RiskSets


class CoxPoint:
    def __init__(self, sets: RiskSets, x: Floats, coefficients: Floats) -> None:
        self.x = x
        self.likelihood = PartialLikelihood(sets, np.dot(coefficients, x))
        self.loglik = self.likelihood.loglik
        self.score = np.dot(x, self.likelihood.martingale)

    @cached_property
    def information(self) -> Floats:
        return self.likelihood.information(self.x)

    @property
    def expected(self) -> Floats:
        return self.likelihood.expected

    def score_residuals(self) -> Floats:
        return self.likelihood.score_residuals(self.x)


@dataclass(frozen=True, eq=False)
class Cox:
    sets: RiskSets

    @property
    def ancillary_start(self) -> Floats:
        return np.empty(0)

    def objective(self, x: Floats) -> Callable[[Floats], CoxPoint]:
        return partial(CoxPoint, self.sets, x)

    def coefficients(self, estimate: Floats) -> tuple[Floats, Floats]:
        return estimate, np.eye(len(estimate))


def score_test(sets: RiskSets, x: Floats, cluster: Ints | None = None) -> ChiSquare:
    """Test that no column matters. With `cluster` it is the robust score test."""
    point = CoxPoint(sets, x, np.zeros(len(x)))
    free, variance = free_and_variance(point, point.information)
    if cluster is None:
        return ChiSquare(float(point.score @ variance @ point.score), int(free.sum()))
    by_cluster = Bins(cluster).totals(point.score_residuals()[free])
    return quadratic_test(point.score[free], by_cluster @ by_cluster.T)


class Baseline:
    """The cumulative hazard in each stratum at the mean of the columns, by the fit's own risk sets and tie rule."""

    def __init__(self, fit: Fit[CoxPoint]) -> None:
        self.fit = fit
        self.likelihood = fit.point.likelihood
        self.sets = self.likelihood.sets
        self._cumulative = self.sets.running(self.likelihood.hazard)

    def _slots(self, times: Floats, strata: Ints) -> Ints:
        """The last slot of each stratum by each time, as (strata, times)."""
        order = np.argsort(times)
        width = len(times) + 1
        keys = self.sets.slot_stratum * width + np.searchsorted(times[order], self.sets.slot_time)
        return np.searchsorted(keys, strata[:, None] * width + np.argsort(order), side="right") - 1

    def cumulative_hazard(self, times: Floats) -> Floats:
        """As (strata, times)."""
        return self._cumulative[self._slots(times, np.arange(len(self.sets.openings)))]

    @cached_property
    def _derivatives(self) -> Floats:
        return self.sets.running(self.likelihood.hazard_times_mean(self.fit.columns.x))

    def predict(self, row: Floats, times: Floats, stratum: int = 0) -> tuple[Floats, Floats]:
        """The cumulative hazard and its standard error for one row of original columns."""
        columns = self.fit.columns
        x = (row - columns.centre) / columns.scale
        risk = np.exp(x @ self.fit.maximum.estimate)
        slots = self._slots(times, np.array([stratum]))[0]
        hazard = self._cumulative[slots]
        gradient = np.outer(x, hazard) - self._derivatives[:, slots]
        from_coefficients = np.einsum("it,it->t", gradient, self.fit.variance @ gradient)
        from_hazard = self.sets.running(self.likelihood.hazard_variance)[slots]
        return risk * hazard, risk * np.sqrt(np.maximum(from_hazard + from_coefficients, 0))
