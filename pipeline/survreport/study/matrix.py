"""One study file as many studies: every combination of its `matrix` alternatives."""

import hashlib
import itertools
import math
import re
from typing import Any

from survreport.errors import InputError
from survreport.study import limits
from survreport.study.document import Document, Place, read_document, write_document
from survreport.study.loading import validate
from survreport.study.merging import merged

_SHAPE = "give axes of named alternatives, as `matrix: {endpoint: {os: {outcome: {paramcd: OS}}, pfs: {...}}}`."
# A dash between two words, or between spaces, is no sign.
_SIGNS = {
    "<=|≤": "le",
    ">=|≥": "ge",
    "!=|<>|≠": "ne",
    "<": "lt",
    ">": "gt",
    r"\+": "plus",
    r"(?<=\S)[-−–](?!\w)|(?<!\w)[-−–](?=\S)|[-−–]$": "minus",
}
_LONGEST_NAME = 40


def expand(content: bytes, name: str) -> dict[str, bytes]:
    """Whole, checked studies by names that can name folders. A file with no matrix is one study, with no name."""
    document = read_document(content, name)
    if "matrix" not in document.content:
        return {"": content}
    axes = _axes(document)
    studies: dict[str, bytes] = {}
    faults: dict[str, str] = {}
    for choices in itertools.product(*axes.values()):
        folder = "-".join(map(_folder_name, choices))
        if folder in studies:
            raise InputError(document.explain(("matrix",), f"two studies would be named {folder!r}. Rename one."))
        variant = _variant(document, dict(zip(axes, choices, strict=True)))
        try:
            validate(variant)
        except InputError as error:
            faults = dict.fromkeys(error.faults, folder) | faults
        studies[folder] = write_document(variant.content)
    if faults:
        raise InputError(*(f"{fault} (In the study {folder!r}.)" for fault, folder in faults.items()))
    return studies


def _folder_name(choice: str) -> str:
    """It depends on no other alternative, so an alternative keeps its trail when others come and go."""
    for sign, word in _SIGNS.items():
        choice = re.sub(sign, f" {word} ", choice)
    name = re.sub(r"\W+", "_", choice).strip("_").lower()
    if 0 < len(name) <= _LONGEST_NAME:
        return name
    return f"{name[: _LONGEST_NAME - 7]}_{hashlib.sha256(choice.encode()).hexdigest()[:6]}"


def _axes(document: Document) -> dict[str, dict[str, dict[str, Any]]]:
    def check(node: Any, place: Place) -> None:
        is_alternative = len(place) == 3
        if not isinstance(node, dict) or ("matrix" in node if is_alternative else not node):
            raise InputError(document.explain(place, _SHAPE))
        if not is_alternative:
            for key, value in node.items():
                check(value, (*place, key))

    axes = document.content["matrix"]
    check(axes, ("matrix",))
    if (count := math.prod(map(len, axes.values()))) > limits.MATRIX_STUDIES:
        problem = f"this makes {count:,} studies, and the limit is {limits.MATRIX_STUDIES:,}. Split the file."
        raise InputError(document.explain(("matrix",), problem))
    return axes


def _variant(document: Document, choices: dict[str, str]) -> Document:
    content = {key: value for key, value in document.content.items() if key != "matrix"}
    lines = dict(document.lines)
    for axis, choice in choices.items():
        content = merged(content, document.content["matrix"][axis][choice])
        lines |= {place[3:]: line for place, line in document.lines.items() if place[:3] == ("matrix", axis, choice)}
    if isinstance(content.get("title"), str):
        content["title"] += f" ({', '.join(choices.values())})"
    return Document(document.name, content, lines, document.faults)
