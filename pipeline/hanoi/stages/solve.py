"""`solve`: an optimal solution. No table is touched."""

from pipeline.base import defaults
from pipeline.base.arguments import checked
from pipeline.hanoi.puzzles.definitions import Definition, choose_one
from pipeline.hanoi.puzzles.puzzle import OWN_START, Puzzle
from pipeline.hanoi.puzzles.solution import Solution
from pipeline.hanoi.puzzles.variants import Moves
from pipeline.hanoi.solve import solver


@checked
def solve(
    n: int,
    *,
    pegs: int = defaults.PEGS,
    variant: str | None = None,
    moves: Moves | None = None,
    puzzle: Definition | None = None,
    start: int | str | None = OWN_START,
    goal: int | str | None = None,
    length_only: bool = False,
) -> Solution:
    """The optimal solutions between two states.

    The result has their `length`. Its `moves()` streams one of them, `solutions()` streams every
    one, and `count()` says how many there are.

    Args:
        n: Number of discs.
        pegs: Number of pegs, 2 to 9.
        variant: A named move set or puzzle; by default classic.
        moves: A move set of your own instead, as `"12,23,31"` or pairs of pegs.
        puzzle: Or a puzzle of your own: a YAML file, or a mapping with the same keys.
        start: A peg, for the tower on it; a placement such as `"211"`; stacks such as
            `"2,1/3/"`; or an id, as `"state:9"`.
        goal: Likewise; the puzzle's own, or the last peg, unless given.
        length_only: Reach more discs. Asking for moves may then take another search.

    >>> pipeline.solve(2, start="state:1").length
    2
    >>> [len(list(moves)) for moves in pipeline.solve(2, pegs=4).solutions()]
    [3, 3]
    """
    problem = Puzzle(choose_one(pegs, variant, moves, puzzle), n).problem(start, goal)
    return solver.solve(problem, length_only)
