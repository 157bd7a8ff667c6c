"""Optimal solutions under any rules.

Searching from both ends gets a try, which is enough if the ends are near. Otherwise the whole graph
gives every state's distance to the goal.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from pipeline.base.arrays import Flags, Ints
from pipeline.base.limits import free_memory
from pipeline.hanoi.puzzles.puzzle import Problem, Puzzle
from pipeline.hanoi.puzzles.solution import Solution
from pipeline.hanoi.search import whole_graph
from pipeline.hanoi.solve import both_ends
from pipeline.hanoi.solve.routes import Routes, solution_of

_SHORT_TRY = 20_000  # States
_SHORT_TRY_SHARE = 1 / 20  # And more, in proportion to the graph
_MOST_STATES_TRIED = 10_000_000  # A try ends within seconds, so that a refusal comes soon.
_MOST_MOVES_TRIED = 2_000  # A layer costs much the same however thin it is.


def solve(problem: Problem) -> Solution:
    puzzle, most_states = problem.puzzle, _MOST_STATES_TRIED
    if whole_graph.memory_for_graph(puzzle) <= free_memory():
        most_states = min(most_states, int(_SHORT_TRY + _SHORT_TRY_SHARE * puzzle.states))
    with suppress(both_ends.TooFar):
        return solution_of(both_ends.meet(problem, most_states, _MOST_MOVES_TRIED))
    distances = whole_graph.distances_to_goal(problem, whole_graph.graph_of(puzzle))
    if (length := int(distances[start := puzzle.id_of(problem.start)])) < 0:
        return Solution(None)
    alone = both_ends.ListedBall(puzzle, False, [start])
    return solution_of(Routes(alone, _AroundGoal(puzzle, length, distances), np.array([start])))


@dataclass(frozen=True)
class _AroundGoal:
    puzzle: Puzzle
    radius: int
    distances: Ints
    backwards: bool = True

    def holds(self, states: Ints, distance: int) -> Flags:
        found: Flags = self.distances[states] == distance
        return found
