"""Numbers a document's sections, tables and figures, fills in its cross-references, and settles its labels' case."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

from survreport.errors import InputError
from survreport.render.document.blocks import Block, Document, Figure, Heading, Paragraph, Section, Table, walk
from survreport.render.document.inline import (
    NBSP,
    Absent,
    Content,
    Inline,
    Reference,
    Remark,
    Span,
    Text,
    cased,
    joined,
    text,
)
from survreport.render.lookup import Number
from survreport.render.words import words
from survreport.study.report import Numbering

Numbered = Section | Heading | Table | Figure
# The name by which each id is cited.
Names = Mapping[str, str]


def complete(document: Document, numbering: Numbering) -> None:
    names = {"answer": words()["outline"]["answer"]}
    for block, kind, number in _numbers(document, numbering):
        block.number = number
        block.id = block.id or f"{kind}-{number}"
        names[block.id] = f"{words()['outline'][kind]}{NBSP}{number}"
    other_layouts = [table.for_study_report for table in document.tables if table.for_study_report]
    for each in walk([*document.page_one, *document.body, *other_layouts]):
        _cite_within(each, names)
    for table in (*document.tables, *other_layouts):
        table.note = joined([table.note, *_absences(table), *_remarks(table)])


def _numbers(document: Document, numbering: Numbering) -> Iterator[tuple[Numbered, str, str]]:
    numbers, letters = map(str, count(1)), iter(ascii_uppercase)
    for section in document.sections:
        kind, number = ("appendix", next(letters)) if section.is_appendix else ("section", next(numbers))
        yield section, kind, number
        for position, heading in enumerate(section.headings, 1):
            yield heading, kind, f"{number}.{position}"
    tables = [table for table in document.tables if table.caption]
    figures = [figure for figure in document.figures if figure.caption]
    known = [table.id for table in tables] + [figure.id for figure in figures]
    for name in numbering.fixed:
        if name not in known:
            raise InputError(words()["faults"]["no_exhibit"].format(found=name, known=", ".join(known)))
    for kind, exhibits, prefix in (("table", tables, numbering.tables), ("figure", figures, numbering.figures)):
        fixed = {each.id: numbering.fixed[each.id] for each in exhibits if each.id in numbering.fixed}
        free = (number for number in _in_sequence(prefix or "") if number not in fixed.values())
        for exhibit in exhibits:
            yield exhibit, kind, fixed.get(exhibit.id) or next(free)


def _in_sequence(prefix: str) -> Iterator[str]:
    """14.2.1, 14.2.2 after 14.2; and S1, S2 after S."""
    joint = "." if prefix[-1:].isdigit() else ""
    return (f"{prefix}{joint}{position}" for position in count(1))


def _cite_within(block: Block, names: Names) -> None:
    match block:
        case Paragraph() | Heading():
            block.text = _cited(block.text, names)
        case Section():
            block.title = _cited(block.title, names)
        case Figure():
            block.caption = _cited(block.caption, names)
        case Table():
            block.caption, block.note = _cited(block.caption, names), _cited(block.note, names)
            for row in block.rows:
                for cell in row.cells:
                    cell.text = _cited(cell.text, names)


def _cited(source: Text, names: Names) -> Text:
    if all(isinstance(part, str | Number) for part in source.parts):
        return source
    return cased(_referred(source, names))


def _referred(source: Text, names: Names) -> Text:
    parts: list[Inline] = []
    for part in source.parts:
        cited = list(text(_cited_part(part, names)).parts)
        if (
            isinstance(part, Remark)
            and cited[:1] == [" ("]
            and parts
            and isinstance(last := parts[-1], str)
            and last.endswith(")")
        ):
            # "(p = 0.04; Table 2)", and not two brackets side by side.
            parts[-1], cited[0] = last.removesuffix(")"), "; "
        parts += cited
    return text(*parts)


def _cited_part(part: Inline, names: Names) -> Content:
    match part:
        case Reference():
            return _target(part, names) or words()["outline"]["omitted"]
        case Remark():
            return _remark(part, names)
        case Span():
            return replace(part, text=_referred(part.text, names))
    return part


def _target(reference: Reference, names: Names) -> Reference | None:
    ids = (prefix + reference.id for prefix in ("", "table-", "figure-"))
    return next((Reference(id, names[id]) for id in ids if id in names), None)


def _remark(remark: Remark, names: Names) -> Content:
    """The words around the references, with those that have a target listed between them."""
    parts = remark.text.parts
    targets = {place: _target(part, names) for place, part in enumerate(parts) if isinstance(part, Reference)}
    if live := [target for target in targets.values() if target]:
        return text(*parts[: min(targets)], joined(live, ", "), *parts[max(targets) + 1 :])
    return remark.otherwise


def _absences(table: Table) -> Iterator[str]:
    """A sentence for each kind of missing number in the table, with its reasons."""
    reasons: dict[str, dict[str, None]] = {}
    for source in (table.caption, *(cell.text for row in table.rows for cell in row.cells), table.note):
        for leaf in source.leaves():
            if isinstance(leaf, Absent | Number) and leaf.why:
                reasons.setdefault(leaf.display.capitalize(), {})[leaf.why] = None
    for shown, whys in reasons.items():
        yield f"{shown}: {words()['outline']['or'].join(whys)}."


def _remarks(table: Table) -> list[str]:
    leaves = (leaf for row in table.body for cell in row.cells for leaf in cell.text.leaves())
    return list(dict.fromkeys(leaf.remark for leaf in leaves if isinstance(leaf, Number) and leaf.remark))
