"""The Cox model, λ(t | x) = λ₀(t) exp(β'x), as a family; and its score test. `x` is (columns, rows)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from survreport.arrays import Floats
from survreport.stats.cox.partial_likelihood import PartialLikelihood
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.newton import free_and_variance
from survreport.stats.inference import ChiSquare, quadratic_test
from survreport.stats.units import Units, for_design, unit_totals


class CoxPoint:
    """The partial likelihood at one β. The score is Σ_i x_i M_i, where M_i is the martingale residual."""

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


def score_test(sets: RiskSets, x: Floats, cluster: Units | None = None) -> ChiSquare:
    """Test that no column matters. With `cluster` it is the robust score test."""
    return score_test_at(CoxPoint(sets, x, np.zeros(len(x))), cluster)


def score_test_at(null: CoxPoint, cluster: Units | None = None) -> ChiSquare:
    """U' V⁻¹ U. V is the information or, with clusters, Σ_c U_c U_c': Lin and Wei (1989), JASA 84:1074."""
    free, variance = free_and_variance(null, null.information)
    if cluster is None:
        return ChiSquare(float(null.score @ variance @ null.score), int(free.sum()))
    by_cluster = unit_totals(cluster, null.score_residuals()[free])
    return for_design(quadratic_test(null.score[free], by_cluster @ by_cluster.T), cluster)
