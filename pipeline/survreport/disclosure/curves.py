"""The times at which a released curve has a point: round ones, with more than the threshold of events between them.

A run stores no count for each step. But each step is at least one event, and at least its size times the number who
are still at risk at the next time that is counted. Those bounds hold for a curve that was thinned, too.
"""

import math
from bisect import bisect_left, insort
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Floats
from survreport.disclosure.heights import Heights, Risk
from survreport.disclosure.rounding import to_figures
from survreport.results import Results, Series, at_time
from survreport.results.figures import STEPS_IN_DETAIL

# A figure's coordinates have five figures.
STORED_FIGURES, STORED_ERROR = 5, 1e-5
EVENTS_TO_A_CELL, MOST_CELLS = 2, 100


@dataclass(frozen=True, eq=False)
class Course:
    """One group's observed curve. `at_risk` holds the true numbers at the ticks and the report times.

    It had at most `most_steps`, and each that is stored holds `least_events`.
    `falls` says that the series holds the complement of the risk.
    """

    results: Results
    heights: Heights
    series: Series
    falls: bool
    at_risk: Mapping[float, float]
    most_steps: float
    least_events: int = 1

    @cached_property
    def start(self) -> float:
        """The last multiple of the axis's step that is not after the first entry, which is one subject's."""
        ticks, first = self.results.description.ticks, self.series.x[0]
        step = ticks[1] - ticks[0] if ticks[1:] else 0
        return at_time(ticks[0] + step * math.floor((first - ticks[0]) / step + STORED_ERROR)) if step else 0.0

    @cached_property
    def knots(self) -> list[float]:
        """Page one's time comes first, then the other report times, then the curve's end, then the grid."""
        knots, times, key_time = [self.start], self.results.description.times, self.results.answer.time
        for time in (*([key_time] if key_time else []), *times):
            self._add(knots, at_time(time), may_be_flat=True)
        for time in reversed(self._grid):
            if time <= knots[-1] or self._add(knots, time, may_be_flat=True):
                break
        for time in self._grid:
            self._add(knots, time, may_be_flat=False)
        return knots

    def reaches(self, time: float) -> bool:
        """Whether more than the threshold are known to be at risk."""
        design, threshold = self.results.design, self.heights.rounding.threshold
        if to_figures(time, STORED_FIGURES) > self.series.x[-1]:
            return False
        if design.has_entry:
            before = max((known for known in self.at_risk if known <= time), default=None)
            return before is not None and min(self.at_risk[before], self._at_risk_next(time)) > threshold
        to_come = 0 if design.recurrent or self.results.study.multistate else self.events(time, math.inf)
        return max(self._at_risk_next(time), to_come) > threshold

    def events(self, after: float, until: float) -> float:
        """At least so many came between these times."""
        return max(self._events_by[self._position(until)] - self._events_by[self._position_beyond(after)], 0)

    def _is_flat(self, start: float, end: float) -> bool:
        return bool(self._events_by[self._position_beyond(end)] == self._events_by[self._position(start)])

    def _position_beyond(self, time: float) -> int:
        """The first point with every event up to this time. A line or a thinned step may hold some on each side."""
        position = self._position(time)
        is_on_a_point = time <= self.start or self._times[position] == to_figures(time, STORED_FIGURES)
        is_exact = is_on_a_point or (self.series.mark == "step" and self.most_steps + 2 <= STEPS_IN_DETAIL)
        return position if is_exact else min(position + 1, len(self._times) - 1)

    def risk(self, time: float) -> Risk:
        """As it was observed."""
        if self.series.mark == "line":
            return risk_along(self.series, self.falls, time)
        return risk_at(self.series, self.falls, self._position(time))

    @cached_property
    def points(self) -> list[Risk]:
        return [self.heights.released(self.risk(time)) for time in self.knots]

    def quantile(self, probability: float) -> tuple[float, float, float]:
        """When the released curve and the edges of its band reach this risk, or NaN."""
        value, lower, upper, _ = np.array(self.points).T
        found = (_crossing(np.array(self.knots), risk, probability) for risk in (value, upper, lower))
        estimate, earliest, latest = found
        return estimate, earliest, latest

    def _add(self, knots: list[float], time: float, may_be_flat: bool) -> bool:
        place = bisect_left(knots, time)
        if time in knots or not place or not self.reaches(time):
            return False
        risk, neighbours = self.risk(time).value, knots[place - 1 : place + 1]
        if self.heights.is_extreme(risk) or not all(self._are_apart(time, other, may_be_flat) for other in neighbours):
            return False
        insort(knots, time)
        return True

    def _are_apart(self, one: float, other: float, may_be_flat: bool) -> bool:
        span, threshold = sorted((one, other)), self.heights.rounding.threshold
        step = abs(self.heights.count(self.risk(one).value) - self.heights.count(self.risk(other).value))
        return min(self.events(*span), step) > threshold or (may_be_flat and self._is_flat(*span))

    def _position(self, time: float) -> int:
        if time <= self.start:
            return 0
        return max(int(np.searchsorted(self._times, to_figures(time, STORED_FIGURES), side="right")) - 1, 0)

    def _at_risk_next(self, time: float) -> float:
        time = to_figures(time, STORED_FIGURES)
        later = [known for known in self.at_risk if to_figures(known, STORED_FIGURES) >= time]
        return self.at_risk[min(later)] if later else 0

    @cached_property
    def _times(self) -> Floats:
        return np.array(self.series.x)

    @cached_property
    def _events_by(self) -> Floats:
        design, height = self.results.design, np.array(self.series.y)
        change = np.abs(np.diff(height))
        events = (change > 0) * float(self.least_events)
        if not (design.has_entry or design.weighted):
            free = (height if self.falls else 1 - height)[:-1] if self.heights.curve == "km" else 1
            hazard = (change - STORED_ERROR * np.maximum(height[1:], height[:-1]) * 10) / np.maximum(free, STORED_ERROR)
            events = np.maximum(events, np.ceil(hazard * [self._at_risk_next(time) for time in self.series.x[1:]]))
        return np.append(0, np.cumsum(events))

    @cached_property
    def _grid(self) -> list[float]:
        """The steps of the axis, each cut into equal parts that hold two events or more on average."""
        ticks = self.results.description.ticks
        if not ticks[1:]:
            return list(ticks)
        step, span = ticks[1] - ticks[0], self.series.x[-1] - self.start
        cells = min(self._events_by[-1] / EVENTS_TO_A_CELL, MOST_CELLS)
        parts = max(parts for parts in (1, 2, 4, 10, 20) if parts == 1 or parts * span / step <= cells)
        return [at_time(self.start + step * cell / parts) for cell in range(1, int(parts * span / step + 1e-3) + 1)]


