"""Every table as a sheet of one Excel workbook. No cell is a formula."""

import re
from collections.abc import Iterable
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell import Cell as SheetCell
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from survreport.render.document import Document, Row, Table, Text
from survreport.render.document.reading import CONTROL
from survreport.render.document.typesetting import BOLD_ROWS, INDENTS, lines_needed
from survreport.render.exhibits import basis_lines, cited, source_line, title_and_notes
from survreport.render.lookup import Number
from survreport.render.numbers import MINUS
from survreport.render.words import words
from survreport.results.run import RunInfo
from survreport.study.report import Report

# Widths are in characters, and a line's height is in points.
WIDEST_COLUMN, NARROWEST_SHEET, LINE = 60, 70, 15
LONGEST_SHEET_NAME = 31
NUMBER = re.compile(r"-?(?P<whole>[\d,]+)(\.(?P<decimals>\d+))?(?P<percent>%?)")
PLAIN, BOLD, NOTE = Font("Calibri", 11), Font("Calibri", 11, b=True), Font("Calibri", 10, color="566070")
LINK = Font("Calibri", 11, color="14568C", u="single")
RULE = Side("thin")


def write_workbook(document: Document, settings: Report, run: RunInfo, path: Path) -> None:
    book, phrases = Workbook(), words()["outline"]
    book.properties.title = CONTROL.sub(" ", document.title)
    book.properties.creator = CONTROL.sub(" ", ", ".join(settings.authors))
    stamp = [document.stamp] if document.stamp else []
    contents = book.worksheets[0]
    contents.title = phrases["contents"]
    _set_up(contents, [16, 100], settings)
    _across(contents, [document.title, *stamp], BOLD)
    _across(contents, [str(document.byline), source_line(run), ""], NOTE)
    for table in (table for table in document.tables if table.number):
        sheet = book.create_sheet(cited(table)[:LONGEST_SHEET_NAME])
        title, notes = title_and_notes(table)
        _set_up(sheet, _widths(table), settings)
        _across(sheet, [f"{cited(table)}: {title}", *stamp], BOLD)
        _across(sheet, [". ".join(basis_lines(table)) + "."], NOTE)
        _fill(sheet, table)
        _across(sheet, [*map(str, notes), source_line(run)], NOTE)
        link = _write(contents.cell(contents.max_row + 1, 1), cited(table), LINK)
        link.hyperlink = Hyperlink(link.coordinate, location=f"'{sheet.title}'!A1")
        _write(contents.cell(link.row, 2), str(title), PLAIN)
    book.save(path)


def _set_up(sheet: Worksheet, widths: list[int], settings: Report) -> None:
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.sheet_view.showGridLines = False
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.page_setup.paperSize = sheet.PAPERSIZE_A4 if settings.paper == "a4" else sheet.PAPERSIZE_LETTER


def _widths(table: Table) -> list[int]:
    widths = [8] * max((sum(cell.columns for cell in row.cells) for row in table.rows), default=1)
    for row in (row for row in table.rows if len(row.cells) == len(widths)):
        for column, cell in enumerate(row.cells):
            widths[column] = max(widths[column], min(len(str(cell.text)) + 4, WIDEST_COLUMN))
    widths[0] += max(NARROWEST_SHEET - sum(widths), 0)
    return widths


def _widths_of(sheet: Worksheet) -> list[int]:
    return [int(column.width) for column in sheet.column_dimensions.values()]


def _across(sheet: Worksheet, paragraphs: Iterable[str], font: Font) -> None:
    """Each on a row of its own, as wide as the table."""
    widths = _widths_of(sheet)
    for paragraph in paragraphs:
        row = sheet.max_row + (sheet["A1"].value is not None)
        _write(sheet.cell(row, 1), paragraph, font)
        sheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=len(widths))
        sheet.row_dimensions[row].height = LINE * (1 + len(paragraph) // sum(widths))


def _fill(sheet: Worksheet, table: Table) -> None:
    sheet.freeze_panes = f"B{sheet.max_row + len(table.head) + 1}"
    for position, row in enumerate(table.rows, 1):
        ends_part = position in (len(table.head), len(table.rows))
        border = Border(top=RULE if position == 1 else Side(), bottom=RULE if ends_part else Side())
        _fill_row(sheet, row, border, position <= len(table.head), "prose" in table.style.split())
        sheet.row_dimensions[sheet.max_row].height = LINE * lines_needed(row, _widths_of(sheet), keep_breaks=False)


def _fill_row(sheet: Worksheet, row: Row, border: Border, is_head: bool, is_prose: bool) -> None:
    line, column = sheet.max_row + 1, 1
    for source in row.cells:
        cell = _write(sheet.cell(line, column), str(source.text), BOLD if is_head or row.style in BOLD_ROWS else PLAIN)
        _as_number(cell, source.text)
        side, indent = "left" if is_prose or column == 1 else "right", INDENTS.get(row.style, 0) * (column == 1)
        # A title across the table runs on over its empty neighbours.
        cell.alignment = Alignment(side, "bottom" if is_head else "top", wrap_text=source.columns == 1, indent=indent)
        for spanned in range(column, column + source.columns):
            sheet.cell(line, spanned).border = border
        column += source.columns


def _write(cell: SheetCell, shown: str, font: Font) -> SheetCell:
    # The file format would read _x0041_ as the letter A.
    cell.value = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", CONTROL.sub(" ", shown))
    # Text whatever it begins with, and still text after somebody has edited it.
    cell.data_type, cell.number_format = "s", "@"
    cell.font, cell.alignment = font, Alignment(vertical="top", wrap_text=True)
    return cell


def _as_number(cell: SheetCell, source: Text) -> None:
    """A result that stands alone becomes the number that the report shows. A label such as 007 stays text."""
    if len(source.parts) != 1 or not isinstance(source.parts[0], Number):
        return
    if found := NUMBER.fullmatch(source.parts[0].display.replace(MINUS, "-")):
        cell.value = float(found[0].replace(",", "").replace("%", "e-2"))
        decimals = "." + "0" * len(found["decimals"]) if found["decimals"] else ""
        cell.number_format = ("#,##0" if "," in found["whole"] else "0") + decimals + found["percent"]
