"""Series for figures, of a size that does not grow with the data."""

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.results import Mark, Series

MOST_POINTS = 600
EXTREMES = 15
CELLS = (36, 24)
SMOOTH_BINS, SMOOTH_POINTS = 200, 40


def coordinates(values: Floats) -> tuple[float, ...]:
    """To five figures: finer than any page shows, and coarser than the data."""
    return tuple(float(f"{value:.5g}") for value in values.tolist())


def spread_evenly(count: int, most: int) -> Ints:
    """At most `most` positions below `count`, the first and last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def series(
    mark: Mark, x: Floats, y: Floats, band: tuple[Floats, Floats] | None = None, *, level: str = "", role: str = ""
) -> Series:
    """A series of those points whose coordinates are all finite."""
    columns = np.array([x, y, *(band or ())], dtype=float)
    x_shown, y_shown, *limits = map(coordinates, columns[:, np.isfinite(columns).all(axis=0)])
    lower, upper = limits or ((), ())
    return Series(mark, x_shown, y_shown, lower, upper, level=level, role=role)


def level_line(x: Floats, height: float, role: str = "") -> Series:
    return series("guide", np.array([x.min(), x.max()]), np.full(2, height), role=role)


def cloud(x: Floats, y: Floats, *, log_x: bool = False) -> tuple[Series, ...]:
    """Each point or, where they are many, their density with the extremes marked."""
    if len(x) <= MOST_POINTS:
        return (series("points", x, y),)
    (across, x_centres), (up, y_centres) = _bin(np.log(x) if log_x else x, CELLS[0]), _bin(y, CELLS[1])
    counts = np.bincount(across * CELLS[1] + up)
    filled = np.flatnonzero(counts)
    density = Series(
        "density",
        coordinates((np.exp(x_centres) if log_x else x_centres)[filled // CELLS[1]]),
        coordinates(y_centres[filled % CELLS[1]]),
        count=coordinates(counts[filled].astype(float)),
    )
    size = np.abs(y)
    extreme = np.flatnonzero(size >= np.partition(size, -EXTREMES)[-EXTREMES])
    extreme = extreme[spread_evenly(len(extreme), EXTREMES)]
    return density, series("points", x[extreme], y[extreme])


def _bin(values: Floats, bins: int) -> tuple[Ints, Floats]:
    lowest = values.min()
    width = (values.max() - lowest) / bins or 1.0
    index = np.minimum(((values - lowest) / width).astype(np.intp), bins - 1)
    return index, lowest + width * (np.arange(bins) + 0.5)


def smooth(x: Floats, y: Floats, z: float, span: float = 0.66) -> tuple[Floats, Floats, tuple[Floats, Floats]]:
    """A local linear regression, with tricube weights on the nearest `span` of the points and a band of `z` errors."""
    index, _ = _bin(x, SMOOTH_BINS)
    counts = np.bincount(index)
    filled = counts > 0
    means = np.array([np.bincount(index, values)[filled] for values in (x, y)]) / counts[filled]
    counts = counts[filled]
    # The outermost points would pull the ends of the line, and its band, far off the plot.
    ends = np.interp(np.array([0.01, 0.99]) * len(x), np.cumsum(counts), means[0])
    grid = np.linspace(ends[0], ends[1], SMOOTH_POINTS)
    offset = means[0] - grid[:, None]
    nearest = np.argsort(np.abs(offset), axis=1)
    enough = np.maximum(np.argmax(np.cumsum(counts[nearest], axis=1) >= span * len(x), axis=1), min(2, len(counts) - 1))
    reach = np.abs(np.take_along_axis(offset, nearest, axis=1))[np.arange(len(grid)), enough]
    weights = np.maximum(1 - np.abs(offset / (1.05 * reach[:, None] + 1e-300)) ** 3, 0) ** 3 * counts
    weights /= weights.sum(axis=1, keepdims=True)
    centre = np.sum(weights * offset, axis=1, keepdims=True)
    variance = np.sum(weights * (offset - centre) ** 2, axis=1, keepdims=True)
    kernel = weights * (1 - centre * (offset - centre) / np.where(variance > 0, variance, np.inf))
    fitted, margin = kernel @ means[1], z * y.std() * np.sqrt(np.sum(kernel**2 / counts, axis=1))
    return grid, fitted, (fitted - margin, fitted + margin)
