"""One reader for each kind of file. All give a Table, so all that follows is the same for each."""

import gzip
import io
import re
import zlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePath

from survreport.data.inputs import Input
from survreport.data.numbers import settle_marks
from survreport.data.readers.delimited import read_delimited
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
}
_EXPORT = "Export the data as CSV or Parquet."
# What people often have that no reader here takes.
_UNREADABLE = {
    rb"ARROW1\0|FEA1\0": f"a Feather file. {_EXPORT}",
    rb"(RD[AX]\d\n)?X\n\0": f"one of R's own files. {_EXPORT}",
    rb"BZh\d1AY&SY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a": "compressed, and not by gzip. Unpack it first.",
    rb"SQLite format 3\0": "an SQLite database. Name it under `url`, as sqlite:///FILE, with a `query`.",
}


def read_table(source: Input, wanted: Collection[str] | None, options: DataFile) -> Table:
    """Those of the wanted columns that the file has; with None, all its columns."""
    if source.content.startswith(b"\x1f\x8b"):
        source = Input(source.name, _gunzip(source))
    kind = _kind(source)
    if kind == "text":
        table = read_delimited(source, wanted, options.encoding)
    elif kind == "excel":
        from survreport.data.readers.excel import read_excel

        table = read_excel(source, wanted, options.sheet)
    elif kind == "parquet":
        from survreport.data.readers.parquet import read_parquet

        table = read_parquet(source, wanted)
    else:
        from survreport.data.readers.statistical import read_statistical

        table = read_statistical(source, wanted, kind, options.encoding)
    origin = replace(table.origin, marks=settle_marks(table, options.decimal))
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


def _gunzip(source: Input) -> bytes:
    try:
        with gzip.open(io.BytesIO(source.content)) as file:
            # Measured before it is kept, so that a refusal needs no memory.
            while file.read(1 << 24):
                if file.tell() > limits.FILE_BYTES:
                    raise InputError(f"{source.name}: the unpacked size is limited to {limits.FILE_BYTES:,} bytes.")
        return gzip.decompress(source.content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{source.name}: the file is damaged or cut off ({error}). Export it again.") from None
