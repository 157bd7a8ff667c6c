"""From a puzzle to its layers, its graph and its solutions."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from pipeline.base.arrays import Ints, offsets_of, stretch_starts
from pipeline.base.limits import Estimate
from pipeline.graph.metrics.breadth_first import count_shortest_paths
from pipeline.graph.metrics.digraph import Digraph
from pipeline.graph.metrics.shortest_paths import cheapest_paths, path_to
from pipeline.graph.metrics.weights import Scaled, scaled, unscaled
from pipeline.graph.puzzles import bitmap
from pipeline.graph.puzzles.functions import Called, Functions
from pipeline.graph.puzzles.hashed import Hashed
from pipeline.graph.puzzles.permutations import Permutations
from pipeline.graph.puzzles.search import Arcs, Layers, StateSet, memory_to_store, search

AnyPuzzle = Permutations | Functions


def estimate(puzzle: AnyPuzzle, layers_only: bool, max_states: int | None) -> Estimate:
    """It is 0 where the states cannot be counted before they are found."""
    if isinstance(puzzle, Functions) or puzzle.expected_states is None:
        return Estimate(0, 0, 0)
    states = min(puzzle.expected_states, max_states or puzzle.expected_states)
    if layers_only:
        hashed = states * (2 * len(puzzle.start) + 32)
        return Estimate(min(hashed, bitmap.memory_for(puzzle)), 0, 0)
    arcs = states * len(puzzle.moves)
    rows = states + arcs if states == puzzle.expected_states else 0
    return Estimate(memory_to_store(states, arcs), rows * len(puzzle.start), rows)


def layers_of(puzzle: AnyPuzzle, max_states: int | None) -> Layers:
    """A hash table gets a try, which is enough if few of the arrangements are reached."""
    if isinstance(puzzle, Functions):
        return search(Called(puzzle, keep_arcs=False), max_states)
    few, expected = puzzle.arrangements // bitmap.MAX_SPARSITY, puzzle.expected_states
    if not bitmap.fits(puzzle) or (max_states is not None and max_states <= few):
        return search(Hashed(puzzle, keep_arcs=False), max_states, expected)
    if (expected or 0) <= few and (tried := search(Hashed(puzzle, False), few, expected)).complete:
        return tried
    return bitmap.search(puzzle, max_states)


@dataclass(frozen=True)
class Route:
    """One of `count` optimal solutions, which differ in their moves."""

    states: list[int]
    moves: list[str]
    cost: int | float | None
    count: int


@dataclass(frozen=True)
class StateGraph:
    """The states of all whole layers, in the order of their labels; and their arcs, sorted.

    So nothing depends on the order in which a function gives its moves.
    """

    layers: Layers
    labels: list[str]
    start: int
    goals: Ints
    arcs: Arcs
    symmetries: list[Ints]

    @classmethod
    def of(cls, puzzle: AnyPuzzle, max_states: int | None) -> "StateGraph":
        space: StateSet
        if isinstance(puzzle, Functions):
            layers = search(space := Called(puzzle, keep_arcs=True), max_states)
        else:
            space = Hashed(puzzle, keep_arcs=True)
            layers = search(space, max_states, puzzle.expected_states)
        count, goals, arcs = sum(layers.sizes), space.goals(), space.arcs()
        labels = pl.Series(space.labels()[:count])
        order = labels.arg_sort().to_numpy()
        labels = labels.gather(order)
        number = np.full(space.count, -1, np.int32)
        number[order] = np.arange(count)
        images = [number[image[order]] for image in space.symmetries()] if layers.complete else []
        ends = int(number[0]), np.sort(number[goals[goals < count]])
        return cls(layers, labels.to_list(), *ends, _renumbered(arcs, number), images)

    @cached_property
    def costs(self) -> Scaled | None:
        return None if self.arcs.cost is None else scaled(self.arcs.cost, len(self.labels))

    def digraph(self) -> Digraph:
        weights = self.costs[:2] if self.costs else ()
        return Digraph.from_arcs(len(self.labels), self.arcs.src, self.arcs.dst, *weights)

    def solution(self) -> Route | None:
        """Of the cheapest solutions, one with the fewest moves.

        If more layers follow, a cheaper one might lead through them, so none is given.
        """
        if not len(self.goals) or (self.costs and not self.layers.complete):
            return None
        arcs, costs = self.arcs, self.costs.whole if self.costs else None
        # A search does not mind parallel arcs, and so counts them as different solutions.
        offsets = offsets_of(np.bincount(arcs.src, minlength=len(self.labels)))
        paid, cheapest, found = cheapest_paths(Digraph(offsets, arcs.dst, costs), self.start)
        goals = self.goals[paid[self.goals] == paid[self.goals].min()]
        goals = goals[found.distance[goals] == found.distance[goals].min()]
        states, moves = path_to(cheapest, found, int(goals[0])) or [], []
        for state, after in pairwise(states):
            own = np.arange(offsets[state], offsets[state + 1])
            own = own[arcs.dst[own] == after]
            moves.append(arcs.names[arcs.move[own[0 if costs is None else costs[own].argmin()]]])
        cost = unscaled(int(paid[goals[0]]), self.costs.decimals) if self.costs else None
        return Route(states, moves, cost, sum(count_shortest_paths(cheapest, found, goals)))


def _renumbered(arcs: Arcs, number: Ints) -> Arcs:
    """The arcs between states that have a new number. Of those that are alike, the cheapest."""
    names = sorted(set(arcs.names))
    place = {name: k for k, name in enumerate(names)}
    moves = np.array([place[name] for name in arcs.names], np.int32)
    rows = pl.DataFrame(
        {"src": number[arcs.src], "move": moves[arcs.move], "dst": number[arcs.dst]}
    )
    rows = rows if arcs.cost is None else rows.with_columns(cost=arcs.cost)
    rows = rows.filter(pl.col("src") >= 0, pl.col("dst") >= 0).sort(pl.all())
    columns = [column.to_numpy() for column in rows]
    kept = stretch_starts(*columns[:3])
    src, move, dst, *cost = (column[kept] for column in columns)
    return Arcs(src, move, dst, cost[0] if cost else None, names)
