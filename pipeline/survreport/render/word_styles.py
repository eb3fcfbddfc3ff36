"""An empty Word document in the report's style."""

from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from survreport.render.document.typesetting import PAPER_MM
from survreport.render.words import words
from survreport.results.run import RunInfo
from survreport.study.report import Report

MARGIN_MM = 20
INK, NAVY, MUTED = "1C2430", "143A5E", "566070"
# Size, bold, colour, space before and after, and whether to keep with the next paragraph.
STYLES = {
    "Normal": (9.5, False, INK, 0, 6, False),
    "Title": (19, True, NAVY, 0, 4, True),
    "Heading 1": (14, True, NAVY, 16, 5, True),
    "Heading 2": (11.5, True, NAVY, 11, 3, True),
    "Heading 3": (10, True, INK, 6, 2, True),
    "TOC Heading": (14, True, NAVY, 0, 5, True),
    "Lead": (10.5, False, INK, 4, 6, False),
    "Caption": (9, False, INK, 8, 3, True),
    "Figure": (10, False, INK, 6, 2, True),
    "Figure Caption": (9, False, INK, 0, 10, False),
    "Note": (8.5, False, MUTED, 3, 8, False),
    "Code": (9, False, INK, 0, 6, False),
    "Table Text": (8.5, False, INK, 1.5, 1.5, False),
    "Table Heading": (8.5, True, INK, 2, 2, True),
}
TABLE_STYLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
  <w:name w:val="Report Table"/>
  <w:tblPr>
    <w:tblBorders>
      <w:top w:val="single" w:sz="8" w:color="{INK}"/>
      <w:bottom w:val="single" w:sz="8" w:color="{INK}"/>
      <w:insideH w:val="single" w:sz="2" w:color="DDE1E6"/>
    </w:tblBorders>
    <w:tblCellMar><w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
</w:style>"""


def new_document(report: Report, run: RunInfo, stamp: str) -> docx.document.Document:
    document = docx.Document()
    _set_styles(document.styles)
    page = document.sections[0]
    width, height = PAPER_MM[report.paper]
    page.page_width, page.page_height = Mm(width), Mm(height)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
    page.header_distance = page.footer_distance = Mm(MARGIN_MM / 3)
    phrases = words()["outline"]
    footer = page.footer.paragraphs[0]
    footer.style = "Note"
    footer.paragraph_format.tab_stops.add_tab_stop(Mm(width - 2 * MARGIN_MM), WD_TAB_ALIGNMENT.RIGHT)
    footer.add_run(f"{phrases['run']} {run.id}\t{phrases['page']} ")
    add_field(footer, "PAGE", "1")
    footer.add_run(f" {phrases['of']} ")
    add_field(footer, "NUMPAGES", "1")
    if stamp:
        page.header.paragraphs[0].add_run(stamp).bold = True
    properties = document.core_properties
    properties.author, properties.comments, properties.last_modified_by = ", ".join(report.authors)[:255], "", ""
    properties.created = properties.modified = run.time
    return document


def add_field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    """Text that Word computes; `shown` stands until it does."""
    code = tag("w:instrText")
    code.text = instruction
    for part in (tag("w:fldChar", fldCharType="begin"), code, tag("w:fldChar", fldCharType="separate")):
        paragraph.add_run().element.append(part)
    paragraph.add_run(shown)
    paragraph.add_run().element.append(tag("w:fldChar", fldCharType="end"))


def tag(name: str, **attributes: str) -> Any:
    return OxmlElement(name, {qn(f"w:{key}"): value for key, value in attributes.items()})


def _set_styles(styles: Any) -> None:
    styles.element.append(parse_xml(TABLE_STYLE))
    for name, (size, bold, colour, before, after, keep) in STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The blank document's theme fonts and borders would win over ours.
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            inherited.getparent().remove(inherited)
        font, spacing = style.font, style.paragraph_format
        font.name = "Consolas" if name == "Code" else "Arial"
        font.size, font.bold, font.color.rgb = Pt(size), bold, RGBColor.from_string(colour)
        spacing.space_before, spacing.space_after, spacing.keep_with_next = Pt(before), Pt(after), keep
        spacing.line_spacing = 1.1 if name == "Normal" else 1.0
