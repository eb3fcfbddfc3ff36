"""Accelerated failure time models, log T = μ + β'x + σ ε, as in R's survreg.

With z = (log t − μ − β'x) / σ, and h and H the hazard and cumulative hazard of ε, a row's log likelihood is

    δ (log h(z) − log σ − log t) − H(z) + H(z at entry)

They are fitted in β / σ, μ / σ and 1 / σ, in which z is linear and the likelihood concave.
Kalbfleisch and Prentice (2002), The Statistical Analysis of Failure Time Data, ch. 2–3.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import log_ndtr

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.fitting.columns import gram


@dataclass(frozen=True, eq=False)
class ErrorTerms:
    """An error distribution at z: H, log h and h; then the first and second derivatives of log h."""

    cumulative: Floats
    log_hazard: Floats
    hazard: Floats
    slope: Floats | float
    curvature: Floats | float

    @classmethod
    def from_density(
        cls, cumulative: Floats, log_density: Floats, slope: Floats, curvature: Floats | float
    ) -> "ErrorTerms":
        """From H, and log f with its two derivatives: log h = log f + H."""
        log_hazard = log_density + cumulative
        hazard = np.exp(log_hazard)
        return cls(cumulative, log_hazard, hazard, slope + hazard, curvature + hazard * (slope + hazard))


def extreme_value(z: Floats) -> ErrorTerms:
    hazard = np.exp(z)
    return ErrorTerms(hazard, z, hazard, 1.0, 0.0)


def logistic(z: Floats) -> ErrorTerms:
    cumulative = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
    hazard = np.exp(z - cumulative)
    return ErrorTerms(cumulative, z - cumulative, hazard, 1 - hazard, hazard * (hazard - 1))


def normal(z: Floats) -> ErrorTerms:
    return ErrorTerms.from_density(-log_ndtr(-z), -(z * z + math.log(2 * math.pi)) / 2, -z, -1.0)


Error = Callable[[Floats], ErrorTerms]
ERRORS: dict[str, Error] = {
    "exponential": extreme_value,
    "weibull": extreme_value,
    "loglogistic": logistic,
    "lognormal": normal,
}
# The distributions whose scale is not estimated.
FIXED_SCALES = {
    "exponential": 1.0,
}


def without_zeros(time: Floats) -> Floats:
    """A time of zero has no logarithm, so it becomes half the smallest positive time."""
    positive = time > 0
    return np.where(positive, time, time[positive].min() / 2 if positive.any() else 1.0)


class Parametric:
    """The parameters are the columns' coefficients, the intercept and, unless it is fixed, 1 / scale."""

    def __init__(
        self, distribution: str, time: Floats, event: Flags, entry: Floats | None = None, weights: Floats | None = None
    ) -> None:
        self.error = ERRORS[distribution]
        self.has_scale = distribution not in FIXED_SCALES
        self.start_scale = FIXED_SCALES.get(distribution, 1.0)
        time = without_zeros(time)
        # Late entry divides by the survival up to entry: one more censored term, with its sign turned.
        self.late: Ints = np.empty(0, dtype=np.intp) if entry is None else np.flatnonzero(entry > 0)
        log_time = np.log(time if entry is None else np.concatenate([time, entry[self.late]]))
        self.log_centre = float(log_time.mean())
        self.log_time = log_time - self.log_centre
        self.event: Floats = np.concatenate([event.astype(float), np.zeros(len(self.late))])
        self.sign = np.concatenate([np.ones(len(time)), -np.ones(len(self.late))])
        if weights is not None:
            of_terms = np.concatenate([weights, weights[self.late]])
            self.event, self.sign = self.event * of_terms, self.sign * of_terms
        self.events = float(self.event.sum())
        self.log_event_times = float(self.event @ log_time)
        intercept = math.log(self.sign @ np.exp(self.log_time / self.start_scale) / (self.events or 1))
        self.ancillary_start = np.array([intercept, 1.0] if self.has_scale else [intercept])

    def design(self, x: Floats) -> Floats:
        """The derivatives of minus z in the parameters."""
        x = np.concatenate([x, x[:, self.late]], axis=1) if len(self.late) else x
        return np.vstack([x, np.ones(x.shape[1]), *([-self.log_time] if self.has_scale else [])])

    def objective(self, x: Floats) -> Callable[[Floats], "ParametricPoint"]:
        return partial(ParametricPoint, self, self.error, self.design(x))

    def coefficients(self, estimate: Floats) -> tuple[Floats, Floats]:
        width = len(estimate) - len(self.ancillary_start)
        scale = self.scale(estimate)
        jacobian = scale * np.eye(width, len(estimate))
        if self.has_scale:
            jacobian[:, -1] = -estimate[:width] * scale**2
        return estimate[:width] * scale, jacobian

    def scale(self, estimate: Floats) -> float:
        return float(1 / estimate[-1]) if self.has_scale else self.start_scale

    def location(self, estimate: Floats) -> float:
        """The intercept at the mean of the columns."""
        return self.log_centre + float(estimate[-len(self.ancillary_start)]) * self.scale(estimate)

    def by_row(self, values: Floats) -> Floats:
        """Add each entry term to its row's."""
        rows = len(self.sign) - len(self.late)
        total = values[..., :rows].copy()
        total[..., self.late] += values[..., rows:]
        return total


class ParametricPoint:
    def __init__(self, family: Parametric, error: Error, design: Floats, estimate: Floats) -> None:
        self.family = family
        self._design = design
        self._precision = float(estimate[-1]) if family.has_scale else 1 / family.start_scale
        self.z = (0 if family.has_scale else self._precision * family.log_time) - estimate @ design
        self._terms = terms = error(self.z)
        self.loglik = float(
            family.event @ terms.log_hazard
            - family.sign @ terms.cumulative
            + family.events * np.log(self._precision)
            - family.log_event_times
        )
        self._residual = family.sign * terms.hazard - family.event * terms.slope
        self.score = design @ self._residual
        if family.has_scale:
            self.score[-1] += family.events / self._precision

    @cached_property
    def information(self) -> Floats:
        family = self.family
        terms = self._terms
        information = gram(self._design, family.sign * terms.hazard * terms.slope - family.event * terms.curvature)
        if family.has_scale:
            information[-1, -1] += family.events / self._precision**2
        return information

    @property
    def expected(self) -> Floats:
        return self.family.by_row(self.family.sign * self._terms.cumulative)

    def row_logliks(self) -> Floats:
        """The part of each row's log likelihood that depends on the error distribution."""
        event = self.family.event
        return self.family.by_row(event * np.where(event > 0, self._terms.log_hazard, 0)) - self.expected

    def score_residuals(self) -> Floats:
        residuals = self._design * self._residual
        if self.family.has_scale:
            residuals[-1] += self.family.event / self._precision
        return self.family.by_row(residuals)
