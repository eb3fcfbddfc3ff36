"""The bytes of every input, read once: these very bytes are hashed, stored and analysed."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from survreport.errors import InputError
from survreport.study import Study, limits
from survreport.study.analyses import within_analysis
from survreport.study.fields import each_of
from survreport.study.files import AnyPath, as_path, read_bytes
from survreport.study.plan import PRIMARY
from survreport.study.sources import Source

if TYPE_CHECKING:
    from pandas import DataFrame

    from survreport.data.table import Table

    # What stands in for a source's own files or query.
    StandIn: TypeAlias = "AnyPath | DataFrame | _Read | None"


@dataclass(frozen=True)
class Input:
    name: str
    content: bytes = field(repr=False)
    # Where several analyses read it: the tables parsed so far, by what was asked of the reader.
    tables: "dict[str, Table] | None" = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class _Read:
    inputs: list[Input]


def gather(study: Study, folder: Path, data: "StandIn" = None) -> dict[str, Input]:
    """Each input by its role: `data`, `data.2`, `data.join.1`, `data.updates.1`, `validation` and so on."""
    inputs = _gather_source("data", study.data, folder, data)
    if study.validation.data:
        inputs |= _gather_source("validation", study.validation.data, folder, None)
    if study.published and study.published.path:
        inputs["published"] = as_input(folder / study.published.path)
    return inputs


def gather_plan(studies: Mapping[str, Study], folder: Path, data: "AnyPath | DataFrame | None") -> dict[str, Input]:
    """The primary analysis's inputs, which the others share. One with other files has all of its own, by its name."""
    primary = studies[PRIMARY]
    inputs = gather(primary, folder, data)
    main = _Read([each for role, each in inputs.items() if re.fullmatch(r"data(\.\d+)?", role)])
    for name, study in studies.items():
        if _places(study) != _places(primary):
            with within_analysis(name):
                own = gather(study, folder, main if _main_place(study.data) == _main_place(primary.data) else None)
            inputs |= {f"analyses/{name}/{role}": each for role, each in own.items()}
    return inputs


def inputs_of(name: str, inputs: Mapping[str, Input]) -> Mapping[str, Input]:
    """Those of one analysis, by their roles."""
    prefix = f"analyses/{name}/"
    return {role.removeprefix(prefix): each for role, each in inputs.items() if role.startswith(prefix)} or inputs


def _main_place(source: Source) -> tuple[object, ...]:
    return source.path, source.url, source.query


def _places(study: Study) -> list[object]:
    sources = filter(None, (study.data, study.validation.data))
    files = [(_main_place(each), [j.path for j in each.join], [u.path for u in each.updates]) for each in sources]
    return [*files, study.published and study.published.path]


def as_input(data: "AnyPath | DataFrame") -> Input:
    if isinstance(data, str | os.PathLike):
        path = as_path(data)
        if path.is_dir():
            from survreport.data.frames import folder_as_parquet

            return Input(path.name, folder_as_parquet(path))
        return Input(path.name, read_bytes(path, limits.FILE_BYTES))
    from survreport.data.frames import frame_as_parquet

    return Input("DataFrame", frame_as_parquet(data))


def _gather_source(role: str, source: Source, folder: Path, data: "StandIn") -> dict[str, Input]:
    further: list[Input] = []
    if isinstance(data, _Read):
        main, *further = data.inputs
    elif data is not None:
        main = as_input(data)
    elif source.path:
        main, *further = (as_input(folder / path) for path in each_of(source.path))
    elif source.url:
        from survreport.data.database import query_as_parquet

        main = Input("query result", query_as_parquet(source, folder))
    else:
        raise InputError("The study names no data. Give `data.path`, or `data.url` and `data.query`, or use --data.")
    return (
        {role: main}
        | {f"{role}.{n}": each for n, each in enumerate(further, 2)}
        | {f"{role}.join.{n}": as_input(folder / join.path) for n, join in enumerate(source.join, 1)}
        | {f"{role}.updates.{n}": as_input(folder / update.path) for n, update in enumerate(source.updates, 1)}
    )
