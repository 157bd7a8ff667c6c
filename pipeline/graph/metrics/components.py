"""Connected components."""

from typing import Literal

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.graph.metrics.breadth_first import search
from pipeline.graph.metrics.digraph import Digraph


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
