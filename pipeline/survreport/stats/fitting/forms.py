"""Curved forms of a continuous variable. Splines follow Harrell, Regression Modeling Strategies, section 2.4."""

import numpy as np

from survreport.arrays import Floats

# The quantile of the first knot, by the number of knots; the others are evenly spaced up to its mirror image.
OUTER_QUANTILE = {3: 0.1, 7: 0.025}
# A value that this share of the rows have is heavily tied.
HEAVY_TIE = 0.05
# With fewer values than this, the outer knots are the fifth from each end.
SMALL_SAMPLE = 100


def spline_knots(values: Floats, count: int) -> tuple[float, ...]:
    """The knots that R's rms::rcs chooses, which may be fewer or more than `count`. Empty where it finds no three."""
    distinct, frequency = np.unique(values, return_counts=True)
    if len(values) < 6:
        return ()
    if len(distinct) <= count + 2:
        knots = distinct[1:-1]
    else:
        # A heap at either end, such as many zeros, puts a knot on the next value, unless there are heaps between too.
        heaped = frequency / len(values) >= HEAVY_TIE
        only_at_ends = not heaped[1:-1].any()
        first = distinct[1] if heaped[0] and only_at_ends else None
        last = distinct[-2] if heaped[-1] and only_at_ends else None
        knots = _knots_between(np.repeat(distinct, frequency), count, first, last)
    # An interpolated quantile may miss the value that it should equal by a rounding error.
    knots = knots[np.diff(knots, prepend=-np.inf) > 1e-12 * np.ptp(distinct)]
    return tuple(knots.tolist()) if len(knots) >= 3 else ()


def _knots_between(ordered: Floats, count: int, first: float | None, last: float | None) -> Floats:
    """All the knots, where the `first` or the `last` may be fixed already."""
    fixed = [knot for knot in (first, last) if knot is not None]
    inside = ordered[(ordered > (-np.inf if first is None else first)) & (ordered < (np.inf if last is None else last))]
    wanted = count - len(fixed)
    if wanted == 1:
        return np.unique([*fixed, np.median(inside)])
    outer = OUTER_QUANTILE.get(min(count, 7), 0.05)
    knots = np.quantile(inside, np.linspace(0.5 if wanted == 2 else outer, 1 - outer, wanted))
    if len(np.unique(knots)) < min(wanted, 3):
        knots = np.quantile(inside, np.linspace(outer, 1 - outer, 2 * wanted))
        if first is not None and len(np.unique(knots)) < 3:
            upper = [np.median(inside), np.quantile(inside, 1 - outer)] if last is None else [(first + last) / 2, last]
            knots = np.array([first, *upper])
        if len(np.unique(knots)) < 3:
            return np.empty(0)
    if 5 <= len(inside) < SMALL_SAMPLE:
        if first is None:
            knots[0] = inside[4]
        if last is None:
            knots = np.concatenate([knots[: wanted - 1], inside[-5:-4], knots[wanted:]])
    return np.unique([*fixed, *knots])


def spline_columns(values: Floats, knots: tuple[float, ...]) -> Floats:
    """The non-linear columns of a restricted cubic spline with knots t_1 ... t_k, scaled as in R's rms: (k − 2, n).

    Column j is (x − t_j)₊³, less the multiples of the last two knots' cubes that make it linear past t_k.
    """
    if not knots:
        return np.empty((0, len(values)))
    t = np.array(knots)[:, None]
    beyond = np.maximum(values - t, 0)
    cubes = beyond * beyond * beyond
    tail = (cubes[-2] * (t[-1] - t[:-2]) - cubes[-1] * (t[-2] - t[:-2])) / (t[-1] - t[-2])
    return (cubes[:-2] - tail) / (t[-1] - t[0]) ** 2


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
