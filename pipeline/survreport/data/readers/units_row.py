"""A row under the header that gives each column's unit, and is no subject."""

import re
from dataclasses import replace

import numpy as np

from survreport.data.table import Column, Table
from survreport.results.description import DataNote
from survreport.study.codes import as_number
from survreport.study.days import looks_like_date
from survreport.study.units import unit_named

_ROWS_SEEN = 20
_COLUMNS_SEEN = 200
# Besides the units of time: a date's layout, and the commonest measures.
_UNIT = re.compile(
    r"[dmy]{1,4}([-/. ][dmy]{1,4}){2}|%|[kcmµun]?[gml]|mmhg|[a-zµ]{1,4}/(d?l|[mµu]l|m2|m²|kg)", re.IGNORECASE
)


def without_units_row(table: Table) -> Table:
    """It has no number and no date, and names a unit above a column of them; or has only dashes, for no unit."""
    if len(table) < 2:
        return table
    columns = list(table.columns.values())[:_COLUMNS_SEEN]
    firsts = [_first(column) for column in columns]
    only_dashes = any(firsts) and not "".join(firsts).strip("-–—")
    if any(map(_is_value, firsts)) or not (only_dashes or any(map(_has_unit_on_top, columns))):
        return table
    units = {name: _first(column).strip("()[] ") for name, column in table.columns.items()}
    table = table.take(np.arange(1, len(table)))
    return replace(
        table,
        columns={name: replace(column, unit=units[name]) for name, column in table.columns.items()},
        notes=(*table.notes, DataNote("units_row", 0, table.origin.file)),
    )


def _first(column: Column) -> str:
    value = column.cells[0].as_py()
    return "" if value is None else str(value).strip()


def _is_value(text: str) -> bool:
    return as_number(text) is not None or looks_like_date(text)


def _has_unit_on_top(column: Column) -> bool:
    word = _first(column).strip("()[] ")
    below = column.take(np.arange(1, min(len(column), _ROWS_SEEN))).texts
    return bool(unit_named(word) or _UNIT.fullmatch(word)) and 2 * sum(map(_is_value, below)) >= len(below)
