"""Dates that are valid, and yet not the day on which anything happened."""

from collections.abc import Sequence

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.dates import is_written_as_dates
from survreport.data.table import Column
from survreport.study.codes import Codes, quoted
from survreport.study.days import DAY_ZERO
from survreport.study.units import DAYS_IN

_YEAR = DAYS_IN["years"]
# A date is out of place only if it lies this far from all the others.
_GAP = 15 * _YEAR
# Stand-ins lie from 2040 on, and a file has few different ones.
_FAR_FUTURE, _MOST_STAND_INS = 70 * _YEAR, 3


def bare_years(columns: Sequence[Column], dates: Sequence[Floats]) -> list[str]:
    """A spreadsheet takes 2015 in a date cell for its day 2015, in 1905; and 0 or 1 for the start of its calendar."""
    zero = DAY_ZERO["excel1904" if columns[0].origin.counts_from_1904 else "excel"]
    last = zero + 2100
    if not any((days <= last).any() for days in dates):
        return []
    odd = [((days >= zero + 1880) & (days <= last)) | ((days >= zero) & (days < zero + 3)) for days in dates]
    if any((~rows & (days < last + _GAP)).any() for days, rows in zip(dates, odd, strict=True)):
        return []
    problem = (
        "this is far before the other dates. A spreadsheet shows a bare year so, or a zero, in a date cell. "
        "Write the whole date, or list this one under `missing`."
    )
    return [fault for column, rows in zip(columns, odd, strict=True) for fault in column.fault(rows, problem)]


def far_stand_ins(start: Floats, end: Floats) -> Flags:
    """The rows that end on a date such as 2099-12-31. Where all dates are shifted, none stands apart from the rest."""
    far = end > max(_FAR_FUTURE, np.fmax.reduce(start, initial=-np.inf) + _GAP)
    if not far.any():
        return far
    latest = np.fmax.reduce(np.concatenate([start, end[~far]]), initial=-np.inf)
    days = np.unique(np.floor(end[far]))
    apart = np.flatnonzero(np.diff(days, prepend=latest) > _GAP)
    if not len(apart) or len(days) - apart[-1] > _MOST_STAND_INS:
        return np.zeros(len(end), bool)
    far = end >= days[apart[len(days) - apart <= _MOST_STAND_INS][0]]
    longest = np.fmax.reduce((end - start)[~far], initial=0)
    return far & (end - start > longest)


def day_numbers_from_1904(columns: Sequence[Column], has_own_dates: bool, missing: Codes) -> list[str]:
    """Under `date_format: excel`. Between day numbers alone, the day on which they start cancels out."""
    numbered = [
        each for each in columns if each.origin.counts_from_1904 and not is_written_as_dates(each, None, missing)
    ]
    if not numbered or (len(numbered) == len(columns) and not has_own_dates):
        return []
    return [
        f"{numbered[0].origin.file}: this workbook counts its days from 1904, so the day numbers in "
        f"{quoted(numbered[0].name)} would be read four years early. Set `date_format: excel1904`; or `excel1900` if "
        "they were pasted from a workbook that counts from 1900."
    ]


def zones_beside_days(columns: Sequence[Column]) -> list[str]:
    """A database gives a moment by the clock of the connection, on which it may fall on another day."""
    zoned = [column for column in columns if column.has_time_zone]
    if len(zoned) in (0, len(columns)):
        return []
    name = zoned[0].name
    return [
        f"{zoned[0].origin.file}: column {quoted(name)} has a time zone and the other dates have none, so its day "
        "would depend on the connection. Name the study's zone in `query`, "
        f"as ({name} AT TIME ZONE 'Europe/Paris') AS {name}."
    ]
