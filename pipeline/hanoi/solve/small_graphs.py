"""A whole small graph in memory, and the way to a goal from each of its states."""

import numpy as np

from pipeline.graph.metrics.breadth_first import search
from pipeline.graph.metrics.digraph import Digraph
from pipeline.hanoi.puzzles.moves import Edges, legal_moves
from pipeline.hanoi.puzzles.variants import Variant

BestMove = tuple[int, int, int, int]  # The state that it leads to, the disc, and its two pegs.


def graph_of(variant: Variant, n: int) -> tuple[Edges, Digraph]:
    states = variant.pegs**n
    edges = legal_moves(np.arange(states), variant, n)
    return edges, Digraph.from_arcs(states, edges.src, edges.dst)


def best_moves(edges: Edges, graph: Digraph, goal: int) -> list[BestMove | None]:
    """For each state, the first move of an optimal solution; None where there is none to make."""
    distance = search(graph.reverse(), goal).distance
    best: list[BestMove | None] = [None] * graph.nodes
    for src, dst, disc, from_peg, to_peg in np.stack(edges, axis=1).tolist():
        if best[src] is None and 0 <= distance[dst] < distance[src]:
            best[src] = (dst, disc, from_peg, to_peg)
    return best
