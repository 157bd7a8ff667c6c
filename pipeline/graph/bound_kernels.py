"""Compiled loops over bounds on eccentricities. An orbit's bounds are kept at its leader."""

import numpy as np
from numpy import uint64 as u64

from pipeline.base.arrays import Flags, Ints
from pipeline.base.compiled import kernel
from pipeline.base.instructions import ONE


@kernel
def farthest_of(nodes: Ints, distance: Ints) -> int:
    farthest = 0
    for node in nodes:
        farthest = max(farthest, distance[np.uint32(node)])
    return farthest


@kernel
def keep_open(nodes: Ints, orbit: Ints, upper: Ints, best: int) -> tuple[int, int]:
    """Move the nodes whose bound exceeds `best` to the front; returns how many, and the loosest."""
    count, loosest, highest = 0, 0, best
    for node in nodes:
        bound = upper[np.uint32(orbit[np.uint32(node)])]
        nodes[u64(count)] = node
        count += bound > best
        if bound > highest:
            loosest, highest = node, bound
    return count, loosest


@kernel
def most_central(orbit: Ints, distance: Ints, lower: Ints, swept: Flags, best: int) -> int:
    """Of the unswept nodes with distance + lower bound <= best, the one with the least; or -1."""
    chosen, least = -1, best
    for node in range(len(orbit)):
        leader = np.uint32(orbit[u64(node)])
        if (
            lower[leader] < least
            and distance[u64(node)] + lower[leader] <= best
            and not swept[leader]
        ):
            chosen, least = node, lower[leader]
    return chosen


@kernel
def cap(nodes: Ints, orbit: Ints, distance: Ints, beyond: int, upper: Ints) -> None:
    """Lower the bound of each node's orbit to the node's distance plus `beyond`."""
    for node in nodes:
        leader = np.uint32(orbit[np.uint32(node)])
        upper[leader] = min(upper[leader], distance[np.uint32(node)] + beyond)


@kernel
def lift(orbit: Ints, away: Ints, towards: Ints, eccentricity: int, lower: Ints) -> None:
    """Raise each orbit's lower bound, given distances away from and towards one hub."""
    for node in range(u64(len(orbit))):
        leader = np.uint32(orbit[node])
        lower[leader] = max(lower[leader], towards[node], eccentricity - away[node])


@kernel
def relax(offsets: Ints, targets: Ints, nodes: Ints, upper: Ints) -> None:
    """Bound each node's eccentricity by one more than that of any node to which it has an arc."""
    for node in nodes:
        for arc in range(offsets[node], offsets[node + 1]):
            upper[node] = min(upper[node], upper[targets[arc]] + 1)


@kernel
def keeps_arcs(offsets: Ints, targets: Ints, image: Ints, marks: Flags) -> bool:
    """Whether a permutation of the nodes maps every arc to an arc. `marks` starts all false."""
    for node in range(u64(len(image))):
        twin = u64(image[node])
        for arc in range(u64(offsets[twin]), u64(offsets[twin + ONE])):
            marks[np.uint32(targets[arc])] = True
        for arc in range(u64(offsets[node]), u64(offsets[node + ONE])):
            if not marks[np.uint32(image[np.uint32(targets[arc])])]:
                return False
        for arc in range(u64(offsets[twin]), u64(offsets[twin + ONE])):
            marks[np.uint32(targets[arc])] = False
    return True


@kernel
def mark_entries(offsets: Ints, targets: Ints, group: Ints, entries: Flags) -> None:
    """Mark the nodes at which an arc arrives from another group."""
    for node in range(u64(len(group))):
        for arc in range(u64(offsets[node]), u64(offsets[node + ONE])):
            if group[np.uint32(targets[arc])] != group[node]:
                entries[targets[arc]] = True


@kernel
def farthest_by_group(group: Ints, distance: Ints, farthest: Ints) -> None:
    for node in range(u64(len(group))):
        if distance[node] > farthest[np.uint8(group[node])]:
            farthest[np.uint8(group[node])] = distance[node]
