"""Pooling the analyses of m ≥ 2 completed data sets.

Rubin (1987), Multiple Imputation for Nonresponse in Surveys; van Buuren (2018), Flexible Imputation of Missing Data,
sections 5.2 and 5.3.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.results import NotEstimable
from survreport.stats.fitting.fit import Fit
from survreport.stats.inference import ChiSquare, Estimate, FRatio, StudentEstimate, quadratic_test
from survreport.stats.units import for_design

# Where the data sets agree, the degrees of freedom are infinite. This keeps them a number.
LEAST_INCREASE = 1e-6


@dataclass(frozen=True)
class Pooled(StudentEstimate):
    """With the share of its information that is missing."""

    missing_information: float


def pool(estimates: Sequence[Estimate]) -> Pooled:
    """Rubin's rules: the variance is W + (1 + 1/m) B, from within and between the data sets."""
    m = len(estimates)
    values = np.array([estimate.value for estimate in estimates])
    within = float(np.mean([estimate.se**2 for estimate in estimates]))
    between = (1 + 1 / m) * float(values.var(ddof=1))
    due_to_missing = between / (within + between) if between else 0.0
    df = (m - 1) / max(due_to_missing, LEAST_INCREASE) ** 2
    missing_information = due_to_missing + (1 - due_to_missing) * 2 / (df + 3)
    if isinstance(first := estimates[0], StudentEstimate):
        df = min(df, first.df)
    return Pooled(float(values.mean()), math.sqrt(within + between), df, missing_information)


def pool_estimates(found: Sequence[Estimate | NotEstimable]) -> Estimate | NotEstimable:
    """What one data set cannot estimate has no pooled estimate. A single data set's stands as it is."""
    estimates = [each for each in found if isinstance(each, Estimate)]
    if len(estimates) < len(found):
        return next(each for each in found if isinstance(each, NotEstimable))
    return pool(estimates) if len(estimates) > 1 else estimates[0]


def pool_wald(values: Floats, covariances: Floats) -> ChiSquare:
    """D₁, the test that k estimates are zero, from their (m, k) values and (m, k, k) covariances.

    With the mean relative increase in variance r = (1 + 1/m) tr(B W⁻¹) / k, it refers Q' W⁻¹ Q / (k (1 + r)) to F:
    Li, Raghunathan and Rubin (1991), JASA 86:1065. For k = 1 it is the test that goes with Rubin's interval.
    """
    m = len(values)
    mean, within = values.mean(axis=0), covariances.mean(axis=0)
    test = quadratic_test(mean, within)
    if not (k := test.df):
        return test
    scale = np.sqrt(np.where(within.diagonal() > 0, within.diagonal(), np.inf))
    deviations = (values - mean) / scale
    precision = np.linalg.pinv(within / np.outer(scale, scale), rcond=1e-11, hermitian=True)
    trace = float(np.sum(deviations @ precision * deviations)) / (m - 1)
    increase = max((1 + 1 / m) * trace / k, LEAST_INCREASE)
    t = k * (m - 1)
    if t > 4 and k > 1:
        df = 4 + (t - 4) * (1 + (1 - 2 / t) / increase) ** 2
    else:
        df = t * (1 + 1 / k) * (1 + 1 / increase) ** 2 / 2
    return FRatio(test.chisq / (1 + increase), k, df)


def pool_tests(found: Sequence[ChiSquare | NotEstimable]) -> ChiSquare | NotEstimable:
    """D₂, which needs the χ² statistics alone: Li, Meng, Raghunathan and Rubin (1991), Stat Sin 1:65."""
    tests = [each for each in found if isinstance(each, ChiSquare)]
    if len(tests) < len(found):
        return next(each for each in found if isinstance(each, NotEstimable))
    m, k = len(tests), max(test.df for test in tests)
    if m == 1 or not k:
        return tests[0]
    chisq = np.array([test.chisq for test in tests])
    increase = max((1 + 1 / m) * float(np.sqrt(chisq).var(ddof=1)), LEAST_INCREASE)
    statistic = max(float(chisq.mean()) / k - (m + 1) / (m - 1) * increase, 0) / (1 + increase)
    df = k ** (-3 / m) * (m - 1) * (1 + 1 / increase) ** 2
    return FRatio(k * statistic, k, min(df, _denominator_df(tests[0])))


def _denominator_df(test: ChiSquare) -> float:
    return test.denominator_df if isinstance(test, FRatio) else math.inf


@dataclass(frozen=True, eq=False)
class FitSummary:
    """What pooling needs of a fit, without its copy of the data."""

    coef: Floats
    covariance: Floats
    loglik: float


@dataclass(frozen=True, eq=False)
class PooledFit(Fit[Any]):
    """Coefficients, their covariance, estimates and tests are pooled. All else is the first data set's.

    `irregular` holds each further fit that has an infinite coefficient, or other aliased columns than the first.
    """

    summaries: Sequence[FitSummary] = field(default=())
    irregular: Sequence[Fit[Any]] = field(default=())

    @cached_property
    def _coefs(self) -> Floats:
        return np.array([each.coef for each in self.summaries])

    @cached_property
    def _covariances(self) -> Floats:
        return np.array([each.covariance for each in self.summaries])

    @property
    def loglik(self) -> float:
        return float(np.mean([each.loglik for each in self.summaries]))

    @cached_property
    def coef(self) -> Floats:
        return np.mean(self._coefs, axis=0, dtype=float)

    @cached_property
    def covariance(self) -> Floats:
        m, deviations = len(self.summaries), self._coefs - self.coef
        return np.mean(self._covariances, axis=0, dtype=float) + (1 + 1 / m) * deviations.T @ deviations / (m - 1)

    def estimate(self, contrast: Floats, *, unique: bool = False) -> Estimate | NotEstimable:
        first = super().estimate(contrast, unique=unique)
        for why in (first, *(fit.estimate(contrast, unique=unique) for fit in self.irregular)):
            if isinstance(why, NotEstimable):
                return why
        errors = np.sqrt(np.abs(self._covariances @ contrast @ contrast))
        return pool(list(map(Estimate, (self._coefs @ contrast).tolist(), errors.tolist())))

    def _joint_test(self, columns: Ints) -> ChiSquare:
        pooled = pool_wald(self._coefs[:, columns], self._covariances[:, columns][:, :, columns])
        designed = for_design(pooled, self.cluster)
        return FRatio(designed.chisq, designed.df, min(_denominator_df(pooled), _denominator_df(designed)))
