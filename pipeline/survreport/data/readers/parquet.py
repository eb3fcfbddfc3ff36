"""Parquet files, which also carry DataFrames and query results."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from survreport.data import arrow
from survreport.data.inputs import Input
from survreport.data.readers.header import Wanted, check_rows, locate
from survreport.data.readers.typed import plain_cells
from survreport.data.table import Column, Origin, Table
from survreport.errors import InputError
from survreport.study import limits


def read_parquet(source: Input, wanted: Wanted) -> Table:
    try:
        return _read(source, wanted)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"{source.name}: cannot be read as Parquet ({error}). Export it again.") from None


def _read(source: Input, wanted: Wanted) -> Table:
    file = pq.ParquetFile(arrow.reader(source.content))
    header, metadata, origin = file.schema_arrow.names, file.metadata, Origin(source.name)
    check_rows(source.name, metadata.num_rows)
    if sum(metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups)) > limits.FILE_BYTES:
        raise InputError(f"{source.name}: the unpacked size is limited to {limits.FILE_BYTES:,} bytes.")
    positions = locate(source.name, header, wanted)
    stored = file.read(list({header[position] for position in positions.values()}))
    stored.validate(full=True)
    lines = np.arange(1, stored.num_rows + 1)
    columns = {}
    for name, position in positions.items():
        cells = stored[header[position]].combine_chunks()
        is_ordered = pa.types.is_dictionary(cells.type) and cells.type.ordered
        order = plain_cells(cells.dictionary).cast(pa.string()).to_pylist() if is_ordered else ()
        labels = {code: code for code in order}
        is_zoned = bool(getattr(cells.type, "tz", None))
        columns[name] = Column(
            header[position], plain_cells(cells), lines, origin, None, labels, has_time_zone=is_zoned
        )
    return Table(columns, lines, origin, tuple(header))
