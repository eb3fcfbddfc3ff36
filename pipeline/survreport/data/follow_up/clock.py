"""The columns that say when: as times since time zero, or as dates beside that of the start."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.assembly import Reading
from survreport.data.dates import is_written_as_dates, on_one_clock, read_dates
from survreport.data.follow_up.durations import read_times
from survreport.data.misreadings.dates import bare_years, day_numbers_from_1904
from survreport.data.numbers import read_numbers
from survreport.data.table import Column, Table
from survreport.study.days import DAY_ZERO
from survreport.study.outcome import Outcome
from survreport.study.units import DAYS_IN


@dataclass(frozen=True)
class Clock:
    """`start` and `ends` are days since 1970; without a start, `ends` are times. `entry` is always a time."""

    columns: Mapping[str, Column]
    ends: dict[str, Floats]
    start: Floats | None
    entry: Floats | None

    def first_known(self, names: Sequence[str]) -> Floats:
        end = self.ends[names[0]]
        for name in names[1:]:
            end = np.where(np.isnan(end), self.ends[name], end)
        return end

    def fault(self, rows: Flags, end: Floats, problem: str) -> list[str]:
        """The faults of these rows, each in the column from which its `end` came."""
        faults = []
        for name, values in self.ends.items() if rows.any() else ():
            faults += self.columns[name].fault(rows & (values == end), problem)
            rows = rows & (values != end)
        return faults


def read_clock(reading: Reading, table: Table, outcome: Outcome) -> Clock:
    columns = {name: table[name] for name in outcome.ends}
    if outcome.start:
        return _dated(reading, table, outcome, columns, table[outcome.start])
    ends = {name: read_times(reading, column, outcome.unit) for name, column in columns.items()}
    return Clock(
        columns, ends, None, read_times(reading, table[outcome.entry], outcome.unit) if outcome.entry else None
    )


def _dated(reading: Reading, table: Table, outcome: Outcome, ends: dict[str, Column], first: Column) -> Clock:
    columns, missing, entry = [first, *ends.values()], reading.missing(), None

    def span() -> tuple[Floats, Floats]:
        start, *others = read_dates(columns, outcome.date_format, missing, [])
        return start, np.fmax.reduce(others)

    if outcome.entry and holds_dates(reading, table[outcome.entry], outcome, span):
        columns.append(table[outcome.entry])
    elif outcome.entry:
        entry = read_times(reading, table[outcome.entry], outcome.unit)
    if outcome.date_format == "excel":
        source = reading.source
        has_own_dates = bool(outcome.cutoff or source.updates or any(rule.is_dated for rule in source.keep))
        reading.faults += day_numbers_from_1904(columns, has_own_dates, missing)
    dates = reading.dates(columns, missing)
    dates = [np.floor(days) for days in dates] if outcome.add_day else on_one_clock(dates)
    reading.faults += bare_years(columns, dates)
    start, *others = dates
    if len(others) > len(ends):
        entry = (others[-1] - start) / DAYS_IN[outcome.unit]
    return Clock(ends, dict(zip(ends, others, strict=False)), start, entry)


def holds_dates(reading: Reading, column: Column, outcome: Outcome, span: Callable[[], Sequence[Floats]]) -> bool:
    """Whether a column of times, in a study whose follow-up comes from dates, has dates too.

    Where dates are day numbers, it is read in the way that puts it within follow-up, whose ends `span` gives by row.
    """
    is_dated = is_written_as_dates(column, outcome.date_format, reading.missing())
    if is_dated or outcome.date_format not in DAY_ZERO:
        return is_dated
    (start, end), numbers = span(), read_numbers(column, reading.missing(), [])
    known = ~np.isnan(numbers + start + end)
    as_dates, as_times = (
        np.count_nonzero((days > start - DAYS_IN["years"]) & (days < end + DAYS_IN["years"]))
        for days in (numbers + DAY_ZERO[outcome.date_format], start + numbers * DAYS_IN[outcome.unit])
    )
    if 2 * min(as_dates, as_times) >= max(as_dates, as_times):
        reading.faults += column.fault(
            known,
            f"these could be {outcome.unit} since the start or {outcome.date_format} day numbers, and follow-up does "
            "not tell which. Write them as dates, such as 2020-12-31.",
        )
        reading.stop_at_faults()
    return bool(as_dates > as_times)
