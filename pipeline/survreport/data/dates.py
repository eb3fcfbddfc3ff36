"""Cells as days since 1970. Dates that could be read in two ways are refused."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from survreport.arrays import Floats
from survreport.data import arrow
from survreport.data.numbers import read_numbers
from survreport.data.table import Column
from survreport.study.codes import Codes
from survreport.study.days import DAY_ZERO, UNREAD, as_spelt, both_ways, looks_like_date
from survreport.study.units import DAYS_IN

_SET_FORMAT = 'Set `outcome.date_format`, such as "%d/%m/%Y" (day first) or "%m/%d/%Y" (month first).'
_DATE_CELL = re.compile(r"\d{4}-\d\d-(\d\d)")
_TYPED_DATE = re.compile(r"\d\d?[-/.]\d\d?[-/.]")
_FEWEST_DATE_CELLS = 5
_SAMPLE_ROWS = 1000
_VOTES = 50
# Past the year 9999, in any program's count.
_LAST_DAY_NUMBER = 3e6


def read_dates(
    columns: Sequence[Column], spelling: str | None, missing: Codes, faults: list[str], beside: Sequence[Column] = ()
) -> list[Floats]:
    """The columns of one file are read together, since a date in one can settle the order in all.

    If they leave it open, the columns `beside` them may settle it; those are not checked.
    """
    stand_ins = _stand_ins(missing, spelling)
    readings = [_read(column, spelling, missing, stand_ins, faults) for column in columns]
    day_first, month_first, short_year = np.concatenate(readings).T
    only_day_first, only_month_first = _votes(readings)
    if not (only_day_first or only_month_first) and (np.abs(day_first - month_first) > 0).any():
        only_day_first, only_month_first = _votes([_read(each, spelling, missing, stand_ins, []) for each in beside])
    chosen = int(only_month_first > only_day_first)
    absent = stand_ins[:, chosen] if only_day_first or only_month_first else stand_ins
    full_dates = (day_first, month_first)[chosen][short_year == 0]
    century_on = np.fmin.reduce(full_dates, initial=np.inf) + 100 * DAYS_IN["years"]
    for column, reading in zip(columns, readings, strict=True):
        reading[np.isin(np.floor(reading[:, chosen]), absent)] = UNREAD
        days, other_way = reading[:, chosen], reading[:, 1 - chosen]
        if only_day_first or only_month_first:
            problem = "day and month are in another order than in the file's other dates. Write them all one way."
            faults += column.fault(np.isnan(days) & ~np.isnan(other_way), problem)
        else:
            faults += column.fault(np.abs(days - other_way) > 0, f"day and month could be either way. {_SET_FORMAT}")
        problem = "the year could be in either of two centuries. Write it with four digits."
        faults += column.fault((reading[:, 2] == 1) & (days >= century_on), problem)
    return [reading[:, chosen].copy() for reading in readings]


def is_written_as_dates(column: Column, spelling: str | None, missing: Codes) -> bool:
    """Whether a column has dates other than day numbers."""
    return any(_look_like_dates(column, spelling, missing))


def is_mostly_dates(column: Column, spelling: str | None, missing: Codes) -> bool:
    """Whether a column that could as well hold measurements has dates. A count of 20,100,101 is none."""
    votes = list(itertools.islice(_look_like_dates(column, spelling, missing), _VOTES))
    return 2 * sum(votes) > len(votes)


def _look_like_dates(column: Column, spelling: str | None, missing: Codes) -> Iterator[bool]:
    cells = column.cells.drop_null()[:_SAMPLE_ROWS]
    spelling = None if spelling in DAY_ZERO else spelling
    sample = replace(column, cells=cells, lines=column.lines[: len(cells)])
    return (looks_like_date(text, spelling) for text in sample.texts if text not in missing)


def on_one_clock(dates: Sequence[Floats]) -> list[Floats]:
    """A time of day counts only if every column has one: else a death on the day of admission would precede it."""
    whole = [np.floor(days) for days in dates]
    timed = ((days > floor).any() or np.isnan(days).all() for days, floor in zip(dates, whole, strict=True))
    return list(dates) if all(timed) else whole


def _votes(readings: Sequence[Floats]) -> tuple[int, int]:
    """How many dates can be read only with the day first, and how many only with the month first."""
    unread = [np.isnan(reading[:, :2]).T for reading in readings]
    return sum(int((month & ~day).sum()) for day, month in unread), sum(
        int((day & ~month).sum()) for day, month in unread
    )


def _stand_ins(missing: Codes, spelling: str | None) -> Floats:
    """The day of each missing code that is a date, with the day first and with the month first."""
    days = []
    for code in missing.codes:
        is_spelt = spelling and looks_like_date(code, spelling)
        first, second, is_short = as_spelt(code, spelling) if spelling and is_spelt else both_ways(code)
        if not (np.isnan([first, second]).all() or is_short):
            days.append((second if np.isnan(first) else first, first if np.isnan(second) else second))
    if spelling in ("excel", "excel1900"):
        # Excel counts a 29 February 1900, so its numbers for earlier days are one less than other programs'.
        days += [(first - 1, second - 1) for first, second in days if first < DAY_ZERO["excel"] + 61]
    return np.floor(np.array(days, float).reshape(-1, 2))


def _read(column: Column, spelling: str | None, missing: Codes, stand_ins: Floats, faults: list[str]) -> Floats:
    """For each row: the date with the day first, with the month first, and whether the year is short."""
    missing = column.with_labelled(missing)
    if spelling in DAY_ZERO and not is_written_as_dates(column, spelling, missing):
        days: Floats | None = _read_day_numbers(column, DAY_ZERO[spelling], missing, faults)
    else:
        days = None if (spelling or "").startswith("%Y-%d") else _read_iso(column)
    if days is None:
        reading = _read_both_ways(column, spelling, missing, faults)
    else:
        reading = np.column_stack([days, days, np.zeros(len(days))])
    # A stand-in may be spelt in another order than the true dates, so it has no say in theirs.
    if len(certain := stand_ins[stand_ins[:, 0] == stand_ins[:, 1], 0]):
        reading[(np.isin(np.floor(reading[:, :2]), certain) | np.isnan(reading[:, :2])).all(axis=1)] = UNREAD
    return reading


def _read_iso(column: Column) -> Floats | None:
    if not column.is_text:
        return None
    try:
        column.cells[:100].cast(pa.timestamp("us"))
        microseconds = column.cells.cast(pa.timestamp("us")).cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    return arrow.to_numpy(microseconds, np.float64, np.nan) / 86_400e6


def _read_day_numbers(column: Column, zero: float, missing: Codes, faults: list[str]) -> Floats:
    numbers = read_numbers(column, missing, faults)
    problem = "this is too large for a day number. Write the column as dates, such as 2020-12-31."
    faults += column.fault(np.abs(numbers) > _LAST_DAY_NUMBER, problem)
    return numbers + zero


def _read_both_ways(column: Column, spelling: str | None, missing: Codes, faults: list[str]) -> Floats:
    if spelling in DAY_ZERO:
        spelling, problem = None, "this is not a date like the column's others. Correct it, or list it under `missing`."
    elif spelling:
        problem = (
            f"this is not a date in the form {spelling}. "
            "Correct it or `outcome.date_format`, or list it under `missing`."
        )
    else:
        problem = (
            "this is not a date. Correct it, list it under `missing`, or set `outcome.date_format` "
            "(`excel`, `sas` or `stata` for their day numbers)."
        )
    absent = np.array([text in missing for text in column.texts], bool)
    by_text = [as_spelt(text, spelling) if spelling else both_ways(text) for text in column.texts]
    readings = np.array(by_text, float).reshape(-1, 3)
    readings[absent] = UNREAD
    faults += column.fault(column.spread(np.isnan(readings[:, :2]).all(axis=1) & ~absent, bool), problem)
    faults += _half_converted(column)
    return column.spread(readings, np.float64)


def _half_converted(column: Column) -> list[str]:
    """A spreadsheet that expects the other order swaps day and month where it can, and leaves the rest as text."""
    cells = [_DATE_CELL.match(text) for text in column.texts]
    days = [int(cell[1]) for cell in cells if cell]
    if len(days) < _FEWEST_DATE_CELLS or not min(days) < max(days) <= 12:
        return []
    return column.fault(
        column.spread([bool(_TYPED_DATE.match(text)) for text in column.texts], bool),
        "these are text, while the other dates are date cells with no day past 12, so a spreadsheet has likely "
        "swapped their day and month. Use the original file, or import the column as text.",
    )
