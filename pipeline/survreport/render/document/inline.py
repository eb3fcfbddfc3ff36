"""Running text: words, numbers that keep their value, emphasis and cross-references."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby

from markupsafe import Markup, escape

from survreport.render.lookup import Number

NBSP = "\N{NO-BREAK SPACE}"
# A <br> would split a copied cell over two rows of a spreadsheet.
BREAK_HTML = '<span class="break"></span>'
EMPTY_TAGS = ("br", "hr", "img", "input", "wbr")


@dataclass(frozen=True)
class Text:
    parts: tuple["Inline", ...] = ()

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __str__(self) -> str:
        """The words alone, as a drawing or a CSV file holds them."""
        return " ".join("".join(map(words_of, cased(self).leaves())).split())

    def __html__(self) -> Markup:
        # A space would hang at the end of its line, and push a heading off its column's edge.
        return Markup("".join(map(_html, self.parts)).replace(f" {BREAK_HTML}", f"{BREAK_HTML} "))

    def lines(self) -> list[str]:
        """The words between its line breaks."""
        return [str(text(*line)) for is_break, line in groupby(self.parts, lambda part: part == BREAK) if not is_break]

    def leaves(self) -> Iterator["Inline"]:
        """The parts, with those of any span in its place."""
        for part in self.parts:
            if isinstance(part, Span | Remark):
                yield from part.text.leaves()
            else:
                yield part


@dataclass(frozen=True)
class Span:
    """Text set apart, named as in HTML: strong, em, i, sub, sup or code. `br` and `img` hold no text."""

    tag: str
    text: Text = Text()
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Label:
    """A variable's label: as it is `written` where it opens a sentence or a cell, and as `within` elsewhere."""

    written: str
    within: str


@dataclass(frozen=True)
class Absent:
    """What stands in a sentence for a number that cannot be given. A table lists each reason in its note."""

    display: str
    why: str


@dataclass(frozen=True)
class Reference:
    """To the section, heading, table or figure with this id. The outline fills in its `name`."""

    id: str
    name: str = ""


@dataclass(frozen=True)
class Remark:
    """Words around references, which give way to `otherwise` if the report has none of their targets."""

    text: Text
    otherwise: str = ""


@dataclass(frozen=True)
class Verbatim:
    """HTML that no other format shows, such as the calculator."""

    markup: str


Inline = str | Number | Label | Absent | Span | Reference | Remark | Verbatim
Content = Text | Inline
BREAK = Span("br")


def text(*pieces: Content) -> Text:
    """The pieces end to end. A string is always plain text."""
    parts = (part for piece in pieces for part in (piece.parts if isinstance(piece, Text) else (piece,)))
    return Text(tuple(part for part in parts if part != ""))


def joined(pieces: Iterable[Content], between: str = " ") -> Text:
    """The pieces that are not empty, with `between` them."""
    texts = filter(None, map(text, pieces))
    return text(*[part for each in texts for part in (between, each)][1:])


def strong(*pieces: Content) -> Text:
    return text(Span("strong", text(*pieces)))


def code(words: str) -> Text:
    return text(Span("code", text(words)))


def ref(id: str) -> Text:
    return text(Reference(id))


def see(*ids: str) -> Text:
    """The names of those of these parts that the report has, in brackets."""
    return text(Remark(text(" (", *map(Reference, ids), ")")))


def cased(source: Text, before: str = "") -> Text:
    """With each label in the form that suits its place. `before` is the text that leads up to this one."""
    if not any(isinstance(leaf, Label) for leaf in source.leaves()):
        return source
    parts: list[Inline] = []
    for part in source.parts:
        if isinstance(part, Label):
            part = part.written if before.rstrip()[-1:] in ("", ".", "?", "!") else part.within
        elif isinstance(part, Span | Remark):
            part = replace(part, text=cased(part.text, before))
        parts.append(part)
        before += "".join(map(words_of, text(part).leaves()))
    return text(*parts)


def html_attributes(attributes: Mapping[str, str]) -> Markup:
    return Markup("".join(f' {escape(name)}="{escape(value)}"' for name, value in attributes.items()))


def words_of(leaf: Inline) -> str:
    match leaf:
        case str():
            return leaf
        case Number() | Absent():
            return leaf.display
        case Reference():
            return leaf.name
    return ""


def _html(part: Inline) -> str:
    match part:
        case str():
            return escape(str(part))
        case Number():
            return part.__html__()
        case Label():
            return f'<span class="label" data-within="{escape(part.within)}">{escape(part.written)}</span>'
        case Absent():
            return f'<span class="absent" title="{escape(part.why)}">{escape(part.display)}</span>'
        case Span() if part == BREAK:
            return BREAK_HTML
        case Span():
            closing = "" if part.tag in EMPTY_TAGS else f"{part.text.__html__()}</{part.tag}>"
            return f"<{part.tag}{html_attributes(part.attributes)}>{closing}"
        case Reference():
            return f'<a class="ref" href="#{escape(part.id)}">{escape(part.name)}</a>'
        case Remark():
            return f'<span class="refs" data-otherwise="{escape(part.otherwise)}">{part.text.__html__()}</span>'
        case Verbatim():
            return part.markup
