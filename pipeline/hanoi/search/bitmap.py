"""Breadth-first search at two bits a state, with no list of edges.

Only blocks and words that hold part of the frontier are visited, so a deep, thin graph costs by
its states. Searches from a tower, their parts, true diameters and long solutions all run on this.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints, offsets_of, spans
from pipeline.base.threads import Pool
from pipeline.hanoi.puzzles.moves import most_moves
from pipeline.hanoi.puzzles.states import rename
from pipeline.hanoi.puzzles.variants import Variant
from pipeline.hanoi.search import kernels as kernels
from pipeline.hanoi.search.kernels import ACTIVE, DEPTH, JOINED, Geometry, Sources, Watched
from pipeline.hanoi.search.layout import Layout, count_orbits, small_discs, words_for

_WIDE = 512  # With fewer active blocks, a level is over before a second thread has woken.
LEVELS_PER_PIECE = 1 << 14


class LayerSizes(NamedTuple):
    """How many states lie at each of some consecutive depths."""

    first: int
    sizes: Ints


class BitmapSearch:
    """One search, which `layers()` runs.

    Each of `states` joins as a source at its entry in `depths`, unless that is negative, and is
    watched. `distances`, with a row for each stored block, gets the depth of every state reached.
    """

    def __init__(
        self, layout: Layout, states: Ints, depths: Ints, distances: Ints | None = None
    ) -> None:
        self._layout, stored = layout, len(layout.blocks.stored)
        unwanted: Any = np.empty((0, 0), np.uint8)  # This type is most often compiled already.
        self._distances: Ints = unwanted if distances is None else distances
        self._space = Geometry(
            bits=np.zeros(2 * stored * layout.width, np.uint64),
            busy=np.zeros(stored, np.uint64),
            latest=np.zeros((stored, 2), np.uint64),
            weights=layout.blocks.weights,
            active=np.zeros(stored, np.int32),
            counters=np.zeros(3, np.uint64),
        )
        blocks, offsets = layout.locate(states)
        joining = np.argsort(depths, kind="stable")[np.count_nonzero(depths < 0) :]
        self._sources = Sources(depths[joining].astype(np.int64), blocks[joining], offsets[joining])
        self._by_block = np.argsort(blocks, kind="stable")
        self._watched = Watched(
            starts=offsets_of(np.bincount(blocks, minlength=stored)),
            offsets=offsets[self._by_block],
            depths=np.full(len(states), -1),
        )
        self.deepest = -1  # The greatest depth so far
        self.reached = 0  # How many states so far

    @classmethod
    def from_state(
        cls, layout: Layout, state: int, distances: Ints | None = None
    ) -> "BitmapSearch":
        return cls(layout, np.array([state]), np.zeros(1, np.int64), distances)

    def depths(self) -> Ints:
        """The depth of each of the given states, or -1 if the search has not reached it."""
        depths = np.empty_like(self._watched.depths)
        depths[self._by_block] = self._watched.depths
        return depths

    def layers(
        self, task: progress.Task | None = None, goal: int | None = None
    ) -> Iterator[LayerSizes]:
        """Search to the end, or until the given state number `goal` is reached.

        The pieces ascend. There is a gap where the search dies out before another source joins.
        """
        counters, sources = self._space.counters, self._sources
        watching = slice(0) if goal is None else self._by_block == goal
        sizes, filled = np.empty(LEVELS_PER_PIECE, np.int64), 0
        with Pool() as pool:
            while counters[ACTIVE] or counters[JOINED] < len(sources.depths):
                progress.stop_if_cancelled()
                if not counters[ACTIVE]:
                    counters[DEPTH] = sources.depths[counters[JOINED]]
                done = self._some_levels(pool, sizes[filled:])
                found = int(sizes[filled : filled + done].sum())
                self.reached, filled = self.reached + found, filled + done
                if task:
                    task.advance(found, f"depth {counters[DEPTH]:,}")
                arrived = (self._watched.depths[watching] >= 0).any()
                if arrived or filled == len(sizes) or not counters[ACTIVE]:
                    first = int(counters[DEPTH]) - filled
                    if count := np.count_nonzero(sizes[:filled]):  # Only the last can be empty.
                        self.deepest = first + int(count) - 1
                        yield LayerSizes(first, sizes[:count].copy())
                    filled = 0
                if arrived:
                    return

    def run(self, task: progress.Task | None = None, goal: int | None = None) -> None:
        """Search as `layers` does, where their sizes do not matter."""
        for _ in self.layers(task, goal):
            pass

    def farthest(self, most: int, symmetries: Ints, larger: int = 0, discs: int = 0) -> Ints:
        """The least states of the last layer, and of all that some symmetries make of it.

        They lie under so many more `discs`, in the arrangement `larger`.
        """
        layout, space = self._layout, self._space
        depth, words = space.latest.T
        slots = np.flatnonzero((depth == self.deepest) & (words != 0))
        blocks = larger * len(layout.blocks.slot) + layout.blocks.stored[slots]
        small = layout.n - layout.blocks.discs
        images, origins = np.empty(0, np.int64), np.empty((0, 2), np.int64)
        for number, renaming in enumerate(symmetries):  # Each block has a state, so few will do.
            more = rename(blocks, renaming, discs + layout.blocks.discs)
            images, kept = np.unique(np.concatenate([images, more]), return_index=True)
            origin = np.stack([slots, np.full(len(slots), number)], axis=1)
            images, origins = images[:most], np.concatenate([origins, origin])[kept[:most]]
        fronts = space.bits.reshape(-1, layout.width, 2)[:, :, 1]
        states, count = [], 0
        for start, stop in spans(len(images), 32):
            slot, number = origins[start:stop].T
            is_busy = words[slot, None] >> np.arange(layout.width, dtype=np.uint64) & 1
            bits = np.unpackbits((fronts[slot] * is_busy).view(np.uint8), axis=1, bitorder="little")
            row, offset = np.nonzero(bits)
            offset = rename(offset, symmetries[number[row]], small)
            states.append(images[start + row] * layout.block_size + offset)
            if (count := count + len(row)) >= most:
                break
        return np.sort(np.concatenate(states))[:most]

    def _some_levels(self, pool: Pool, sizes: Ints) -> int:
        """Fill the start of `sizes` with the next layers, and return how many those are."""
        space, layout = self._space, self._layout
        if space.counters[ACTIVE] >= _WIDE:
            sizes[0] = self._wide_level(pool)
            return 1
        return kernels.narrow_levels(
            space,
            layout.inside,
            layout.between,
            self._sources,
            self._watched,
            self._distances,
            _WIDE,
            sizes,
            np.zeros(64, np.uint64),
        )

    def _wide_level(self, pool: Pool) -> int:
        space, layout = self._space, self._layout

        def shares() -> Iterator[tuple[int, int]]:
            active = int(space.counters[ACTIVE])
            return spans(active, min(1 << 14, active // pool.size + 1))

        def cross(share: tuple[int, int]) -> None:
            progress.stop_if_cancelled()
            kernels.cross(space, layout.between, *share)

        def settle(share: tuple[int, int]) -> int:
            progress.stop_if_cancelled()
            size = kernels.settle(space, layout.inside, *share, np.zeros(64, np.uint64))
            if len(self._distances):
                kernels.record(space, *share, self._distances)
            return size

        kernels.admit(space, self._sources)
        list(pool.map(cross, shares()))
        space.active[: space.counters[ACTIVE]].sort()  # Memory is then walked in order.
        size: int = sum(pool.map(settle, shares()))
        kernels.end_level(space, self._watched)
        return size


def memory_for_bitmap(variant: Variant, n: int, symmetries: Ints) -> int:
    """The most bytes that a `BitmapSearch` takes together with its `Layout`."""
    small = small_discs(variant.pegs, n)
    each = 16 * words_for(variant.pegs**small) + 12 * most_moves(variant) + 100
    return int(12 * variant.pegs ** (n - small) + each * count_orbits(symmetries, n - small))
