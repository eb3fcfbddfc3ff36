"""Model matrices. They are stored as (columns, rows), so that models can share and stack whole columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Floats, Ints

# Rows in a block that stays within the processor's cache.
BLOCK = 2048
WIDE = 16
# A column has extreme values if its range is this many typical deviations, as judged from about so many rows.
EXTREME_RANGE = 1000
SAMPLED_ROWS = 100
USUAL_RANGE = 10


@dataclass(frozen=True, eq=False)
class Columns:
    """Centred columns, each within [-1, 1] but for extreme values: the original is `x * scale + centre`."""

    x: Floats
    centre: Floats
    scale: Floats

    def __len__(self) -> int:
        return len(self.scale)

    def take(self, rows: Ints) -> "Columns":
        return Columns(self.x.take(rows, axis=1, mode="clip"), self.centre, self.scale)


def standardise(original: Floats) -> Columns:
    """Centre and scale a (columns, rows) array. A constant column becomes exactly zero."""
    x: Floats = np.empty(original.shape)
    # In blocks, since the original may be stored by row.
    for start in range(0, original.shape[1], BLOCK):
        x[:, start : start + BLOCK] = original[:, start : start + BLOCK]
    if not x.size:
        return Columns(x, np.zeros(len(x)), np.ones(len(x)))
    lowest = x.min(axis=1)
    highest = x.max(axis=1)
    varies = highest > lowest
    centre = np.where(varies, x.mean(axis=1), lowest)
    scale = np.where(varies, highest - lowest, 1.0)
    # A stray 9999 must not set the centre and scale, or the other rows would be squeezed together far from zero.
    sample = np.sort(x[:, :: max(x.shape[1] // SAMPLED_ROWS, 1)], axis=1)
    quartile = sample.shape[1] // 4
    if (scale > EXTREME_RANGE * (sample[:, -1 - quartile] - sample[:, quartile])).any():
        median, deviation = _median_and_deviation(sample)
        extreme = (deviation > 0) & (scale > EXTREME_RANGE * deviation)
        centre[extreme] = median[extreme]
        scale[extreme] = USUAL_RANGE * deviation[extreme]
    x -= centre[:, None]
    x *= 1 / scale[:, None]
    return Columns(x, centre, scale)


def _median_and_deviation(x: Floats) -> tuple[Floats, Floats]:
    """Each sorted column's median, and the median distance from it of the values that are not tied with it."""
    rows = x.shape[1]
    median = x[:, rows // 2]
    distances = np.sort(np.abs(x - median[:, None]), axis=1)
    tied = np.count_nonzero(distances <= 1e-12 * distances[:, -1:], axis=1)
    return median, distances[np.arange(len(x)), (tied + rows - 1) // 2]


def stack(blocks: Sequence[Columns], rows: int) -> Columns:
    if not blocks:
        return standardise(np.empty((0, rows)))
    return Columns(
        np.concatenate([block.x for block in blocks]),
        np.concatenate([block.centre for block in blocks]),
        np.concatenate([block.scale for block in blocks]),
    )


def gram(x: Floats, weights: Floats) -> Floats:
    """X'WX, without a weighted copy of the whole of X."""
    if len(x) >= WIDE and weights.min(initial=0) >= 0:
        # NumPy takes half the time over a matrix times its own transpose.
        blocks = (x[:, at : at + BLOCK] * np.sqrt(weights[at : at + BLOCK]) for at in range(0, len(weights), BLOCK))
        return sum((block @ block.T for block in blocks), np.zeros((len(x), len(x))))
    total = (x[:, :BLOCK] * weights[:BLOCK]) @ x[:, :BLOCK].T
    for start in range(BLOCK, len(weights), BLOCK):
        block = x[:, start : start + BLOCK]
        total += (block * weights[start : start + BLOCK]) @ block.T
    return total


class Bins:
    """Adds up the values of rows that share a bin."""

    def __init__(self, index: Ints, size: int | None = None) -> None:
        self.index = index
        self.size = int(index.max()) + 1 if size is None else size
        self._starts: Ints | None = None
        # Runs of equal bins are several times quicker to add than scattered rows, unless the runs are very short.
        if len(index) and (len(index) < BLOCK or len(index) > 8 * self.size) and np.all(index[1:] >= index[:-1]):
            self._starts = np.concatenate([[0], np.flatnonzero(index[1:] != index[:-1]) + 1])
            self._filled = index[self._starts]

    def total(self, weights: Floats) -> Floats:
        if self._starts is None or len(weights) < BLOCK:
            return np.bincount(self.index, weights, self.size).astype(float, copy=False)
        totals = np.zeros(self.size)
        totals[self._filled] = np.add.reduceat(weights, self._starts)
        return totals

    def totals(self, x: Floats, weights: Floats | float = 1.0) -> Floats:
        """One row of weighted totals for each row of `x`."""
        totals = np.zeros((len(x), self.size))
        if self._starts is not None and x.shape[1] < BLOCK:
            totals[:, self._filled] = np.add.reduceat(x * weights, self._starts, axis=1)
        else:
            for column, total in zip(x, totals, strict=True):
                total[:] = self.total(column * weights)
        return totals
