"""A column of times in the study's unit, whether its cells are bare numbers, durations or marked as censored."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from survreport.arrays import Flags, Floats
from survreport.data import arrow
from survreport.data.assembly import Reading
from survreport.data.numbers import read_numbers
from survreport.data.table import Column
from survreport.study.codes import as_number, narrow, quoted
from survreport.study.units import DAYS_IN, TimeUnit, unit_named

_SAMPLE_ROWS = 100
_PER_SECOND = {"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
# `12 days`, `86400 s`, `36:00:00` and `1 days 12:00:00`, as databases, R, pandas and spreadsheets write them.
_DURATION = re.compile(
    r"(?:(?P<number>-?\d+(?:\.\d+)?) ?(?P<word>[a-z]+),? ?)?"
    r"(?:(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?))?"
)


def read_times(reading: Reading, column: Column, unit: TimeUnit) -> Floats:
    if unit_named(column.unit) not in (None, unit):
        reading.faults.append(
            f"{column.origin.file}: the row of units gives {quoted(column.unit)} for column {quoted(column.name)}, "
            f"and `outcome.unit` is {unit}. Correct it."
        )
    sample = column.cells.drop_null()[:_SAMPLE_ROWS].to_pylist() if column.is_text else []
    if sum(not np.isnan(_seconds(text)) for text in sample) <= sum(as_number(text) is not None for text in sample):
        return read_numbers(column, reading.missing(), reading.faults)
    times = column.spread(list(map(_seconds, column.texts)), np.float64) / round(86_400 * DAYS_IN[unit])
    is_missing = column.among(reading.missing())
    problem = (
        "this is not a duration like the column's others, such as `12 days`. Correct it, or list it under `missing`."
    )
    reading.faults += column.fault(np.isnan(times) & ~is_missing, problem)
    return np.where(is_missing, np.nan, times)


def _seconds(text: str) -> float:
    parts = _DURATION.fullmatch(text.strip().lower())
    if not parts or not parts[0]:
        return np.nan
    on_clock = 3600 * float(parts["hours"] or 0) + 60 * float(parts["minutes"] or 0) + float(parts["seconds"] or 0)
    if not parts["word"]:
        return on_clock
    if unit := unit_named(parts["word"]):
        return float(parts["number"]) * round(86_400 * DAYS_IN[unit]) + on_clock
    return float(parts["number"]) / _PER_SECOND.get(parts["word"], np.nan) + on_clock


def without_mark(column: Column, mark: str) -> tuple[Column, Flags]:
    """The bare times, and which of them had the mark before or after them."""
    if not column.is_text:
        return column, np.zeros(len(column), bool)
    texts, positions = column.distinct
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = arrow.from_texts(map(narrow, column.texts))
    sign = re.escape(narrow(mark).strip())
    bare = pc.replace_substring_regex(texts, rf"^{sign}\s*(.+)$|^(.+?)\s*{sign}$", r"\1\2")
    is_marked = column.spread(arrow.flags(pc.not_equal(bare, texts)), bool)
    return replace(column, cells=arrow.take(bare, positions)), is_marked
