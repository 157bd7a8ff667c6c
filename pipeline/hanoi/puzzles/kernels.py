"""Compiled loops over states. Pegs and discs count from 0 here, except in the columns filled."""

import numpy as np
from numpy.typing import NDArray

from pipeline.base.arrays import Ints
from pipeline.base.compiled import kernel
from pipeline.base.instructions import lowest_bit, signed


@kernel
def legal_moves(states: Ints, n: int, targets: Ints, ends: Ints, details: Ints, tops: Ints) -> int:
    """Fill `ends` with (src, dst) and `details` with (disc, from, to); return how many moves.

    `targets[a]` has a bit for each peg to which a disc may go from a. `tops` is scratch space.
    Each state's moves come out in ascending order of dst.
    """
    pegs = len(targets)
    count = 0
    for state in states:
        # Going up from the smallest disc, the first one met on a peg is its top disc, and can go
        # to any peg not met so far. So the top disc of the last peg met cannot move.
        rest, place, unmet, found = state, 1, (1 << pegs) - 1, 0
        for disc in range(n):
            peg = np.uint64(rest) % np.uint64(pegs)
            rest = signed(np.uint64(rest) // np.uint64(pegs))
            if unmet >> signed(peg) & 1:
                unmet ^= 1 << signed(peg)
                tops[found, 0], tops[found, 1] = disc, peg
                tops[found, 2], tops[found, 3] = place, targets[peg] & unmet
                found += 1
                if found == pegs - 1:
                    break
            place *= pegs
        # A larger disc changes the id by more than any smaller one. So ids ascend over moves to
        # lower pegs by ever smaller discs, and then moves to higher pegs by ever larger ones.
        for turn in range(2 * found):
            top = found - 1 - turn if turn < found else turn - found
            source = tops[top, 1]
            lower = (1 << source) - 1
            options = tops[top, 3] & (lower if turn < found else ~lower)
            while options:
                target = lowest_bit(np.uint64(options))
                options &= options - 1
                ends[0, count] = state
                ends[1, count] = state + (target - source) * tops[top, 2]
                details[0, count] = tops[top, 0] + 1
                details[1, count] = source + 1
                details[2, count] = target + 1
                count += 1
    return count


@kernel
def spell(states: Ints, characters: NDArray[np.uint8], masks: Ints) -> None:
    """Fill each state's row of placement characters and of masks."""
    n, pegs = characters.shape[1], masks.shape[1]
    for row in range(len(states)):
        # A state that follows the one before it differs only in the discs up to the first carry.
        follows = row > 0 and states[row] == states[row - 1] + 1
        for peg in range(pegs):
            masks[row, peg] = masks[row - 1, peg] if follows else 0
        if follows:
            for column in range(n):
                characters[row, column] = characters[row - 1, column]
        rest = states[row]
        for disc in range(n):
            rest, peg = rest // pegs, rest % pegs
            characters[row, n - 1 - disc] = 49 + peg  # "1" in ASCII
            masks[row, peg] |= 1 << disc
            if follows:
                masks[row, peg - 1 if peg else pegs - 1] ^= 1 << disc
                if peg:
                    break


@kernel
def add_unseen(candidates: Ints, slots: Ints, fresh: Ints) -> int:
    """Add states to a hash set, list the new ones in `fresh`, and return how many those are.

    `slots` has a length that is a power of two, -1 where it is free, and room for all candidates.
    """
    last = len(slots) - 1
    count = 0
    for state in candidates:
        slot = signed(np.uint64(state) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(28)) & last
        while slots[slot] != state and slots[slot] != -1:
            slot = (slot + 1) & last
        if slots[slot] == -1:
            slots[slot] = fresh[count] = state
            count += 1
    return count


@kernel
def number_orbits(
    high: Ints, low: Ints, state: int, count: int, orbit: Ints, leaders: Ints, stack: Ints
) -> tuple[int, int]:
    """Number some more orbits, going on from a state and a count; returns those to go on from.

    Each row of `high` and `low` is what one generator of the symmetries makes of a state's large
    and small discs. `orbit` is -1 for a state without a number. `stack` has room for an orbit.
    """
    size, work = low.shape[1], 0
    while count < len(leaders) and work < 1 << 22:
        while orbit[state] >= 0:
            state += 1
        orbit[state], leaders[count], stack[0], height = count, state, state, 1
        while height:
            height, work = height - 1, work + 1
            large, small = divmod(np.uint32(stack[height]), np.uint32(size))
            for generator in range(len(low)):
                twin = high[generator, large] * size + low[generator, small]
                if orbit[twin] < 0:
                    orbit[twin], stack[height] = count, twin
                    height += 1
        count += 1
    return state, count
