import random
from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pytest
from twins import hanoi_igraph, random_variant

from pipeline.base import progress
from pipeline.base.threads import limit_cores
from pipeline.graph.metrics import distances
from pipeline.graph.metrics.digraph import Digraph
from pipeline.graph.metrics.distances import Distances, all_distances
from pipeline.graph.metrics.hints import Hints
from pipeline.hanoi.puzzles.hints import symmetry_hints
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.puzzles.variants import from_name


def ours(graph):
    arcs = np.array(graph.as_directed().get_edgelist(), np.int64).reshape(-1, 2)
    return Digraph.from_arcs(graph.vcount(), arcs[:, 0], arcs[:, 1])


def by_igraph(graph):
    """The two histograms, and each node's eccentricity."""
    lengths = graph.path_length_hist(directed=True).bins()
    both_ways = 1 if graph.is_directed() else 2
    pairs = {0: graph.vcount()} | {int(low): both_ways * count for low, _, count in lengths}
    each = [int(value) for value in graph.eccentricity(mode="out")]
    return {key: count for key, count in pairs.items() if count}, dict(Counter(each)), each


def assert_matches_igraph(graph, hints=None):
    found, each = all_distances(ours(graph), hints)
    histograms = found.distance_histogram, found.eccentricity_histogram
    assert (*histograms, each.tolist()) == by_igraph(graph)
    assert all(list(histogram) == sorted(histogram) for histogram in histograms)
    return found


@pytest.mark.parametrize("seed", range(60))
def test_random_graphs_connected_or_not(seed):
    random.seed(seed)
    nodes = random.randint(2, 300)
    density = min(1, random.uniform(0.3, 6) / nodes)
    graph = igraph.Graph.Erdos_Renyi(nodes, density, directed=seed % 2 == 0)
    found = assert_matches_igraph(graph)
    assert found.unreachable_pairs == np.isinf(graph.distances()).sum()
    assert (found.wiener_index is None) == (not graph.is_connected())
    if graph.ecount():
        assert found.mean_distance == pytest.approx(graph.average_path_length())


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("nodes", [0, 1, 2, 63, 64, 65, 200])
def test_paths_cycles_stars_and_graphs_without_arcs(nodes, directed):
    assert assert_matches_igraph(igraph.Graph(nodes, directed=directed)).mean_distance is None
    assert_matches_igraph(igraph.Graph.Star(nodes + 1, "in" if directed else "undirected"))
    for circular in (False, True):
        assert_matches_igraph(igraph.Graph.Ring(nodes, directed, circular=circular).simplify())


@pytest.mark.parametrize("seed", range(60))
def test_random_move_sets_with_their_symmetries(seed):
    draw = random.Random(seed)
    pegs = draw.choice([2, 3, 3, 4, 4, 5])
    variant, n = random_variant(draw, pegs), draw.randint(1, {3: 6, 4: 4}.get(pegs, 3))
    assert_matches_igraph(hanoi_igraph(variant, n), symmetry_hints(Puzzle.of(variant, n)))


@pytest.mark.parametrize("name", ["classic", "linear", "cyclic", "star"])
@pytest.mark.parametrize(("pegs", "n"), [(3, 3), (4, 3), (6, 2)])
def test_the_summary_is_that_of_networkx(name, pegs, n):
    variant = from_name(name, pegs)
    found = assert_matches_igraph(hanoi_igraph(variant, n), symmetry_hints(Puzzle.of(variant, n)))
    graph = hanoi_igraph(variant, n).to_networkx()
    graph = graph if name == "cyclic" else graph.to_undirected()
    assert found.summary() == {
        "wiener_index": nx.wiener_index(graph),
        "mean_distance": pytest.approx(nx.average_shortest_path_length(graph)),
        "centre_size": len(nx.center(graph)),
        "periphery_size": len(nx.periphery(graph)),
        "unreachable_pairs": 0,
    }


def test_the_published_wiener_index_from_a_search_for_each_orbit(monkeypatch):
    puzzle, searched = Puzzle.of(from_name("classic", 3), 7), []
    monkeypatch.setattr(
        progress.Task, "advance", lambda task, by: searched.append((by, task.total))
    )
    found, _ = all_distances(ours(hanoi_igraph(puzzle.move_set, 7)), symmetry_hints(puzzle))
    assert found.wiener_index == 160_391_235  # OEIS A290004
    orbits = (3**7 + 3) // 6  # By Burnside's lemma
    assert (sum(by for by, _ in searched), {total for _, total in searched}) == (orbits, {orbits})


def test_false_hints_threads_and_short_calls_change_nothing(monkeypatch):
    monkeypatch.setattr(distances, "ARCS_PER_CALL", 1)
    graph = igraph.Graph.Lattice([13, 17], circular=False)
    half_turn, false = np.arange(221)[::-1], np.roll(np.arange(221), 1)
    for threads in (1, 5):
        with limit_cores(threads):
            assert_matches_igraph(graph, Hints(symmetries=[half_turn, false]))


def test_sums_outgrow_64_bits():
    nodes = 3_000_000
    cycle = dict.fromkeys([0, nodes // 2, nodes], nodes**2 // 3)
    found = Distances.from_histograms({d * 9: c for d, c in cycle.items()}, {1: nodes}, True)
    assert found.wiener_index == 9 * nodes**3 // 2 > 2**64
