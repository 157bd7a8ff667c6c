"""Exact histograms of distances, against the faster of igraph and NetworKit.

Peers have the graph loaded, and all cores allowed. They take minutes, so both are timed on a
smaller graph of the same family, and only the faster one on the graph itself.
"""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, Timed, agree, call, pipeline
from pipeline.graph.metrics.digraph import Digraph
from pipeline.graph.metrics.distances import all_distances
from pipeline.graph.metrics.hints import Hints
from pipeline.hanoi.puzzles.hints import symmetry_hints
from pipeline.hanoi.puzzles.moves import legal_moves
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.puzzles.variants import from_name


def _peers(graph: Digraph) -> dict[str, Callable[[], list[int]]]:
    """Each gives the ordered pairs at the distances 1, 2, … of an undirected graph."""
    import igraph
    import networkit as nk

    once = graph.sources < graph.targets
    ends = graph.sources[once].astype(np.uint64), graph.targets[once].astype(np.uint64)
    for_igraph, for_networkit = igraph.Graph(np.stack(ends, 1).tolist()), nk.Graph(graph.nodes)
    for_networkit.addEdges(ends)

    def by_igraph() -> list[int]:
        return [2 * count for *_, count in for_igraph.path_length_hist().bins()]

    def by_networkit() -> list[int]:
        within = nk.distance.NeighborhoodFunction(for_networkit).run().getNeighborhoodFunction()
        return np.diff(within, prepend=0).tolist()

    return {"igraph": by_igraph, "NetworKit": by_networkit}


def _faster_peer(smaller: Digraph) -> str:
    timed = {name: call(peer) for name, peer in _peers(smaller).items()}
    agree(timed["igraph"].result, timed["NetworKit"].result, "igraph beside NetworKit")
    return min(timed, key=lambda name: timed[name].seconds)


def _rows(
    case: str,
    graph: Digraph,
    smaller: Digraph,
    hints: Callable[[], Hints],
    command: Timed,
    speedup: float,
) -> Iterator[Row]:
    """Our time includes making and checking the hints, and every node's eccentricity."""
    ours = call(lambda: all_distances(Digraph(graph.offsets, graph.targets), hints())[0], 3)
    printed = json.loads(command.result)
    summary = printed["distances"][0] if "graphs" in printed else printed
    agree(summary["wiener_index"], ours.result.wiener_index, f"{case}, the command")
    name = _faster_peer(smaller)
    peer = call(_peers(graph)[name])
    agree(list(ours.result.distance_histogram.values())[1:], peer.result, case)
    case = f"distances, {case}"
    yield Row(case, ours.seconds, peer.seconds, name, speedup, memory=ours.memory)
    yield Row(f"{case}, whole command", command.seconds, peer.seconds, name, memory=command.memory)


def classic(folder: Path, n: int = 10) -> Iterator[Row]:
    variant, graphs = from_name("classic", 3), []
    for discs in (n, n - 2):
        edges = legal_moves(np.arange(3**discs), variant, discs)
        graphs.append(Digraph.from_arcs(3**discs, edges.src, edges.dst))
    for discs in (2, n):  # The first fills the compile cache.
        data = folder / str(discs)
        pipeline("generate", "--n", discs, "--variant", "classic", "--data", data)
        command = pipeline("analyze", "--distances", "--json", "--data", data)
    hints = partial(symmetry_hints, Puzzle.of(variant, n))
    yield from _rows(f"classic, 3 pegs, n = {n}", *graphs, hints, command, 20)


def preferential(folder: Path, nodes: int = 50_000) -> Iterator[Row]:
    import igraph

    random.seed(1)
    pairs = np.array(igraph.Graph.Barabasi(nodes, 5).get_edgelist())
    for size in (10, nodes):  # The first fills the compile cache.
        np.savetxt(folder / "edges.txt", pairs[pairs.max(axis=1) < size], "%d")
        command = pipeline("measure", folder / "edges.txt", "--undirected", "--distances", "--json")
    graph = Digraph.from_arcs(nodes, pairs[:, 0], pairs[:, 1]).undirected()
    smaller = graph.induced(np.arange(nodes) < nodes // 6)  # As it was when it had so many.
    yield from _rows(f"preferential attachment, {nodes:,} nodes", graph, smaller, Hints, command, 5)


CASES = [classic, preferential]
