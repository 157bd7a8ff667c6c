"""How graphs are asked for, and the row of a tower's transfer."""

import sys
from collections.abc import Iterable

from pipeline.base.ranges import Numbers
from pipeline.hanoi.states import parse_discs
from pipeline.hanoi.variants import Moves, choose
from pipeline.store.kinds.graphs import GraphKey
from pipeline.store.schema import Record


def requested(
    n: Numbers, pegs: int, variant: str | Iterable[str] | None, moves: Moves | None
) -> list[GraphKey]:
    """Each move set with each number of discs, smallest first."""
    sizes = parse_discs(n)
    variants = choose(pegs, variant, moves)
    return [GraphKey(each, size) for size in sizes for each in variants]


def transfer_row(from_peg: int, to_peg: int, length: int | None, count: int | None) -> Record:
    """The columns that `hanoi_transfers` and `hanoi_searches` share, after the graph's."""
    approximate = None
    if count is not None:
        approximate = float(count) if count <= sys.float_info.max else float("inf")
    return {
        "from_peg": from_peg,
        "to_peg": to_peg,
        "length": length,
        "optimal_solutions": None if count is None else str(count),
        "optimal_solutions_approx": approximate,
    }
