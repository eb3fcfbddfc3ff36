"""Between Arrow and NumPy through their buffers. PyArrow's own conversions import pandas, which takes 0.4 s."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from survreport.arrays import Flags, Ints


def reader(content: bytes) -> pa.BufferReader:
    """Over a copy that Arrow owns. Its threads let go of their input some time after a read has returned, and one
    that needs the interpreter for that while Python exits aborts the process."""
    copy = pa.allocate_buffer(len(content))
    pa.FixedSizeBufferWriter(copy).write(content)
    return pa.BufferReader(copy)


def to_numpy(array: pa.Array, dtype: type, null: float = 0) -> NDArray[Any]:
    """A new NumPy array, with `null` for each null."""
    array = array.cast(pa.from_numpy_dtype(dtype), safe=False)
    if not len(array):
        return np.empty(0, dtype)
    values: NDArray[Any] = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :].copy()
    if array.null_count:
        values[flags(array.is_null())] = null
    return values


def flags(array: pa.Array) -> Flags:
    return to_numpy(array, np.uint8).view(bool)


def from_numpy(values: NDArray[Any]) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def from_texts(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.Array.from_buffers(pa.string(), len(encoded), [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))])


def take(array: pa.Array, positions: Ints) -> pa.Array:
    """These cells; a null for each position below zero."""
    valid = np.packbits(positions >= 0, bitorder="little")
    buffers = [pa.py_buffer(valid), pa.py_buffer(np.ascontiguousarray(positions, np.int64))]
    return array.take(pa.Array.from_buffers(pa.int64(), len(positions), buffers))
