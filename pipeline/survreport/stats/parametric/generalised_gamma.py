"""The generalised gamma model in Prentice's form. Its shape Q is 1 for the Weibull and 0 for the log-normal.

With k = Q⁻², the error ε is such that k exp(Q ε) has a gamma distribution of shape k. Its density is

    f(z) = |Q| kᵏ / Γ(k) × exp(k (Q z − exp(Q z)))

Prentice (1974), Biometrika 61:539.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy.special import gammainc, gammaincc

from survreport.arrays import Floats
from survreport.stats.parametric.accelerated import ErrorTerms, Parametric, ParametricPoint, normal

# The incomplete gamma function has no closed derivative in its shape, so that one is taken by central differences.
SHAPE_STEP = 1e-3


def log_gamma(shape: float, z: Floats) -> ErrorTerms:
    if abs(shape) < SHAPE_STEP / 10:
        return normal(z)
    k = shape**-2
    exp_less_one = np.expm1(shape * z)
    # Stirling's series, where the terms of the exact form would cancel.
    constant = -1 / (12 * k) if k > 1e3 else (k - 0.5) * math.log(k) - k - math.lgamma(k) + math.log(2 * math.pi) / 2
    log_density = constant - math.log(2 * math.pi) / 2 + k * (shape * z - exp_less_one)
    survival = (gammaincc if shape > 0 else gammainc)(k, k * (1 + exp_less_one))
    return ErrorTerms.from_density(
        -np.log(np.maximum(survival, 1e-300)), log_density, -exp_less_one / shape, -1 - exp_less_one
    )


class GeneralisedGamma:
    """The parameters are those of `fixed`, a family with a scale, and then the shape."""

    def __init__(self, fixed: Parametric) -> None:
        self.fixed = fixed
        self.ancillary_start = np.append(fixed.ancillary_start, 1.0)

    def objective(self, x: Floats) -> Callable[[Floats], "GammaPoint"]:
        return partial(GammaPoint, self.fixed, self.fixed.design(x))

    def coefficients(self, estimate: Floats) -> tuple[Floats, Floats]:
        coefficients, jacobian = self.fixed.coefficients(estimate[:-1])
        return coefficients, np.pad(jacobian, ((0, 0), (0, 1)))


class GammaPoint:
    def __init__(self, fixed: Parametric, design: Floats, estimate: Floats) -> None:
        shapes = estimate[-1] + SHAPE_STEP * np.array([-1, 0, 1])
        points = [ParametricPoint(fixed, partial(log_gamma, shape), design, estimate[:-1]) for shape in shapes]
        self._below, self._here, self._above = points
        self.loglik = self._here.loglik
        self.score = np.append(self._here.score, (self._above.loglik - self._below.loglik) / (2 * SHAPE_STEP))

    @cached_property
    def information(self) -> Floats:
        cross = (self._below.score - self._above.score) / (2 * SHAPE_STEP)
        own = (2 * self.loglik - self._below.loglik - self._above.loglik) / SHAPE_STEP**2
        return np.block([[self._here.information, cross[:, None]], [cross, own]])

    def score_residuals(self) -> Floats:
        by_shape = (self._above.row_logliks() - self._below.row_logliks()) / (2 * SHAPE_STEP)
        return np.vstack([self._here.score_residuals(), by_shape])
