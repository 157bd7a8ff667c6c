"""Names for the array types, and the ways to cut an array into pieces."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Words = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]


def spans(total: int, size: int) -> Iterator[tuple[int, int]]:
    """Cut 0..total into consecutive (start, stop) pairs of at most `size`."""
    return ((start, min(start + size, total)) for start in range(0, total, size))


def ceil_div(number: int, divisor: int) -> int:
    """How many pieces of a size it takes to hold so many."""
    return (number + divisor - 1) // divisor


def stretch_starts(*columns: NDArray[Any]) -> Ints:
    """The rows at which a stretch of equal rows starts.

    >>> stretch_starts(np.array([7, 7, 3, 3, 7])).tolist()
    [0, 2, 4]
    """
    is_start = np.zeros(len(columns[0]), bool)
    is_start[:1] = True
    for column in columns:
        is_start[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(is_start)


def offsets_of(counts: Ints) -> Ints:
    """Where each group starts when groups of these sizes lie end to end, and then the total."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def aligned_words(count: int) -> Words:
    """Zeroed words that start on a cache line, so that vector loads do not straddle two."""
    raw = np.zeros(count + 8, np.uint64)
    skip = -raw.ctypes.data % 64 // 8
    return raw[skip : skip + count]
