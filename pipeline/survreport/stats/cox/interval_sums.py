"""Sums over intervals by addition alone, in O(n log m): a segment tree.

A cumulative sum adds a row when it enters and subtracts it when it leaves. If that row's risk is 10²⁰ times the
others', nothing of them survives the subtraction.
"""

import numpy as np

from survreport.arrays import Floats, Ints


class IntervalSums:
    """Interval i covers the positions from `start[i]` up to, but without, `stop[i]`.

    Each is cut into aligned blocks of 1, 2, 4... positions, with at most two of any length.
    """

    def __init__(self, start: Ints, stop: Ints, positions: int) -> None:
        self._count = len(start)
        self._positions = positions
        # For each length of block, the intervals that take one, and which block they take.
        self._levels: list[tuple[Ints, Ints]] = []
        while (unfinished := start < stop).any():
            on_left = np.flatnonzero(unfinished & (start % 2 == 1))
            on_right = np.flatnonzero(unfinished & (stop % 2 == 1))
            blocks = np.concatenate([start[on_left], stop[on_right] - 1])
            self._levels.append((np.concatenate([on_left, on_right]), blocks))
            start = (start + 1) // 2
            stop = stop // 2

    def by_position(self, values: Floats) -> Floats:
        """For each position, the total of `values`, (n,) or (p, n), over the intervals that cover it."""
        position = np.arange(self._positions)
        totals = np.zeros((*values.shape[:-1], self._positions))
        for column, total in zip(np.atleast_2d(values), np.atleast_2d(totals), strict=True):
            for level, (intervals, blocks) in enumerate(self._levels):
                total += np.bincount(blocks, column[intervals], self._positions)[position >> level]
        return totals

    def by_interval(self, values: Floats) -> Floats:
        """For each interval, the total of `values`, (m,), over its positions."""
        totals = np.zeros(self._count)
        for intervals, blocks in self._levels:
            totals += np.bincount(intervals, values[blocks], self._count)
            values = np.add.reduceat(values, np.arange(0, len(values), 2))
        return totals
