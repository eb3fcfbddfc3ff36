"""Cells as numbers, in the spellings that people use. One that could be two numbers is refused."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from survreport.arrays import Flags, Floats
from survreport.data import arrow
from survreport.data.table import Column, Mark, Origin
from survreport.study import limits
from survreport.study.codes import Codes, as_number, narrow, quoted

_SAMPLE_ROWS, _SAMPLE_CELLS = 2_000, 1_000_000
_GAP = "[ '’\u00a0\u202f]"
_SPELLING = {
    mark: rf"^[+-]?((\d+|[1-9]\d{{0,2}}(({group}\d{{3}})+|({_GAP}\d{{3}})+))({point}\d*)?|{point}\d+)([eE][+-]?\d+)?$"
    for mark, point, group in (("point", r"\.", ","), ("comma", ",", r"\."))
}
_UNKNOWN = re.compile(
    r"missing|unknown|refused|not (known|done|recorded|available|applicable)|don.t know", re.IGNORECASE
)


def settle_marks(columns: Iterable[Column], origin: Origin, declared: Mark | None) -> dict[str, Mark]:
    """The decimal mark by which to read 1.234 and 1,234, each by its sign, where the study or the file settles it."""
    texts = [column.cells for column in columns if column.is_text]
    rows = min(_SAMPLE_ROWS, 1 + _SAMPLE_CELLS // (len(texts) or 1))
    shown = declared or _shown_mark([cells[:rows] for cells in texts])
    # Programs separate with semicolons where the comma is the decimal mark, and only there does a point group.
    if shown is None:
        return {} if origin.semicolons else {".": "point"}
    return {",": shown, ".": shown} if declared or shown == "point" or origin.semicolons else {",": shown}


def _shown_mark(samples: list[pa.Array]) -> Mark | None:
    """The one mark that some numbers need and none rule out."""
    if not samples:
        return None
    texts = pc.utf8_trim_whitespace(pa.concat_arrays(samples).unique())
    point, comma = _fits(texts, "point"), _fits(texts, "comma")
    shows_point, shows_comma = (point & ~comma).any(), (comma & ~point).any()
    return None if shows_point == shows_comma else "point" if shows_point else "comma"


def read_numbers(column: Column, missing: Codes, faults: list[str]) -> Floats:
    """NaN where a value is missing or at fault."""
    missing = column.with_labelled(missing)
    values = _plain_numbers(column, missing)
    if values is None:
        values = _spelt_numbers(column, missing, faults)
    for number in missing.numbers:
        values[values == number] = np.nan
    for code, label in column.value_labels.items():
        if _UNKNOWN.search(label):
            problem = f"the file labels it {quoted(label)}, so it is no measurement. List it under `missing`."
            faults += column.fault(values == as_number(code), problem)
    renumbered = {
        code: label for code, label in column.value_labels.items() if as_number(label) not in (None, as_number(code))
    }
    if renumbered:
        faults += column.fault(
            (column.positions(Codes(renumbered)) >= 0) & ~np.isnan(values),
            "the file labels it with another number, so either could be meant. "
            "Save the column with the numbers meant and no value labels.",
        )
    huge = np.abs(values) > limits.MAGNITUDE
    faults += column.fault(huge, f"the limit is {limits.MAGNITUDE:g}. Correct it, or list it under `missing`.")
    values[huge] = np.nan
    # Minus zero would hash apart from zero.
    values += 0.0
    return values


def outside_valid(column: Column, values: Floats, valid: tuple[float, ...]) -> list[str]:
    if not valid:
        return []
    low, high = valid
    problem = f"`valid` allows {low:.12g} to {high:.12g}. Correct it, or list it under `missing`."
    return column.fault((values < low) | (values > high), problem)


def _plain_numbers(column: Column, missing: Codes) -> Floats | None:
    """The quick way, for a column of numbers as programs write them."""
    cells = column.cells
    if column.is_text:
        if column.origin.marks.get(".") != "point":
            return None
        # A short column without gaps, as a wide file has thousands of, needs no search for them.
        if len(cells) <= _SAMPLE_ROWS and (values := _cast(cells)) is not None and not np.isinf(values).any():
            return values
        words = arrow.from_texts(missing.codes)
        if pc.is_in(cells[:_SAMPLE_ROWS], words).true_count:
            cells = pc.if_else(pc.is_in(cells, words), pa.nulls(1, pa.string())[0], cells)
    # A failing cast is slow, so a few rows go first.
    return None if len(cells) > _SAMPLE_ROWS and _cast(cells[:_SAMPLE_ROWS]) is None else _cast(cells)


def _cast(cells: pa.Array) -> Floats | None:
    try:
        return arrow.to_numpy(cells, np.float64, np.nan)
    except pa.ArrowInvalid:
        return None


def _spelt_numbers(column: Column, missing: Codes, faults: list[str]) -> Floats:
    texts = pc.replace_substring(column.distinct[0], "−", "-")
    if pc.match_substring_regex(texts, "[０-９]").true_count:
        texts = arrow.from_texts(map(narrow, texts.to_pylist()))
    point, comma = _read(texts, "point"), _read(texts, "comma")
    is_point, is_comma = ~np.isnan(point), ~np.isnan(comma)
    only_point, only_comma = is_point & ~is_comma, is_comma & ~is_point
    words = np.flatnonzero(~is_point & ~is_comma)
    unread = np.zeros(len(texts), bool)
    unread[words] = [text not in missing for text in arrow.take(texts, words).to_pylist()]
    faults += column.fault(
        column.spread(unread, bool), "this is not a number. Correct it, or list it under `missing` if it is unknown."
    )
    mark: Mark | None = "comma" if only_comma.any() else "point"
    if only_point.any() and only_comma.any():
        rarer = min(column.spread(only_comma, bool), column.spread(only_point, bool), key=np.count_nonzero)
        faults += column.fault(rarer, "the column mixes decimal points and commas. Use one of them.")
    elif not (only_point | only_comma).any() and (two_ways := is_point & (point != comma)).any():
        signs = [sign for sign in ".," if (two_ways & arrow.flags(pc.match_substring(texts, sign))).any()]
        marks = {column.origin.marks.get(sign) for sign in signs}
        mark = marks.pop() if len(marks) == 1 else None
        problem = (
            "the mark could set off decimals or thousands. Set `decimal: point` or `decimal: comma` for this file."
        )
        faults += column.fault(column.spread(two_ways & (mark is None), bool), problem)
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
