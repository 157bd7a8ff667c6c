"""Carrying a tower on four pegs with every move allowed, without a search.

Frame and Stewart's method parks some small discs on a spare peg, carries the rest on the three
other pegs, and brings the small ones after them. With the best number parked, it is optimal:
T. Bousch, "La quatrième tour de Hanoï", Bull. Belg. Math. Soc. Simon Stevin 21 (2014).
"""

from collections.abc import Iterator
from functools import cache

from pipeline.hanoi.puzzles.solution import Step
from pipeline.hanoi.puzzles.variants import from_name
from pipeline.hanoi.search import three_pegs


def length(n: int) -> int:
    return _best(n)[0]


def moves(n: int, start: int, goal: int) -> Iterator[Step]:
    if not n:
        return
    parked = _best(n)[1]
    spare, third = sorted({1, 2, 3, 4} - {start, goal})
    names = {1: start, 2: third, 3: goal}
    rest = three_pegs.solve(from_name("classic", 3), (1,) * (n - parked), (3,) * (n - parked))
    yield from moves(parked, start, spare)
    yield from (Step(parked + disc, names[a], names[b]) for disc, a, b in rest.moves())
    yield from moves(parked, spare, goal)


@cache
def _best(n: int) -> tuple[int, int]:
    """The fewest moves for n discs, and how many are then parked."""
    options = ((2 * length(parked) + 2 ** (n - parked) - 1, parked) for parked in range(n))
    return min(options, default=(0, 0))
