"""Reading optimal solutions off the distances from both of their ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Flags, Ints, stretch_starts
from pipeline.base.limits import require_memory
from pipeline.graph.metrics.breadth_first import search
from pipeline.graph.metrics.digraph import Digraph
from pipeline.hanoi.puzzles.moves import Edges, legal_moves, most_moves
from pipeline.hanoi.puzzles.solution import Step
from pipeline.hanoi.puzzles.variants import Variant

_BYTES_PER_MOVE = 100  # While the moves from one layer are listed, looked up and sorted

BestMove = tuple[int, int, int, int]  # The state that it leads to, the disc, and its two pegs.


class Ball(Protocol):
    """The states within `radius` moves of a centre."""

    @property
    def variant(self) -> Variant: ...

    @property
    def n(self) -> int: ...

    @property
    def radius(self) -> int: ...

    def holds(self, states: Ints, distance: int) -> Flags:
        """Which states are exactly so far from the centre."""


@dataclass(frozen=True)
class Routes:
    """A ball around the start, one of the reversed moves around the goal, and where they touch."""

    ahead: Ball
    behind: Ball
    middle: Ints  # Ascending

    @property
    def length(self) -> int:
        return self.ahead.radius + self.behind.radius

    def count(self) -> int:
        return int((_ways(self.ahead, self.middle) * _ways(self.behind, self.middle)).sum())

    def __iter__(self) -> Iterator[Iterator[Step]]:
        to_start, to_goal = _Inwards(self.ahead), _Inwards(self.behind)
        for state in self.middle.tolist():
            for back in to_start.paths(state):
                first = [Step(disc, b, a) for disc, a, b in reversed(back)]
                for second in to_goal.paths(state):
                    yield iter(first + second)


class _Inwards:
    """Walks from a ball's surface to its centre, against the ball's moves."""

    def __init__(self, ball: Ball) -> None:
        self._ball, self._undo = ball, ball.variant.reversed()
        self._steps = lru_cache(maxsize=1 << 16)(self._find_steps)

    def paths(self, state: int) -> Iterator[list[Step]]:
        """Every shortest one, depth first. No step leads to a dead end."""
        radius, path = self._ball.radius, list[Step]()
        if not radius:
            yield []
            return
        untried = [iter(self._steps(state, radius))]
        while untried:
            if (choice := next(untried[-1], None)) is None:
                untried.pop()
                continue
            del path[len(untried) - 1 :]
            step, state = choice
            path.append(step)
            if len(path) == radius:
                yield path.copy()
            else:
                untried.append(iter(self._steps(state, radius - len(path))))

    def _find_steps(self, state: int, distance: int) -> list[tuple[Step, int]]:
        edges = legal_moves(np.array([state]), self._undo, self._ball.n)
        closer = self._ball.holds(edges.dst, distance - 1)
        columns = (edges.dst, edges.disc, edges.from_peg, edges.to_peg)
        rows = zip(*(column[closer].tolist() for column in columns), strict=True)
        return [(Step(*move), after) for after, *move in rows]


def _ways(ball: Ball, states: Ints) -> Ints:
    """How many shortest paths lead from the centre to each of some sorted states of the surface."""
    undo, steps = ball.variant.reversed(), []
    for distance in reversed(range(ball.radius)):  # Inwards, keeping the states on such paths
        progress.stop_if_cancelled()
        size = _BYTES_PER_MOVE * most_moves(undo) * len(states)
        require_memory(size, f"counting the solutions for {ball.n} discs", "use fewer discs")
        after, before, *_ = legal_moves(states, undo, ball.n)
        useful = ball.holds(before, distance)
        states, origins = np.unique(before[useful], return_inverse=True)
        starts = stretch_starts(after[useful])
        steps.append((origins, starts))
    ways = np.ones(1, object)  # Python's integers, which do not overflow.
    for origins, starts in reversed(steps):
        progress.stop_if_cancelled()
        ways = np.add.reduceat(ways[origins], starts)
    return ways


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
