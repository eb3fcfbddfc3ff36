"""Reads HTML into the document's types: a worded sentence as text, and a user's own section as blocks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from typing import TypeAlias

from lxml import html
from lxml.html import HtmlElement

from survreport.render.document.blocks import Block, Blocks, Box, Cell, Figure, Heading, Paragraph, Row, Section, Table
from survreport.render.document.inline import (
    BREAK,
    Absent,
    Inline,
    Label,
    Reference,
    Remark,
    Span,
    Text,
    Verbatim,
    text,
)
from survreport.render.drawing.canvas import Canvas

# With the control characters, which neither HTML nor Word may hold.
SPACE = re.compile(r"[\x00-\x20]+")
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
BLOCK_TAGS = (
    *("address", "article", "aside", "blockquote", "dd", "details", "div", "dl", "dt", "figure", "footer", "form"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "header", "li", "nav", "ol", "p", "pre", "section", "table", "ul"),
)
VERBATIM_TAGS = ("math", "script", "style", "svg", "textarea")
# The drawing at each address that a template was given.
Drawings = Mapping[str, Canvas]
Node: TypeAlias = str | HtmlElement


def read_text(markup: str) -> Text:
    markup = SPACE.sub(" ", markup).strip(" ")
    return _text(_nodes(_fragment(markup))) if "<" in markup else text(unescape(markup))


def read_blocks(markup: str, drawings: Drawings, with_sections: bool) -> list[Block]:
    """Every tag and comment ends with the markup, so that it cannot swallow what follows in the report."""
    return list(_blocks(_fragment(CONTROL.sub(" ", markup)), drawings, with_sections))


def _fragment(markup: str) -> HtmlElement:
    return html.document_fromstring(f"<html><body>{markup}").body


def _nodes(element: HtmlElement) -> Iterator[Node]:
    """An element's text and children, in order and without comments."""
    yield element.text or ""
    for child in element:
        if isinstance(child.tag, str):
            yield child
        yield child.tail or ""


def _text(nodes: Iterable[Node]) -> Text:
    """Without the space at either end."""
    parts = [_inline(node) for node in nodes]
    if parts and isinstance(parts[0], str):
        parts[0] = parts[0].lstrip(" ")
    if parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip(" ")
    return text(*parts)


def _inline(node: Node, keep_space: bool = False) -> Inline:
    if isinstance(node, str):
        return node if keep_space else SPACE.sub(" ", node)
    if node.tag in VERBATIM_TAGS:
        return Verbatim(html.tostring(node, encoding="unicode", with_tail=False))
    within = text(*(_inline(each, keep_space or node.tag == "pre") for each in _nodes(node)))
    match node.get("class"):
        case "absent":
            return Absent(str(within), node.get("title", ""))
        case "label" if "data-within" in node.attrib:
            return Label(str(within), node.get("data-within"))
        case "break":
            return BREAK
        case "ref":
            return Reference(node.get("href", "").removeprefix("#"))
        case "refs":
            return Remark(within, node.get("data-otherwise", ""))
    return Span(node.tag, within, dict(node.attrib))


def _blocks(element: HtmlElement, drawings: Drawings, with_sections: bool = False) -> Blocks:
    loose: list[Node] = []
    for node in (*_nodes(element), None):
        if node is not None and (isinstance(node, str) or not (node.tag in BLOCK_TAGS or _holds_blocks(node))):
            loose.append(node)
            continue
        if words := _text(loose):
            yield Paragraph(words, tag="")
        loose = []
        if node is not None:
            yield _block(node, drawings, with_sections)


def _block(element: HtmlElement, drawings: Drawings, may_be_section: bool) -> Block:
    style = element.get("class", "")
    if may_be_section and element.tag == "section" and (title := element.find("h2")) is not None:
        title.drop_tree()
        blocks = list(_blocks(element, drawings))
        return Section(element.get("id", ""), _text(_nodes(title)), blocks, style, _but(element, "id", "class"))
    if element.tag == "h3":
        return Heading(element.get("id", ""), _text(_nodes(element)), _but(element, "id"))
    if element.tag == "table":
        return _table(element, Text())
    if "table" in style.split() and (framed := element.find("div/table")) is not None:
        return _table(framed, _text_of(element.find("p")))
    if element.tag == "figure" and element.find(".//table") is None:
        return _figure(element, drawings)
    if element.tag == "pre":
        words = text(*(_inline(node, keep_space=True) for node in _nodes(element)))
        return Paragraph(words, style, "pre", _but(element, "class"))
    if _holds_blocks(element):
        return Box(list(_blocks(element, drawings)), style, element.tag, _but(element, "class"))
    return Paragraph(_text(_nodes(element)), style, element.tag, _but(element, "class"))


def _table(element: HtmlElement, note: Text) -> Table:
    head = [_row(each) for each in element.xpath("thead/tr")]
    body = [_row(each) for each in element.xpath("tr | tbody/tr | tfoot/tr")]
    caption, attributes = _text_of(element.find("caption")), _but(element, "id", "class")
    return Table(element.get("id", ""), caption, head, body, note, element.get("class", ""), attributes)


def _row(element: HtmlElement) -> Row:
    cells = [
        Cell(_text_of(cell), cell.tag == "th", max(int(cell.get("colspan", 1)), 1), _but(cell, "colspan", "scope"))
        for cell in element.xpath("th | td")
    ]
    return Row(cells, element.get("class", ""), _but(element, "class"))


def _figure(element: HtmlElement, drawings: Drawings) -> Figure:
    id, caption, attributes = element.get("id", ""), _text_of(element.find("figcaption")), _but(element, "id")
    for image in element.iter("img"):
        if drawing := drawings.get(image.get("src")):
            return Figure(id, drawing, caption, image.get("alt", ""), attributes)
    picture = _text(node for node in _nodes(element) if isinstance(node, str) or node.tag != "figcaption")
    return Figure(id, picture, caption, attributes=attributes)


def _text_of(element: HtmlElement | None) -> Text:
    return Text() if element is None else _text(_nodes(element))


def _holds_blocks(element: HtmlElement) -> bool:
    return element.tag not in VERBATIM_TAGS and next(element.iterdescendants(*BLOCK_TAGS), None) is not None


def _but(element: HtmlElement, *names: str) -> dict[str, str]:
    """An element's attributes, but for these."""
    return {name: value for name, value in element.attrib.items() if name not in names}
