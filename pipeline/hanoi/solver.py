"""Optimal solutions between any two placements."""

from dataclasses import dataclass, replace

from pipeline.base.errors import PipelineError
from pipeline.hanoi import three_pegs
from pipeline.hanoi.solution import Placement, Solution
from pipeline.hanoi.states import check_discs, parse_placement
from pipeline.hanoi.variants import Variant


@dataclass(frozen=True)
class Puzzle:
    variant: Variant
    start: Placement
    goal: Placement

    @classmethod
    def parse(cls, variant: Variant, n: int, start: int | str, goal: int | str | None) -> "Puzzle":
        """One digit is the tower on that peg, more are a placement. No goal means the last peg."""
        check_discs(n)
        ends = [str(end).strip() for end in (start, variant.pegs if goal is None else goal)]
        for end in ends:
            if len(end) == 1 and end not in "123456789"[: variant.pegs]:
                raise PipelineError(f"there is no peg {end!r}; they are 1 to {variant.pegs}")
        spelled = (end * n if len(end) == 1 else end for end in ends)
        return cls(variant, *(parse_placement(end, variant.pegs, n) for end in spelled))


def solve(puzzle: Puzzle) -> Solution:
    """The optimal solutions, or why there are none."""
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
    solution = _smallest(puzzle, moving)
    if solution.length is not None:
        return solution
    disc, a, b = next(trip for trip in trips[::-1] if _smallest(puzzle, trip[0]).length is None)
    reason = (
        f"disc {disc} must get from peg {a} to peg {b}, but the allowed moves cannot take the "
        "smaller discs out of its way and then to their places"
    )
    return replace(solution, reason=reason)


def _smallest(puzzle: Puzzle, discs: int) -> Solution:
    """Solve for so many of the smallest discs alone."""
    start, goal = (end[len(end) - discs :] for end in (puzzle.start, puzzle.goal))
    if puzzle.variant.pegs <= 3 or start == goal:
        return three_pegs.solve(puzzle.variant, start, goal)
    from pipeline.hanoi import many_pegs

    return many_pegs.solve(puzzle.variant, start, goal)
