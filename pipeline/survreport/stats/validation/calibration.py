"""The smooth calibration curve: observed against predicted risk at one time.

A Cox model of the outcome up to that time, or a Fine-Gray model where events compete, is fitted to a restricted cubic
spline s of z = log(−log(1 − risk)). The observed risk at z is then 1 − exp(−exp(θ'(1, z, s(z)))), where θ₀ = log Λ₀.
The ICI, E50 and E90 are the mean, median and 90th centile of its distance from the predicted risk.

Austin, Harrell and van Klaveren (2020), Stat Med 39:2714; Austin and others (2022), Diagn Progn Res 6:2.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from survreport.arrays import Floats
from survreport.stats.cox.model import Cox
from survreport.stats.fitting.columns import standardise
from survreport.stats.fitting.fit import fit_model
from survreport.stats.fitting.forms import spline_columns, spline_knots
from survreport.stats.units import Units, unit_totals

KNOTS = 3
DISTANCES = ("ici", "e50", "e90")
# The limits of the distances are sought in so many directions of θ, at so many quantiles of the risk.
DIRECTIONS, QUANTILES = 300, 200


def complementary_log_log(risk: Floats) -> Floats:
    return np.log(-np.log1p(-np.clip(risk, 1e-12, np.nextafter(1, 0))))


def _as_risk(z: Floats) -> Floats:
    return -np.expm1(-np.exp(np.minimum(z, 50)))


def weighted_quantiles(values: Floats, shares: Floats | None, probabilities: Floats) -> Floats:
    """Along the last axis. Where the rows count equally they are R's default."""
    if shares is None:
        return np.quantile(values, probabilities, axis=-1)
    return np.quantile(values, probabilities, axis=-1, weights=shares, method="inverted_cdf")


def distances(gaps: Floats, shares: Floats | None = None) -> Floats:
    """The ICI, E50 and E90 of observed less predicted risks, (..., rows), as (3, ...)."""
    size = np.abs(gaps)
    return np.array([np.average(size, -1, shares), *weighted_quantiles(size, shares, np.array([0.5, 0.9]))])


@dataclass(frozen=True, eq=False)
class CalibrationCurve:
    """`estimate` is θ, with its robust `covariance`. A column that the risks cannot support has a coefficient of 0."""

    knots: tuple[float, ...]
    estimate: Floats
    covariance: Floats

    @classmethod
    def fit(cls, likelihood: Cox, risk: Floats, units: Units) -> "CalibrationCurve | None":
        """`likelihood` has one stratum, and only the events up to the time. None where the fit runs to infinity."""
        z = complementary_log_log(risk).round(12)
        for knots in dict.fromkeys((spline_knots(z, KNOTS)[:KNOTS], ())):
            columns = standardise(np.vstack([z, spline_columns(z, knots)]))
            fit = fit_model(likelihood, columns)
            if fit.maximum.regular:
                break
        else:
            return None
        at = fit.point.likelihood
        baseline = at.hazard.sum()
        by_coefficient = fit.model_variance @ fit.point.score_residuals()
        by_baseline = at.hazard_influence(np.ones(len(at.hazard)))
        by_baseline -= at.hazard_times_mean(columns.x).sum(axis=1) @ by_coefficient
        by_coefficient /= columns.scale[:, None]
        by_intercept = by_baseline / baseline - columns.centre @ by_coefficient
        totals = unit_totals(units, np.vstack([by_intercept, by_coefficient]))
        return cls(knots, np.append(np.log(baseline) - fit.coef @ columns.centre, fit.coef), totals @ totals.T)

    @classmethod
    def pooled(cls, curves: Sequence["CalibrationCurve"], risk: Floats) -> "CalibrationCurve":
        """By Rubin's rules, once each completed data set's curve is put on the first one's knots, over these risks."""
        risk, m = np.quantile(risk, (np.arange(QUANTILES) + 0.5) / QUANTILES), len(curves)
        maps = [np.linalg.lstsq(curves[0]._basis(risk).T, each._basis(risk).T)[0] for each in curves]
        estimates = np.array([to @ each.estimate for to, each in zip(maps, curves, strict=True)])
        within = np.mean([to @ each.covariance @ to.T for to, each in zip(maps, curves, strict=True)], axis=0)
        return cls(curves[0].knots, estimates.mean(axis=0), within + (1 + 1 / m) * np.cov(estimates.T))

    def _basis(self, risk: Floats) -> Floats:
        z = complementary_log_log(risk)
        return np.vstack([np.ones(len(z)), z, spline_columns(z, self.knots)])

    def observed(self, risk: Floats) -> Floats:
        return _as_risk(self.estimate @ self._basis(risk))

    def lowered(self, risk: Floats, by: Floats) -> "CalibrationCurve":
        """With its intercept and slope changed so that, at these risks, it falls as nearly as it can `by` so much."""
        observed = self.observed(risk)
        steepness = -(1 - observed) * np.log1p(-np.minimum(observed, 1 - 1e-12))
        change = np.linalg.lstsq((self._basis(risk)[:2] * steepness).T, -by)[0]
        return replace(self, estimate=self.estimate + np.pad(change, (0, len(self.estimate) - 2)))

    def band(self, risk: Floats, errors: float) -> tuple[Floats, Floats]:
        """Pointwise limits, so many standard errors to each side."""
        basis = self._basis(risk)
        margin = errors * np.sqrt(np.maximum(np.sum(basis * (self.covariance @ basis), axis=0), 0))
        return _as_risk(self.estimate @ basis - margin), _as_risk(self.estimate @ basis + margin)

    def distance_limits(self, risk: Floats, shares: Floats | None, confidence: float, widening: float) -> Floats:
        """The least and greatest ICI, E50 and E90 of any curve in θ's confidence ellipsoid, (2, 3).

        A distance is never negative, and noise alone makes it positive, so Wald's limits would miss a true zero.
        """
        risk = weighted_quantiles(risk, shares, (np.arange(QUANTILES) + 0.5) / QUANTILES)
        basis = self._basis(risk)
        variances, axes = np.linalg.eigh(self.covariance)
        free = variances > 1e-12 * variances.max()
        radius = widening * np.sqrt(chdtri(max(free.sum(), 1), 1 - confidence))
        # Each row moves the curve, on the scale of z, by one standard error along one axis.
        moves = (axes[:, free] * np.sqrt(variances[free])).T @ basis
        centre = self.estimate @ basis
        to_diagonal = np.linalg.lstsq(moves.T, basis[1] - centre)[0]
        directions = np.vstack([_on_a_sphere(len(moves)), to_diagonal])
        lengths = np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-300)
        reached = radius * directions / lengths
        if lengths[-1] < radius:
            reached[-1] = to_diagonal
        found = distances(_as_risk(centre + reached @ moves) - risk).round(12)
        return np.array([found.min(axis=1), found.max(axis=1)])


def _on_a_sphere(dimensions: int) -> Floats:
    """Evenly spread directions, by the golden angle, in up to three dimensions."""
    position = np.arange(DIRECTIONS) + 0.5
    height = 1 - 2 * position / DIRECTIONS
    angle = np.pi * (1 + 5**0.5) * position
    around = np.sqrt(1 - height**2)
    return np.column_stack([height, around * np.cos(angle), around * np.sin(angle)])[:, :dimensions]
