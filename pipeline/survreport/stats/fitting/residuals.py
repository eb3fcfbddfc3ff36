"""Residuals that follow from the observed and expected events of any model."""

import numpy as np
from scipy.special import xlogy

from survreport.arrays import Floats


def deviance(observed: Floats, expected: Floats) -> Floats:
    martingale = observed - expected
    excess = xlogy(observed, observed) - xlogy(observed, np.maximum(expected, 1e-300)) - martingale
    return np.sign(martingale) * np.sqrt(2 * np.maximum(excess, 0))


def modified_cox_snell(observed: Floats, expected: Floats) -> Floats:
    """A censored residual is completed by the mean of the unit exponential, which has no memory."""
    return expected + (observed == 0)


def distance_from_exponential(observed: Floats, expected: Floats) -> float:
    """How far Cox-Snell residuals lie from a censored unit exponential, on the scale of Kolmogorov's statistic.

    It is the largest gap between the events seen and expected up to any residual, over the root of their number.
    Tied residuals make a gap of their own, which is allowed for.
    """
    order = np.argsort(expected)
    residual, events = expected[order], observed[order]
    due = np.cumsum(residual) + residual * np.arange(len(residual) - 1, -1, -1)
    ends = np.flatnonzero(np.diff(residual, append=np.inf) > 1e-9)
    seen = np.cumsum(events)[ends]
    tied = np.diff(seen, prepend=0).max()
    return float(max(np.abs(seen - due[ends]).max() - tied, 0) / np.sqrt(seen[-1]))
