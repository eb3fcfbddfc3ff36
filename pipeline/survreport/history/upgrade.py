"""Reading what was stored, in whatever format. Each kind of document has a step from each format to the next.

The files never change, and an upgraded document keeps the `format` in which it was written.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from survreport.errors import InputError
from survreport.history.format_1 import documents as from_1
from survreport.history.formats import FORMAT, Manifest, StoredResults, StoredStudy

Document = dict[str, Any]
Stored = TypeVar("Stored", bound=BaseModel)
# By the kind of document and the format that the step starts from. Where there is none, fields were only added.
STEPS: dict[tuple[type[BaseModel], int], Callable[[Document, Path], Document]] = {
    (Manifest, 1): from_1.manifest,
    (StoredResults, 1): from_1.results,
    (StoredStudy, 1): from_1.study,
}


def read_stored(kind: type[Stored], content: bytes | Document, path: Path) -> Stored:
    """`path` is where the document lies."""
    try:
        document = json.loads(content) if isinstance(content, bytes) else content
        return kind.model_validate(upgrade(kind, document, path))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}: changed, or written by a later release; it cannot be read. "
            "Restore it from a backup, or upgrade survreport."
        ) from error


def upgrade(kind: type[BaseModel], document: Document, path: Path) -> Document:
    if document["format"] not in range(1, FORMAT + 1):
        raise ValueError("an unknown format")
    for format in range(document["format"], FORMAT):
        if step := STEPS.get((kind, format)):
            document = step(document, path)
    return document
