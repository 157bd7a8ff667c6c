"""Compiled loops that search from 64 sources at once. Bit i of a word stands for source i."""

import numpy as np
from numpy import uint64 as u64

from pipeline.base.arrays import Flags, Ints, Words
from pipeline.base.compiled import kernel
from pipeline.base.instructions import ONE, ZERO, lowest_bit, popcount, signed

SEEN = 2  # Of a node's three words. The others are for even and for odd depths.


@kernel
def search_levels(
    offsets: Ints,
    targets: Ints,
    words: Words,
    frontiers: Ints,
    size: int,
    depth: int,
    pairs: Ints,
    eccentricities: Ints,
    budget: int,
) -> tuple[int, int]:
    """Go on for about `budget` arcs. Returns the size and the depth of the next frontier.

    The row `depth % 2` of `frontiers` lists the `size` nodes that some source reaches at this
    depth, and `words[node, depth % 2]` says which. A row has one more place than there are nodes.
    """
    while size and budget > 0:
        now, then = u64(depth & 1), u64(~depth & 1)
        alive, found, grown = ZERO, 0, ZERO
        for place in range(u64(size)):
            node = u64(np.uint32(frontiers[now, place]))
            arrived = words[node, now]
            words[node, now] = ZERO
            alive |= arrived
            found += popcount(arrived)
            start, stop = offsets[node], offsets[node + ONE]
            budget -= 4 + stop - start
            for arc in range(u64(start), u64(stop)):
                # Whether a target is new cannot be predicted, so nothing here branches on it.
                target = np.uint32(targets[arc])
                new, waiting = arrived & ~words[target, SEEN], words[target, then]
                words[target, SEEN] |= new
                words[target, then] = waiting | new
                frontiers[then, grown] = target
                grown += u64((waiting == ZERO) & (new != ZERO))
        pairs[depth] = found
        while alive:
            eccentricities[lowest_bit(alive)] = depth
            alive &= alive - ONE
        size, depth = signed(grown), depth + 1
    return size, depth


@kernel
def take_nearest(
    offsets: Ints, targets: Ints, seeds: Ints, waiting: Flags, met: Flags, queue: Ints, taken: Ints
) -> tuple[int, int]:
    """Fill `taken` with the waiting nodes nearest the first seed that waits, then the next seed.

    Returns how many were taken, and how many seeds are used up. `met` is all false, before and
    after.
    """
    count = used = head = tail = 0
    while count < len(taken):
        if head == tail:
            while used < len(seeds) and not waiting[seeds[used]]:
                used += 1
            if used == len(seeds):
                break
            queue[tail], met[seeds[used]] = seeds[used], True
            tail += 1
        node = queue[head]
        head += 1
        if waiting[node]:
            taken[count], waiting[node] = node, False
            count += 1
        for arc in range(offsets[node], offsets[node + 1]):
            if not met[targets[arc]]:
                queue[tail], met[targets[arc]] = targets[arc], True
                tail += 1
    for place in range(tail):
        met[queue[place]] = False
    return count, used
