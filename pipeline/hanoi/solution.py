"""What the solvers return."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

Placement = tuple[int, ...]  # Each disc's peg, largest disc first.


class Step(NamedTuple):
    disc: int
    from_peg: int
    to_peg: int


@dataclass(frozen=True)
class Solution:
    """The optimal solutions between two placements. The last two are worked out when called."""

    length: int | None  # None if there is no solution.
    moves: Callable[[], Iterator[Step]] = lambda: iter(())  # One of the solutions.
    count: Callable[[], int] = lambda: 0  # How many there are.
    reason: str | None = None  # Why there is none.
