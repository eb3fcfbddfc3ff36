"""The many types of binary formats as the three that a Column holds: text, whole numbers and doubles."""

import re

import pyarrow as pa
import pyarrow.compute as pc


def plain_cells(cells: pa.Array) -> pa.Array:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return plain_cells(cells.dictionary_decode())
    if pa.types.is_signed_integer(kind) or pa.types.is_float64(kind):
        return cells
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        # Through text, so that a single-precision 0.1 is the 0.1 that was typed.
        return cells.cast(pa.string()).cast(pa.float64())
    if pa.types.is_timestamp(kind) and kind.tz:
        # pandas brings a database of time zones, which Arrow lacks on Windows.
        cells = pa.array(cells.to_pandas().dt.tz_localize(None))
    if pa.types.is_duration(kind):
        # With its unit it is no number, so it is converted to the study's, and never taken for days.
        return pc.replace_substring_regex(cells.cast(pa.string()), "$", f" {kind.unit}")
    return cells.cast(pa.string())


def number_as_text(number: float) -> str:
    """A stored 1.234 must not be taken for a typed 1.234, whose point may group thousands."""
    return re.sub(r"^(-?\d{1,3}\.\d{3})$", r"\g<1>0", repr(number).removesuffix(".0"))
