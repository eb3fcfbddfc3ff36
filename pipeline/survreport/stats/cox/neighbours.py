"""Bounds on the likelihood ratios of adding or dropping terms, from one Cox fit.

The quadratic approximation gives the score statistic Q for adding a term, and Wald's for dropping one. Along the step
that it proposes, let R be the range of the change in the predictor. The log likelihood's curvature then changes by at
most a factor of exp(R), which holds the likelihood ratio between

    Q × 2 (exp(−R) + R − 1) / R²    and, for R < 1,    Q × 2 ((1 − R) ln(1 − R) + R) / R².

Bach (2010), Electron J Stat 4:384, proposition 1. Shapes: p columns, of which the model has the first; n rows.
"""

from collections.abc import Sequence

import numpy as np

from survreport.arrays import Floats
from survreport.stats.cox.model import CoxPoint
from survreport.stats.fitting.newton import invert

# The bounds hold along a line, and the true maximum lies a little off it.
MARGIN = 1.05
# A column of which the model explains more than all but this share is left to an exact fit.
LEAST_UNEXPLAINED = 1e-6
SMALLEST_RANGE = 1e-3


def bounds_of_adding(point: CoxPoint, in_model: int, widths: Sequence[int]) -> Floats:
    """(terms, 2). `point` is the model's maximum, with zeros for the further terms, which have so many columns each."""
    information = point.information
    explained = information[in_model:, :in_model] @ invert(information[:in_model, :in_model], np.ones(in_model, bool))
    # What is left of each further column, given the model's.
    steps = np.hstack([-explained, np.eye(len(explained))])
    least = LEAST_UNEXPLAINED * information.diagonal()[in_model:] + 1e-12 * abs(point.loglik)
    return _bounds(steps @ point.x, steps @ point.score, steps @ information @ steps.T, widths, least)


def bounds_of_dropping(point: CoxPoint, estimate: Floats, widths: Sequence[int]) -> Floats:
    """(terms, 2), for each term of the model whose maximum this is."""
    variance = invert(point.information, np.ones(len(estimate), bool))
    return _bounds(variance @ point.x, estimate, variance, widths, np.zeros(len(estimate)))


def _bounds(directions: Floats, values: Floats, variance: Floats, widths: Sequence[int], least: Floats) -> Floats:
    """Each term's Q is v' V⁻¹ v over its own columns, and its step changes the predictor by (V⁻¹ v)' `directions`."""
    starts = np.cumsum([0, *widths[:-1]])
    is_clear = variance.diagonal() > least
    solved = values / np.where(is_clear, variance.diagonal(), 1)
    for start, width in zip(starts, widths, strict=True):
        own = slice(start, start + width)
        if width > 1:
            is_clear[own] = np.linalg.eigvalsh(variance[own, own])[0] > least[own].max()
            solved[own] = np.linalg.solve(variance[own, own], values[own]) if is_clear[start] else 0
    statistic = np.add.reduceat(solved * values, starts)
    changes = solved[:, None] * directions
    spread = np.maximum(
        np.ptp(changes if max(widths) == 1 else np.add.reduceat(changes, starts), axis=1), SMALLEST_RANGE
    )

    lower = 2 * (np.expm1(-spread) + spread) / spread**2
    with np.errstate(divide="ignore", invalid="ignore"):
        upper = 2 * ((1 - spread) * np.log1p(-spread) + spread) / spread**2
    found = np.column_stack([statistic * lower / MARGIN, np.where(spread < 1, statistic * upper * MARGIN, np.inf)])
    return np.where(is_clear[starts, None], found, [0, np.inf])
