"""Workbooks. Cells become the text that a CSV export would hold, without its rounding."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from survreport.data import arrow
from survreport.data.inputs import Input
from survreport.data.readers.header import Wanted, header_score, is_header, locate, two_row_header
from survreport.data.readers.typed import number_as_text
from survreport.data.readers.workbook_xml import SheetFacts, checked_archive, sheet_facts
from survreport.data.table import Column, Origin, Table
from survreport.errors import InputError
from survreport.results.description import DataNote
from survreport.study import limits
from survreport.study.codes import Codes, listing, quoted
from survreport.study.sources import DataFile

Merges = list[tuple[tuple[int, int], tuple[int, int]]]


@dataclass(frozen=True)
class _Sheet:
    name: str
    is_hidden: bool
    # How many of the study's names its header has.
    matches: int
    header: list[str]
    first_row: int
    merges: Merges
    cells: Any


def read_excel(source: Input, wanted: Wanted, options: DataFile) -> Table:
    try:
        is_archive = source.content.startswith(b"PK")
        source = checked_archive(source) if is_archive else source
        sheet, advice = _choose_sheet(source, wanted, options)
        rows = sheet.cells.to_python(skip_empty_area=False, preserve_errors=True)
        facts = sheet_facts(source, sheet.name) if is_archive else SheetFacts()
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        ValueError,
        SyntaxError,
    ) as error:
        raise InputError(f"{source.name}: cannot be read as a workbook ({error}). Save it again.") from None
    origin = Origin(f"{source.name}, sheet {quoted(sheet.name)}", counts_from_1904=facts.counts_from_1904)
    _fill_down(rows, sheet.merges, sheet.first_row)
    numbers = [number for number in range(sheet.first_row, len(rows)) if any(map(_text, rows[number]))]
    lines, filled = np.array(numbers, np.intp) + 1, [rows[number] for number in numbers]
    positions = locate(origin.file, sheet.header, wanted)
    faults = [
        f"{origin.places(np.array(at))}: column {quoted(sheet.header[position])} has a formula that was never "
        "calculated, so it has no value. Open the workbook in a spreadsheet program, recalculate it and save it."
        for position in dict.fromkeys(at for name, at in positions.items() if wanted.is_used(name))
        if (at := [row for row in facts.uncalculated.get(position + 1, ()) if row > sheet.first_row])
    ]
    if faults:
        raise InputError(*faults)
    columns = {
        name: Column(sheet.header[position], _cells([row[position] for row in filled]), lines, origin)
        for name, position in positions.items()
    }
    return Table(columns, lines, origin, tuple(sheet.header), (DataNote("sheet_read", 0, origin.file),), advice)


def _choose_sheet(source: Input, wanted: Wanted, options: DataFile) -> tuple[_Sheet, str]:
    """The sheet, and what to say if it lacks a column. A hidden sheet is often an old copy, so it must be named."""
    book, file = CalamineWorkbook.from_filelike(io.BytesIO(source.content)), source.name
    # The library cannot list the merged cells of OpenDocument files, which state their type first.
    has_merges = b"opendocument" not in source.content[:200]
    listed = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if options.sheet:
        names = [each.name for each in listed]
        position = Codes(names).position(options.sheet)
        if position is None:
            raise InputError(
                f"{file}: there is no sheet {quoted(options.sheet)}. Set `sheet` to one of {listing(names)}."
            )
        listed = [listed[position]]
    sheets = []
    for each in listed:
        cells = book.get_sheet_by_name(each.name, load_merged_cells=has_merges)
        merges = cells.merged_cell_ranges if has_merges else []
        top = cells.to_python(skip_empty_area=False, nrows=limits.HEADER_LINES)
        _fill_down(top, merges, 0)
        if found := _header([[_text(cell) for cell in row] for row in top], wanted, options.columns):
            is_hidden = each.visible != SheetVisibleEnum.Visible and not options.sheet
            sheets.append(_Sheet(each.name, is_hidden, header_score(found[0], wanted)[0], *found, merges, cells))
    visible = [sheet for sheet in sheets if not sheet.is_hidden]
    most = max((sheet.matches for sheet in visible), default=-1)
    rivals = [sheet.name for sheet in sheets if sheet.matches > most]
    advice = f" The hidden sheet {listing(rivals)} has more of the columns; to read it, name it under `sheet`." * bool(
        rivals
    )
    if not visible:
        raise InputError(
            f"{file}: no sheet has a row that names the columns, or as many columns as `columns` names. "
            f"Is the workbook empty?{advice}"
        )
    best = [sheet for sheet in visible if sheet.matches == most]
    if len(best) > 1:
        raise InputError(
            f"{file}: the data could be on {listing(sheet.name for sheet in best)}. Save one as a file of its own; "
            "a study can also choose it with `sheet`, and `init` with --sheet."
        )
    return best[0], advice


def _header(top: list[list[str]], wanted: Wanted, given: tuple[str, ...]) -> tuple[list[str], int] | None:
    """The columns' names and the position of the row below them."""
    scores = [header_score(row, Wanted(given) if given else wanted) for row in top]
    if not scores:
        return None
    found = scores.index(max(scores))
    if given and not is_header(list(filter(None, top[found])), given):
        filled = [position for position, cells in enumerate(zip(*top, strict=True)) if any(cells)]
        spare = len(top[0]) - filled[0] - len(given) if filled else -1
        return ([""] * filled[0] + list(given), 0) if spare >= 0 and filled[-1] < filled[0] + len(given) else None
    if not max(scores)[2]:
        return None
    header, last = two_row_header(top, wanted, found) or (top[found], found)
    return header, last + 1


def _fill_down(rows: list[list[Any]], merges: Merges, start: int) -> None:
    """From row `start` on, a cell that is merged down over several rows holds for each of them."""
    for (first, column), (last, _) in merges:
        if start <= first < len(rows) and column < len(rows[first]):
            for row in rows[first + 1 : last + 1]:
                row[column] = rows[first][column]


def _cells(values: list[Any]) -> pa.Array:
    if all(type(value) is float or value == "" for value in values):
        return pa.array([None if value == "" else value for value in values], pa.float64())
    return arrow.from_texts(map(_text, values))


def _text(value: Any) -> str:
    if isinstance(value, float):
        return number_as_text(value)
    return value.value if isinstance(value, CellError) else str(value).strip()
