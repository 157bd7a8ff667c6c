"""The counts of a run at every step, in little memory however long it is."""

import os
import tempfile
import weakref
from typing import IO, NamedTuple

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints
from pipeline.life.engines.interface import LOG_BORN, LOG_LIVE

BLOCK_STEPS = 1 << 20

_FIRST_ROWS = 2048


class _Block(NamedTuple):
    steps: range
    columns: list[tuple[int, int]]  # The offset and size of each in the file.


class Log:
    """A row for each step from 0 to `last`, as engines write them.

    The latest rows are an array. Earlier ones lie compressed in a temporary file, block by block.
    """

    def __init__(self, initial: int) -> None:
        self.last = 0
        self._rows, self._first = np.zeros((_FIRST_ROWS, 3), np.int64), 0
        self._rows[0, LOG_LIVE] = initial
        self._blocks: list[_Block] = []
        self._file: IO[bytes] | None = None

    def room(self, steps: int) -> Ints:
        """Zeroed rows for up to so many further steps. The caller adds those it fills to `last`."""
        if self.last + 1 - self._first > BLOCK_STEPS:
            self._close_block()
        used, steps = self.last + 1 - self._first, min(steps, BLOCK_STEPS)
        if used + steps > len(self._rows):
            rows = np.zeros((2 * (used + steps), 3), np.int64)
            rows[:used] = self._rows[:used]
            self._rows = rows
        return self._rows[used : used + steps]

    def extend(self, live: Ints, births: Ints) -> None:
        """Add the counts of up to `BLOCK_STEPS` further steps."""
        rows = self.room(len(live))
        rows[:, LOG_LIVE], rows[:, LOG_BORN] = live, births
        self.last += len(rows)

    def column(self, which: int, start: int = 0, stop: int | None = None) -> Ints:
        """A copy of the values of some steps; by default of all."""
        stop = self.last + 1 if stop is None else stop
        latest = self._rows[max(start - self._first, 0) : max(stop - self._first, 0), which]
        if start >= self._first:
            return latest.copy()
        values = np.empty(stop - start, np.int64)
        values[len(values) - len(latest) :] = latest
        for block in self._blocks:
            first = block.steps.start
            if (low := max(start, first)) < (high := min(stop, block.steps.stop)):
                wanted = slice(low - first, high - first)
                values[low - start : high - start] = self._read(block, which)[wanted]
        return values

    def rows(self, start: int, stop: int) -> Ints:
        if start >= self._first:
            return self._rows[start - self._first : stop - self._first]
        return np.stack([self.column(which, start, stop) for which in range(3)], axis=1)

    def _close_block(self) -> None:
        import pyarrow as pa

        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115  (it lasts as long as the log)
            weakref.finalize(self, self._file.close)
        block = _Block(range(self._first, self.last + 1), [])
        for column in self._rows[: len(block.steps)].T:
            packed = pa.compress(column.copy(), "zstd")
            block.columns.append((self._file.seek(0, os.SEEK_END), len(packed)))
            self._file.write(packed)
        self._blocks.append(block)
        self._rows, self._first = np.zeros((0, 3), np.int64), block.steps.stop

    def _read(self, block: _Block, which: int) -> Ints:
        import pyarrow as pa

        assert self._file
        progress.stop_if_cancelled()
        offset, size = block.columns[which]
        self._file.seek(offset)
        unpacked = pa.decompress(self._file.read(size), 8 * len(block.steps), "zstd")
        return np.frombuffer(unpacked, np.int64)
