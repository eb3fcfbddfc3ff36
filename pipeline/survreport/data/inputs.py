"""The bytes of every input, read once: these very bytes are hashed, stored and analysed."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from survreport.errors import InputError
from survreport.study import Study, limits
from survreport.study.fields import each_of
from survreport.study.files import AnyPath, as_path, read_bytes
from survreport.study.sources import Source

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Input:
    name: str
    content: bytes = field(repr=False)


def gather(study: Study, folder: Path, data: "AnyPath | DataFrame | None" = None) -> dict[str, Input]:
    """Each input by its role: `data`, `data.2`, `data.join.1`, `data.updates.1`, `validation` and so on."""
    inputs = _gather_source("data", study.data, folder, data)
    if study.validation.data:
        inputs |= _gather_source("validation", study.validation.data, folder, None)
    return inputs


def as_input(data: "AnyPath | DataFrame") -> Input:
    if isinstance(data, str | os.PathLike):
        path = as_path(data)
        if path.is_dir():
            from survreport.data.frames import folder_as_parquet

            return Input(path.name, folder_as_parquet(path))
        return Input(path.name, read_bytes(path, limits.FILE_BYTES))
    from survreport.data.frames import frame_as_parquet

    return Input("DataFrame", frame_as_parquet(data))


def _gather_source(role: str, source: Source, folder: Path, data: "AnyPath | DataFrame | None") -> dict[str, Input]:
    further: list[Input] = []
    if data is not None:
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
