"""Optimal solutions between any two placements."""

import re
from dataclasses import dataclass, replace
from functools import partial

from pipeline.base.errors import PipelineError
from pipeline.hanoi.puzzles.solution import Placement, Solution
from pipeline.hanoi.puzzles.states import check_discs, parse_placement, placement_of, to_state
from pipeline.hanoi.puzzles.variants import Variant, from_name
from pipeline.hanoi.search import three_pegs
from pipeline.hanoi.solve import frame_stewart

_STATE_ID = re.compile(r"state\s*[:=]\s*(\d{1,70})", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Puzzle:
    variant: Variant
    start: Placement
    goal: Placement

    @classmethod
    def parse(cls, variant: Variant, n: int, start: int | str, goal: int | str | None) -> "Puzzle":
        """Each end is a peg for its tower, a placement, or `state:ID`. No goal is the last peg."""
        check_discs(n)
        ends = (start, variant.pegs if goal is None else goal)
        return cls(variant, *(_parse_end(str(end).strip(), variant.pegs, n) for end in ends))


def _parse_end(text: str, pegs: int, n: int) -> Placement:
    """An id needs its prefix: without one, a mistyped placement could pass for it."""
    if named := _STATE_ID.fullmatch(text):
        return placement_of(to_state(int(named[1]), pegs, n), pegs, n)
    try:
        if len(text) == 1 and text not in "123456789"[:pegs]:
            raise PipelineError(f"there is no peg {text!r}; they are 1 to {pegs}")
        return parse_placement(text * n if len(text) == 1 else text, pegs, n)
    except PipelineError as error:
        if (named := _STATE_ID.fullmatch(f"state:{text}")) and int(named[1]) < pegs**n:
            raise PipelineError(
                f"{error}. For the state with that id, write state:{text}"
            ) from None
        raise


def solve(puzzle: Puzzle, length_only: bool = False, memory: int | None = None) -> Solution:
    """The optimal solutions, or why there are none.

    `length_only` saves memory now, and costs another search if the moves are wanted after all.
    A search picks its method to fit `memory`, which is what is free unless given.
    """
    variant, n = puzzle.variant, len(puzzle.start)
    trips = list(zip(range(n, 0, -1), puzzle.start, puzzle.goal, strict=True))
    for disc, a, b in trips:
        if not variant.leads(a, b):
            reason = (
                f"disc {disc} must get from peg {a} to peg {b}, and no allowed moves lead there"
            )
            return Solution(None, reason=reason)
    # Large discs that are already in place are in nobody's way, and never need to move.
    moving = max((disc for disc, a, b in trips if a != b), default=0)
    solution = _smallest(puzzle, moving, length_only, memory)
    if solution.length is not None:
        return solution
    stuck = (
        trip for trip in trips[::-1] if _smallest(puzzle, trip[0], True, memory).length is None
    )
    disc, a, b = next(stuck)
    reason = (
        f"disc {disc} must get from peg {a} to peg {b}, but the allowed moves cannot take the "
        "smaller discs out of its way and then to their places"
    )
    return replace(solution, reason=reason)


def _smallest(puzzle: Puzzle, discs: int, length_only: bool, memory: int | None) -> Solution:
    """Solve for so many of the smallest discs alone."""
    variant = puzzle.variant
    start, goal = (end[len(end) - discs :] for end in (puzzle.start, puzzle.goal))
    if variant.pegs <= 3 or start == goal:
        return three_pegs.solve(variant, start, goal)

    def search(length_only: bool = False) -> Solution:
        from pipeline.hanoi.solve import many_pegs

        return many_pegs.solve(variant, start, goal, length_only, memory)

    if variant == from_name("classic", 4) and len(set(start)) == len(set(goal)) == 1:
        solution = Solution.on_demand(frame_stewart.length(discs), search)
        moves = partial(frame_stewart.moves, discs, start[0], goal[0])
        return replace(solution, moves=moves, moves_need_search=False)
    return search(length_only)
