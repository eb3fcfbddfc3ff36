"""A commented draft study from a data file. It never decides what a status code means."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from survreport.data.inputs import as_input
from survreport.data.readers import read_table
from survreport.errors import InputError
from survreport.runner.draft.layouts import recognise
from survreport.runner.draft.writing import draft_lines
from survreport.study.codes import listing, quoted
from survreport.study.files import as_path
from survreport.study.models import StudyType
from survreport.study.sources import DataFile

_SAMPLE_ROWS = 100_000


def init(
    data: Path | str,
    out: Path | str | None = None,
    sheet: str | None = None,
    *,
    type: str | None = None,
    encoding: str | None = None,
    columns: Sequence[str] = (),
) -> Path:
    """Write a draft, by default here and named after the data file, and return its path.

    `type` is the study's; by default `rct` for an ADaM file, and otherwise `association`.
    """
    data = as_path(data)
    path = as_path(out or f"{data.name.partition('.')[0]}.yaml")
    if type and type.lower() not in get_args(StudyType):
        raise InputError(f"--type is {quoted(type)}. Give one of {listing(get_args(StudyType))}.")
    if path.exists():
        raise InputError(f"{path} exists, and a draft never replaces a file. Choose another name with --out.")
    if len(set(columns)) < len(columns) or not all(columns):
        raise InputError("--columns takes a different name for each column, with commas between.")
    options = DataFile(sheet=sheet or None, encoding=encoding or None, columns=tuple(columns))
    table = read_table(as_input(data), None, options)
    if not len(table):
        raise InputError(f"{data.name}: there are no rows below the header.")
    layout = recognise(table.take(np.arange(min(len(table), _SAMPLE_ROWS))))
    location = Path(os.path.relpath(data, path.parent)).as_posix() if not data.is_absolute() else str(data)
    lines = list(draft_lines(layout, location, options, (type or layout.type).lower()))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path
