"""Shortest paths to a goal, over a graph's adjacency lists."""

from pipeline.base.arrays import Floats, Ints
from pipeline.base.compiled import kernel


@kernel
def search(
    offsets: Ints, sources: Ints, goals: Ints, distance: Ints, ways: Floats, queue: Ints
) -> None:
    """Each state's distance, which was -1, and its number of shortest paths. Takes the reverse."""
    for tail in range(len(goals)):
        distance[goals[tail]], ways[goals[tail]], queue[tail] = 0, 1, goals[tail]
    head, tail = 0, len(goals)
    while head < tail:
        node, head = queue[head], head + 1
        further, paths = distance[node] + 1, ways[node]
        for arc in range(offsets[node], offsets[node + 1]):
            source = sources[arc]
            if distance[source] < 0:
                distance[source], ways[source], queue[tail] = further, paths, source
                tail += 1
            elif distance[source] == further:
                ways[source] += paths


@kernel
def descend(
    offsets: Ints,
    targets: Ints,
    distance: Ints,
    starts: Ints,
    firsts: Ints,
    counts: Ints,
    paths: Ints,
) -> int:
    """For each start, the arcs that lead nearer and their count; and a path, if there is room.

    The arcs lie end to end in `firsts` and `paths`. Returns how many are in the former.
    """
    filled = walked = 0
    for row in range(len(starts)):
        node, before = starts[row], filled
        for arc in range(offsets[node], offsets[node + 1]):
            if 0 <= distance[targets[arc]] < distance[node]:
                firsts[filled] = arc
                filled += 1
        counts[row] = filled - before
        for left in range(distance[node] if len(paths) else 0, 0, -1):
            arc = offsets[node]
            while distance[targets[arc]] != left - 1:
                arc += 1
            paths[walked], node = arc, targets[arc]
            walked += 1
    return filled
