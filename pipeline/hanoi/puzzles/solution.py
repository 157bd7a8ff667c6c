"""What the solvers return."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from pipeline.base.results import MAX_ROWS, Displayed


class Step(NamedTuple):
    """One move of a solution."""

    disc: int
    from_peg: int
    to_peg: int


@dataclass(frozen=True)
class Solution(Displayed):
    """The optimal solutions between two states. Its functions work when called."""

    length: int | None  # None if there is no solution.
    moves: Callable[[], Iterator[Step]] = lambda: iter(())  # One of the solutions.
    count: Callable[[], int] = lambda: 0  # How many there are.
    reason: str | None = None  # Why there is none.
    solutions: Callable[[], Iterator[Iterator[Step]]] = lambda: iter(())  # Each of them, once.
    moves_need_search: bool = field(default=False, repr=False)
    # If moves have costs, the solutions are the cheapest, and of those the shortest.
    cost: int | float | None = None

    @classmethod
    def on_demand(cls, length: int, search: Callable[[], "Solution"]) -> "Solution":
        """A solution whose length is known. The rest is searched for once somebody asks for it."""
        found = cache(search)
        return cls(
            length,
            moves=lambda: found().moves(),
            count=lambda: found().count(),
            solutions=lambda: found().solutions(),
            moves_need_search=True,
        )

    def _shown(self) -> Mapping[str, Any]:
        if self.moves_need_search:
            return super()._shown()
        return {**super()._shown(), "first moves": list(islice(self.moves(), MAX_ROWS))}
