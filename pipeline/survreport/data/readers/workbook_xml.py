"""What the parts of a zipped workbook say, and the library that reads its cells does not."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from survreport.data.inputs import Input
from survreport.errors import InputError
from survreport.study import limits

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
# LibreOffice can give a sheet's extent as whole rows or columns, at which the library stops.
_OPEN_EXTENT = re.compile(rb'(?<=dimension ref=")(\$?\d+:\$?\d+|\$?[A-Z]+:\$?[A-Z]+)(?=")')
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>')
_OPENING_BYTES = 4096


@dataclass(frozen=True)
class SheetFacts:
    # For each column's number, the rows of the formulas that a program wrote without calculating them.
    uncalculated: dict[int, list[int]] = field(default_factory=dict)
    counts_from_1904: bool = False


def checked_archive(source: Input) -> Input:
    """The workbook, within the limits and in a form that the library reads."""
    with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            raise InputError(f"{source.name}: this is a zip archive, not a workbook. Unpack it first.")
        if sum(part.file_size for part in archive.infolist()) > limits.FILE_BYTES:
            raise InputError(f"{source.name}: the unpacked size is limited to {limits.FILE_BYTES:,} bytes.")
        has_open_extent = False
        for part in archive.infolist():
            if part.flag_bits & 1:
                raise InputError(f"{source.name}: the file is encrypted. Save a copy without a password.")
            with archive.open(part) as content:
                opening = content.read(_OPENING_BYTES)
            has_open_extent |= bool(_OPEN_EXTENT.search(opening))
            # One stray cell in a far corner makes the reader allocate all that lies before it.
            if (extent := _EXTENT.search(opening)) and _column_number(extent[1]) * int(extent[2]) > limits.SHEET_CELLS:
                raise InputError(
                    f"{source.name}: a sheet reaches cell {(extent[1] + extent[2]).decode()}, and the limit is "
                    f"{limits.SHEET_CELLS:,} cells. Delete the unused rows and columns, or save the data as CSV."
                )
        return Input(source.name, _without_open_extents(archive)) if has_open_extent else source


def _without_open_extents(archive: zipfile.ZipFile) -> bytes:
    mended = io.BytesIO()
    with zipfile.ZipFile(mended, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            content = archive.read(name)
            copy.writestr(name, _OPEN_EXTENT.sub(b"A1", content[:_OPENING_BYTES]) + content[_OPENING_BYTES:])
    return mended.getvalue()


def sheet_facts(source: Input, sheet: str) -> SheetFacts:
    with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        parts = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        if not set(parts) <= set(archive.namelist()):
            return SheetFacts()
        book, links = (ElementTree.fromstring(archive.read(part)) for part in parts)
        named = [each.attrib for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet]
        keys = [value for attributes in named for key, value in attributes.items() if key.endswith("}id")]
        targets = tuple(link.attrib["Target"].lstrip("/") for link in links if link.get("Id") in keys)
        content = b"".join(archive.read(part) for part in archive.namelist() if part.endswith(targets))

    def is_set(element: str, flag: str) -> bool:
        return any(each.get(flag) in ("1", "true") for each in book.iterfind(f"{{*}}{element}"))

    uncalculated = _uncalculated(content, is_set("calcPr", "fullCalcOnLoad")) if b"</f>" in content else {}
    return SheetFacts(uncalculated, is_set("workbookPr", "date1904"))


def _uncalculated(sheet: bytes, awaits_calculation: bool) -> dict[int, list[int]]:
    """A program stores no value; or it stores 0 for each, and asks the spreadsheet to calculate them on opening."""
    formulas: dict[int, dict[int, bytes]] = {}
    for letters, row, attributes, value in _FORMULA.findall(sheet):
        # A result that is empty text has the type `str`.
        formulas.setdefault(_column_number(letters), {})[int(row)] = value or b"text" * (b't="str"' in attributes)
    found = {}
    for column, cells in formulas.items():
        all_stand_in = awaits_calculation and set(cells.values()) <= {b"", b"0"}
        found[column] = [row for row, value in cells.items() if all_stand_in or not value]
    return found


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
