"""Columns that say which rows belong together: subjects, clusters and the keys of joins."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from survreport.arrays import Ints
from survreport.data import arrow
from survreport.data.table import Column
from survreport.study.codes import Codes, as_number, quoted


def number_groups(column: Column, missing: Codes, exact: bool, faults: list[str]) -> Ints:
    """A number for each identifier, below the count of rows; -1 where it is missing."""
    whole = _whole_numbers(column)
    if whole is not None and np.diff(np.sort(whole)).all():
        return np.arange(len(column))
    faults += column.failed_formulas(missing)
    groups = arrow.to_numpy(match_keys(column, missing, exact).dictionary_encode().indices, np.intp, -1)
    earlier = repeats(groups)
    if (earlier >= 0).any():
        texts = column.distinct[0]
        spelling = arrow.to_numpy(texts.dictionary_encode().indices, np.intp)
        if (respelt := (earlier >= 0) & (spelling != spelling[earlier])).any():
            faults += column.fault(
                column.spread(respelt, bool),
                f"it differs from {quoted(texts[int(earlier[respelt][0])].as_py())} only in letter case or zeros. "
                "Spell them alike if they are one, or set `exact_ids: true` if they are not.",
            )
    return column.spread(groups, np.intp)


def match_rows(column: Column, other: Column, missing: Codes, exact: bool) -> Ints:
    """For each row of `column`, a row of `other` with the same identifier; -1 if there is none."""
    row_of_text = np.full(len(other.distinct[0]) + 1, -1)
    row_of_text[other.distinct[1]] = np.arange(len(other))
    found = pc.index_in(match_keys(column, missing, exact), match_keys(other, missing, exact), skip_nulls=True)
    return column.spread(row_of_text[arrow.to_numpy(found, np.intp, -1)], np.intp)


def repeats(groups: Ints) -> Ints:
    """For each row, an earlier row of its group; -1 if there is none."""
    rows = np.arange(len(groups))
    first = np.empty(groups.max(initial=0) + 2, np.intp)
    first[groups[::-1]] = rows[::-1]
    return np.where((first[groups] != rows) & (groups >= 0), first[groups], -1)


def _whole_numbers(column: Column) -> Ints | None:
    try:
        column.cells[:100].cast(pa.int64())
        return None if column.cells.null_count else arrow.to_numpy(column.cells.cast(pa.int64()), np.intp)
    except pa.ArrowInvalid:
        return None


def match_keys(column: Column, missing: Codes, exact: bool) -> pa.Array:
    """For each distinct text, what identifies it, or null. 007 is 7, since a spreadsheet makes it so."""
    texts = column.distinct[0]
    if pa.types.is_floating(column.cells.type):
        # Arrow writes long whole numbers with an exponent.
        texts = arrow.from_texts(f"{float(text):.17g}" if "e+" in text else text for text in column.texts)
    folded = pc.utf8_lower(texts)
    lengths = arrow.to_numpy(pc.utf8_length(folded), np.intp)
    absent = np.zeros(len(texts), bool)
    for code in missing.codes:
        # A missing code such as 99 is meant for measurements: here it is a subject.
        if as_number(code) is None and (fits := lengths == len(code)).any():
            absent |= fits & arrow.flags(pc.starts_with(folded, code.lower()))
    if not exact:
        texts = folded
        if arrow.flags(pc.or_(pc.starts_with(folded, "0"), pc.ends_with(folded, ".0"))).any():
            texts = pc.replace_substring_regex(folded, r"^0*(\d+)(\.0)?$", r"\1")
    return arrow.take(texts, np.where(absent, -1, np.arange(len(texts)))) if absent.any() else texts
