"""Exact diameters, with the graph loaded and all cores allowed on both sides.

Our time includes the connectivity check, and making and checking the hints. A whole command
also starts and reads its files, which the peer beside it does not.
"""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Row, Timed, agree, call, median, pipeline
from pipeline import read
from pipeline.graph.metrics.breadth_first import components
from pipeline.graph.metrics.digraph import Digraph
from pipeline.graph.metrics.hints import Hints
from pipeline.graph.metrics.summary import metrics
from pipeline.hanoi.puzzles.hints import hints_for
from pipeline.hanoi.puzzles.moves import legal_moves
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.puzzles.variants import from_name


class Case(NamedTuple):
    name: str
    graph: Digraph
    hints: Callable[[], Hints]
    command: Timed  # Its result is the diameter that it found.


def _hanoi(name: str, pegs: int, n: int, folder: Path) -> Case:
    runs = []
    for turn in range(3):
        data = "--data", folder / str(turn)
        pipeline("generate", "--n", n, "--pegs", pegs, "--variant", name, *data)
        runs.append(pipeline("analyze", *data))
    run = median(runs)
    diameter = read("hanoi_metrics", folder / "0")["diameter"].item()
    variant = from_name(name, pegs)
    edges = legal_moves(np.arange(pegs**n), variant, n)
    return Case(
        f"{name}, {pegs} pegs, n = {n}",
        Digraph.from_arcs(pegs**n, edges.src, edges.dst),
        partial(hints_for, Puzzle.of(variant, n)),
        run._replace(result=diameter),
    )


def _largest_part(name: str, pairs: np.ndarray, folder: Path) -> Case:
    file = folder / "edges.txt"
    np.savetxt(file, pairs, "%d")
    words = "measure", file, "--undirected", "--largest-component", "--json"
    run = median([pipeline(*words) for _ in range(3)])
    printed = json.loads(run.result)
    graph = Digraph.from_arcs(pairs.max() + 1, pairs[:, 0], pairs[:, 1]).undirected()
    _, labels = components(graph, "weak")
    largest = graph.induced(labels == np.bincount(labels).argmax())
    return Case(name, largest, Hints, run._replace(result=printed["diameter"]))


def _networkit(graph: Digraph, repeats: int) -> Timed:
    import networkit as nk

    theirs, once = nk.Graph(graph.nodes), graph.sources < graph.targets
    theirs.addEdges((graph.sources[once].astype(np.uint64), graph.targets[once].astype(np.uint64)))
    exact = nk.distance.DiameterAlgo.EXACT
    return call(lambda: nk.distance.Diameter(theirs, exact).run().getDiameter()[0], repeats)


def _igraph(graph: Digraph, repeats: int) -> Timed:
    import igraph

    theirs = igraph.Graph(np.stack([graph.sources, graph.targets], 1).tolist(), directed=True)
    return call(lambda: theirs.diameter(directed=True, unconn=False), repeats)


_PEERS = {"NetworKit": _networkit, "igraph": _igraph}


def _rows(case: Case, peer_name: str, speedup: float, peer_repeats: int = 1) -> Iterator[Row]:
    def diameter() -> int | None:  # A new object, so that nothing is remembered between repeats.
        graph = Digraph(case.graph.offsets, case.graph.targets)
        return metrics(graph, hints=case.hints()).diameter

    ours = call(diameter, repeats=5)
    peer = _PEERS[peer_name](case.graph, peer_repeats)
    agree(ours.result, peer.result, case.name)
    agree(case.command.result, peer.result, f"{case.name}, the command")
    name = f"diameter, {case.name}"
    yield Row(name, ours.seconds, peer.seconds, peer_name, speedup, memory=ours.memory)
    yield Row(f"{name}, whole command", case.command.seconds, peer.seconds, peer_name)


def classic3(folder: Path) -> Iterator[Row]:
    yield from _rows(_hanoi("classic", 3, 13, folder), "NetworKit", 20)


def classic4(folder: Path) -> Iterator[Row]:
    yield from _rows(_hanoi("classic", 4, 9, folder), "NetworKit", 20)


def cyclic(folder: Path) -> Iterator[Row]:
    yield from _rows(_hanoi("cyclic", 3, 10, folder), "igraph", 1000)


def grid(folder: Path) -> Iterator[Row]:
    ids = np.arange(708**2).reshape(708, 708)
    pairs = [np.stack([side[:-1].ravel(), side[1:].ravel()], 1) for side in (ids, ids.T)]
    case = _largest_part("708×708 grid", np.concatenate(pairs), folder)
    yield from _rows(case, "NetworKit", 1, peer_repeats=5)


def geometric(folder: Path) -> Iterator[Row]:
    from scipy.spatial import KDTree

    points = np.random.default_rng(1).random((200_000, 2))
    pairs = KDTree(points).query_pairs(0.004, output_type="ndarray")
    case = _largest_part("random geometric graph", pairs, folder)
    yield from _rows(case, "NetworKit", 1, peer_repeats=5)


def preferential(folder: Path) -> Iterator[Row]:
    import igraph

    random.seed(1)
    pairs = np.array(igraph.Graph.Barabasi(200_000, 5).get_edgelist())
    yield from _rows(_largest_part("preferential attachment", pairs, folder), "NetworKit", 1)


CASES = [classic3, classic4, cyclic, grid, geometric, preferential]
