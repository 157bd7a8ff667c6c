"""Compiled loops over bounds on eccentricities, which are kept for each orbit."""

import numpy as np
from numpy import uint64 as u64

from pipeline.base.arrays import Flags, Ints
from pipeline.base.compiled import kernel
from pipeline.base.instructions import ONE


@kernel
def extremes(orbit: Ints, distance: Ints, least: Ints, most: Ints) -> None:
    """Widen each orbit's range of distances to take in those of some nodes."""
    for node in range(u64(len(orbit))):
        own = np.uint32(orbit[node])
        least[own], most[own] = min(least[own], distance[node]), max(most[own], distance[node])


@kernel
def farthest_of(orbits: Ints, distance: Ints) -> int:
    farthest = 0
    for orbit in orbits:
        farthest = max(farthest, distance[np.uint32(orbit)])
    return farthest


@kernel
def keep_open(orbits: Ints, upper: Ints, best: int) -> tuple[int, int]:
    """Move those whose bound exceeds `best` to the front; returns how many, and the loosest."""
    count, loosest, highest = 0, 0, best
    for orbit in orbits:
        bound = upper[np.uint32(orbit)]
        orbits[u64(count)] = orbit
        count += bound > best
        if bound > highest:
            loosest, highest = orbit, bound
    return count, loosest


@kernel
def most_central(distance: Ints, lower: Ints, searched: Flags, best: int) -> int:
    """Of unsearched orbits with distance + lower bound <= best, the one with the least; or -1."""
    chosen, least = -1, best
    for orbit in range(len(lower)):
        bound = lower[u64(orbit)]
        if bound < least and distance[u64(orbit)] + bound <= best and not searched[u64(orbit)]:
            chosen, least = orbit, bound
    return chosen


@kernel
def cap(orbits: Ints, distance: Ints, beyond: int, upper: Ints) -> None:
    """Lower the bound of some orbits to their distance plus `beyond`."""
    for listed in orbits:
        orbit = np.uint32(listed)
        upper[orbit] = min(upper[orbit], distance[orbit] + beyond)


@kernel
def lift(away: Ints, towards: Ints, eccentricity: int, lower: Ints) -> None:
    """Raise each orbit's lower bound, given distances away from and towards one hub."""
    for orbit in range(u64(len(lower))):
        lower[orbit] = max(lower[orbit], towards[orbit], eccentricity - away[orbit])


@kernel
def relax(offsets: Ints, targets: Ints, orbit: Ints, nodes: Ints, upper: Ints) -> None:
    """Bound each node's eccentricity by one more than that of any node to which it has an arc."""
    for node in nodes:
        for arc in range(offsets[node], offsets[node + 1]):
            upper[orbit[node]] = min(upper[orbit[node]], upper[orbit[targets[arc]]] + 1)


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
