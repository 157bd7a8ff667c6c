"""Compiled loops over the states of permutation puzzles.

A state's *rank* is its place among all arrangements of its symbols, in lexicographic order. States
are ranked `LANES` at a time, with a row for each position and a column for each state. A move then
only reorders the rows, and the compiler vectorises each loop along them. Ranks are held as floats,
which have a vector division, and are exact below 2^53.

`marks` has a pair of words for each 64 ranks: whether a state is *seen*, and whether it is
*active*. An active state is in the last layer if it is seen, and otherwise in the next.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint8 as u8
from numpy import uint64 as u64
from numpy.typing import NDArray

from pipeline.base.arrays import Floats, Ints, Words
from pipeline.base.compiled import helper, kernel, subroutine
from pipeline.base.instructions import ONE, ZERO, atomic_or, lowest_bit, signed

LANES = 1024

Bytes = NDArray[np.uint8]

_ODD, _HALF, _LOW = u64(0x9E3779B97F4A7C15), u64(32), u64(0xFFFFFFFF)


@kernel
def intern(rows: Words, hashes: Words, slots: Words, states: Words, count: int, ids: Ints) -> int:
    """Give each row the number of the equal state, which is added if need be; returns the count.

    A slot of the hash table has half of a state's hash, and its number plus one.
    """
    mask, width = u64(len(slots) - 1), u64(rows.shape[1])
    for row in range(u64(len(rows))):
        mixed = ZERO
        for word in range(width):
            mixed = (mixed ^ rows[row, word]) * _ODD
            mixed ^= mixed >> _HALF
        hashes[row] = mixed * _ODD >> _HALF | mixed << _HALF
    for row in range(u64(len(rows))):  # These loads miss the cache together, and not in turn.
        ids[row] = slots[hashes[row] & mask] & _LOW
    for row in range(u64(len(rows))):
        ids[row] = states[u64(max(ids[row] - 1, 0)), 0] & ONE
    for row in range(u64(len(rows))):
        place, tag = hashes[row] & mask, hashes[row] & ~_LOW
        while slots[place]:
            if slots[place] & ~_LOW == tag:
                differs = ZERO
                for word in range(width):
                    differs |= states[(slots[place] & _LOW) - ONE, word] ^ rows[row, word]
                if not differs:
                    break
            place = (place + ONE) & mask
        if not slots[place]:
            for word in range(width):
                states[count, word] = rows[row, word]
            count += 1
            slots[place] = tag | u64(count)
        ids[row] = (slots[place] & _LOW) - ONE
    return count


class RankingArrays(NamedTuple):
    """The arrays in which one thread ranks states. Each has a column for each lane."""

    cells: Bytes
    own: Ints  # These are the ranks of the states in `cells`.
    ranks: Floats
    ways: Floats  # The symbols from some position on can be arranged in so many ways.
    less: Bytes
    equal: Bytes
    allowed: Bytes
    found: Bytes


@kernel
def grow(
    marks: Words,
    word: int,
    stop: int,
    backwards: bool,
    symbols: Bytes,
    total: int,
    moves: Ints,
    conditions: Ints,
    block: RankingArrays,
) -> int:
    """Make the next layer active, as far as some words lead to it. Returns how many are new.

    `backwards`, the moves are the inverse ones, and each unseen state looks for one that is seen.
    The `symbols` ascend, and have `total` arrangements.
    """
    cells, own, ranks, _, _, _, allowed, found = block
    repeats, new = False, 0
    for position in range(1, len(symbols)):
        repeats |= symbols[position] == symbols[position - 1]
    while word < stop:
        count = ZERO
        while word < stop and count <= LANES - 64:
            bits = ~marks[2 * word] if backwards else marks[2 * word] & marks[2 * word + 1]
            while bits:
                own[count] = 64 * word + lowest_bit(bits)
                bits, count = bits & (bits - ONE), count + ONE
            word += 1
        if not count:
            break
        _unrank(symbols, total, repeats, block)
        found[:] = 0
        for move in range(len(moves)):
            _rank(moves[move], repeats, block)
            allowed[:] = 1
            for each in range(len(conditions)):
                if conditions[each, 0] == move:
                    row, symbol = cells[conditions[each, 1]], u8(conditions[each, 2])
                    for lane in range(LANES):
                        allowed[lane] &= row[lane] == symbol
            if backwards:
                for k in range(count):
                    rank = u64(signed(ranks[k]))
                    found[k] |= marks[rank >> u64(6) << ONE] >> (rank & u64(63)) & u64(allowed[k])
                continue
            for k in range(count):
                rank = u64(signed(ranks[k]))
                at = rank >> u64(6) << ONE
                if ~(marks[at] | marks[at + ONE]) >> (rank & u64(63)) & u64(allowed[k]):
                    new += _activate(marks, signed(rank))
        for k in range(count if backwards else ZERO):
            if found[k]:
                new += _activate(marks, own[k])
    return new


@helper
def _activate(marks: Words, rank: int) -> bool:
    """Returns whether no other thread was first."""
    bit = ONE << u64(rank & 63)
    return not atomic_or(marks, 2 * (rank >> 6) + 1, bit) & bit


@kernel
def settle(marks: Words) -> None:
    """Let the next layer become the last."""
    for word in range(len(marks) // 2):
        marks[2 * word + 1] &= ~marks[2 * word]
        marks[2 * word] |= marks[2 * word + 1]


@helper
def _tally(first: Bytes, later: Bytes, repeats: bool, less: Bytes, equal: Bytes) -> None:
    for lane in range(LANES):
        less[lane] += later[lane] < first[lane]
    if repeats:
        for lane in range(LANES):
            equal[lane] += later[lane] == first[lane]


@subroutine
def _rank(move: Ints, repeats: bool, block: RankingArrays) -> None:
    """Rank what a move makes of each state, from the last position to the first."""
    cells, _, ranks, ways, less, equal, _, _ = block
    size, factorial = len(move), 1.0
    ranks[:], ways[:] = 0, 1
    for position in range(size - 2, -1, -1):
        less[:], equal[:] = 0, 1
        for later in range(position + 1, size):
            _tally(cells[move[position]], cells[move[later]], repeats, less, equal)
        if repeats:
            for lane in range(LANES):
                ranks[lane] += less[lane] * ways[lane] / equal[lane]
                ways[lane] = ways[lane] * (size - position) / equal[lane]
        else:
            for lane in range(LANES):
                ranks[lane] += less[lane] * factorial
            factorial *= size - position


@subroutine
def _unrank(symbols: Bytes, total: int, repeats: bool, block: RankingArrays) -> None:
    """Fill the cells from their ranks. The rows that are not yet chosen always ascend."""
    cells, own, ranks, ways, less, equal, _, chosen = block
    size = len(symbols)
    for position in range(size):
        cells[position] = symbols[position]
    for lane in range(LANES):
        ranks[lane], ways[lane] = own[lane], total
    for position in range(size - 1):
        left, first = size - position, cells[position]
        for lane in range(LANES):
            chosen[lane] = np.int32(ranks[lane] * left / ways[lane])
        for offset in range(1, left):
            later, place = cells[position + offset], u8(offset)
            for lane in range(LANES):
                a, b, swap = first[lane], later[lane], place <= chosen[lane]
                first[lane], later[lane] = b if swap else a, a if swap else b
        less[:], equal[:] = 0, 1
        for other in range(position + 1, size):
            _tally(first, cells[other], repeats, less, equal)
        for lane in range(LANES):
            ranks[lane] -= less[lane] * ways[lane] / left
            ways[lane] = ways[lane] * equal[lane] / left
