"""Files in which a row is not one subject: it stands for several, or it repeats."""

from collections.abc import Iterable

import numpy as np

from survreport.arrays import Flags, Ints
from survreport.data import arrow
from survreport.data.assembly import Reading
from survreport.data.identifiers import number_groups, repeats
from survreport.data.numbers import read_numbers
from survreport.data.table import Column, Table
from survreport.errors import InputError
from survreport.study import limits
from survreport.study.codes import Codes, loose, quoted

_NO_CODES = Codes(("",))


def expanded(reading: Reading, table: Table, name: str) -> Table:
    """One row for each subject counted. A row whose count is at fault stays, for `keep` may yet leave it out."""
    counts = read_numbers(table[name], _NO_CODES, [])
    counts = np.where((counts >= 0) & (counts % 1 == 0), counts, 1)
    if not 0 < counts.sum() <= limits.ROWS:
        raise InputError(
            f"{table.origin.file}: the counts in {quoted(name)} add up to {counts.sum():,.0f}, and a study takes 1 to "
            f"{limits.ROWS:,} rows. Check `frequency`."
        )
    reading.note("rows_counted", len(table), name)
    return table.take(np.repeat(np.arange(len(table)), counts.astype(np.intp)))


def check_counts(reading: Reading, column: Column) -> None:
    counts = read_numbers(column, _NO_CODES, [])
    reading.faults += column.fault(
        ~(counts >= 0) | (counts % 1 > 0),
        "`frequency` counts subjects, so it takes whole numbers from 0. Correct it, or leave the row out with `keep`.",
    )


def without_repeats(reading: Reading, table: Table, id_name: str, entry: str | None, used: Iterable[str]) -> Table:
    """Each subject's first row; or with `entry`, the first of those that start at the same time."""
    groups = number_groups(table[id_name], reading.missing(), reading.source.exact_ids, reading.faults)
    if entry:
        pairs = groups * len(table) + _meanings(table[entry], reading.missing())
        groups = np.where(groups < 0, -1, np.unique(pairs, return_inverse=True)[1])
    earlier = repeats(groups)
    first = np.where(earlier < 0, np.arange(len(table)), earlier)
    for name in dict.fromkeys(used):
        differs = _differs(table[name], first, reading.missing())
        if differs.any():
            reading.faults += table[name].fault(
                differs,
                f"the same subject has another value on {table.origin.place(table.lines[first[differs][0]])}, so "
                "`distinct` cannot merge the rows. Correct it, or choose one row for each subject with `keep`.",
            )
    reading.stop_at_faults()
    reading.exclude("repeated_row", table.lines[earlier >= 0])
    return table.where(earlier < 0)


def _differs(column: Column, first: Ints, missing: Codes) -> Flags:
    """Which rows have another value than the row that `first` points to."""
    if column.cells.equals(column.cells.take(arrow.from_numpy(first))):
        return np.zeros(len(column), bool)
    meanings = _meanings(column, missing)
    return meanings != meanings[first]


def _meanings(column: Column, missing: Codes) -> Ints:
    """A number for each row that is the same for all spellings of a value, and for all that are missing."""
    numbers: dict[object, int] = {}
    keys = (None if text in missing else loose(text) for text in column.texts)
    return column.spread([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
