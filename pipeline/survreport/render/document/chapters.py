"""One analysis's blocks within the report of another, where their ids and references must not meet the other's."""

from collections.abc import Iterable
from dataclasses import replace

from survreport.render.document.blocks import Block, Figure, Heading, Paragraph, Table, walk
from survreport.render.document.inline import Inline, Reference, Remark, Span, Text, text


def set_apart(blocks: Iterable[Block], suffix: str) -> list[Block]:
    """Every id gains the suffix, so that a reference to anything outside these blocks has no target."""
    whole = list(blocks)
    for block in walk(whole):
        if isinstance(block, Heading | Table | Figure):
            block.id += suffix
        match block:
            case Paragraph() | Heading():
                block.text = _moved(block.text, suffix)
            case Figure():
                block.caption = _moved(block.caption, suffix)
            case Table():
                block.caption, block.note = _moved(block.caption, suffix), _moved(block.note, suffix)
                for cell in (cell for row in block.rows for cell in row.cells):
                    cell.text = _moved(cell.text, suffix)
    return whole


def _moved(source: Text, suffix: str) -> Text:
    return text(*(_moved_part(part, suffix) for part in source.parts))


def _moved_part(part: Inline, suffix: str) -> Inline:
    match part:
        case Reference():
            return replace(part, id=part.id + suffix)
        case Remark() | Span():
            return replace(part, text=_moved(part.text, suffix))
    return part
