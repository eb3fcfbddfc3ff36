"""Tables and figures in RTF, as a clinical study report holds them: each on landscape pages of its own.

Lengths are in twips, of which a point has 20. Every text passes through `_escaped`.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from PIL import Image

from survreport.render.document import Document, Figure, Row, Table, Text, text
from survreport.render.document.typesetting import (
    BOLD_ROWS,
    INDENTS,
    PAPER_MM,
    column_widths,
    images,
    lines_needed,
    runs,
)
from survreport.render.drawing.canvas import Canvas
from survreport.render.exhibits import Exhibit, basis_lines, cited, file_stem, source_line, title_and_notes
from survreport.render.words import words
from survreport.results.run import RunInfo
from survreport.study.report import Report

INCH = 1440
FONTS = {"strong": r"\b", "b": r"\b", "em": r"\i", "i": r"\i", "sub": r"\sub", "sup": r"\super"}
# Text is set in 9 points, and notes in 8.
BODY, SMALL = r"\pard\plain\f0\fs18", r"\pard\plain\f0\fs16"
# A line, the space around a row and above a group's title, a mean character, and a step of indentation.
LINE, ROW_GAP, GROUP_GAP, CHARACTER, INDENT = 210, 40, 80, 80, 180
RULE = r"\brdrs\brdrw10"
NEXT_PAGE = "\\sect\n"
# A figure may be this much larger than it was drawn.
MOST_ENLARGED = 1.3


def write_rtf(document: Document, png: Callable[[Canvas], bytes], settings: Report, run: RunInfo, path: Path) -> None:
    """All in one file, and each in a file of its own under rtf/, with its own count of pages."""
    writer, folder = Writer(document, png, settings, run), path.with_name("rtf")
    folder.mkdir(exist_ok=True)
    sections = [writer.pages(exhibit) for exhibit in document.exhibits]
    path.write_bytes(writer.file(sections))
    for exhibit, section in zip(document.exhibits, sections, strict=True):
        kind = "table" if isinstance(exhibit, Table) else "figure"
        (folder / f"{kind}-{file_stem(exhibit)}.rtf").write_bytes(writer.file([section]))


class Writer:
    def __init__(self, document: Document, png: Callable[[Canvas], bytes], settings: Report, run: RunInfo) -> None:
        self.title, self.stamp, self.png, self.settings, self.run = document.title, document.stamp, png, settings, run
        self.page_height, self.page_width = (round(mm / 25.4 * INCH) for mm in PAPER_MM[settings.paper])
        self.width = self.page_width - 2 * INCH

    def file(self, sections: Iterable[str]) -> bytes:
        margins = "".join(rf"\marg{side}{INCH}" for side in "lrtb")
        lines = (
            r"{\rtf1\ansi\ansicpg1252\uc1\deff0\deflang2057{\fonttbl{\f0\froman\fcharset0 Times New Roman;}}",
            rf"{{\info{{\title {_escaped(self.title)}}}}}",
            rf"\paperw{self.page_width}\paperh{self.page_height}{margins}\landscape",
            NEXT_PAGE.join(sections),
            "}",
        )
        return "\n".join(lines).encode("ascii")

    def pages(self, exhibit: Exhibit) -> str:
        """Every page has the title, the headings and the notes."""
        shown = (exhibit.for_study_report or exhibit) if isinstance(exhibit, Table) else exhibit
        title, notes = title_and_notes(shown)
        # Besides these, a page has the population, and a line to spare.
        lines = 3 + sum(1 + len(str(each)) * CHARACTER // self.width for each in (title, *notes))
        room = self.page_height - 2 * INCH - LINE * lines
        bodies = self.table(shown, room) if isinstance(shown, Table) else [self.figure(shown, room)]
        heading, (population, cutoff) = text(f"{cited(exhibit)}: ", title), basis_lines(exhibit)
        continued = text(heading, " ", words()["exhibits"]["continued"])
        return NEXT_PAGE.join(
            self.page(continued if position else heading, population, cutoff, body, notes)
            for position, body in enumerate(bodies)
        )

    def page(self, heading: Text, population: str, cutoff: str, body: str, notes: Sequence[Text]) -> str:
        lines = (
            rf"\sectd\sbkpage\lndscpsxn\pgwsxn{self.page_width}\pghsxn{self.page_height}",
            rf"{{\header {self.header(cutoff)}}}{{\footer {SMALL} {_set(text(source_line(self.run)))}\par}}",
            rf"{BODY}\qc\keepn\outlinelevel0\b\fs20 {_set(heading)}\par",
            rf"{BODY}\qc\keepn\sa120 {_set(text(population))}\par",
            body,
            # A table cannot be the last thing in a section.
            *(rf"{SMALL}\sb60 {_set(note)}\par" for note in notes or [Text()]),
        )
        return "\n".join(lines)

    def header(self, cutoff: str) -> str:
        phrases, protocol = words()["outline"], self.settings.protocol
        named = words()["exhibits"]["protocol"].format(protocol=protocol, title=self.title) if protocol else self.title
        pages = f"{phrases['page']} {_field('PAGE')} {phrases['of']} {_field('NUMPAGES')}"
        stamp = rf"{{\b {_escaped(self.stamp)}}}" if self.stamp else ""
        line = rf"{SMALL}\tqr\tx{self.width} "
        return rf"{line}{_set(text(named))}\tab {pages}\par{line}{_set(text(cutoff))}\tab {stamp}\par"

    def table(self, table: Table, room: int) -> list[str]:
        """The part of it on each page."""
        widths = column_widths(table.rows, self.width)
        room -= _height(table.head, widths)
        pages: list[list[Row]] = [[]]
        for rows in _kept_together(table.body, widths, room):
            if pages[-1] and _height([*pages[-1], *rows], widths) > room:
                pages.append([])
            pages[-1] += rows
        return ["\n".join(_rows(replace(table, body=page), widths)) for page in pages]

    def figure(self, figure: Figure, room: int) -> str:
        if isinstance(figure.picture, Canvas):
            return _picture(self.png(figure.picture), round(20 * MOST_ENLARGED * figure.picture.width), room)
        pictures = (_picture(content, self.width, room) for content, _ in images(figure.picture))
        return "".join(pictures) + rf"{BODY} {_set(figure.picture)}\par"


def _kept_together(rows: Sequence[Row], widths: Sequence[int], room: int) -> list[list[Row]]:
    """Each row with those that are indented below it, as far as a page holds them."""
    groups: list[list[Row]] = []
    for row in rows:
        if groups and row.style in INDENTS and _height([*groups[-1], row], widths) <= room:
            groups[-1].append(row)
        else:
            groups.append([row])
    return groups


def _height(rows: Sequence[Row], widths: Sequence[int]) -> int:
    characters = [width // CHARACTER - 2 for width in widths]
    return sum(LINE * lines_needed(row, characters) + ROW_GAP + GROUP_GAP * (row.style == "group") for row in rows)


def _rows(table: Table, widths: Sequence[int]) -> Iterator[str]:
    for position, row in enumerate(table.rows, 1):
        rules = rf"\clbrdrt{RULE}" if position == 1 else ""
        rules += rf"\clbrdrb{RULE}" if position in (len(table.head), len(table.rows)) else ""
        yield _row(row, widths, rules, position <= len(table.head), "prose" in table.style.split())


def _row(row: Row, widths: Sequence[int], rules: str, is_head: bool, is_prose: bool) -> str:
    edges = [sum(widths[:column]) for column in accumulate(cell.columns for cell in row.cells)]
    style = BODY + r"\intbl" + r"\b" * (is_head or row.style in BOLD_ROWS)
    style += r"\sb100\sa20" if row.style == "group" else r"\sb20\sa20"
    places = [rf"\ql\li{INDENT * INDENTS.get(row.style, 0)}", *[r"\ql" if is_prose else r"\qc"] * len(row.cells)]
    return "".join(
        (
            r"\trowd\trgaph60\trleft0\trkeep" + r"\trhdr" * is_head,
            *(r"\clvertalb" * is_head + rf"{rules}\cellx{edge}" for edge in edges),
            *(rf"{style}{place} {_set(cell.text)}\cell" for place, cell in zip(places, row.cells, strict=False)),
            r"\row",
        )
    )


def _picture(content: bytes, widest: int, tallest: int) -> str:
    with Image.open(io.BytesIO(content)) as image:
        (width, height), kind = image.size, r"\pngblip" if image.format == "PNG" else r"\jpegblip"
    scale = min(widest / width, tallest / height)
    size = rf"\picw{width}\pich{height}\picwgoal{round(scale * width)}\pichgoal{round(scale * height)}"
    digits = content.hex("\n", -64)
    return rf"{BODY}\qc{{\pict{kind}{size} {digits}}}\par"


def _field(name: str) -> str:
    return rf"{{\field{{\*\fldinst {name}}}{{\fldrslt 1}}}}"


def _set(source: Text) -> str:
    stretches = (("".join(f"{FONTS[tag]} " for tag in tags), _escaped(run)) for run, tags in runs(source))
    return "".join(f"{{{font}{run}}}" for font, run in stretches)


def _escaped(words: str) -> str:
    """Whatever is not printable ASCII, or could begin a control word or a group, goes by its number."""
    return re.sub(r"[^ -~]|[\\{}]", lambda found: _by_number(found[0]), words)


def _by_number(character: str) -> str:
    if character == "\n":
        return r"\line "
    if character in "\\{}":
        return f"\\{character}"
    # RTF counts in signed UTF-16 units, each followed by what an old reader shows in its place.
    return "".join(rf"\u{unit}\'3f" for unit in memoryview(character.encode("utf-16")[2:]).cast("h"))
