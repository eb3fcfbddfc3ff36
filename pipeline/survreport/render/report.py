"""Writes a run's report in each format, and its tables and figures singly.

A writer imports its library when it is called, so that a run pays only for the formats that it asks for.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lxml import html

from survreport.render.compose import compose
from survreport.render.document import Document, Row
from survreport.render.drawing.canvas import Canvas
from survreport.render.exhibits import file_stem
from survreport.render.journal import write_journal_figures
from survreport.render.numbers import MINUS
from survreport.render.own_files import OwnFiles
from survreport.render.page import data_url, lay_out
from survreport.render.pdf import write_pdf
from survreport.render.pictures import Pictures
from survreport.render.tables import write_csv
from survreport.render.words import words
from survreport.report_formats import REPORT_FORMATS
from survreport.results import Results
from survreport.results.run import RunInfo
from survreport.study.report import Report


@dataclass(frozen=True)
class Edition:
    """What every format is written from."""

    document: Document
    settings: Report
    run: RunInfo
    own_style: str
    pictures: Pictures

    @cached_property
    def drawings(self) -> dict[str, Canvas]:
        """By their addresses in the page."""
        return {f"figure:{position}": canvas for position, canvas in enumerate(self.document.drawings)}

    @cached_property
    def page(self) -> html.HtmlElement:
        addresses = {canvas: address for address, canvas in self.drawings.items()}
        return lay_out(self.document, self.settings, self.run, self.own_style, addresses.__getitem__)


def write_report(
    results: Results,
    run: RunInfo,
    folder: Path,
    formats: Collection[str],
    executor: Executor,
    own: OwnFiles,
    further: Mapping[str, Results] | None = None,
) -> None:
    document, style = compose(results, run, own, further), own.templates.get("style.css", "")
    write_edition(Edition(document, results.study.report, run, style, Pictures(executor)), folder, formats)


def write_edition(edition: Edition, folder: Path, formats: Collection[str]) -> None:
    for canvas in edition.document.drawings:
        edition.pictures.start(canvas, "svg")
    for canvas in edition.document.drawings if {"docx", "rtf"} & {*formats} else ():
        edition.pictures.start(canvas, "png")
    (folder / "figures").mkdir(exist_ok=True)
    _write_tables(edition.document, folder / "tables")
    # A table's CSV file and a single figure have no header to bear the stamp.
    for name in ("tables", "figures") if edition.run.view == "dry_run" else ():
        notice = f"{edition.document.stamp}\n\n{words()['notices']['dry_run']}\n"
        (folder / name / "DRY-RUN.txt").write_text(notice, encoding="utf-8")
    for name, write in WRITERS.items():
        if name in formats:
            write(edition, folder / REPORT_FORMATS[name].file)
    for figure in edition.document.figures:
        if figure.number and isinstance(figure.picture, Canvas):
            (folder / "figures" / f"{file_stem(figure)}.svg").write_bytes(edition.pictures.svg(figure.picture))


def _pdf(edition: Edition, path: Path) -> None:
    svgs = {address: edition.pictures.start(canvas, "svg") for address, canvas in edition.drawings.items()}
    write_pdf(edition.page, svgs, path)


def _html(edition: Edition, path: Path) -> None:
    for image in edition.page.iter("img"):
        if canvas := edition.drawings.get(image.get("src")):
            image.set("src", data_url("image/svg+xml", edition.pictures.svg(canvas)))
    path.write_text(html.tostring(edition.page, encoding="unicode", doctype="<!DOCTYPE html>"), encoding="utf-8")


def _word(edition: Edition, path: Path) -> None:
    from survreport.render.word import write_word

    write_word(edition.document, edition.pictures.png, edition.settings, edition.run, path)


def _rtf(edition: Edition, path: Path) -> None:
    from survreport.render.rtf import write_rtf

    write_rtf(edition.document, edition.pictures.png, edition.settings, edition.run, path)


def _workbook(edition: Edition, path: Path) -> None:
    from survreport.render.workbook import write_workbook

    write_workbook(edition.document, edition.settings, edition.run, path)


def _figures(edition: Edition, path: Path) -> None:
    write_journal_figures(edition.document, edition.pictures, path)


# The PDF is laid out while the figures are painted, and before the HTML puts them into the page.
WRITERS: dict[str, Callable[[Edition, Path], None]] = {
    "pdf": _pdf,
    "html": _html,
    "docx": _word,
    "rtf": _rtf,
    "xlsx": _workbook,
    "figures": _figures,
}


def _write_tables(document: Document, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for table in document.tables:
        if table.number:
            # The byte-order mark tells Excel that the file is UTF-8.
            write_csv(map(_cells, table.rows), folder / f"{file_stem(table)}.csv", "utf-8-sig")


def _cells(row: Row) -> Iterator[str]:
    for cell in row.cells:
        shown = str(cell.text)
        yield shown.replace(MINUS, "-") if re.fullmatch(rf"{MINUS}[\d,.]+%?", shown) else shown
        yield from [""] * (cell.columns - 1)
