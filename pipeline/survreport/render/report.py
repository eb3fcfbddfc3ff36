"""Writes a run's report in each format, and its tables and figures singly."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Literal

from lxml import html

from survreport.render.compose import compose
from survreport.render.document import Document, Figure, Row, Table
from survreport.render.drawing.canvas import Canvas
from survreport.render.numbers import MINUS
from survreport.render.own_files import OwnFiles
from survreport.render.page import data_url, lay_out
from survreport.render.pdf import write_pdf
from survreport.render.tables import write_csv
from survreport.results import Results
from survreport.results.run import RunInfo

Format = Literal["svg", "png"]


def write_report(
    results: Results,
    run: RunInfo,
    folder: Path,
    formats: Collection[str],
    executor: Executor,
    own: OwnFiles,
    further: Mapping[str, Results] | None = None,
) -> None:
    def paint(canvas: Canvas, format: Format = "svg") -> Future[bytes]:
        return executor.submit(_paint, canvas, format)

    document, settings = compose(results, run, own, further), results.study.report
    canvases = {f"figure:{position}": canvas for position, canvas in enumerate(document.drawings)}
    addresses = {canvas: address for address, canvas in canvases.items()}
    # The PDF takes longest, so what it waits for is painted first, and the rest while it is laid out.
    strips = {address: list(map(paint, canvas.strips())) for address, canvas in canvases.items() if "pdf" in formats}
    svgs = {at: strips[at][0] if strips and not canvas.breaks else paint(canvas) for at, canvas in canvases.items()}
    pngs = {canvas: paint(canvas, "png") for canvas in document.drawings if "docx" in formats}
    page = lay_out(document, settings, run, own.templates.get("style.css", ""), addresses.__getitem__)
    _write_tables(document, folder / "tables")
    if "pdf" in formats:
        write_pdf(page, strips, folder / "report.pdf")
    if "docx" in formats:
        from survreport.render.word import write_word

        write_word(document, lambda canvas: pngs[canvas].result(), settings, run, folder / "report.docx")
    pictures = {address: svg.result() for address, svg in svgs.items()}
    _write_figures(document, lambda canvas: pictures[addresses[canvas]], folder / "figures")
    if "html" in formats:
        _write_html(page, pictures, folder / "report.html")


def _paint(canvas: Canvas, format: Format) -> bytes:
    """Imports matplotlib's figures only where the painting is done."""
    from survreport.render.drawing.painting import paint

    return paint(canvas, format)


def _write_html(page: html.HtmlElement, pictures: Mapping[str, bytes], path: Path) -> None:
    for image in page.iter("img"):
        if svg := pictures.get(image.get("src")):
            image.set("src", data_url("image/svg+xml", svg))
    path.write_text(html.tostring(page, encoding="unicode", doctype="<!DOCTYPE html>"), encoding="utf-8")


def _write_figures(document: Document, svg: Callable[[Canvas], bytes], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for figure in document.figures:
        if figure.number and isinstance(figure.picture, Canvas):
            (folder / f"{_file_stem(figure)}.svg").write_bytes(svg(figure.picture))


def _write_tables(document: Document, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for table in document.tables:
        if table.number:
            # The byte-order mark tells Excel that the file is UTF-8.
            write_csv(map(_cells, table.rows), folder / f"{_file_stem(table)}.csv", "utf-8-sig")


def _cells(row: Row) -> Iterator[str]:
    for cell in row.cells:
        shown = str(cell.text)
        yield shown.replace(MINUS, "-") if re.fullmatch(rf"{MINUS}[\d,.]+%?", shown) else shown
        yield from [""] * (cell.columns - 1)


def _file_stem(block: Table | Figure) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "-", re.sub("^(table|figure)-", "", block.id))
    return f"{int(block.number):02}-{name[:50]}"
