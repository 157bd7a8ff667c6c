"""The states of a permutation puzzle in a hash table, which serves any such puzzle."""

import time

import numpy as np
import polars as pl

from pipeline.base.arrays import Ints, ceil_div, spans
from pipeline.base.progress import stop_if_cancelled
from pipeline.graph.metrics.path_kernels import join
from pipeline.graph.puzzles import kernels
from pipeline.graph.puzzles.permutations import Permutations
from pipeline.graph.puzzles.search import Arcs

_MOVES_PER_BATCH = 1 << 15
_ROWS_PER_CALL = 1 << 12  # All that they touch stays in the processor's cache.


class Hashed:
    """A `StateSet` whose states are rows of bytes, padded to whole words."""

    def __init__(self, puzzle: Permutations, keep_arcs: bool) -> None:
        self._puzzle, self._keep_arcs, self._size = puzzle, keep_arcs, len(puzzle.start)
        width = 8 * ceil_div(self._size, 8)
        self._moves = np.tile(np.arange(width), (len(puzzle.moves), 1))
        self._moves[:, : self._size] = puzzle.moves
        self._rows, self._slots = np.zeros((0, width), np.uint8), np.zeros(0, np.uint64)
        self._arcs: list[Ints] = []
        self.count = self.expanded = self.arc_count = 0
        self.ends, self.spare_bytes = [1], 2 * width + 32
        self._numbers(np.pad(puzzle.start, (0, width - self._size))[None])

    @property
    def _states(self) -> kernels.Bytes:
        return self._rows[: self.count, : self._size]

    def expand(self, most: int, until: float) -> None:
        batch = 1 + _MOVES_PER_BATCH // (1 + len(self._moves))
        while self.expanded < self.count <= most and time.monotonic() < until:
            start, self.expanded = self.expanded, min(self.expanded + batch, self.ends[-1])
            self._expand(start, self.expanded)
            if self.expanded == self.ends[-1]:
                self.ends.append(self.count)

    def _expand(self, start: int, stop: int) -> None:
        states = self._rows[start:stop]
        allowed = np.ones((len(states), len(self._moves)), bool)
        for move, position, symbol in self._puzzle.conditions.tolist():
            allowed[:, move] &= states[:, position] == symbol
        after = states.take(self._moves, axis=1)
        dst = self._numbers(after.reshape(-1, states.shape[1]) if allowed.all() else after[allowed])
        if self._keep_arcs:
            src, move = allowed.nonzero()
            self._arcs.append(np.array([src + start, move, dst], np.int32))
            self.arc_count += len(dst)

    def goals(self) -> Ints:
        if self._puzzle.goal is None:
            return np.empty(0, np.int64)
        return self._agreeing(self._puzzle.goal, np.arange(self._size))

    def labels(self) -> list[str]:
        symbols, labels = pl.Series(self._puzzle.symbols), []
        for start, stop in spans(self.count, 1 << 16):
            stop_if_cancelled()
            words = (pl.lit(symbols.gather(column)) for column in self._states[start:stop].T)
            labels += pl.select(pl.concat_str(words, separator=" ")).to_series().to_list()
        return labels

    def arcs(self) -> Arcs:
        (src, move, dst), costs = np.concatenate(self._arcs, axis=1), self._puzzle.costs
        return Arcs(src, move, dst, None if costs is None else costs[move], self._puzzle.names)

    def symmetries(self) -> list[Ints]:
        """If the symbols differ, they can be renamed to turn the start into any other state.

        That keeps all moves, provided that the symbols of the conditions keep their names.
        """
        puzzle, found = self._puzzle, list[Ints]()
        if len(puzzle.symbols) < self._size:
            return found
        named = np.flatnonzero(np.isin(puzzle.start, puzzle.conditions[:, 2]))
        alike, least = self._agreeing(puzzle.start, named), np.arange(self.count, dtype=np.int32)
        draw = np.random.default_rng(0)
        while len(alike := alike[least[alike] > 0]):
            renamed, rows = np.empty(self._size, np.uint8), self._rows[: self.count].copy()
            renamed[puzzle.start] = self._states[draw.choice(alike)]
            rows[:, : self._size] = renamed[self._states]
            found.append(self._numbers(rows))
            join(least, found[-1])
        return found

    def _agreeing(self, state: kernels.Bytes, positions: Ints) -> Ints:
        """The states that equal this one at some positions."""
        found = np.arange(self.count)
        for position in positions:
            found = found[self._rows[found, position] == state[position]]
        return found

    def _numbers(self, rows: kernels.Bytes) -> Ints:
        """The number of each state. Those that are new are added."""
        words, hashes = rows.view(np.uint64), np.empty(_ROWS_PER_CALL, np.uint64)
        ids = np.empty(len(rows), np.int32)
        for start, stop in spans(len(rows), _ROWS_PER_CALL):
            stop_if_cancelled()
            if self.count + _ROWS_PER_CALL > len(self._rows):
                self._grow()
            table = self._slots, self._rows.view(np.uint64), self.count
            self.count = kernels.intern(words[start:stop], hashes, *table, ids[start:stop])
        return ids

    def _grow(self) -> None:
        known, room = self._rows[: self.count], max(2 * len(self._rows), 2 * _ROWS_PER_CALL)
        self._rows = np.zeros((room, known.shape[1]), np.uint8)
        self._slots, self.count = np.zeros(2 * room, np.uint64), 0
        self._numbers(known)
