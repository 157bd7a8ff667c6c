"""One level of a breadth-first search over bitmaps; `search` explains the layout.

Each state has a *seen* bit and a *front* bit. Both set: on the frontier. Only seen: done. Only
front: found from another block during this level, and not yet counted.
"""

from typing import Any, NamedTuple

from numpy import uint64 as u64

from pipeline.base.arrays import Ints, Words
from pipeline.base.compiled import helper, kernel
from pipeline.base.instructions import (
    LANES,
    ONE,
    ZERO,
    atomic_add,
    atomic_or,
    load,
    lowest_bit,
    popcount,
    signed,
    splat,
    union_of,
)

ACTIVE, DEPTH = range(2)  # The counters.


class Inside(NamedTuple):
    """Moves of the small discs, the same in every block. Each takes some bits of a word, rotates
    them, and lands them in one word."""

    own_masks: Words  # Those that land in the word they left, padded to equally many for each word
    own_turns: Words
    starts: Ints  # Where each word's other moves start in the next three
    masks: Words
    turns: Words
    lands: Words


class Between(NamedTuple):
    """Moves of the large discs. Each is open to the states whose small discs avoid its two pegs."""

    gates: Words  # For each word, the states for which some move may be open
    empty: Ints  # For each state of a block, the pegs that hold no small disc
    images: Ints  # What each symmetry makes of each state of a block
    starts: Ints  # Where each block's moves start in `links`
    links: Ints  # Two pegs; the stored block; the symmetries that turn the true block into it


class Space(NamedTuple):
    bits: Words  # The seen word and the front word, for each word of each block
    busy: Words  # For each block, which of its words have a front bit
    weights: Ints  # How many blocks each stored block stands for
    active: Ints  # The busy blocks
    counters: Words
    towers: Ints  # For each peg: the tower's seen word, its bit, and its depth or -1


@kernel
def cross(space: Space, between: Between, start: int, stop: int) -> None:
    """Make the large discs' moves from some active blocks. Threads may do the others meanwhile."""
    width = len(between.gates)
    for block in space.active[start:stop]:
        words = space.busy[block]
        while words:
            word = lowest_bit(words)
            words &= words - ONE
            at = u64(2 * (block * width + word))
            front = space.bits[at] & space.bits[at + ONE] & between.gates[u64(word)]
            while front:
                state = u64(64 * word + lowest_bit(front))
                front &= front - ONE
                for link in range(u64(between.starts[block]), u64(between.starts[block + 1])):
                    if between.links[link, 0] & ~between.empty[state] == 0:
                        symmetries = u64(between.links[link, 2])
                        while symmetries:
                            image = between.images[u64(lowest_bit(symmetries)), state]
                            symmetries &= symmetries - ONE
                            _arrive(space, width, between.links[link, 1], image)


@helper
def _arrive(space: Space, width: int, block: int, state: int) -> None:
    at, bit, word = (
        2 * (block * width + (state >> 6)),
        ONE << u64(state & 63),
        ONE << u64(state >> 6),
    )
    if not (space.bits[u64(at)] | space.bits[u64(at + 1)]) & bit:
        atomic_or(space.bits, at + 1, bit)
        if not space.busy[block] & word and not atomic_or(space.busy, block, word):
            space.active[atomic_add(space.counters, ACTIVE, ONE)] = block


@kernel
def settle(space: Space, inside: Inside, start: int, stop: int, found: Words) -> int:
    """Make the small discs' moves in some active blocks, and turn all that is new there into the
    frontier. Returns how many states that is. `found` is 64 words of zeroed scratch space."""
    width = len(inside.starts) - 1
    own = len(inside.own_masks) // width
    total = 0
    for block in space.active[start:stop]:
        words = touched = space.busy[block]
        base = u64(2 * block * width)
        while words:
            word = u64(lowest_bit(words))
            words &= words - ONE
            front = space.bits[base + word + word] & space.bits[base + word + word + ONE]
            near = splat(0)
            for move in range(signed(word) * own, (signed(word) + 1) * own, LANES):
                moving, turn = (
                    splat(front) & load(inside.own_masks, move),
                    load(inside.own_turns, move),
                )
                near = near | moving << turn | moving >> splat(1) >> (turn ^ splat(63))
            found[word] |= union_of(near)
            for far in range(u64(inside.starts[word]), u64(inside.starts[word + ONE])):
                moved = _rotated(front & inside.masks[far], inside.turns[far])
                found[inside.lands[far]] |= moved
                touched |= u64(moved != ZERO) << inside.lands[far]
        busy, count = ZERO, 0
        while touched:
            word = u64(lowest_bit(touched))
            touched &= touched - ONE
            at = base + word + word
            new = (found[word] | space.bits[at + ONE]) & ~space.bits[at]
            space.bits[at] |= new
            space.bits[at + ONE], found[word] = new, ZERO
            busy |= u64(new != ZERO) << word
            count += popcount(new)
        space.busy[block] = busy
        total += count * space.weights[block]
    return total


@helper
def _rotated(word: Any, turn: Any) -> Any:
    return word << (turn & u64(63)) | word >> (u64(-signed(turn)) & u64(63))


@kernel
def end_level(space: Space) -> None:
    """Drop idle blocks from the active list, and note the towers that were reached."""
    count = 0
    for block in space.active[: space.counters[ACTIVE]]:
        space.active[count] = block
        count += space.busy[block] != ZERO
    space.counters[ACTIVE] = count
    space.counters[DEPTH] += ONE
    for tower in space.towers:
        if tower[2] < 0 and space.bits[tower[0]] >> u64(tower[1]) & ONE:
            tower[2] = space.counters[DEPTH]


@kernel
def narrow_levels(
    space: Space, inside: Inside, between: Between, wide: int, layers: Ints, found: Words
) -> int:
    """Run levels while fewer than `wide` blocks are active; returns how many `layers` it filled."""
    done = work = 0
    while done < len(layers) and 0 < space.counters[ACTIVE] < wide and work < len(layers):
        cross(space, between, signed(0), signed(space.counters[ACTIVE]))
        work += signed(space.counters[ACTIVE])
        layers[done] = settle(space, inside, signed(0), signed(space.counters[ACTIVE]), found)
        end_level(space)
        done += 1
    return done
