"""Shared gamma frailty, by penalised partial likelihood (Therneau, Grambsch and Pankratz, 2003).

No matrix has a row for each group: the search needs gradients, and the variances products with the information.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from survreport.arrays import Floats, Ints
from survreport.stats.cox.model import CoxPoint
from survreport.stats.cox.partial_likelihood import PartialLikelihood
from survreport.stats.fitting.columns import Bins
from survreport.stats.fitting.fit import Fit

# The frailty's standard deviation is sought within these bounds.
LEAST_SPREAD, MOST_SPREAD = 1e-3, 6.0


@dataclass(frozen=True, eq=False)
class FrailtyFit:
    """`theta` is the variance of the frailty, and `loglik` the marginal one, on the scale of Cox's."""

    theta: float
    loglik: float
    coef: Floats
    covariance: Floats
    converged: bool


class _Search:
    def __init__(self, cox: Fit[CoxPoint], groups: Ints) -> None:
        self.sets, self.groups = cox.point.likelihood.sets, Bins(np.unique(groups, return_inverse=True)[1])
        self.events = self.groups.total(self.sets.event_weight)
        # In these coordinates Cox's information is the identity, which suits a gradient search.
        self.turn = np.linalg.cholesky(cox.model_variance[np.ix_(cox.free, cox.free)])
        self.x = self.turn.T @ cox.columns.x[cox.free]
        self.coefficients = np.linalg.solve(self.turn, cox.maximum.estimate[cox.free])
        self.effects = np.zeros(self.groups.size)
        self.converged = True

    def likelihood(self, coefficients: Floats, effects: Floats) -> PartialLikelihood:
        return PartialLikelihood(self.sets, coefficients @ self.x + effects[self.groups.index])

    def marginal(self, theta: float) -> float:
        """Move to the penalised maximum for this variance, and return the marginal log likelihood there."""
        from scipy.optimize import minimize

        nu, width = 1 / theta, len(self.x)
        unit = np.concatenate([np.ones(width), (nu + self.events) ** -0.5])

        def loss(position: Floats) -> tuple[float, Floats]:
            coefficients, effects = np.split(position * unit, [width])
            likelihood = self.likelihood(coefficients, effects)
            martingale, excess = likelihood.martingale, np.expm1(effects)
            score = np.concatenate([self.x @ martingale, self.groups.total(martingale) - nu * excess])
            return -likelihood.loglik - nu * np.sum(effects - excess), -score * unit

        start = np.concatenate([self.coefficients, self.effects]) / unit
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-14, "gtol": 1e-5})
        self.converged = bool(np.abs(found.jac).max() < 1e-2)
        self.coefficients, self.effects = np.split(found.x * unit, [width])
        total = nu + self.events
        integral = gammaln(total) - gammaln(nu) - self.events * (np.log(total) - 1) - nu * np.log1p(self.events / nu)
        return float(integral.sum() - found.fun)

    def covariance(self, theta: float) -> Floats:
        """The coefficients' block of the inverse penalised information."""
        from scipy.sparse.linalg import LinearOperator, cg

        likelihood, groups = self.likelihood(self.coefficients, self.effects), self.groups
        penalty = np.exp(self.effects) / theta
        diagonal, shape = groups.total(likelihood.expected) + penalty, (groups.size, groups.size)
        among_groups = LinearOperator(
            shape, lambda v: groups.total(likelihood.information_times(v[groups.index])) + penalty * v, dtype=float
        )
        roughly_inverse = LinearOperator(shape, lambda v: v / diagonal, dtype=float)
        mixed = np.array([groups.total(likelihood.information_times(column)) for column in self.x])
        solved = np.array([cg(among_groups, row, rtol=1e-5, M=roughly_inverse)[0] for row in mixed])
        information = likelihood.information(self.x) - (mixed @ solved.T if len(mixed) else 0)
        return self.turn @ np.linalg.inv(information) @ self.turn.T


def fit_frailty(cox: Fit[CoxPoint], groups: Ints) -> FrailtyFit:
    """Add a frailty for each group to a Cox model whose estimates are finite."""
    from scipy.optimize import minimize_scalar

    search = _Search(cox, groups)
    with np.errstate(all="ignore"):
        spread = minimize_scalar(
            lambda log_spread: -search.marginal(np.exp(2 * log_spread)),
            bounds=np.log([LEAST_SPREAD, MOST_SPREAD]),
            options={"xatol": 5e-4},
        ).x
        theta = float(np.exp(2 * spread))
        loglik = search.marginal(theta)
    if loglik <= cox.loglik:
        return FrailtyFit(0.0, cox.loglik, cox.coef, cox.covariance, search.converged)
    scale, free = cox.columns.scale, cox.free
    coef, covariance = np.zeros(len(scale)), np.zeros((len(scale), len(scale)))
    coef[free], covariance[np.ix_(free, free)] = search.turn @ search.coefficients, search.covariance(theta)
    return FrailtyFit(theta, loglik, coef / scale, covariance / np.outer(scale, scale), search.converged)
