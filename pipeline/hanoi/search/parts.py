"""Cutting a search into parts, and searching one.

A *part* is the states that agree on the largest discs. Those discs move only from a *gate*, a
state whose smaller discs leave two pegs free, so a part meets the others nowhere else. Given the
depth at which each of its gates is entered, a part can be searched alone.
"""

import zlib
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.hanoi.puzzles.states import rename, tower
from pipeline.hanoi.puzzles.variants import Variant
from pipeline.hanoi.search.bitmap import BitmapSearch
from pipeline.hanoi.search.layout import Layout, symmetries_fixing

MOST_FARTHEST = 10_000


@dataclass(frozen=True)
class Cut:
    """A search of n discs from the tower on `start`, in parts within which `discs` of them move."""

    variant: Variant
    n: int
    start: int
    discs: int

    @property
    def larger(self) -> int:
        """How many discs stand still in a part."""
        return self.n - self.discs

    @property
    def identity(self) -> list[int]:
        """The cut as numbers, with `discs` first, by which a checkpoint says whose it is."""
        return [self.discs, self.n, self.start, *self.variant.allowed.ravel().tolist()]

    def symmetries(self) -> Ints:
        return _symmetries(self.variant, self.start)

    def gates(self) -> Ints:
        """The gates of any part, ascending. Towers count too, as searches start and end there."""
        pegs = self.variant.pegs
        found = [np.array([tower(peg, pegs, self.discs) for peg in range(1, pegs + 1)])]
        for pair in self._pairs():
            others = np.array([peg for peg in range(pegs) if peg + 1 not in pair], np.int64)
            states = np.zeros(1, np.int64)
            for _ in range(self.discs):
                states = (states[:, None] * pegs + others).ravel()
            found.append(states)
        return np.unique(np.concatenate(found))

    def count_gates(self) -> int:
        """`len(self.gates())`, without listing them."""
        pegs, pairs = self.variant.pegs, self._pairs()
        count = pegs
        for used in range(2, pegs - 1):  # The states with discs on exactly so many given pegs:
            states = sum((-1) ** i * comb(used, i) * (used - i) ** self.discs for i in range(used))
            for free in combinations(range(1, pegs + 1), pegs - used):
                count += states if any(pair <= set(free) for pair in pairs) else 0
        return count

    def _pairs(self) -> set[frozenset[int]]:
        return {frozenset(move) for move in self.variant.moves} if self.larger else set()


class PartJob(NamedTuple):
    cut: Cut
    part: int  # The arrangement of the larger discs
    depths: Ints  # The best known for each gate, or -1


class PartResult(NamedTuple):
    """What follows from the depths of a job. Long arrays are `packed`."""

    part: int
    depths: Ints
    layers: list[tuple[int, bytes]]  # Pieces: the first depth, and the sizes
    deepest: int
    farthest: bytes  # The least states at that depth, in this part and its symmetric twins


def search_part(job: PartJob) -> PartResult:
    """Search one part. This reads nothing but the job, so it may run anywhere, and twice."""
    cut, symmetries = job.cut, job.cut.symmetries()
    twins = rename(np.full(len(symmetries), job.part), symmetries, cut.larger)
    layout, gates = _tables(cut, tuple(twins == job.part))
    bitmap = BitmapSearch(layout, gates, job.depths)
    layers = [(first, packed(sizes)) for first, sizes in bitmap.layers()]
    farthest = bitmap.farthest(MOST_FARTHEST, symmetries, job.part, cut.larger)
    return PartResult(job.part, narrowed(bitmap.depths()), layers, bitmap.deepest, packed(farthest))


@cache
def _symmetries(variant: Variant, start: int) -> Ints:
    return symmetries_fixing(variant, [start])  # Nine pegs have 362,880 renamings to sift.


@lru_cache(maxsize=4)
def _tables(cut: Cut, keeps_part: tuple[bool, ...]) -> tuple[Layout, Ints]:
    """Most parts have no symmetry of their own, and share one layout."""
    return Layout(cut.variant, cut.discs, cut.symmetries()[list(keeps_part)]), cut.gates()


def narrowed(depths: Ints) -> Ints:
    """In the smallest type of 16 bits or more that holds each depth plus one."""
    return depths.astype(depth_type(int(depths.max()) + 1))


def depth_type(deepest: int) -> type[np.signedinteger]:
    return next((kind for kind in (np.int16, np.int32) if deepest < np.iinfo(kind).max), np.int64)


def packed(numbers: Ints) -> bytes:
    return zlib.compress(numbers.astype("<i8").tobytes(), 1)


def unpacked(content: bytes) -> Ints:
    return np.frombuffer(zlib.decompress(content), "<i8")
