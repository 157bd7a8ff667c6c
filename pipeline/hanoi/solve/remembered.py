"""The length alone, between any two states, by the search that remembers its parts."""

from collections.abc import Callable
from contextlib import suppress

from pipeline.hanoi.puzzles.puzzle import Problem
from pipeline.hanoi.puzzles.solution import Solution
from pipeline.hanoi.search.lengths import memory_for_lengths, remembered_lengths
from pipeline.hanoi.solve import both_ends
from pipeline.hanoi.solve.routes import solution_of

_SHORT_TRY_SHARE = 1 / 2000  # Of all states
_MOST_STATES_TRIED = 5_000_000
_MOST_MOVES_TRIED = 2_000


def solve(
    problem: Problem,
    memory: int | None,
    other_seconds: Callable[[], float],
    other: Callable[[], Solution],
) -> Solution | None:
    """None if another method is quicker, which takes `other_seconds`. `other` finds the moves.

    Ends that are not both towers may be near each other, so a search from both gets a try first.
    """
    puzzle, (start, goal) = problem.puzzle, problem.placements
    states = puzzle.pegs**puzzle.n
    if len(set(start)) + len(set(goal)) > 2 and states < 2**63:
        with suppress(both_ends.TooFar):
            most_states = min(_SHORT_TRY_SHARE * states, _MOST_STATES_TRIED)
            return solution_of(both_ends.meet(problem, most_states, _MOST_MOVES_TRIED))
    memory = memory_for_lengths(puzzle, memory)
    found = remembered_lengths(puzzle.rules, start, [goal], [puzzle.n], memory, other_seconds)
    for _, (length,) in found:
        return Solution(None) if length is None else Solution.on_demand(length, other)
    return None
