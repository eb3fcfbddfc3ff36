"""DataFrames, query results and folders as Parquet, so that they are stored and read like any file."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from survreport.errors import InputError
from survreport.study import limits

if TYPE_CHECKING:
    from pandas import DataFrame


def frame_as_parquet(frame: "DataFrame") -> bytes:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The data must be a path or a pandas DataFrame, and this is a {type(frame).__name__}.")
    indexes = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(indexes) if indexes else frame
    # Parquet keeps the order of categories only where they are text.
    columns = (
        values.cat.rename_categories(str) if getattr(values.dtype, "ordered", False) else values
        for _, values in frame.items()
    )
    return as_parquet([str(name) for name in frame.columns], columns)


def folder_as_parquet(folder: Path) -> bytes:
    """The Parquet files under a folder as one. A subfolder such as `site=A` gives a column."""
    import pyarrow.dataset

    try:
        parts = pyarrow.dataset.dataset(folder, format="parquet", partitioning="hive")
        size = sum(Path(file).stat().st_size for file in parts.files)
        if size > limits.FILE_BYTES or parts.count_rows() > limits.ROWS:
            raise InputError(f"{folder}: the limits are {limits.FILE_BYTES:,} bytes and {limits.ROWS:,} rows.")
        if len({frozenset(part.physical_schema.names) for part in parts.get_fragments()}) != 1:
            raise InputError(f"{folder}: a folder must hold Parquet files, all with the same columns. Name a file.")
        # By itself the library takes the first file's types, which the others' values may not fit.
        schemas = [parts.schema, *(part.physical_schema for part in parts.get_fragments())]
        table = parts.replace_schema(pa.unify_schemas(schemas, promote_options="permissive")).to_table()
    except (pa.ArrowException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{folder}: a folder must hold Parquet files alone ({reason}). Name a file.") from None
    return _written(table)


def as_parquet(names: Sequence[str], columns: Iterable[Any]) -> bytes:
    return _written(pa.Table.from_arrays([_as_array(values) for values in columns], names))


def _written(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    categories = [column.name for column in table.schema if pa.types.is_dictionary(column.type)]
    pq.write_table(table, sink, use_dictionary=categories, write_statistics=False)
    return sink.getvalue().to_pybytes()


def _as_array(values: Any) -> pa.Array:
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        array = None
    stored = array is not None and getattr(array.type, "value_type", array.type)
    if not stored or pa.types.is_nested(stored) or isinstance(stored, pa.BaseExtensionType):
        import pandas as pd

        # Mixed or unusual values become text, so that a check can point to the cell at fault.
        return pa.array([None if pd.isna(value) is True else str(value) for value in values], pa.string())
    return array
