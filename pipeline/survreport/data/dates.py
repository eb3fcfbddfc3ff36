"""Cells as days since 1970. Dates that could be read in two ways are refused."""

import re
from collections.abc import Sequence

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


def read_dates(columns: Sequence[Column], spelling: str | None, missing: Codes, faults: list[str]) -> list[Floats]:
    """The columns of one file are read together, since a date in one can settle the order in all."""
    if spelling in DAY_ZERO:
        return [_read_day_numbers(column, DAY_ZERO[spelling], missing, faults) for column in columns]
    readings = [_read_both_ways(column, spelling, missing, faults) for column in columns]
    day_first, month_first, short_year = np.concatenate(readings).T
    only_day_first = np.count_nonzero(~np.isnan(day_first) & np.isnan(month_first))
    only_month_first = np.count_nonzero(np.isnan(day_first) & ~np.isnan(month_first))
    chosen = int(only_month_first > only_day_first)
    full_dates = (day_first, month_first)[chosen][short_year == 0]
    century_on = np.fmin.reduce(full_dates, initial=np.inf) + 100 * DAYS_IN["years"]
    for column, reading in zip(columns, readings, strict=True):
        days, other_way = reading[:, chosen], reading[:, 1 - chosen]
        if only_day_first or only_month_first:
            problem = "day and month are in another order than in the file's other dates. Write them all one way."
            faults += column.fault(np.isnan(days) & ~np.isnan(other_way), problem)
        else:
            faults += column.fault(np.abs(days - other_way) > 0, f"day and month could be either way. {_SET_FORMAT}")
        problem = "the year could be in either of two centuries. Write it with four digits."
        faults += column.fault((reading[:, 2] == 1) & (days >= century_on), problem)
    return [reading[:, chosen].copy() for reading in readings]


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
    days = _read_iso(column)
    return read_numbers(column, missing, faults) + zero if days is None else days


def _read_both_ways(column: Column, spelling: str | None, missing: Codes, faults: list[str]) -> Floats:
    """For each row: the date with the day first, with the month first, and whether the year is short."""
    if not (spelling or "").startswith("%Y-%d") and (days := _read_iso(column)) is not None:
        days[column.among(missing) if any(map(looks_like_date, missing.codes)) else []] = np.nan
        return np.column_stack([days, days, np.zeros(len(days))])
    absent = np.array([text in missing for text in column.texts], bool)
    by_text = [as_spelt(text, spelling) if spelling else both_ways(text) for text in column.texts]
    readings = np.array(by_text, float).reshape(-1, 3)
    readings[absent] = UNREAD
    problem = (
        f"this is not a date in the form {spelling}. Correct it or `outcome.date_format`, or list it under `missing`."
        if spelling
        else "this is not a date. Correct it, list it under `missing`, or set `outcome.date_format` "
        "(`excel`, `sas` or `stata` for their day numbers)."
    )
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
