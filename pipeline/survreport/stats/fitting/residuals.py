"""Residuals that follow from each subject's observed and expected events, in any model.

Therneau, Grambsch and Fleming (1990), Biometrika 77:147; Cox and Snell (1968), JRSS B 30:248.
"""

import numpy as np
from scipy.special import xlogy

from survreport.arrays import Floats


def deviance(observed: Floats, expected: Floats) -> Floats:
    """sign(M) √(2 (O log(O / E) − M)), where M = O − E is the martingale residual."""
    martingale = observed - expected
    half_deviance = xlogy(observed, observed) - xlogy(observed, np.maximum(expected, 1e-300)) - martingale
    return np.sign(martingale) * np.sqrt(2 * np.maximum(half_deviance, 0))


def modified_cox_snell(observed: Floats, expected: Floats) -> Floats:
    """A censored residual is completed by the mean of the unit exponential, which has no memory."""
    return expected + (observed == 0)


def distance_from_exponential(observed: Floats, expected: Floats, weights: Floats | None = None) -> float:
    """How far Cox-Snell residuals lie from a censored unit exponential, on the scale of Kolmogorov's statistic.

    It is the largest gap between the events observed and expected up to any residual, over the root of their number.
    Tied residuals make a gap of their own, which is allowed for. With weights the divisor is √Σ (w M)².
    """
    order = np.argsort(expected)
    residual = expected[order]
    weight = np.ones(len(order)) if weights is None else weights[order]
    events = observed[order] * weight
    expected_so_far = np.cumsum(residual * weight) + residual * (weight.sum() - np.cumsum(weight))
    variance = events.sum() if weights is None else np.sum((events - weight * residual) ** 2)
    ends = np.flatnonzero(np.diff(residual, append=np.inf) > 1e-9)
    observed_so_far = np.cumsum(events)[ends]
    tied = np.diff(observed_so_far, prepend=0).max()
    return float(max(np.abs(observed_so_far - expected_so_far[ends]).max() - tied, 0) / np.sqrt(variance))
