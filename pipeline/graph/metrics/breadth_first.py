"""Breadth-first search: distances, counts of shortest paths, eccentricities and components."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pipeline.base.arrays import Ints, spans
from pipeline.base.progress import stop_if_cancelled
from pipeline.graph.metrics import kernels
from pipeline.graph.metrics.digraph import Digraph

ARCS_PER_CALL = 1 << 23
BUNDLE = 64  # Sources that are searched at once, a bit for each


@dataclass(frozen=True)
class Reached:
    """Distances from one node; -1 where it cannot reach."""

    distance: Ints
    order: Ints  # The nodes reached, nearest first.

    @property
    def farthest(self) -> int:
        return int(self.order[-1])

    @property
    def eccentricity(self) -> int:
        """The greatest distance to a node that is reached."""
        return int(self.distance[self.farthest])


def search(graph: Digraph, source: int) -> Reached:
    distance, queue = np.full(graph.nodes, -1, np.int32), np.empty(graph.nodes, np.int32)
    distance[source], queue[0] = 0, source
    head, tail = 0, 1
    while head < tail:
        stop_if_cancelled()
        head, tail = kernels.search(
            graph.offsets, graph.targets, distance, queue, head, tail, ARCS_PER_CALL
        )
    return Reached(distance, queue[:tail])


def eccentricities(reverse: Digraph, sources: Ints) -> Ints:
    """Eccentricities of up to `BUNDLE` distinct nodes, at one pass over the arcs for each level.

    Takes the reverse of the graph. After Then et al., "The More the Merrier" (VLDB 2014).
    """
    bits = np.uint64(1) << np.arange(len(sources), dtype=np.uint64)
    known, grown = np.zeros(reverse.nodes, np.uint64), np.empty(reverse.nodes, np.uint64)
    known[sources] = bits
    result = np.zeros(len(sources), np.int32)
    while moved := kernels.spread(reverse.offsets, reverse.targets, bits.sum(), known, grown):
        stop_if_cancelled()
        result += bits & np.uint64(moved) != 0
        known, grown = grown, known
    return result


def count_shortest_paths(graph: Digraph, found: Reached, ends: list[int]) -> list[int]:
    """The exact number of shortest paths from a search's source to each of some nodes."""
    # Only two levels hold counts at a time, so rows are reused in a ring of that size.
    levels = found.distance[found.order]
    ring = 2
    while (levels[ring:] - levels[:-ring] <= 1).any():
        ring *= 2
    slot = np.empty(graph.nodes, np.int32)
    slot[found.order] = np.arange(len(found.order), dtype=np.int32) & (ring - 1)
    limbs = 1
    while (counts := _count(graph, found, ends, slot, np.zeros((ring, limbs), np.int64))) is None:
        limbs *= 2
    return [counts.get(end, 0) for end in ends]


def _count(
    graph: Digraph, found: Reached, ends: list[int], slot: Ints, counts: Ints
) -> dict[int, int] | None:
    """The counts of those ends that are reached; None if the limbs are too few."""
    counts[0, 0] = 1
    result, done = {}, 0
    for position in np.flatnonzero(np.isin(found.order, ends, kind="sort")).tolist():
        for start, stop in spans(position - done, 1 << 20):
            stop_if_cancelled()
            nodes = found.order[done + start : done + stop]
            if not kernels.count_paths(
                graph.offsets, graph.targets, found.distance, nodes, slot, counts
            ):
                return None
        done, node = position, int(found.order[position])
        limbs = counts[slot[node]].tolist()
        result[node] = sum(limb << kernels.LIMB_BITS * i for i, limb in enumerate(limbs))
    return result


def is_strongly_connected(graph: Digraph) -> bool:
    """Whether every node reaches every other. The graph with no nodes is not connected."""
    both_ways = {graph, graph.reverse()}
    return graph.nodes > 0 and all(len(search(g, 0).order) == graph.nodes for g in both_ways)


def components(graph: Digraph, kind: Literal["weak", "strong"]) -> tuple[int, Ints]:
    """How many components there are, and the number of each node's."""
    from scipy.sparse import csgraph, csr_array

    if not graph.nodes:
        return 0, np.empty(0, np.int32)
    lists = (np.ones(graph.arcs), graph.targets, graph.offsets.astype(np.int32))
    count, labels = csgraph.connected_components(
        csr_array(lists, shape=(graph.nodes, graph.nodes)), connection=kind
    )
    return int(count), labels
