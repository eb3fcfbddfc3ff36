"""Workbooks. Cells become the text that a CSV export would hold, without its rounding."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from survreport.data import arrow
from survreport.data.inputs import Input
from survreport.data.readers.header import header_score, locate
from survreport.data.table import Column, Origin, Table
from survreport.errors import InputError
from survreport.study import limits
from survreport.study.codes import Codes, listing, quoted

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
# A formula's cell with no value after it. One whose result is empty text has the type `str`.
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def read_excel(source: Input, wanted: Collection[str] | None, sheet: str | None) -> Table:
    try:
        if source.content.startswith(b"PK"):
            _check_archive(source)
        name, header_row, rows = _choose_sheet(source, wanted, sheet)
        uncalculated = _uncalculated(source, name) if source.content.startswith(b"PK") else []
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
    origin = Origin(f"{source.name}, sheet {quoted(name)}")
    header = [_text(cell) for cell in rows[header_row]]
    numbers = [number for number in range(header_row + 1, len(rows)) if any(map(_text, rows[number]))]
    lines, filled = np.array(numbers, np.intp) + 1, [rows[number] for number in numbers]
    positions = locate(origin.file, header, wanted)
    faults = [
        f"{origin.places(np.array(at))}: column {quoted(header[position])} has a formula that was never calculated, "
        "so it has no value. Open the workbook in a spreadsheet program and save it."
        for position in dict.fromkeys(positions.values())
        if (at := [row for column, row in uncalculated if column == position + 1 and row > header_row + 1])
    ]
    if faults:
        raise InputError(*faults)
    columns = {
        wanted_name: Column(header[position], _cells([row[position] for row in filled]), lines, origin)
        for wanted_name, position in positions.items()
    }
    return Table(columns, lines, origin, tuple(header))


def _check_archive(source: Input) -> None:
    with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            raise InputError(f"{source.name}: this is a zip archive, not a workbook. Unpack it first.")
        if sum(part.file_size for part in archive.infolist()) > limits.FILE_BYTES:
            raise InputError(f"{source.name}: the unpacked size is limited to {limits.FILE_BYTES:,} bytes.")
        for part in archive.infolist():
            if part.flag_bits & 1:
                raise InputError(f"{source.name}: the file is encrypted. Save a copy without a password.")
            with archive.open(part) as content:
                extent = _EXTENT.search(content.read(4096))
            # One stray cell in a far corner makes the reader allocate all that lies before it.
            if extent and _column_number(extent[1]) * int(extent[2]) > limits.SHEET_CELLS:
                raise InputError(
                    f"{source.name}: a sheet reaches cell {(extent[1] + extent[2]).decode()}, and the limit is "
                    f"{limits.SHEET_CELLS:,} cells. Delete the unused rows and columns, or save the data as CSV."
                )


def _uncalculated(source: Input, sheet: str) -> list[tuple[int, int]]:
    """The column and row of each formula that a program wrote without its value. The library gives empty cells."""
    with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        parts = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        if not set(parts) <= set(archive.namelist()):
            return []
        book, links = (ElementTree.fromstring(archive.read(part)) for part in parts)
        named = [each.attrib for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet]
        keys = [value for attributes in named for key, value in attributes.items() if key.endswith("}id")]
        targets = tuple(link.attrib["Target"].lstrip("/") for link in links if link.get("Id") in keys)
        content = b"".join(archive.read(part) for part in archive.namelist() if part.endswith(targets))
    cells = _UNCALCULATED.findall(content) if b"</f>" in content else []
    return [(_column_number(letters), int(row)) for letters, row in cells]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _choose_sheet(source: Input, wanted: Collection[str] | None, sheet: str | None) -> tuple[str, int, list[list[Any]]]:
    """The sheet's name, the position of its header, and its rows."""
    book, file = CalamineWorkbook.from_filelike(io.BytesIO(source.content)), source.name
    # The library cannot list the merged cells of OpenDocument files, which state their type first.
    has_merges = b"opendocument" not in source.content[:200]
    names = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if sheet:
        position = Codes(names).position(sheet)
        if position is None:
            raise InputError(f"{file}: there is no sheet {quoted(sheet)}. Set `sheet` to one of {listing(names)}.")
        names = [names[position]]
    found = []
    for name in names:
        cells = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        top = cells.to_python(skip_empty_area=False, nrows=limits.HEADER_LINES)
        merges = cells.merged_cell_ranges if has_merges else []
        _fill_down(top, merges, 0)
        scores = [header_score([_text(cell) for cell in row], wanted) for row in top]
        if scores and max(scores)[2]:
            found.append((max(scores)[0], name, scores.index(max(scores)), top, merges, cells))
    if not found:
        raise InputError(f"{file}: no sheet has a row that names the columns. Is the workbook empty?")
    best = [each for each in found if each[0] == max(other[0] for other in found)]
    if len(best) > 1:
        raise InputError(
            f"{file}: the data could be on {listing(each[1] for each in best)}. Save one as a file of its own; "
            "a study can also choose it with `sheet`, and `init` with --sheet."
        )
    _, name, header_row, top, merges, cells = best[0]
    rows: list[list[Any]] = cells.to_python(skip_empty_area=False, preserve_errors=True)
    rows[header_row] = top[header_row]
    _fill_down(rows, merges, header_row + 1)
    return name, header_row, rows


def _fill_down(rows: list[list[Any]], merges: list[tuple[tuple[int, int], tuple[int, int]]], start: int) -> None:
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
        # A number cell of 1.234 must not be taken for a typed 1.234, whose point may group thousands.
        return re.sub(r"^(-?\d{1,3}\.\d{3})$", r"\g<1>0", repr(value).removesuffix(".0"))
    return value.value if isinstance(value, CellError) else str(value).strip()
