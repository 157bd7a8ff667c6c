"""Arrow arrays from numpy arrays and lists, and back.

`pyarrow.array` would do, but it imports pandas, which takes longer than a small job's whole run.
"""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.base.arrays import Flags, Ints, offsets_of

_NUMPY = {
    pa.int32(): np.int32,
    pa.int64(): np.int64,
    pa.float64(): np.float64,
    pa.bool_(): np.bool_,
}


def numbers(values: Any, kind: pa.DataType, valid: Flags | None = None) -> pa.Array:
    """Numbers or flags; null wherever `valid` is false."""
    values = _converted(np.asarray(values), kind)
    data = _bits(values) if kind == pa.bool_() else pa.py_buffer(values)
    return pa.Array.from_buffers(kind, len(values), [_bits(valid), data])


def flags(values: Flags) -> pa.Array:
    return numbers(values, pa.bool_())


def from_list(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """Python values, with None for null."""
    valid = np.array([value is not None for value in values], bool)
    if pa.types.is_list(kind):
        lists = [value or () for value in values]
        items = from_list([item for each in lists for item in each], kind.value_type)
        buffers = [_bits(valid), _offsets(lists)]
        return pa.Array.from_buffers(kind, len(values), buffers, children=[items])
    if kind == pa.string():
        texts = [(value or "").encode() for value in values]
        buffers = [_bits(valid), _offsets(texts), pa.py_buffer(b"".join(texts))]
        return pa.Array.from_buffers(kind, len(values), buffers)
    return numbers([value or 0 for value in values], kind, valid)


def repeated_text(texts: Sequence[str], counts: Sequence[int] | Ints) -> pa.Array:
    """Each text as many times as its count says, without a copy of it for each row."""
    indices = np.repeat(np.arange(len(texts), dtype=np.int32), counts)
    return pa.DictionaryArray.from_arrays(
        numbers(indices, pa.int32()), from_list(texts, pa.string()), safe=False
    )


def text_rows(characters: Any) -> pa.Array:
    """A text for each row of a matrix of ASCII codes."""
    buffers = [
        None,
        _row_offsets(characters),
        pa.py_buffer(np.ascontiguousarray(characters, np.uint8)),
    ]
    return pa.Array.from_buffers(pa.string(), len(characters), buffers)


def list_rows(matrix: Ints, kind: pa.DataType) -> pa.Array:
    """A list for each row of a matrix."""
    items = numbers(matrix.ravel(), kind.value_type)
    return pa.Array.from_buffers(kind, len(matrix), [None, _row_offsets(matrix)], children=[items])


def to_numpy(array: pa.Array) -> Ints:
    """A view of an integer column that has no nulls."""
    values: Ints = np.frombuffer(array.buffers()[1], _NUMPY[array.type], array.offset + len(array))
    return values[array.offset :]


def _converted(values: Any, kind: pa.DataType) -> Any:
    """The same values in a column's type. One that would change is refused."""
    target = _NUMPY[kind]
    if values.size and not np.can_cast(values.dtype, target) and kind != pa.float64():
        limits = (0, 1) if kind == pa.bool_() else (np.iinfo(target).min, np.iinfo(target).max)
        if values.dtype.kind not in "iu" or values.min() < limits[0] or values.max() > limits[1]:
            raise TypeError(f"{kind} cannot hold the values from {values.min()} to {values.max()}")
    return np.ascontiguousarray(values, target)


def _offsets(values: Sequence[Sized]) -> pa.Buffer:
    lengths = np.array([len(each) for each in values], np.int64)
    return pa.py_buffer(_converted(offsets_of(lengths), pa.int32()))


def _row_offsets(matrix: Any) -> pa.Buffer:
    rows, width = matrix.shape
    return pa.py_buffer(_converted(np.arange(rows + 1) * width, pa.int32()))


def _bits(flags: Any) -> pa.Buffer | None:
    return None if flags is None else pa.py_buffer(np.packbits(flags, bitorder="little"))
