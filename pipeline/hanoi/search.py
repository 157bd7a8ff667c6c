"""A complete breadth-first search from a tower, at two bits a state and with no list of edges.

States that agree on the large discs form a *block*, of up to 4,096 arrangements of the small ones.
Small discs move inside a block, 64 states at a time. Large discs move between blocks, but only
from the few states that leave two pegs free. Renaming pegs while the start peg and the move set
stay fixed keeps every distance, so only one block of each such family is stored. Only blocks and
words that hold part of the frontier are visited, so a deep, thin graph costs by its states.
"""

from collections.abc import Iterator

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints, offsets_of, spans
from pipeline.base.instructions import LANES, ONE
from pipeline.base.threads import Pool
from pipeline.hanoi import search_kernels as kernels
from pipeline.hanoi.moves import legal_moves, most_moves
from pipeline.hanoi.search_kernels import ACTIVE, Between, Inside, Space
from pipeline.hanoi.states import count_states, renamed, spell, tower
from pipeline.hanoi.variants import Variant

BLOCK = 4096  # The most states in a block: a word has a bit for each of its words.
_MOST_SYMMETRIES = 24
_WIDE = 512  # With fewer active blocks, a level is over before a second thread has woken.


class Search:
    """Iterate over `layers()`; after that, `transfer` knows every tower's distance."""

    def __init__(self, variant: Variant, n: int, start: int) -> None:
        pegs, small = variant.pegs, _small_discs(variant.pegs, n)
        self._label, self._states = f"search {variant.name}, n = {n}", count_states(pegs, n)
        symmetries = _symmetries(variant, start)
        blocks = _Blocks(symmetries, n - small)
        self._inside = _inside(variant, small)
        self._between = _between(variant, small, symmetries, blocks)
        width, stored = len(self._between.gates), len(blocks.stored)
        towers = []
        for peg in range(pegs):
            # The tower's twin on the lowest peg is the one whose block is stored.
            twin = int(symmetries[:, peg].min()) + 1
            block = int(blocks.slot[tower(twin, pegs, n - small)])
            word, bit = divmod(tower(twin, pegs, small), 64)
            towers.append((2 * (block * width + word), bit, 0 if peg + 1 == start else -1))
        self._space = space = Space(
            bits=np.zeros(2 * stored * width, np.uint64),
            busy=np.zeros(stored, np.uint64),
            weights=blocks.weights,
            active=np.zeros(stored, np.int64),
            counters=np.array([1, 0], np.uint64),
            towers=np.array(towers, np.int64),
        )
        at, bit, _ = towers[start - 1]
        space.active[0], word = divmod(at // 2, width)
        space.bits[at : at + 2], space.busy[space.active[0]] = 1 << bit, 1 << word

    def layers(self) -> Iterator[Ints]:
        """The number of states at depth 0, 1, 2, …, in pieces."""
        space, found = self._space, np.zeros(64, np.uint64)
        yield np.ones(1, np.int64)
        with Pool() as pool, progress.task(self._label, self._states) as task:
            while space.counters[ACTIVE]:
                if space.counters[ACTIVE] >= _WIDE:
                    sizes = np.array([self._wide_level(pool)])
                else:
                    sizes = np.empty(1 << 17, np.int64)
                    done = kernels.narrow_levels(
                        space, self._inside, self._between, _WIDE, sizes, found
                    )
                    sizes = sizes[:done]
                task.advance(int(sizes.sum()), f"depth {space.counters[kernels.DEPTH]:,}")
                yield sizes[sizes > 0]

    def transfer(self, peg: int) -> int | None:
        """The distance to the tower on a peg, or None if it cannot be reached."""
        depth = int(self._space.towers[peg - 1, 2])
        return None if depth < 0 else depth

    def _wide_level(self, pool: Pool) -> int:
        space = self._space

        def shares() -> Iterator[tuple[int, int]]:
            active = int(space.counters[ACTIVE])
            return spans(active, min(1 << 14, -(-active // pool.size)))

        def settle(share: tuple[int, int]) -> int:
            return kernels.settle(space, self._inside, *share, np.zeros(64, np.uint64))

        list(pool.map(lambda share: kernels.cross(space, self._between, *share), shares()))
        space.active[: space.counters[ACTIVE]].sort()  # Memory is then walked in order.
        size = sum(pool.map(settle, shares()))
        kernels.end_level(space)
        return size


def memory_to_search(variant: Variant, n: int, start: int) -> int:
    """About how many bytes a search takes."""
    small = _small_discs(variant.pegs, n)
    blocks = count_states(variant.pegs, n) // variant.pegs**small
    each = 16 * -(-(variant.pegs**small) // 64) + 24 * most_moves(variant) + 40
    return int(blocks * 32 + blocks * each // len(_symmetries(variant, start)))


def _small_discs(pegs: int, n: int) -> int:
    return max(discs for discs in range(1, n + 1) if pegs**discs <= BLOCK)


def _symmetries(variant: Variant, start: int) -> Ints:
    """The renamings that fix the start peg, and as many more pegs as keeps them few."""
    group = variant.symmetries
    for peg in (start - 1, *range(variant.pegs)):
        if peg == start - 1 or len(group) > _MOST_SYMMETRIES:
            group = group[group[:, peg] == peg]
    return group


class _Blocks:
    """The arrangements of the large discs, of which the least in each family is stored."""

    def __init__(self, symmetries: Ints, discs: int) -> None:
        self.discs = discs
        least = renamed(symmetries[0], discs)
        self.to_stored = np.ones(len(least), np.int32)  # A bit for each symmetry that leads there.
        for number, renaming in enumerate(symmetries[1:], 1):
            progress.checkpoint()
            image = renamed(renaming, discs)
            self.to_stored[image < least] = 0
            self.to_stored[image <= least] |= 1 << number
            np.minimum(least, image, out=least)
        is_stored = self.to_stored & 1 == 1
        self.stored = np.flatnonzero(is_stored)
        self.slot = (np.cumsum(is_stored, dtype=np.int32) - 1)[least]
        self.weights = np.bincount(self.slot).astype(np.int32)


def _inside(variant: Variant, small: int) -> Inside:
    states = variant.pegs**small
    width = -(-states // 64)
    src, dst, *_ = legal_moves(np.arange(states), variant, small)
    kinds, kind = np.unique(
        (src // 64 * 64 + dst // 64) * 64 + (dst - src) % 64, return_inverse=True
    )
    masks = np.zeros(len(kinds), np.uint64)
    np.bitwise_or.at(masks, kind, ONE << (src % 64).astype(np.uint64))
    words, lands, turns = np.array(np.unravel_index(kinds, (64, 64, 64)), np.uint64)
    own = words == lands
    counts = np.bincount(words[own].astype(np.int64), minlength=width)
    filled = np.arange(-(-counts.max() // LANES) * LANES) < counts[:, None]
    own_masks, own_turns = np.zeros((2, filled.size), np.uint64)
    own_masks[filled.ravel()], own_turns[filled.ravel()] = masks[own], turns[own]
    starts = offsets_of(np.bincount(words[~own].astype(np.int64), minlength=width))
    return Inside(own_masks, own_turns, starts, masks[~own], turns[~own], lands[~own])


def _between(variant: Variant, small: int, symmetries: Ints, blocks: _Blocks) -> Between:
    pegs, states = variant.pegs, variant.pegs**small
    empty = (spell(np.arange(states), pegs, small)[1] == 0) @ (1 << np.arange(pegs))
    gates = np.zeros(-(-states // 64) * 64, bool)
    for a, b in variant.moves:
        gates[:states] |= (empty >> a - 1) & (empty >> b - 1) & 1 == 1
    links, counts = [np.empty((0, 3), np.int32)], np.zeros(len(blocks.stored), np.int64)
    for start, stop in spans(len(blocks.stored) if blocks.discs else 0, 1 << 16):
        progress.checkpoint()
        edges = legal_moves(blocks.stored[start:stop], variant, blocks.discs)
        counts[start:stop] = np.bincount(blocks.slot[edges.src] - start, minlength=stop - start)
        needs = 1 << edges.from_peg - 1 | 1 << edges.to_peg - 1
        links.append(np.stack([needs, blocks.slot[edges.dst], blocks.to_stored[edges.dst]], axis=1))
    return Between(
        gates=np.packbits(gates, bitorder="little").view("<u8"),
        empty=empty.astype(np.int32),
        images=np.array([renamed(renaming, small) for renaming in symmetries], np.int16),
        starts=offsets_of(counts),
        links=np.concatenate(links),
    )
