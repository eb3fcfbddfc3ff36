"""Curved forms of a continuous variable."""

import numpy as np

from survreport.arrays import Floats

# Harrell's outermost quantiles, by the number of knots; the others are evenly spaced between them.
OUTER_QUANTILE = {3: 0.1, 7: 0.025}


def spline_knots(values: Floats, count: int) -> tuple[float, ...]:
    """Knots at quantiles, or at quantiles of the distinct values where ties would merge some. Empty if too few."""
    outer = OUTER_QUANTILE.get(count, 0.05)
    knots = np.unique(np.quantile(values, np.linspace(outer, 1 - outer, count)))
    if len(knots) < count:
        distinct = np.unique(values)
        knots = np.quantile(distinct, np.linspace(outer, 1 - outer, min(count, len(distinct))))
    return tuple(knots.tolist()) if len(knots) >= 3 else ()


def spline_columns(values: Floats, knots: tuple[float, ...]) -> Floats:
    """The non-linear columns of a restricted cubic spline, scaled as in R's rms."""
    if not knots:
        return np.empty((0, len(values)))
    at = np.array(knots)[:, None]
    beyond = np.maximum(values - at, 0)
    cubes = beyond * beyond * beyond
    tail = (cubes[-2] * (at[-1] - at[:-2]) - cubes[-1] * (at[-2] - at[:-2])) / (at[-1] - at[-2])
    return (cubes[:-2] - tail) / (at[-1] - at[0]) ** 2


def power_columns(values: Floats, centre: float, degree: int) -> Floats:
    """The second and higher powers of the distance from `centre`."""
    return np.vander(values - centre, degree + 1, increasing=True).T[2:]


def polynomial_contrasts(levels: int) -> Floats:
    """Orthonormal linear, quadratic and higher contrasts of equally spaced levels, as R's contr.poly."""
    position = np.arange(levels) - (levels - 1) / 2
    contrasts = np.full((1, levels), levels**-0.5)
    for _ in range(levels - 1):
        higher = position * contrasts[-1]
        higher -= contrasts @ higher @ contrasts
        contrasts = np.vstack([contrasts, higher / np.linalg.norm(higher)])
    return contrasts[1:]
