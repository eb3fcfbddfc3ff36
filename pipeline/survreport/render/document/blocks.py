"""What a report is made of. A `style` is a class in the style sheets, which each other format reads in its own way.

`attributes` are further ones for the block's HTML element. The outline fills in each `number`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from survreport.render.document.inline import Content, Text, Verbatim, text
from survreport.render.drawing.canvas import WIDTH, Canvas

MOST_ROWS_KEPT_TOGETHER = 8
MOST_COLUMNS_AT_FULL_SIZE = 7


@dataclass
class Paragraph:
    """Styles: `lead`, `note`, `box-title`, and `opens`, which stays on the page of what follows it."""

    text: Text
    style: str = ""
    tag: str = "p"
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Heading:
    """Opens a numbered part of a section."""

    id: str
    text: Text
    attributes: Mapping[str, str] = field(default_factory=dict)
    number: str = ""


@dataclass
class Cell:
    text: Text
    is_heading: bool = False
    columns: int = 1
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Row:
    """Styles: `indent`, `indent-twice`, `accent`, `total`, and `group` or `opens` for a title across the table."""

    cells: list[Cell]
    style: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Basis:
    """What a table or figure rests on, for the formats in which it stands alone."""

    population: str = ""
    cutoff: str = ""


@dataclass
class Table:
    """`for_study_report` is the same table, where a clinical study report has a layout of its own for it."""

    id: str
    caption: Text
    head: list[Row]
    body: list[Row]
    note: Text = field(default_factory=Text)
    style: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    number: str = ""
    basis: Basis | None = None
    for_study_report: "Table | None" = None

    @property
    def rows(self) -> list[Row]:
        return [*self.head, *self.body]

    @property
    def is_short(self) -> bool:
        return len(self.body) <= MOST_ROWS_KEPT_TOGETHER


@dataclass
class Figure:
    """`picture` is a drawing, or whatever a user's template put there. `redraw` lays it out at a lesser width."""

    id: str
    picture: Canvas | Text
    caption: Text
    alt: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    number: str = ""
    basis: Basis | None = None
    redraw: Callable[[float], Canvas] | None = None


@dataclass
class Box:
    """Blocks that belong together. With the style `screen`, paper and Word leave them out."""

    blocks: list["Block"]
    style: str = ""
    tag: str = "div"
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Section:
    """With the style `appendix` it takes a letter for its number."""

    id: str
    title: Text
    blocks: list["Block"]
    style: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    number: str = ""

    @property
    def is_appendix(self) -> bool:
        return "appendix" in self.style.split()

    @property
    def headings(self) -> list[Heading]:
        return [block for block in walk(self.blocks) if isinstance(block, Heading)]


Block = Section | Heading | Paragraph | Table | Figure | Box | Verbatim
Blocks = Iterator[Block]


@dataclass
class Document:
    """`kicker` stands above the title and `byline` below it. `logo` is a PNG image. Every page bears the `stamp`."""

    title: str
    kicker: Text
    byline: Text
    logo: bytes
    page_one: list[Block]
    body: list[Block]
    stamp: str = ""

    @property
    def sections(self) -> list[Section]:
        return [block for block in self.body if isinstance(block, Section)]

    @property
    def tables(self) -> list[Table]:
        return [block for block in walk([*self.page_one, *self.body]) if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in walk([*self.page_one, *self.body]) if isinstance(block, Figure)]

    @property
    def exhibits(self) -> list[Table | Figure]:
        """The numbered tables, and then the numbered figures."""
        found: list[Table | Figure] = [*self.tables, *self.figures]
        return [each for each in found if each.number]

    @property
    def drawings(self) -> list[Canvas]:
        return [figure.picture for figure in self.figures if isinstance(figure.picture, Canvas)]


def walk(blocks: Iterable[Block]) -> Blocks:
    """Each block, and those within it, in reading order."""
    for block in blocks:
        yield block
        if isinstance(block, Section | Box):
            yield from walk(block.blocks)


def table(
    name: str,
    caption: Text,
    headings: Sequence[Content],
    rows: Iterable[Row],
    note: Content = "",
    prose: bool = False,
    verdicts: bool = False,
) -> Table:
    """A table that is cited as `table-NAME`. Its cells stand to the right, unless they are `prose`.

    Where its last column holds `verdicts`, a narrow screen keeps that column in view.
    """
    body = list(rows)
    for each in body:
        if len(each.cells) == 1 and each.style in ("group", "opens"):
            each.cells[0].columns = len(headings)
    style = " ".join(filter(None, ("prose" * prose, size_of_table(len(headings), prose), "verdicts" * verdicts)))
    head = Row([Cell(text(heading), is_heading=True) for heading in headings])
    return Table(f"table-{name}", caption, [head], body, text(note), style)


def size_of_table(columns: int, prose: bool) -> str:
    return "wide" if columns > MOST_COLUMNS_AT_FULL_SIZE else "narrow" if columns == 2 and not prose else ""


def row(name: Content, *cells: Content, style: str = "") -> Row:
    return Row([Cell(text(name), is_heading=True), *(Cell(text(cell)) for cell in cells)], style)


def group(title: Content, bold: bool = True) -> Row:
    """A title across the table, for the indented rows below it."""
    return row(title, style="group" if bold else "opens")


def figure(name: str, drawing: Canvas | Callable[[float], Canvas], caption: Text, alt: Content) -> Figure:
    """A figure that is cited as `figure-NAME`. One that would also suit a single column is a function of its width."""
    picture, redraw = (drawing, None) if isinstance(drawing, Canvas) else (drawing(WIDTH), drawing)
    return Figure(f"figure-{name}", picture, caption, str(text(alt)), redraw=redraw)


def resting_on(basis: Basis, blocks: Iterable[Block]) -> list[Block]:
    """These blocks, with this basis for each table and figure that has none yet."""
    whole = list(blocks)
    for block in walk(whole):
        if isinstance(block, Table | Figure):
            block.basis = block.basis or basis
    return whole


def bullets(items: Iterable[Text]) -> Box:
    return Box([Paragraph(item, tag="li") for item in items], tag="ul")
