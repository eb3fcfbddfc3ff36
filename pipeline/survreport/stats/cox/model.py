"""The Cox model as a family, with its score test."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.partial_likelihood import PartialLikelihood
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import Bins
from survreport.stats.fitting.newton import free_and_variance
from survreport.stats.inference import ChiSquare, quadratic_test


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
