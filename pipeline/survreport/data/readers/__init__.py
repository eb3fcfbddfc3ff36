"""One reader for each kind of file. All give a Table, so all that follows is the same for each."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from survreport.data.inputs import Input
from survreport.data.numbers import settle_marks
from survreport.data.readers.delimited import read_delimited
from survreport.data.readers.header import Wanted
from survreport.data.readers.units_row import without_units_row
from survreport.data.table import Table
from survreport.errors import InputError
from survreport.study import limits
from survreport.study.sources import DataFile

# By content and not by name, since exports are often misnamed.
_SIGNATURES = {
    b"PAR1": "parquet",
    b"PK\x03\x04": "excel",
    b"\xd0\xcf\x11\xe0": "excel",
    b"HEADER RECORD*******": "xport",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
    b"<stata_dta>": "dta",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"X\n\0": "r",
    b"RDX2\n": "r",
    b"RDX3\n": "r",
}
_PACKED: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_EXPORT = "Export the data as CSV or Parquet."
# What people often have that no reader here takes.
_UNREADABLE = {
    rb"ARROW1\0|FEA1\0": f"a Feather file. {_EXPORT}",
    rb"(RDA\d\r?\n)?A\r?\n[23]\r?\n\d{6}\r?\n": "an R file saved as text. Save it again without `ascii = TRUE`.",
    rb"7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a": "compressed, and not by gzip, bzip2 or xz. Unpack it first.",
    rb"SQLite format 3\0": "an SQLite database. Name it under `url`, as sqlite:///FILE, with a `query`.",
}


def read_table(source: Input, wanted: Wanted | Collection[str] | None, options: DataFile) -> Table:
    """Those of the wanted columns that the file has; with None, all its columns."""
    wanted = wanted if isinstance(wanted, Wanted) else Wanted(wanted)
    if source.tables is None:
        return _parse(source, wanted, options)
    names = None if wanted.names is None else sorted(wanted.names)
    asked = repr([names, wanted.like, wanted.aside, *(getattr(options, key) for key in DataFile.model_fields)])
    if asked not in source.tables:
        source.tables[asked] = _parse(source, wanted, options)
    return source.tables[asked]


def _parse(source: Input, wanted: Wanted, options: DataFile) -> Table:
    source = _unpacked(source)
    kind = _kind(source)
    if kind == "text":
        table = without_units_row(read_delimited(source, wanted, options))
    elif kind == "excel":
        from survreport.data.readers.excel import read_excel

        table = without_units_row(read_excel(source, wanted, options))
    elif kind == "parquet":
        from survreport.data.readers.parquet import read_parquet

        table = read_parquet(source, wanted)
    elif kind == "r":
        from survreport.data.readers.r_data import read_r_data

        table = read_r_data(source, wanted, options)
    else:
        from survreport.data.readers.statistical import read_statistical

        table = read_statistical(source, wanted, kind, options.encoding)
    used = [column for name, column in table.columns.items() if wanted.is_used(name)]
    origin = replace(table.origin, marks=settle_marks(used, table.origin, options.decimal))
    columns = {name: replace(column, origin=origin) for name, column in table.columns.items()}
    return replace(table, columns=columns, origin=origin)


def _kind(source: Input) -> str:
    for signature, kind in _SIGNATURES.items():
        if source.content.startswith(signature):
            return kind
    for pattern, problem in _UNREADABLE.items():
        if re.match(pattern, source.content):
            raise InputError(f"{source.name}: this is {problem}")
    # Stata files before release 13 have no signature.
    return "dta" if ".dta" in PurePath(source.name.lower()).suffixes else "text"


def _unpacked(source: Input) -> Input:
    opener = next((opener for start, opener in _PACKED.items() if re.match(start, source.content)), None)
    if opener is None:
        return source
    try:
        with opener(io.BytesIO(source.content)) as file:
            # Measured before it is kept, so that a refusal needs no memory.
            while file.read(1 << 24):
                if file.tell() > limits.FILE_BYTES:
                    raise InputError(f"{source.name}: the unpacked size is limited to {limits.FILE_BYTES:,} bytes.")
            size = file.tell()
            file.seek(0)
            return Input(source.name, file.read(size))
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{source.name}: the file is damaged or cut off ({error}). Export it again.") from None
