"""Shared gamma frailty, λ(t | x) = λ₀(t) exp(β'x + ω_g), by penalised partial likelihood.

exp(ω_g) has mean 1 and variance θ = 1 / ν. For each θ, β and ω maximise l(β, ω) + ν Σ_g (ω_g − exp(ω_g) + 1).
With d_g events in group g, the marginal log likelihood, which chooses θ, is that maximum plus

    Σ_g log Γ(ν + d_g) − log Γ(ν) − d_g (log(ν + d_g) − 1) − ν log(1 + d_g / ν)

No matrix has a row for each group: the search needs gradients, and the variances products with the information.
Therneau, Grambsch and Pankratz (2003), J Comput Graph Stat 12:156.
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
SMALLEST_SD = 1e-3
LARGEST_SD = 6.0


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
        self.sets = cox.point.likelihood.sets
        self.groups = Bins(np.unique(groups, return_inverse=True)[1])
        self.events = self.groups.total(self.sets.event_weight)
        # In these coordinates Cox's information is the identity, which suits a gradient search.
        self.cholesky = np.linalg.cholesky(cox.model_variance[np.ix_(cox.free, cox.free)])
        self.x = self.cholesky.T @ cox.columns.x[cox.free]
        self.coefficients = np.linalg.solve(self.cholesky, cox.maximum.estimate[cox.free])
        self.log_frailty = np.zeros(self.groups.size)
        self.converged = True

    def likelihood(self, coefficients: Floats, log_frailty: Floats) -> PartialLikelihood:
        return PartialLikelihood(self.sets, coefficients @ self.x + log_frailty[self.groups.index])

    def marginal(self, theta: float) -> float:
        """Move to the penalised maximum for this variance, and return the marginal log likelihood there."""
        from scipy.optimize import minimize

        nu = 1 / theta
        width = len(self.x)
        scaling = np.concatenate([np.ones(width), (nu + self.events) ** -0.5])

        def loss(position: Floats) -> tuple[float, Floats]:
            coefficients, log_frailty = np.split(position * scaling, [width])
            likelihood = self.likelihood(coefficients, log_frailty)
            martingale = likelihood.martingale
            frailty_less_one = np.expm1(log_frailty)
            score = np.concatenate([self.x @ martingale, self.groups.total(martingale) - nu * frailty_less_one])
            return -likelihood.loglik - nu * np.sum(log_frailty - frailty_less_one), -score * scaling

        start = np.concatenate([self.coefficients, self.log_frailty]) / scaling
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-14, "gtol": 1e-5})
        self.converged = bool(np.abs(found.jac).max() < 1e-2)
        self.coefficients, self.log_frailty = np.split(found.x * scaling, [width])
        total = nu + self.events
        integral = gammaln(total) - gammaln(nu) - self.events * (np.log(total) - 1) - nu * np.log1p(self.events / nu)
        return float(integral.sum() - found.fun)

    def covariance(self, theta: float) -> Floats:
        """The coefficients' block of the inverse penalised information: (I_ββ − I_βω I_ωω⁻¹ I_ωβ)⁻¹."""
        from scipy.sparse.linalg import LinearOperator, cg

        likelihood = self.likelihood(self.coefficients, self.log_frailty)
        groups = self.groups
        penalty = np.exp(self.log_frailty) / theta
        diagonal = groups.total(likelihood.expected) + penalty
        shape = (groups.size, groups.size)
        among_groups = LinearOperator(
            shape, lambda v: groups.total(likelihood.information_times(v[groups.index])) + penalty * v, dtype=float
        )
        preconditioner = LinearOperator(shape, lambda v: v / diagonal, dtype=float)
        cross = np.array([groups.total(likelihood.information_times(column)) for column in self.x])
        solved = np.array([cg(among_groups, row, rtol=1e-5, M=preconditioner)[0] for row in cross])
        information = likelihood.information(self.x) - (cross @ solved.T if len(cross) else 0)
        return self.cholesky @ np.linalg.inv(information) @ self.cholesky.T


def fit_frailty(cox: Fit[CoxPoint], groups: Ints) -> FrailtyFit:
    """Add a frailty for each group to a Cox model whose estimates are finite."""
    from scipy.optimize import minimize_scalar

    search = _Search(cox, groups)
    with np.errstate(all="ignore"):
        best_log_sd = minimize_scalar(
            lambda log_sd: -search.marginal(np.exp(2 * log_sd)),
            bounds=np.log([SMALLEST_SD, LARGEST_SD]),
            options={"xatol": 5e-4},
        ).x
        theta = float(np.exp(2 * best_log_sd))
        loglik = search.marginal(theta)
    if loglik <= cox.loglik:
        return FrailtyFit(0.0, cox.loglik, cox.coef, cox.covariance, search.converged)
    scale = cox.columns.scale
    coef = np.zeros(len(scale))
    coef[cox.free] = search.cholesky @ search.coefficients
    covariance = np.zeros((len(scale), len(scale)))
    covariance[np.ix_(cox.free, cox.free)] = search.covariance(theta)
    return FrailtyFit(theta, loglik, coef / scale, covariance / np.outer(scale, scale), search.converged)
