import random

import igraph
import networkx as nx
import numpy as np
import pytest
from twins import count_shortest_paths, hanoi_igraph, random_variant

import pipeline
from pipeline.base.threads import Pool, limit_cores
from pipeline.graph.metrics import breadth_first
from pipeline.graph.metrics.digraph import Digraph
from pipeline.graph.metrics.eccentricity import Eccentricities
from pipeline.graph.metrics.hints import Hints
from pipeline.graph.metrics.summary import metrics
from pipeline.hanoi.puzzles.hints import hints_for
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.puzzles.states import tower
from pipeline.hanoi.puzzles.variants import from_name


def ours(graph):
    arcs = np.array(graph.as_directed().get_edgelist(), np.int64).reshape(-1, 2)
    return Digraph.from_arcs(graph.vcount(), arcs[:, 0], arcs[:, 1])


def assert_matches_brute_force(graph, hints=None):
    graph = graph.as_directed().simplify()
    found, plain = metrics(ours(graph), radius=True, hints=hints), graph.as_undirected()
    assert (found.nodes, found.arcs) == (graph.vcount(), graph.ecount())
    assert found.undirected_edges == plain.ecount()
    assert found.one_way_arcs == graph.is_mutual().count(False)
    assert found.directed == (not all(graph.is_mutual()))
    assert found.weak_components == len(graph.connected_components("weak"))
    assert found.strong_components == len(graph.connected_components("strong"))
    assert found.is_path == (plain.is_tree() and plain.maxdegree() <= 2)
    assert found.min_out_degree == min(graph.outdegree(), default=None)
    assert found.max_out_degree == max(graph.outdegree(), default=None)
    if found.strong_components != 1:
        assert found.diameter is found.radius is found.diameter_src is found.diameter_dst is None
        return
    eccentricities = graph.eccentricity(mode="out")
    assert (found.diameter, found.radius) == (max(eccentricities), min(eccentricities))
    assert graph.distances(found.diameter_src, found.diameter_dst) == [[found.diameter]]


def random_graph(seed):
    random.seed(seed)
    nodes, directed = random.randint(2, 250), seed % 2 == 0
    graph = igraph.Graph.Erdos_Renyi(nodes, min(1, random.uniform(1, 7) / nodes), directed=directed)
    return graph if seed % 5 == 0 else graph.connected_components("strong").giant()


@pytest.mark.parametrize("seed", range(150))
def test_random_graphs(seed):
    assert_matches_brute_force(random_graph(seed))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("nodes", [0, 1, 2, 3, 10, 65, 300])
def test_paths_cycles_stars_and_graphs_without_arcs(nodes, directed):
    assert_matches_brute_force(igraph.Graph(nodes, directed=directed))
    assert_matches_brute_force(igraph.Graph.Star(nodes + 1))
    for circular in (False, True):
        assert_matches_brute_force(igraph.Graph.Ring(nodes, directed, circular=circular))


@pytest.mark.parametrize("seed", range(8))
def test_shallow_graphs_that_are_searched_in_bundles(seed):
    random.seed(seed)
    graph = (
        igraph.Graph.K_Regular(900, 4, directed=seed % 2 == 0)
        if seed < 6
        else igraph.Graph.Barabasi(2500, 4)
    )
    assert_matches_brute_force(graph)
    with Pool() as pool:
        bounds = Eccentricities(ours(graph), Hints(), pool)
        bounds.diameter()
    assert bounds.searches > breadth_first.BUNDLE


@pytest.mark.parametrize("seed", range(40))
def test_useless_hints_change_nothing(seed):
    graph, draw = random_graph(seed), np.random.default_rng(seed)
    nodes = graph.vcount()
    groups = [
        draw.integers(3, size=nodes),
        np.arange(nodes) < 2,
        np.arange(nodes) // max(1, nodes - 2),
        np.full(nodes, -5),
        np.zeros(3, int),
    ]
    symmetries = [
        draw.permutation(nodes),
        np.zeros(nodes, int),
        np.arange(nodes) + 1,
        np.arange(2),
        np.arange(nodes),
    ]
    assert_matches_brute_force(graph, Hints(groups[seed // 2 % 5], symmetries))


@pytest.mark.parametrize("seed", range(60))
def test_random_move_sets_with_their_hints(seed):
    draw = random.Random(seed)
    pegs = draw.choice([2, 3, 3, 4, 4, 5])
    variant, n = random_variant(draw, pegs), draw.randint(1, {3: 6, 4: 4}.get(pegs, 3))
    assert_matches_brute_force(hanoi_igraph(variant, n), hints_for(Puzzle.of(variant, n)))


@pytest.mark.parametrize(
    ("name", "pegs", "n", "most"), [("classic", 3, 8, 6), ("classic", 4, 7, 30)]
)
def test_hints_keep_searches_few(name, pegs, n, most):
    variant = from_name(name, pegs)
    with Pool() as pool:
        bounds = Eccentricities(
            ours(hanoi_igraph(variant, n)), hints_for(Puzzle.of(variant, n)), pool
        )
        bounds.diameter()
    assert bounds.searches <= most


def test_the_witness_does_not_depend_on_threads():
    for seed in range(1, 10):
        graph = ours(random_graph(seed))
        with limit_cores(1):
            alone = metrics(graph)
        with limit_cores(5):
            assert metrics(graph) == alone


@pytest.mark.parametrize("seed", range(12))
def test_stored_metrics_and_transfers_match_networkx(seed):
    draw = random.Random(seed)
    pegs, n = draw.choice([(2, 3), (3, 4), (4, 3)])
    variant = random_variant(draw, pegs)
    pipeline.generate(n, pegs=pegs, moves=variant.moves)
    pipeline.analyze(radius=True)
    graph = hanoi_igraph(variant, n).to_networkx()
    [row] = pipeline.read("hanoi_metrics").to_dicts()
    assert (row["moves"], row["arcs"]) == (variant.text, graph.number_of_edges())
    assert row["strong_components"] == nx.number_strongly_connected_components(graph)
    connected = nx.is_strongly_connected(graph)
    assert (row["diameter"], row["radius"]) == (
        (nx.diameter(graph), nx.radius(graph)) if connected else (None, None)
    )
    transfers = pipeline.read("hanoi_transfers").rows()
    assert len(transfers) == pegs * (pegs - 1)
    for *_, a, b, length, count, approximate in transfers:
        ends = tower(a, pegs, n), tower(b, pegs, n)
        paths = list(nx.all_shortest_paths(graph, *ends)) if nx.has_path(graph, *ends) else []
        assert length == (len(paths[0]) - 1 if paths else None)
        assert (count, approximate) == (str(len(paths)), len(paths))


def test_counts_of_shortest_paths_outgrow_64_bits():
    graph = igraph.Graph.Lattice([90, 90], circular=False).as_directed()
    ends, expected = [0, 89, 4000, 8099], count_shortest_paths(graph, 0)
    counts = breadth_first.count_shortest_paths(
        ours(graph), breadth_first.search(ours(graph), 0), ends
    )
    assert counts == [expected[end] for end in ends]
    assert counts[-1] > 2**170
