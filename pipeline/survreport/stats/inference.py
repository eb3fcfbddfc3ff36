"""Tests and intervals from an estimate and its variance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtr, ndtri, stdtr, stdtrit

from survreport.arrays import Floats


def normal_quantile(confidence: float) -> float:
    """How many standard errors a two-sided interval spans on each side."""
    return float(ndtri(0.5 + confidence / 2))


@dataclass(frozen=True)
class Estimate:
    """Limits and p are Wald's, from the normal distribution."""

    value: float
    se: float

    @classmethod
    def of(cls, contrast: Floats, coef: Floats, covariance: Floats) -> "Estimate":
        return cls(float(contrast @ coef), abs(float(contrast @ covariance @ contrast)) ** 0.5)

    def limits(self, confidence: float) -> tuple[float, float]:
        margin = normal_quantile(confidence) * self.se
        return self.value - margin, self.value + margin

    @property
    def p(self) -> float:
        return float(2 * ndtr(-abs(self.value) / self.se)) if self.se > 0 else math.nan


@dataclass(frozen=True, eq=False)
class Influenced:
    """An estimate with the influence of each independent unit, so that a difference allows for shared units."""

    value: float
    influence: Floats

    def __sub__(self, other: "Influenced") -> "Influenced":
        return Influenced(self.value - other.value, self.influence - other.influence)

    def __rsub__(self, constant: float) -> "Influenced":
        return Influenced(constant - self.value, -self.influence)

    @property
    def estimate(self) -> Estimate:
        """With the infinitesimal jackknife's standard error; NaN if a fit that ran to infinity leaves none."""
        with np.errstate(over="ignore"):
            variance = float(self.influence @ self.influence)
        return Estimate(self.value, math.sqrt(variance) if math.isfinite(variance) else math.nan)


@dataclass(frozen=True)
class StudentEstimate(Estimate):
    """Limits and p come from Student's t distribution."""

    df: float

    def limits(self, confidence: float) -> tuple[float, float]:
        margin = float(stdtrit(self.df, 0.5 + confidence / 2)) * self.se
        return self.value - margin, self.value + margin

    @property
    def p(self) -> float:
        return float(2 * stdtr(self.df, -abs(self.value) / self.se)) if self.se > 0 else math.nan


def for_few_clusters(estimate: Estimate, clusters: int | None, means: int = 2) -> Estimate:
    """Correct a robust error, which is too small when it comes from few clusters. None leaves it as it is.

    Of K clusters, a comparison of two means leaves K − 2 degrees of freedom: the variance is multiplied by K / (K − 2),
    and referred to t. Cameron and Miller (2015), J Hum Resour 50:317.
    """
    if clusters is None:
        return estimate
    df = clusters - means
    if df < 1:
        return Estimate(estimate.value, math.nan)
    se = estimate.se * math.sqrt(clusters / df)
    if isinstance(estimate, StudentEstimate):
        return replace(estimate, se=se, df=min(df, estimate.df))
    return StudentEstimate(estimate.value, se, df)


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
        # The first terms of the upper incomplete gamma function's asymptotic series.
        half = self.chisq / 2
        shape = self.df / 2
        return (shape - 1) * math.log(half) - half - math.lgamma(shape) - math.log1p((1 - shape) / half)


@dataclass(frozen=True)
class FRatio(ChiSquare):
    """Where the variance is itself uncertain: chisq / df is referred to F."""

    denominator_df: float

    @property
    def p(self) -> float:
        return float(fdtrc(self.df, self.denominator_df, self.chisq / self.df)) if self.df else math.nan


def quadratic_test(values: Floats, covariance: Floats) -> ChiSquare:
    """v' V⁻ v: test that `values` are all zero, with as many degrees of freedom as their covariance has rank."""
    varies = np.diag(covariance) > 0
    sd = np.sqrt(np.diag(covariance)[varies])
    eigenvalues, eigenvectors = np.linalg.eigh(covariance[np.ix_(varies, varies)] / np.outer(sd, sd))
    kept = eigenvalues > 1e-11
    components = (values[varies] / sd) @ eigenvectors[:, kept]
    return ChiSquare(float(np.sum(components**2 / eigenvalues[kept])), int(kept.sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given: Holm (1979), Scand J Stat 6:65."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()
