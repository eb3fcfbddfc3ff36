"""Writes a run's report in each format, and its tables and figures singly."""

import base64
import re
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Literal

from lxml import html

from survreport.render.drawing.canvas import Canvas
from survreport.render.numbers import MINUS
from survreport.render.outline import text_of
from survreport.render.own_files import OwnFiles
from survreport.render.page import render_page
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
) -> None:
    canvases: dict[str, Canvas] = {}

    def place(canvas: Canvas) -> str:
        canvases[address := f"figure:{len(canvases)}"] = canvas
        return address

    def paint(canvas: Canvas, format: Format = "svg") -> Future[bytes]:
        return executor.submit(_paint, canvas, format)

    page = render_page(results, run, own.templates, _data_url("image/png", own.logo) if own.logo else "", place)
    # The PDF takes longest, so what it waits for is painted first, and the rest while it is laid out.
    strips = {address: list(map(paint, canvas.strips())) for address, canvas in canvases.items() if "pdf" in formats}
    svgs = {at: strips[at][0] if strips and not canvas.breaks else paint(canvas) for at, canvas in canvases.items()}
    pngs = {address: paint(canvas, "png") for address, canvas in canvases.items() if "docx" in formats}
    _write_tables(page, folder / "tables")
    if "pdf" in formats:
        write_pdf(page, strips, folder / "report.pdf")
    if "docx" in formats:
        from survreport.render.word import write_word

        write_word(page, pngs, results.study.report, run, folder / "report.docx")
    pictures = {address: svg.result() for address, svg in svgs.items()}
    _write_figures(page, pictures, folder / "figures")
    if "html" in formats:
        _write_html(page, pictures, folder / "report.html")


def _paint(canvas: Canvas, format: Format) -> bytes:
    """Imports matplotlib only where the painting is done."""
    from survreport.render.drawing.painting import paint

    return paint(canvas, format)


def _write_html(page: html.HtmlElement, pictures: Mapping[str, bytes], path: Path) -> None:
    for image in page.iter("img"):
        if svg := pictures.get(image.get("src")):
            image.set("src", _data_url("image/svg+xml", svg))
    path.write_text(html.tostring(page, encoding="unicode", doctype="<!DOCTYPE html>"), encoding="utf-8")


def _write_figures(page: html.HtmlElement, pictures: Mapping[str, bytes], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for image in page.xpath("//figure[@data-number]//img"):
        if svg := pictures.get(image.get("src")):
            (folder / f"{_file_stem(next(image.iterancestors('figure')))}.svg").write_bytes(svg)


def _write_tables(page: html.HtmlElement, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for table in page.xpath("//table[@data-number]"):
        # The byte-order mark tells Excel that the file is UTF-8.
        write_csv(map(_cells, table.iter("tr")), folder / f"{_file_stem(table)}.csv", "utf-8-sig")


def _cells(row: html.HtmlElement) -> Iterator[str]:
    for cell in row.xpath("th | td"):
        text = text_of(cell)
        yield text.replace(MINUS, "-") if re.fullmatch(rf"{MINUS}[\d,.]+%?", text) else text
        yield from [""] * (int(cell.get("colspan", 1)) - 1)


def _file_stem(element: html.HtmlElement) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "-", element.get("id").removeprefix(f"{element.tag}-"))
    return f"{int(element.get('data-number')):02}-{name[:50]}"


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
