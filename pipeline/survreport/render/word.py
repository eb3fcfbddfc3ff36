"""The document for Word, with real headings, lists and tables."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Emu, Length, Pt
from docx.table import Table as WordTable
from docx.text.paragraph import Paragraph as WordParagraph

from survreport.render.document import (
    Block,
    Box,
    Document,
    Figure,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
    Text,
    strong,
    text,
)
from survreport.render.document.reading import CONTROL
from survreport.render.document.typesetting import BOLD_ROWS, column_widths, images, runs
from survreport.render.drawing.canvas import Canvas
from survreport.render.word_styles import add_field, new_document, tag
from survreport.render.words import words
from survreport.results.run import RunInfo
from survreport.study.report import Report

TAG_STYLES = {
    "h1": "Title",
    "h2": "Heading 1",
    "h4": "Heading 3",
    "dt": "Heading 3",
    "li": "List Bullet",
    "pre": "Code",
}
CLASS_STYLES = {"note": "Note", "lead": "Lead", "box-title": "Heading 3"}
FONT_SETTINGS = {"strong": "bold", "b": "bold", "em": "italic", "i": "italic", "sub": "subscript", "sup": "superscript"}
TALLEST_PICTURE, TALLEST_LOGO = Pt(600), Pt(36)
MOST_ROWS_ON_ONE_PAGE = 15


def write_word(document: Document, png: Callable[[Canvas], bytes], settings: Report, run: RunInfo, path: Path) -> None:
    writer = Writer(new_document(settings, run, document.stamp), png)
    writer.title(document)
    writer.blocks(document.page_one)
    writer.contents(document.sections)
    writer.blocks(document.body)
    writer.file.save(str(path))


class Writer:
    def __init__(self, file: docx.document.Document, png: Callable[[Canvas], bytes]) -> None:
        self.file = file
        self.png = png
        # Setting a style by its name is slow, and each cell of a table needs one.
        self.style_ids = {style.name: style.style_id for style in file.styles}
        page = file.sections[0]
        self.width = Emu((page.page_width or 0) - (page.left_margin or 0) - (page.right_margin or 0))

    def title(self, document: Document) -> None:
        self.file.core_properties.title = CONTROL.sub(" ", document.title)[:255]
        if document.logo:
            self.picture(document.logo, "Logo", TALLEST_LOGO)
        self.paragraph("Note", document.kicker)
        self.paragraph("Title", text(document.title))
        self.paragraph("Note", document.byline)

    def contents(self, sections: Iterable[Section]) -> None:
        """A table-of-contents field. It lists the sections until Word updates it with page numbers."""
        self.paragraph("TOC Heading", text(words()["outline"]["contents"])).paragraph_format.page_break_before = True
        entries = "\n".join(f"{section.number} {section.title}" for section in sections)
        add_field(self.paragraph("Normal", Text()), r'TOC \o "1-2" \h', entries)

    def blocks(self, blocks: Iterable[Block], style: str = "Normal") -> None:
        """`style` is for paragraphs that have none of their own."""
        for block in blocks:
            match block:
                case Section() | Box() | Paragraph() if "screen" in block.style.split():
                    pass
                case Section():
                    self.paragraph("Heading 1", text(f"{block.number} ", block.title))
                    self.blocks(block.blocks)
                case Heading():
                    self.paragraph("Heading 2", text(block.number and f"{block.number} ", block.text))
                case Box():
                    self.blocks(block.blocks, TAG_STYLES.get(block.tag, style))
                case Paragraph():
                    by_class = (CLASS_STYLES[name] for name in block.style.split() if name in CLASS_STYLES)
                    self.prose(next(by_class, TAG_STYLES.get(block.tag, style)), block.text)
                case Figure():
                    self.figure(block)
                case Table():
                    self.table(block)

    def prose(self, style: str, source: Text) -> None:
        """A paragraph, after any pictures that a user's template embedded in it."""
        for content, alt in images(source):
            self.picture(content, alt)
        if str(source):
            self.paragraph(style, source)

    def paragraph(self, style: str, source: Text, within: WordParagraph | None = None) -> WordParagraph:
        paragraph = within or self.file.add_paragraph()
        paragraph.paragraph_format.element.style = self.style_ids[style]
        for run, tags in runs(source, keep_space=style == "Code"):
            font = paragraph.add_run(run).font
            for name in tags:
                setattr(font, FONT_SETTINGS[name], True)
        return paragraph

    def figure(self, figure: Figure) -> None:
        if isinstance(figure.picture, Canvas):
            self.picture(self.png(figure.picture), figure.alt)
        else:
            self.prose("Normal", figure.picture)
        if figure.caption:
            self.paragraph("Figure Caption", _captioned("figure", figure))

    def picture(self, content: bytes, alt: str, tallest: Length = TALLEST_PICTURE) -> None:
        run = self.paragraph("Figure", Text()).add_run()
        shape = run.add_picture(io.BytesIO(content))
        scale = min(self.width / shape.width, tallest / shape.height, 1)
        shape.width, shape.height = Emu(int(shape.width * scale)), Emu(int(shape.height * scale))
        run.element.xpath(".//wp:docPr")[0].set("descr", CONTROL.sub(" ", alt))

    def table(self, source: Table) -> None:
        if source.caption:
            self.paragraph("Caption", _captioned("table", source))
        widths = list(map(Emu, column_widths(source.rows, self.width)))
        table = self.file.add_table(0, len(widths), "Report Table")
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for position, row in enumerate(source.rows, 1):
            keep = position < len(source.rows) <= MOST_ROWS_ON_ONE_PAGE
            self.row(table, row, position <= len(source.head), "prose" in source.style.split(), keep)
        for position, element in enumerate(self.file.element.body.xpath("w:tbl[last()]/w:tr"), 1):
            element.get_or_add_trPr().append(tag("w:cantSplit"))
            if position <= len(source.head):
                element.trPr.append(tag("w:tblHeader"))
        self.paragraph("Note" if source.note else "Table Text", source.note)

    def row(self, table: WordTable, row: Row, is_head: bool, is_prose: bool, keep: bool) -> None:
        """`keep` holds it on the page of the next row."""
        style = "Table Heading" if is_head or row.style in BOLD_ROWS else "Table Text"
        cells, column = table.add_row().cells, 0
        for source in row.cells:
            cell = cells[column].merge(cells[column + source.columns - 1]) if source.columns > 1 else cells[column]
            layout = self.paragraph(style, source.text, cell.paragraphs[0]).paragraph_format
            if keep:
                layout.keep_with_next = True
            if column == 0 and row.style == "indent":
                layout.left_indent = Pt(8)
            if column > 0 and not is_prose:
                layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            column += source.columns


def _captioned(kind: str, block: Table | Figure) -> Text:
    return text(strong(f"{words()['outline'][kind]} {block.number}. "), block.caption)
