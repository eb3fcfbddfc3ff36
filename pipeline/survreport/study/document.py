"""YAML as plain text values that remember their lines. Nothing is converted or evaluated."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from survreport.errors import InputError
from survreport.study import limits
from survreport.study.codes import narrow, quoted
from survreport.study.files import decode

Place = tuple[str | int, ...]
Fault = tuple[Place, str]
# Text copied from a web page has no-break spaces around its keys and dashes, which YAML does not take for spaces.
_AROUND_KEY = re.compile(
    r"(?:^[ \xa0]*(?:-[ \xa0]+)?|[{,][ \xa0]*)[\w*]+[ \xa0]*:[ \xa0]*|^[ \xa0]*-?[ \xa0]+", re.MULTILINE
)
_WIDE_NUMBER = re.compile("[０-９．－]+")


class Unquoted(str):
    """Text that was typed without quotes."""

    __slots__ = ()


@dataclass(frozen=True)
class Document:
    name: str
    content: dict[str, Any]
    lines: dict[Place, int]
    faults: tuple[str, ...] = ()

    def line(self, place: Place) -> int:
        """The line of this key, or of the nearest one above it that the file has; 0 if there is none."""
        return self.lines.get(place) or self.line(place[:-1]) if place else 0

    def explain(self, place: Place, problem: str) -> str:
        where = f"{self.name}, line {line}" if (line := self.line(place)) else self.name
        key = ".".join(step for step in place if isinstance(step, str))
        return f"{where}: {key}: {problem}"


def read_document(content: bytes | str, name: str) -> Document:
    if len(content) > limits.STUDY_BYTES:
        raise InputError(f"{name}: a study file's size is limited to {limits.STUDY_BYTES:,} bytes. Is this the data?")
    text = content if isinstance(content, str) else decode(content, name)
    if "\xa0" in text:
        text = _AROUND_KEY.sub(lambda key: key[0].replace("\xa0", " "), text)
    root = _compose(text, name)
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{name}: this is not a study, which has keys such as `title:`. `survreport init` drafts one.")
    lines: dict[Place, int] = {}
    faults = []

    def plain(node: yaml.Node, place: Place) -> Any:
        lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            typed = narrow(node.value) if _WIDE_NUMBER.fullmatch(node.value) else node.value
            return node.value if node.style else Unquoted(typed.strip("\xa0"))
        if isinstance(node, yaml.SequenceNode):
            return [plain(item, (*place, position)) for position, item in enumerate(node.value)]
        mapping = {}
        for key, value in node.value:
            where = f"{name}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                faults.append(f"{where}: a key must be plain text. Put text that has brackets in quotes.")
            elif key.value in mapping:
                first = lines[*place, key.value]
                faults.append(f"{where}: the key {quoted(key.value)} repeats that on line {first}. Keep one of them.")
            else:
                lines[*place, key.value] = key.start_mark.line + 1
                mapping[key.value] = plain(value, (*place, key.value))
        return mapping

    keys = plain(root, ())
    return Document(name, keys, lines, tuple(faults))


def write_document(content: dict[str, Any]) -> bytes:
    """YAML that reads back as this content."""
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True).encode()


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if not isinstance(data, str):
            return super().represent_data(data)
        # Quotes that keep text from being taken for several values must stay.
        needs_quotes = not isinstance(data, Unquoted) and not set(data).isdisjoint(",; ")
        return yaml.ScalarNode("tag:yaml.org,2002:str", str(data), style='"' if needs_quotes else None)


def _compose(text: str, name: str) -> yaml.Node | None:
    try:
        _check_shape(text, name)
        return yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        marks = [mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark]
        where = " to ".join(f"line {line}" for line in dict.fromkeys(marks))
        raise InputError(
            f"{name}, {where}: this is not valid YAML: {error.problem}. Indent with spaces, close each bracket, and "
            'put quotes around text that has ": " in it or starts with a sign, as in ">65" or "%d/%m/%Y".'
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{name}, line {line}: there is a control character. Save the study as plain text.") from None


def _check_shape(text: str, name: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        where = f"{name}, line {event.start_mark.line + 1}" if event.start_mark else name
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.STUDY_DEPTH:
            raise InputError(f"{where}: nesting is limited to {limits.STUDY_DEPTH} levels. Check the brackets.")
        if getattr(event, "anchor", None) or getattr(event, "tag", None):
            raise InputError(
                f"{where}: YAML anchors (&), aliases (*) and tags (!) are not allowed. "
                "Write the value out, in quotes if it starts with one of these signs."
            )
