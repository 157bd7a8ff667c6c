"""One level of a breadth-first search over bitmaps; `layout` explains where a state's bits are.

Each state has a *seen* bit and a *front* bit. Only front: found during this level, and not yet
counted. Both, in a busy word: on the frontier. A word that falls idle keeps its front bits, which
is how the last layer can still be read once the search has ended.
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

# The counters: busy blocks, the depth of the layer being found, and sources that have joined.
ACTIVE, DEPTH, JOINED = range(3)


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

    open_states: Words  # For each move of the move set and each word, the states that are so
    open_words: Words  # For each move, the words that have such a state
    images: Ints  # What each symmetry makes of each state of a block
    starts: Ints  # Where each block's moves start in `links`
    links: Ints  # The move; the stored block; the symmetries that turn the true block into it


class Geometry(NamedTuple):
    bits: Words  # The seen word and the front word, for each word of each block
    busy: Words  # For each block, which of its words are on the frontier or have a new state
    latest: Words  # For each block, the depth and the busy words of its latest frontier
    weights: Ints  # How many blocks each stored block stands for
    active: Ints  # The busy blocks
    counters: Words


class Sources(NamedTuple):
    """The states at which the search starts, by ascending depth."""

    depths: Ints
    blocks: Ints
    offsets: Ints  # Within the block


class Watched(NamedTuple):
    """The states whose depths are wanted, by block."""

    starts: Ints  # Where each block's states start in the next two
    offsets: Ints
    depths: Ints  # Negative until the state is reached


@kernel
def cross(space: Geometry, between: Between, start: int, stop: int) -> None:
    """Make the large discs' moves from some active blocks. Threads may do the others meanwhile."""
    width = between.open_states.shape[1]
    for block in space.active[start:stop]:
        busy = space.busy[u64(block)]
        for link in range(u64(between.starts[block]), u64(between.starts[block + 1])):
            move, target = u64(between.links[link, 0]), signed(between.links[link, 1])
            symmetries = u64(between.links[link, 2])
            words, woken = busy & between.open_words[move], ZERO
            while words:
                word = lowest_bit(words)
                words &= words - ONE
                at = u64(2 * (block * width + word))
                front = space.bits[at] & space.bits[at + ONE] & between.open_states[move, u64(word)]
                if symmetries == ONE:  # The block is stored as it is, so a word moves whole.
                    woken |= _arrive(space, target * width, word, front)
                    continue
                while front:
                    offset, others = u64(64 * word + lowest_bit(front)), symmetries
                    front &= front - ONE
                    while others:
                        image = signed(between.images[u64(lowest_bit(others)), offset])
                        others &= others - ONE
                        woken |= _arrive(space, target * width, image >> 6, ONE << u64(image & 63))
            _wake(space, target, woken)


@helper
def _arrive(space: Geometry, base: int, word: int, states: Any) -> Any:
    """Mark states of a word of the block at `base` as found; the word's bit if any is new."""
    at = 2 * (base + word)
    new = states & ~(space.bits[u64(at)] | space.bits[u64(at + 1)])
    if new:
        atomic_or(space.bits, at + 1, new)
    return u64(new != ZERO) << u64(word)


@helper
def _wake(space: Geometry, block: int, words: Any) -> None:
    if words & ~space.busy[u64(block)] and not atomic_or(space.busy, block, words):
        space.active[atomic_add(space.counters, ACTIVE, ONE)] = block


@kernel
def settle(space: Geometry, inside: Inside, start: int, stop: int, found: Words) -> int:
    """Make the small discs' moves in some active blocks, and turn all that is new there into the
    frontier. Returns how many states that is. `found` is 64 words of zeroed scratch space."""
    width = len(inside.starts) - 1
    own = len(inside.own_masks) // width
    total = 0
    for block in space.active[start:stop]:
        words = touched = space.busy[u64(block)]
        base = u64(2 * block * width)
        while words:
            word = u64(lowest_bit(words))
            words &= words - ONE
            front = space.bits[base + word + word] & space.bits[base + word + word + ONE]
            near = splat(0)
            for move in range(signed(word) * own, (signed(word) + 1) * own, LANES):
                moving = splat(front) & load(inside.own_masks, move)
                turn = load(inside.own_turns, move)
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
            seen, front = space.bits[at], space.bits[at + ONE]
            new = (found[word] | front) & ~seen
            idle = u64(new != ZERO) - ONE  # All ones or none: a branch here is often mispredicted.
            space.bits[at], space.bits[at + ONE], found[word] = seen | new, new | front & idle, ZERO
            busy |= (idle + ONE) << word
            count += popcount(new)
        space.busy[u64(block)] = busy
        total += count * space.weights[u64(block)]
    return total


