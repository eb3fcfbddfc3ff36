"""Cells as numbers, in the spellings that people use. One that could be two numbers is refused."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from survreport.arrays import Flags, Floats
from survreport.data import arrow
from survreport.data.table import Column, Mark
from survreport.study import limits
from survreport.study.codes import Codes, as_number

_SAMPLE_ROWS = 2_000
_GAP = "[ '’\u00a0\u202f]"
_SPELLING: dict[Mark, str] = {
    mark: rf"^[+-]?((\d+|[1-9]\d{{0,2}}(({group}\d{{3}})+|({_GAP}\d{{3}})+))({point}\d*)?|{point}\d+)([eE][+-]?\d+)?$"
    for mark, point, group in (("point", r"\.", ","), ("comma", ",", r"\."))
}  # type: ignore[misc]


def decimal_mark(columns: Iterable[Column]) -> Mark | None:
    """The file's mark, if its first rows have numbers that fit only one, and none that fit only the other."""
    samples = [column.cells[:_SAMPLE_ROWS] for column in columns if column.is_text]
    if not samples:
        return None
    texts = pc.utf8_trim_whitespace(pa.concat_arrays(samples).unique())
    point, comma = _fits(texts, "point"), _fits(texts, "comma")
    shows_point, shows_comma = (point & ~comma).any(), (comma & ~point).any()
    return None if shows_point == shows_comma else "point" if shows_point else "comma"


def read_numbers(column: Column, missing: Codes, faults: list[str]) -> Floats:
    """NaN where a value is missing or at fault."""
    values = _plain_numbers(column)
    if values is None:
        values = _spelt_numbers(column, missing, faults)
    for code in map(as_number, missing.codes):
        if code is not None:
            values[values == code] = np.nan
    huge = np.abs(values) > limits.MAGNITUDE
    faults += column.fault(huge, f"the limit is {limits.MAGNITUDE:g}. Correct it, or list it under `missing`.")
    values[huge] = np.nan
    # Minus zero would hash apart from zero.
    values += 0.0
    return values


def _plain_numbers(column: Column) -> Floats | None:
    if column.is_text and not _takes_point(column):
        return None
    try:
        # A failing cast is slow, so a few rows go first.
        column.cells[:_SAMPLE_ROWS].cast(pa.float64(), safe=False)
        return arrow.to_numpy(column.cells, np.float64, np.nan)
    except pa.ArrowInvalid:
        return None


def _takes_point(column: Column) -> bool:
    return column.origin.decimal == "point" or not (column.origin.decimal or column.origin.semicolons)


def _spelt_numbers(column: Column, missing: Codes, faults: list[str]) -> Floats:
    texts = pc.replace_substring(column.distinct[0], "−", "-")
    point, comma = _read(texts, "point"), _read(texts, "comma")
    is_point, is_comma = ~np.isnan(point), ~np.isnan(comma)
    only_point, only_comma = is_point & ~is_comma, is_comma & ~is_point
    words = np.flatnonzero(~is_point & ~is_comma)
    unread = np.zeros(len(texts), bool)
    unread[words] = [text not in missing for text in arrow.take(texts, words).to_pylist()]
    faults += column.fault(
        column.spread(unread, bool), "this is not a number. Correct it, or list it under `missing` if it is unknown."
    )
    two_ways = is_point & is_comma & (point != comma)
    if only_point.any() == only_comma.any():
        mark = None if only_point.any() else column.origin.decimal
    else:
        mark = "point" if only_point.any() else "comma"
    if mark is None and only_point.any():
        rarer = min(column.spread(only_comma, bool), column.spread(only_point, bool), key=np.count_nonzero)
        faults += column.fault(rarer, "the column mixes decimal points and commas. Use one of them.")
    elif mark is None:
        if _takes_point(column):
            two_ways &= arrow.flags(pc.match_substring(texts, ","))
        faults += column.fault(
            column.spread(two_ways, bool),
            "the mark could separate decimals or thousands. Set `decimal: point` or `decimal: comma` for this file.",
        )
    return column.spread(comma if mark == "comma" else point, np.float64)


def _fits(texts: pa.Array, mark: Mark) -> Flags:
    return arrow.flags(pc.match_substring_regex(texts, _SPELLING[mark]))


def _read(texts: pa.Array, mark: Mark) -> Floats:
    fitting = np.flatnonzero(_fits(texts, mark))
    grouping = "," if mark == "point" else r"\."
    bare = pc.replace_substring_regex(arrow.take(texts, fitting), rf"{grouping}|{_GAP}|^\+", "")
    values = np.full(len(texts), np.nan)
    values[fitting] = arrow.to_numpy(pc.replace_substring(bare, ",", "."), np.float64)
    return values
