"""Compiled loops over adjacency lists: node u has the targets `targets[offsets[u]:offsets[u+1]]`.

Indices are read as unsigned, which spares the check for negative ones.
"""

import numpy as np
from numpy import uint64 as u64

from pipeline.base.arrays import Ints, Words
from pipeline.base.compiled import helper, kernel
from pipeline.base.instructions import ONE, ZERO

LIMB_BITS = 62


@kernel
def search(
    offsets: Ints, targets: Ints, distance: Ints, queue: Ints, head: int, tail: int, budget: int
) -> tuple[int, int]:
    """Go on with a breadth-first search for about `budget` arcs; unreached nodes are at -1."""
    while head < tail and budget > 0:
        node = u64(queue[u64(head)])
        head += 1
        step = distance[node] + 1
        start, stop = offsets[node], offsets[node + ONE]
        budget -= 4 + stop - start
        for arc in range(u64(start), u64(stop)):
            target = np.uint32(targets[arc])
            if distance[target] < 0:
                distance[target] = step
                queue[u64(tail)] = target
                tail += 1
    return head, tail


@kernel
def spread(offsets: Ints, targets: Ints, everyone: np.uint64, known: Words, grown: Words) -> int:
    """One level of 64 searches at once: bit i of a node says that source i has reached it.

    The lists are those of the reversed graph. Returns the bits that reached a new node.
    """
    moved = ZERO
    for node in range(u64(len(known))):
        bits = known[node]
        if bits != everyone:
            for arc in range(u64(offsets[node]), u64(offsets[node + ONE])):
                bits |= known[np.uint32(targets[arc])]
            moved |= bits ^ known[node]
        grown[node] = bits
    return moved  # type: ignore[return-value]


@kernel
def count_paths(
    offsets: Ints, targets: Ints, distance: Ints, order: Ints, slot: Ints, counts: Ints
) -> bool:
    """Push each node's count of shortest paths one level on; False if a count outgrew its limbs.

    A node's count is the row `slot[node]` of `counts`, lowest limb first, and is cleared once it
    has been passed on.
    """
    for node in order:
        mine = slot[node]
        for arc in range(offsets[node], offsets[node + 1]):
            if distance[targets[arc]] == distance[node] + 1:
                theirs, carry = slot[targets[arc]], 0
                for limb in range(counts.shape[1]):
                    total = counts[theirs, limb] + counts[mine, limb] + carry
                    counts[theirs, limb], carry = total & ((1 << LIMB_BITS) - 1), total >> LIMB_BITS
                if carry:
                    return False
        for limb in range(counts.shape[1]):
            counts[mine, limb] = 0
    return True


@kernel
def tally(nodes: Ints, counts: Ints) -> None:
    for node in nodes:
        counts[node] += 1


@kernel
def transpose(offsets: Ints, targets: Ints, start: int, stop: int, free: Ints, out: Ints) -> None:
    """Enter the arcs of some nodes in their targets' lists, whose next places are in `free`."""
    for node in range(start, stop):
        for arc in range(u64(offsets[node]), u64(offsets[node + 1])):
            target = np.uint32(targets[arc])
            out[u64(free[target])] = node
            free[target] += 1


@kernel
def count_one_way(offsets: Ints, targets: Ints, start: int, stop: int) -> int:
    """How many arcs of some nodes have no reverse."""
    count = 0
    for node in range(start, stop):
        for arc in range(u64(offsets[node]), u64(offsets[node + 1])):
            count += not _has_arc(offsets, targets, targets[arc], node)
    return count


@helper
def _has_arc(offsets: Ints, targets: Ints, node: int, target: int) -> bool:
    low, high = offsets[u64(node)], offsets[u64(node + 1)]
    while high - low > 8:
        middle = (low + high) >> 1
        low, high = (middle, high) if targets[u64(middle)] <= target else (low, middle)
    while low < high and targets[u64(low)] != target:
        low += 1
    return bool(low < high)
