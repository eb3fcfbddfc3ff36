"""Who is at risk at each event time. Built once for a set of rows and shared by every fit on them.

Row i is at risk at t if entry_i < t <= time_i. Each stratum has one *slot* for each of its event times, after an
opening slot that holds no event, and the strata's slots are laid end to end. A row is then at risk in the slots after
the one it enters in, up to the one it leaves in, so a sum over every risk set is one cumulative sum.

Shapes: n rows, in any order; m slots; p columns. Arrays of several columns are (p, n) or (p, m).
"""

import copy
from functools import cached_property
from typing import Literal

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.cox.interval_sums import IntervalSums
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
        self.time = time
        self.event = event
        self.entry = entry
        self.strata = strata
        self.weights = weights
        self.ties = ties
        self.event_rows = np.flatnonzero(event)
        self.event_weight = event.astype(float) if weights is None else event * weights
        leave, self.enter = self._assign_slots()
        self.size = len(self.slot_time)
        # Even bins hold a slot's events and odd bins its other leavers, so that one pass adds up both.
        self.bins = Bins(2 * leave + ~event, 2 * self.size)
        self._entries = None if self.enter is None else Bins(self.enter, self.size)
        self._intervals: IntervalSums | None = None
        self._list_factors()

    def _assign_slots(self) -> tuple[Ints, Ints | None]:
        """The slot that each row leaves in and, with delayed entry, the one that it enters in."""
        event_times = np.concatenate([[-np.inf], np.unique(self.time[self.event_rows])])
        leave = np.searchsorted(event_times, self.time, side="right") - 1
        enter = None if self.entry is None else np.searchsorted(event_times, self.entry, side="right") - 1
        # A slot's key orders it by stratum, and then by the rank of its time among all event times.
        keys = np.arange(len(event_times))
        if self.strata is not None:
            offsets = self.strata * len(event_times)
            leave += offsets
            opening_keys = np.arange(self.strata.max(initial=0) + 1) * len(event_times)
            keys = np.sort(np.concatenate([opening_keys, leave[self.event_rows]]))
            keys = keys[np.diff(keys, prepend=-1) > 0]
            leave = np.searchsorted(keys, leave, side="right") - 1
            enter = None if enter is None else np.searchsorted(keys, enter + offsets, side="right") - 1
        self._event_times = event_times
        self._keys = keys
        self.slot_stratum, time_rank = np.divmod(keys, len(event_times))
        self.slot_time: Floats = event_times[time_rank]
        self.openings = np.flatnonzero(time_rank == 0)
        if enter is not None:
            # A row that meets no event would be added and taken away again, at the cost of precision.
            never_at_risk = enter == leave
            enter[never_at_risk] = leave[never_at_risk] = self.openings[self.slot_stratum[leave[never_at_risk]]]
        return leave, enter

    def _list_factors(self) -> None:
        """The partial likelihood has one factor for each slot or, under Efron's rule, for each of its d events."""
        self.slot_events = np.bincount(self.leave_of(self.event_rows), minlength=self.size)
        self.slot_weight = self.bins.total(self.event_weight)[::2]
        self.tied_slots = np.flatnonzero((self.slot_events > 1) & (self.ties == "efron"))
        self.splits_ties = len(self.tied_slots) > 0
        counts = self.slot_events if self.splits_ties else np.minimum(self.slot_events, 1)
        slot = np.repeat(np.arange(self.size), counts)
        self.factors = Bins(slot, self.size)
        self.factor_weight = self.slot_weight[slot] / counts[slot]
        first_of_slot = np.cumsum(counts) - counts
        # Efron's k / d, for k = 0 ... d - 1: how much of the tied events has left the risk set.
        self.efron_fraction = (np.arange(len(slot)) - first_of_slot[slot]) / counts[slot]

    def __len__(self) -> int:
        return len(self.time)

    def leave_of(self, rows: Ints | slice) -> Ints:
        """The last slot in which each of these rows is at risk."""
        return self.bins.index[rows] >> 1

    def enter_of_all(self) -> Ints:
        """For each row, the slot before the first in which it is at risk."""
        return self.openings[self.slot_stratum[self.leave_of(slice(None))]] if self.enter is None else self.enter

    def slot_at(self, strata: Ints | int, times: Floats, *, just_before: bool = False) -> Ints:
        """The last slot of each stratum by each time. The two arrays broadcast."""
        time_rank = np.searchsorted(self._event_times[1:], times, side="left" if just_before else "right")
        return np.searchsorted(self._keys, strata * len(self._event_times) + time_rank, side="right") - 1

    @cached_property
    def closings(self) -> Ints:
        """For each stratum, the slot just past its last."""
        return np.append(self.openings[1:], self.size)

    @cached_property
    def without_cancellation(self) -> "RiskSets":
        """The same sets with slower sums that never subtract, for risks that span many orders of magnitude."""
        careful = copy.copy(self)
        if self.enter is not None or len(self.openings) > 1:
            careful._intervals = IntervalSums(self.enter_of_all() + 1, self.leave_of(slice(None)) + 1, self.size)
        return careful

    def sums(self, risk: Floats, x: Floats | None = None) -> tuple[Floats, Floats]:
        """For each slot, the total of `risk` (times each row of `x`) over those at risk, and over its events.

        Without `x` the first is S⁽⁰⁾(t), of shape (m,). With it, it is S⁽¹⁾(t), of shape (p, m).
        """
        binned = self.bins.total(risk) if x is None else self.bins.totals(x, risk)
        of_events = binned[..., ::2]
        if self._intervals is not None:
            return self._intervals.by_position(risk if x is None else x * risk), of_events
        net_leaving = of_events + binned[..., 1::2]
        if self._entries is not None:
            net_leaving -= self._entries.total(risk) if x is None else self._entries.totals(x, risk)
        return self._from_the_end(net_leaving), of_events

    def integrate(self, increments: Floats, efron_correction: Floats | None = None) -> Floats:
        """For each row, ∫ Y_i(t) dA(t): the total of the slots' `increments` over its time at risk.

        A tied event is only partly at risk in its own slot, so it loses that slot's `efron_correction`.
        """
        if self._intervals is not None:
            total = self._intervals.by_interval(increments)
            if efron_correction is not None:
                total[self.event_rows] -= efron_correction[self.leave_of(self.event_rows)]
            return total
        cumulative = self.cumulative(increments)
        by_bin = cumulative.repeat(2)
        if efron_correction is not None:
            by_bin[::2] -= efron_correction
        total = by_bin.take(self.bins.index, mode="clip")
        if self.enter is not None:
            total -= cumulative.take(self.enter, mode="clip")
        return total

    # Both cumulative sums return to zero at each opening slot. Differencing one long sum instead would lose
    # a small stratum in the rounding error of a large one.

    def cumulative(self, increments: Floats) -> Floats:
        """Cumulative sums, within each stratum, of increments that are zero in the opening slots."""
        if len(self.openings) == 1:
            return increments.cumsum(axis=-1)
        increments = increments.copy()
        increments[..., self.openings[1:]] = -np.add.reduceat(increments, self.openings, axis=-1)[..., :-1]
        total = increments.cumsum(axis=-1)
        return total - total[..., self.openings].take(self.slot_stratum, axis=-1)

    def _from_the_end(self, change: Floats) -> Floats:
        """Cumulative sums backwards within each stratum, in place."""
        if len(self.openings) > 1:
            change[..., self.openings] = 0
            change[..., self.openings] = -np.add.reduceat(change, self.openings, axis=-1)
        backwards = change[..., ::-1]
        backwards.cumsum(axis=-1, out=backwards)
        if len(self.openings) > 1:
            last = self.openings[-1]
            change[..., :last] -= change[..., self.openings[1:]].take(self.slot_stratum[:last], axis=-1)
        return change

    def product_limit(self, hazard: Floats) -> Floats:
        """∏ (1 − hazard) up to each slot, within each stratum."""
        if len(self.openings) == 1:
            return np.cumprod(1 - hazard, axis=-1, dtype=float)
        certain = hazard >= 1
        log_survival = self.cumulative(np.log1p(-np.where(certain, 0, hazard)))
        return np.exp(log_survival) * (self.cumulative(certain.astype(float)) == 0)

    def just_before(self, values: Floats) -> Floats:
        """A step function's value before each slot. An opening slot keeps its own."""
        earlier = np.roll(values, 1, axis=-1)
        earlier[..., self.openings] = values[..., self.openings]
        return earlier