@helper
def _rotated(word: Any, turn: Any) -> Any:
    return word << (turn & u64(63)) | word >> (u64(-signed(turn)) & u64(63))


@kernel
def record(space: Geometry, start: int, stop: int, distances: Ints) -> None:
    """Give the depth to the frontier of some active blocks. `distances` has a row for a block."""
    width, depth = len(space.bits) // (2 * len(space.busy)), space.counters[DEPTH]
    for block in space.active[start:stop]:
        words = space.busy[u64(block)]
        while words:
            word = lowest_bit(words)
            words &= words - ONE
            front = space.bits[u64(2 * (block * width + word) + 1)]
            while front:
                distances[u64(block), u64(64 * word + lowest_bit(front))] = depth
                front &= front - ONE


@kernel
def admit(space: Geometry, sources: Sources) -> None:
    """Let the sources of this depth join. An idle search passes over those that it has seen."""
    width = len(space.bits) // (2 * len(space.busy))
    for source in range(space.counters[JOINED], u64(len(sources.depths))):
        if sources.depths[source] > signed(space.counters[DEPTH]):
            if space.counters[ACTIVE]:
                return
            if not _is_seen(space, width, sources.blocks[source], sources.offsets[source]):
                return
        block, offset = signed(sources.blocks[source]), signed(sources.offsets[source])
        _wake(space, block, _arrive(space, block * width, offset >> 6, ONE << u64(offset & 63)))
        space.counters[JOINED] += ONE


@helper
def _is_seen(space: Geometry, width: int, block: int, offset: int) -> Any:
    return space.bits[u64(2 * (block * width + (offset >> 6)))] >> u64(offset & 63) & ONE


@kernel
def end_level(space: Geometry, watched: Watched) -> None:
    """Drop idle blocks from the active list, and note the watched states that were reached."""
    width, depth = len(space.bits) // (2 * len(space.busy)), space.counters[DEPTH]
    count = ZERO
    for listed in space.active[: space.counters[ACTIVE]]:
        block = u64(listed)
        if not space.busy[block]:
            continue
        space.active[count] = block
        count += ONE
        space.latest[block, 0], space.latest[block, 1] = depth, space.busy[block]
        for state in range(u64(watched.starts[block]), u64(watched.starts[block + ONE])):
            if watched.depths[state] < 0 and _is_seen(space, width, listed, watched.offsets[state]):
                watched.depths[state] = depth
    space.counters[ACTIVE] = count
    space.counters[DEPTH] += ONE


@kernel
def narrow_levels(
    space: Geometry,
    inside: Inside,
    between: Between,
    sources: Sources,
    watched: Watched,
    distances: Ints,
    wide: int,
    layers: Ints,
    found: Words,
) -> int:
    """Run levels until the search is idle or `wide` blocks are active, or it is time to look for
    Ctrl-C. Returns how many `layers` it filled."""
    done = work = 0
    while done < len(layers) and work < 1 << 17:
        if space.counters[JOINED] < u64(len(sources.depths)):
            admit(space, sources)
        cross(space, between, signed(0), signed(space.counters[ACTIVE]))
        active = signed(space.counters[ACTIVE])
        layers[done] = settle(space, inside, signed(0), active, found)
        if len(distances):
            record(space, signed(0), active, distances)
        end_level(space, watched)
        done, work = done + 1, work + active
        if not 0 < space.counters[ACTIVE] < wide:
            break
    return done
