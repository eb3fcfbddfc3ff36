"""The rendered page as a Word document, with real headings, lists and tables."""

import base64
import io
import re
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_BREAK
from docx.oxml.ns import qn
from docx.shared import Emu, Length, Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph
from lxml.html import HtmlElement

from survreport.render.word_styles import add_field, new_document, tag
from survreport.results.run import RunInfo
from survreport.study.report import Report

PARAGRAPH_STYLES = {
    "h1": "Title",
    "h2": "Heading 1",
    "h3": "Heading 2",
    "h4": "Heading 3",
    "p": "Normal",
    "pre": "Code",
    "caption": "Caption",
    "figcaption": "Figure Caption",
    "dt": "Heading 3",
    "dd": "Normal",
}
CLASS_STYLES = {"note": "Note", "kicker": "Note", "byline": "Note", "lead": "Lead", "box-title": "Heading 3"}
TALLEST_PICTURE = Pt(600)


def write_word(
    page: HtmlElement, pictures: Mapping[str, Future[bytes]], report: Report, run: RunInfo, path: Path
) -> None:
    """`pictures` holds the PNG for each `src` in the page."""
    document = new_document(report, run)
    document.core_properties.title = page.findtext(".//title")[:255]
    Writer(document, pictures).block(page.body)
    document.save(str(path))


class Writer:
    def __init__(self, document: docx.document.Document, pictures: Mapping[str, Future[bytes]]) -> None:
        self.document = document
        self.pictures = pictures
        # Finding a style by its name is slow, and each cell of a table needs one.
        self.styles = {style.name: style.style_id for style in document.styles}
        page = document.sections[0]
        self.width = Emu((page.page_width or 0) - (page.left_margin or 0) - (page.right_margin or 0))

    def block(self, element: HtmlElement) -> None:
        if element.tag in ("script", "style") or not isinstance(element.tag, str) or "screen" in element.classes:
            return
        if element.tag == "nav":
            self.contents(element)
        elif element.tag == "table":
            self.table(element)
        elif element.tag == "img":
            self.picture(element)
        elif element.tag == "li":
            _write_text(self.paragraph("List Bullet"), element)
        elif element.tag in PARAGRAPH_STYLES or (element.text or "").strip():
            by_class = (CLASS_STYLES[name] for name in element.classes if name in CLASS_STYLES)
            _write_text(self.paragraph(next(by_class, PARAGRAPH_STYLES.get(element.tag, "Normal"))), element)
        else:
            for child in element:
                self.block(child)

    def paragraph(self, style: str, cell: _Cell | None = None) -> Paragraph:
        paragraph = cell.paragraphs[0] if cell else self.document.add_paragraph()
        paragraph._p.style = self.styles[style]
        return paragraph

    def contents(self, nav: HtmlElement) -> None:
        """A table-of-contents field. It lists the sections until Word updates it with page numbers."""
        title = self.paragraph("TOC Heading")
        title.paragraph_format.page_break_before = True
        _write_text(title, nav[0])
        entries = self.paragraph("Normal")
        add_field(entries, r'TOC \o "1-2" \h', "\n".join(map(text_of, nav.xpath("ol/li/a"))))

    def picture(self, image: HtmlElement) -> None:
        source = image.get("src", "")
        if source not in self.pictures and not source.startswith(("data:image/png", "data:image/jpeg")):
            return
        content = (
            self.pictures[source].result() if source in self.pictures else base64.b64decode(source.partition(",")[2])
        )
        shape = self.paragraph("Figure").add_run().add_picture(io.BytesIO(content))
        tallest = Pt(36) if "logo" in image.classes else TALLEST_PICTURE
        scale = min(self.width / shape.width, tallest / shape.height, 1)
        shape.width, shape.height = Emu(int(shape.width * scale)), Emu(int(shape.height * scale))
        shape._inline.docPr.set("descr", image.get("alt", ""))

    def table(self, element: HtmlElement) -> None:
        for caption in element.iter("caption"):
            self.block(caption)
        rows = [row.xpath("th | td") for row in element.iter("tr")]
        widths = _column_widths(rows, self.width)
        table = self.document.add_table(0, len(widths), "Report Table")
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for sources in filter(None, rows):
            row = table.add_row()
            heading = sources[0].getparent().getparent().tag == "thead"
            row._tr.get_or_add_trPr().extend([tag("w:cantSplit"), *([tag("w:tblHeader")] if heading else [])])
            cells = iter(row.cells)
            for source in sources:
                cell = next(cells)
                for _ in range(int(source.get("colspan", 1)) - 1):
                    cell._tc.grid_span += 1
                    row._tr.remove(next(cells)._tc)
                self.cell(cell, source, heading, keep=len(rows) < 16 and sources is not rows[-1])
        if element.getparent().getnext() is None:
            self.paragraph("Table Text")

    def cell(self, cell: _Cell, source: HtmlElement, heading: bool, keep: bool) -> None:
        row = source.getparent()
        paragraph = self.paragraph("Table Heading" if heading or "group" in row.classes else "Table Text", cell)
        _write_text(paragraph, source)
        if keep:
            paragraph.paragraph_format.keep_with_next = True
        if source is row[0]:
            if "indent" in row.classes:
                paragraph.paragraph_format.left_indent = Pt(8)
        elif not ("text" in source.classes or "prose" in next(row.iterancestors("table")).classes):
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT


def _write_text(paragraph: Paragraph, element: HtmlElement, within: tuple[str, ...] = ()) -> None:
    def add(text: str | None, tags: tuple[str, ...]) -> None:
        if text and "pre" not in tags:
            text = re.sub(r"[ \t\n]+", " ", text)
            written = paragraph._p.findall(f".//{qn('w:t')}")
            text = text if written and not written[-1].text.endswith(" ") else text.lstrip(" ")
        if text:
            font = paragraph.add_run(text).font
            for name, tagged in (("bold", "strong"), ("italic", "em"), ("subscript", "sub"), ("superscript", "sup")):
                if tagged in tags:
                    setattr(font, name, True)

    if element.tag == "br":
        paragraph.add_run().add_break(WD_BREAK.LINE)
    is_label = "number" in element.get("class", "").split() and within[-1:] in (("caption",), ("figcaption",))
    tags = (*within, "strong" if is_label else element.tag)
    add(element.text if isinstance(element.tag, str) else None, tags)
    for child in element:
        _write_text(paragraph, child, tags)
        add(child.tail, tags)


def _column_widths(rows: list[list[HtmlElement]], total: int) -> list[Length]:
    """Shares that grow with each column's longest text, less than in proportion so that long text wraps."""
    needs = [4.0] * max((sum(int(cell.get("colspan", 1)) for cell in row) for row in rows), default=1)
    for position, row in enumerate(rows):
        if len(row) == len(needs):
            for column, cell in enumerate(row):
                text = text_of(cell)
                length = len(text) if position else 1.3 * max(map(len, text.split()), default=0)
                needs[column] = max(needs[column], 3 + min(length, 22 + length / 5))
    return [Emu(int(total * need / sum(needs))) for need in needs]


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())
