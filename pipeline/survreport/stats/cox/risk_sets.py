"""Who is at risk at each event time. Built once for a set of rows and shared by every fit on them.

Each stratum has one slot for each of its event times, after an opening slot that holds no event.
A row is at risk in the slots after the one it enters in, up to the one it leaves in. Rows may come in any order.
"""

from functools import cached_property
from typing import Literal

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.fitting.columns import Bins

Ties = Literal["efron", "breslow"]


class RiskSets:
    def __init__(
        self,
        time: Floats,
        event: Flags,
        entry: Floats | None = None,
        strata: Ints | None = None,
        weights: Floats | None = None,
        ties: Ties = "efron",
    ) -> None:
        self.time, self.event, self.entry, self.strata, self.weights = time, event, entry, strata, weights
        self.ties = ties
        self.event_rows = np.flatnonzero(event)
        self.event_weight = event.astype(float) if weights is None else event * weights
        leave, self.enter = self._assign_slots()
        self.size = len(self.slot_time)
        # Even bins hold a slot's events and odd bins its other leavers, so that one pass adds up both.
        self.bins = Bins(2 * leave + ~event, 2 * self.size)
        self._entries = None if self.enter is None else Bins(self.enter, self.size)
        self._list_events()

    def _assign_slots(self) -> tuple[Ints, Ints | None]:
        event_times = np.concatenate([[-np.inf], np.unique(self.time[self.event_rows])])
        leave = np.searchsorted(event_times, self.time, side="right") - 1
        enter = None if self.entry is None else np.searchsorted(event_times, self.entry, side="right") - 1
        keys = np.arange(len(event_times))
        if self.strata is not None:
            offsets = self.strata * len(event_times)
            leave += offsets
            opening_keys = np.arange(self.strata.max(initial=0) + 1) * len(event_times)
            keys = np.sort(np.concatenate([opening_keys, leave[self.event_rows]]))
            keys = keys[np.diff(keys, prepend=-1) > 0]
            leave = np.searchsorted(keys, leave, side="right") - 1
            enter = None if enter is None else np.searchsorted(keys, enter + offsets, side="right") - 1
        self.slot_stratum, ticks = np.divmod(keys, len(event_times))
        self.slot_time: Floats = event_times[ticks]
        self.openings = np.flatnonzero(ticks == 0)
        if enter is not None:
            # A row that meets no event would be added and taken away again, at the cost of precision.
            idle = enter == leave
            enter[idle] = leave[idle] = self.openings[self.slot_stratum[leave[idle]]]
        return leave, enter

    def _list_events(self) -> None:
        """One step of the partial likelihood for each slot, or for each tied event under Efron's rule."""
        self.slot_events = np.bincount(self.leave_of(self.event_rows), minlength=self.size)
        self.slot_weight = self.bins.total(self.event_weight)[::2]
        self.tied_slots = np.flatnonzero((self.slot_events > 1) & (self.ties == "efron"))
        self.splits_ties = len(self.tied_slots) > 0
        counts = self.slot_events if self.splits_ties else np.minimum(self.slot_events, 1)
        slot = np.repeat(np.arange(self.size), counts)
        self.steps = Bins(slot, self.size)
        self.step_weight = self.slot_weight[slot] / counts[slot]
        # The share of its slot's events that has left the risk set by each step.
        self.step_gone = (np.arange(len(slot)) - (np.cumsum(counts) - counts)[slot]) / counts[slot]

    def __len__(self) -> int:
        return len(self.time)

    def leave_of(self, rows: Ints) -> Ints:
        return self.bins.index[rows] >> 1

    @cached_property
    def closings(self) -> Ints:
        """For each stratum, the slot just past its last."""
        return np.append(self.openings[1:], self.size)

    def sums(self, risk: Floats, x: Floats | None = None) -> tuple[Floats, Floats]:
        """For each slot, the total of `risk` (times each row of `x`) over those at risk, and over its events."""
        binned = self.bins.total(risk) if x is None else self.bins.totals(x, risk)
        dying = binned[..., ::2]
        change = dying + binned[..., 1::2]
        if self._entries is not None:
            change -= self._entries.total(risk) if x is None else self._entries.totals(x, risk)
        return self._from_the_end(change), dying

    def exposure(self, amount: Floats, relief: Floats | None = None) -> Floats:
        """For each row, the total of a slot's `amount` over its time at risk, less `relief` at its own event."""
        running = self.running(amount)
        by_bin = running.repeat(2)
        if relief is not None:
            by_bin[::2] -= relief
        total = by_bin.take(self.bins.index, mode="clip")
        if self.enter is not None:
            total -= running.take(self.enter, mode="clip")
        return total

    # Both cumulative sums return to zero at each opening slot. Differencing one long sum instead would lose
    # a small stratum in the rounding error of a large one.

    def running(self, amount: Floats) -> Floats:
        """Cumulative sums within each stratum of an amount that is zero in the opening slots."""
        if len(self.openings) == 1:
            return amount.cumsum(axis=-1)
        amount = amount.copy()
        amount[..., self.openings[1:]] = -np.add.reduceat(amount, self.openings, axis=-1)[..., :-1]
        total = amount.cumsum(axis=-1)
        return total - total[..., self.openings].take(self.slot_stratum, axis=-1)

    def _from_the_end(self, change: Floats) -> Floats:
        if len(self.openings) > 1:
            change[..., self.openings] = 0
            change[..., self.openings] = -np.add.reduceat(change, self.openings, axis=-1)
        backwards = change[..., ::-1]
        backwards.cumsum(axis=-1, out=backwards)
        if len(self.openings) > 1:
            last = self.openings[-1]
            change[..., :last] -= change[..., self.openings[1:]].take(self.slot_stratum[:last], axis=-1)
        return change
