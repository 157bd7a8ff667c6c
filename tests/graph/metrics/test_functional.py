import networkx as nx
import numpy as np
import pytest

from pipeline.graph.metrics import functional
from pipeline.graph.metrics.functional import find_basins


@pytest.mark.parametrize("seed", range(20))
def test_basins_equal_those_of_networkx(seed, monkeypatch):
    monkeypatch.setattr(functional, "_NODES_PER_CALL", 7)
    draw = np.random.default_rng(seed)
    nodes = int(draw.integers(1, 80))
    successors = draw.permutation(nodes) if seed % 4 == 0 else draw.integers(0, nodes, nodes)
    weights = draw.integers(1 << 54, 1 << 55, nodes)  # More digits than a float has.
    found = find_basins(successors)

    graph = nx.DiGraph(enumerate(successors.tolist()))
    cycles = sorted(nx.attracting_components(graph), key=min)
    basins = [nx.multi_source_dijkstra_path_length(graph.reverse(), cycle) for cycle in cycles]
    assert found.roots.tolist() == [min(cycle) for cycle in cycles]
    assert found.lengths.tolist() == [len(cycle) for cycle in cycles]
    for number, depths in enumerate(basins):
        assert set(found.cycle[list(depths)]) == {number}
        assert found.depth[list(depths)].tolist() == list(depths.values())
        assert found.basin_weights(weights)[number] == weights[list(depths)].sum()
        assert found.basin_depths()[number] == max(depths.values())
    by_depth = [weights[found.depth == depth].sum() for depth in range(found.depth.max() + 1)]
    assert found.depth_weights(weights).tolist() == by_depth


def test_no_nodes():
    assert len(find_basins(np.array([], int)).roots) == 0


@pytest.mark.parametrize("successors", [[1], [0, -1]])
def test_a_successor_must_be_a_node(successors):
    with pytest.raises(ValueError, match="not a node"):
        find_basins(np.array(successors))