def risk_at(series: Series, falls: bool, position: int) -> Risk:
    band = (series.lower[position], series.upper[position]) if series.lower else ()
    risk = Risk(series.y[position], *band)
    return risk.complement() if falls else risk


def risk_along(series: Series, falls: bool, time: float) -> Risk:
    """On a curve that is stored as a line."""
    edges = (series.y, series.lower, series.upper) if series.lower else (series.y,)
    risk = Risk(*(float(np.interp(time, series.x, edge)) for edge in edges))
    return risk.complement() if falls else risk


def line_of(like: Series, falls: bool, times: Iterable[float], risks: Iterable[Risk]) -> Series:
    """Joined by straight lines, since steps so far apart would lag behind the curve."""
    y, lower, upper, _ = zip(*(risk.complement() if falls else risk for risk in risks), strict=True)
    band = (lower, upper) if like.lower and not np.isnan([lower, upper]).any() else ((), ())
    return Series("line", tuple(times), y, *band, level=like.level, role=like.role)


def _crossing(times: Floats, risk: Floats, probability: float) -> float:
    reached = np.flatnonzero(risk >= probability - STORED_ERROR)
    if not len(reached) or not reached[0]:
        return math.nan
    around = slice(reached[0] - 1, reached[0] + 1)
    return float(np.interp(probability, risk[around], times[around]))
