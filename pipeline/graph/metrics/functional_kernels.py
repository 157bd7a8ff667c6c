"""Walks in a graph with one successor to a node."""

from pipeline.base.arrays import Ints
from pipeline.base.compiled import kernel

UNSEEN, _ON_THIS_WALK = -1, -2


@kernel
def walk(successors: Ints, start: int, stop: int, depth: Ints, root: Ints) -> None:
    """Give these nodes, and all that they lead to, their depth and the least node of their cycle.

    `depth` starts as UNSEEN. Each stretch is walked twice, which saves a stack.
    """
    for first in range(start, stop):
        end, steps = first, 0
        while depth[end] == UNSEEN:
            depth[end] = _ON_THIS_WALK
            end, steps = successors[end], steps + 1
        if depth[end] == _ON_THIS_WALK:  # It has closed a new cycle.
            least, node = end, successors[end]
            while node != end:
                least, node = min(least, node), successors[node]
            while depth[node] != 0:
                depth[node], root[node] = 0, least
                node, steps = successors[node], steps - 1
        node = first
        for left in range(steps, 0, -1):
            depth[node], root[node] = depth[end] + left, root[end]
            node = successors[node]
