"""Tests and intervals from an estimate and its variance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from survreport.arrays import Floats


def normal_quantile(confidence: float) -> float:
    """How many standard errors a two-sided interval spans on each side."""
    return float(ndtri(0.5 + confidence / 2))


@dataclass(frozen=True)
class Estimate:
    value: float
    se: float

    @classmethod
    def of(cls, contrast: Floats, coef: Floats, covariance: Floats) -> "Estimate":
        return cls(float(contrast @ coef), abs(float(contrast @ covariance @ contrast)) ** 0.5)

    def limits(self, confidence: float) -> tuple[float, float]:
        reach = normal_quantile(confidence) * self.se
        return self.value - reach, self.value + reach

    @property
    def p(self) -> float:
        return float(2 * ndtr(-abs(self.value) / self.se)) if self.se > 0 else math.nan


@dataclass(frozen=True)
class ChiSquare:
    chisq: float
    df: int

    @property
    def p(self) -> float:
        return float(chdtrc(self.df, self.chisq)) if self.df else math.nan

    @property
    def log_p(self) -> float:
        """Keeps tests in order where p itself underflows, as it does in a registry."""
        p = self.p
        if p > 1e-300:
            return math.log(p)
        half, shape = self.chisq / 2, self.df / 2
        return (shape - 1) * math.log(half) - half - math.lgamma(shape) - math.log1p((1 - shape) / half)


def quadratic_test(values: Floats, covariance: Floats) -> ChiSquare:
    """Test that `values` are all zero, with as many degrees of freedom as their covariance has rank."""
    varies = np.diag(covariance) > 0
    spread = np.sqrt(np.diag(covariance)[varies])
    variances, axes = np.linalg.eigh(covariance[np.ix_(varies, varies)] / np.outer(spread, spread))
    kept = variances > 1e-11
    along = (values[varies] / spread) @ axes[:, kept]
    return ChiSquare(float(np.sum(along**2 / variances[kept])), int(kept.sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()
