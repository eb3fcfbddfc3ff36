"""The many types of binary formats as the three that a Column holds: text, whole numbers and doubles."""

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
        # With its unit it is no number, so it is refused instead of being taken for days.
        return pc.replace_substring_regex(cells.cast(pa.string()), "$", f" {kind.unit}")
    return cells.cast(pa.string())
