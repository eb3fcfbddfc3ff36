"""Series for figures, of a size that does not grow with the data."""

from dataclasses import dataclass, replace

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.results import Mark, Panel, Series
from survreport.stages.recording.disclosure import are_several, inner_range, pools, round_range

MOST_POINTS = 600
EXTREMES = 15
MOST_CELLS, SUBJECTS_TO_A_CELL = 24, 6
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


@dataclass(frozen=True, eq=False)
class Scatter:
    """A residual against another quantity, around a level. `shares` holds each point's share of its subject."""

    x: Floats
    y: Floats
    shares: Floats
    level: float = 0.0
    level_role: str = ""

    def panels(self, frame: Panel) -> tuple[Panel, Panel]:
        """Under the marks of `frame`: the density, which may be shared, and the points, which may not."""
        density, span = self._density(frame.log_x)
        shared = (density, level_line(span, self.level, self.level_role), *frame.series)
        return replace(frame, series=shared), self.points(frame, density)

    def points(self, frame: Panel, density: Series | None = None) -> Panel:
        """Each point or, where they are many, the extremes around their density."""
        marks = [series("points", self.x, self.y)] if len(self.x) <= MOST_POINTS else []
        if not marks:
            size = np.abs(self.y - self.level)
            extreme = np.flatnonzero(size >= np.partition(size, -EXTREMES)[-EXTREMES])
            extreme = extreme[spread_evenly(len(extreme), EXTREMES)]
            marks = [density or self._density(frame.log_x)[0], series("points", self.x[extreme], self.y[extreme])]
        return replace(frame, series=(*marks, level_line(self.x, self.level, self.level_role), *frame.series))

    def _density(self, log_x: bool) -> tuple[Series, Floats]:
        """The cells that hold several subjects, and the ends of their grid along x."""
        cells = int(np.clip(np.sqrt(self.shares.sum() / SUBJECTS_TO_A_CELL), 2, MOST_CELLS))
        across, x_edges = _cells(np.log(self.x) if log_x else self.x, cells)
        up, y_edges = _cells(self.y, cells)
        # The outermost row and column on each side take what lies off the grid.
        subjects = np.bincount(across * (cells + 2) + up, self.shares, (cells + 2) ** 2).reshape(cells + 2, -1)
        subjects = subjects[1:-1, 1:-1]
        columns, rows = np.nonzero(are_several(subjects))
        width, height = x_edges[1] - x_edges[0], y_edges[1] - y_edges[0]
        x, y, span = x_edges[columns] + width / 2, y_edges[rows] + height / 2, x_edges[[0, -1]]
        density = Series(
            "density",
            coordinates(np.exp(x) if log_x else x),
            coordinates(y),
            count=coordinates(subjects[columns, rows].astype(float).round()),
            cell=coordinates(np.array([width, height])),
        )
        return density, np.exp(span) if log_x else span


def _cells(values: Floats, cells: int) -> tuple[Ints, Floats]:
    """Each value's cell, counted from 1, between round ends that tell nobody's value; and the cells' edges."""
    low, high = round_range(*inner_range(values))
    high = high if high > low else low + 1
    index = np.clip((values - low) * (cells / (high - low)) + 1, 0, cells).astype(np.intp)
    return index + (values > high), np.linspace(low, high, cells + 1)


def smooth(
    x: Floats, y: Floats, shares: Floats, z: float, span: float = 0.66, weights: Floats | None = None
) -> tuple[Floats, Floats, tuple[Floats, Floats]]:
    """A local linear regression, with tricube weights on the nearest `span` of the points and a band of `z` errors.

    It is fitted to the means of bins of several subjects, since a smooth of single points could be solved for them.
    """
    if not are_several(shares.sum()):
        return np.empty(0), np.empty(0), (np.empty(0), np.empty(0))
    index = np.minimum(((x - x.min()) * (SMOOTH_BINS / (np.ptp(x) or 1))).astype(np.intp), SMOOTH_BINS - 1)
    index = pools(np.bincount(index, shares))[index]
    own = np.ones(len(x)) if weights is None else weights / weights.mean()
    counts = np.bincount(index, own)
    effective = counts**2 / np.bincount(index, own**2)
    means = np.array([np.bincount(index, values * own) for values in (x, y)]) / counts
    # The outermost points would pull the ends of the line, and its band, far off the plot.
    ends = np.interp(np.array([0.01, 0.99]) * len(x), np.cumsum(counts), means[0])
    grid = np.linspace(ends[0], ends[1], SMOOTH_POINTS)
    offset = means[0] - grid[:, None]
    nearest = np.argsort(np.abs(offset), axis=1)
    enough = np.maximum(np.argmax(np.cumsum(counts[nearest], axis=1) >= span * len(x), axis=1), min(2, len(counts) - 1))
    reach = np.abs(np.take_along_axis(offset, nearest, axis=1))[np.arange(len(grid)), enough]
    local = np.maximum(1 - np.abs(offset / (1.05 * reach[:, None] + 1e-300)) ** 3, 0) ** 3 * counts
    local /= local.sum(axis=1, keepdims=True)
    centre = np.sum(local * offset, axis=1, keepdims=True)
    variance = np.sum(local * (offset - centre) ** 2, axis=1, keepdims=True)
    kernel = local * (1 - centre * (offset - centre) / np.where(variance > 0, variance, np.inf))
    fitted, margin = kernel @ means[1], z * y.std() * np.sqrt(np.sum(kernel**2 / effective, axis=1))
    return grid, fitted, (fitted - margin, fitted + margin)
