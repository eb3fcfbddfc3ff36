"""Files of the same columns as one table."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from survreport.arrays import Ints
from survreport.data import arrow
from survreport.data.readers.header import check_rows
from survreport.data.readers.typed import number_as_text
from survreport.data.table import Column, Mark, Origin, Table
from survreport.errors import InputError
from survreport.results.description import DataNote
from survreport.study.codes import listing, loose, quoted


def stacked(tables: Sequence[Table], needed: Mapping[str, str]) -> Table:
    """The numbers of the rows go on from one file to the next."""
    if len(tables) == 1:
        return tables[0]
    shared = [name for name in tables[0].columns if all(name in table.columns for table in tables)]
    for table in tables:
        elsewhere = [name for name in needed if any(name in other.columns for other in tables)]
        if absent := [name for name in elsewhere if name not in table.columns]:
            raise InputError(
                f"{table.origin.file}: there is no column {listing(absent)}, which another file of `path` has. "
                f"Stacked files need the same columns; to add columns, use `join`.{table.advice}"
            )
    ends = list(itertools.accumulate((int(table.lines.max(initial=0)) for table in tables), initial=0))
    origin = Origin(
        " + ".join(table.origin.file for table in tables),
        marks=_shared_marks(tables),
        parts=tuple(zip(ends, (table.origin for table in tables), strict=False)),
        taken_as_western=any(table.origin.taken_as_western for table in tables),
        counts_from_1904=any(table.origin.counts_from_1904 for table in tables),
    )
    lines = np.concatenate([table.lines + before for table, before in zip(tables, ends, strict=False)])
    check_rows(origin.file, len(lines))
    columns = {name: _one_column([table[name] for table in tables], lines, origin) for name in shared}
    notes = [
        note for table in tables for note in (*table.notes, DataNote("file_stacked", len(table), table.origin.file))
    ]
    return Table(columns, lines, origin, tables[0].header, tuple(notes))


def _shared_marks(tables: Sequence[Table]) -> dict[str, Mark]:
    """One file's 1,234 must not be read by the decimal mark of another."""
    texts = [table.origin.marks for table in tables if any(column.is_text for column in table.columns.values())]
    marks: dict[str, Mark] = {}
    for sign, mark in (item for each in texts for item in each.items()):
        if marks.setdefault(sign, mark) != mark:
            raise InputError(
                f"{listing(table.origin.file for table in tables)}: some of these files have decimal points and "
                "some have decimal commas. Save them alike."
            )
    return {sign: mark for sign, mark in marks.items() if all(sign in each for each in texts)}


def _one_column(parts: Sequence[Column], lines: Ints, origin: Origin) -> Column:
    labels: dict[str, str] = {}
    for part in parts:
        for code, label in part.value_labels.items():
            if loose(labels.setdefault(code, label)) != loose(label):
                raise InputError(
                    f"{part.origin.file}: column {quoted(part.name)} labels {quoted(code)} as {quoted(label)}, and an "
                    f"earlier file as {quoted(labels[code])}. Give the stacked files the same codes."
                )
    kinds = {part.cells.type for part in parts}
    if len(kinds) == 1:
        cells = [part.cells for part in parts]
    elif not any(part.is_text for part in parts):
        cells = [part.cells.cast(pa.float64(), safe=False) for part in parts]
    else:
        cells = list(map(_as_text, parts))
    return replace(parts[0], cells=pa.concat_arrays(cells), lines=lines, origin=origin, value_labels=labels)


def _as_text(column: Column) -> pa.Array:
    if not pa.types.is_floating(column.cells.type):
        return column.cells.cast(pa.string())
    texts = arrow.from_texts(text and number_as_text(float(text)) for text in column.texts)
    return arrow.take(texts, column.distinct[1])
