"""Values from the OEIS for square worlds, which check our results and never replace them."""

import csv
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pipeline.life.basins.portrait import Attractors
from pipeline.life.basins.space import Space
from pipeline.life.boards.rules import LIFE


class Compared(NamedTuple):
    oeis: str
    quantity: str
    ours: int
    published: int


def is_published(space: Space) -> bool:
    return space.rule.table == LIFE.table and not space.stuck and space.width == space.height


def compare(space: Space, attractors: Attractors) -> Iterator[Compared]:
    """For a space that `is_published`, each value beside what its attractors give."""
    side = space.width
    for series in _all_series():
        values, quantity = series["values"].split(), series["quantity"]
        if series["topology"] == space.topology and side <= len(values):
            ours = _QUANTITIES[quantity](space, attractors)
            yield Compared(series["oeis"], quantity.replace("_", " "), ours, int(values[side - 1]))


def _longest_run(space: Space, attractors: Attractors) -> int:
    """In boards, the first and the fixed one included."""
    return int(attractors.depth[attractors.period == 1].max()) + 1


def _still_lifes(space: Space, attractors: Attractors) -> int:
    """Those that fit in the box, in every position, and the empty one.

    They are its fixed boards, except where three cells in a row at an edge give birth beyond it.
    """
    last = space.width - 1
    triples = [range(start, start + 3) for start in range(last - 1)]
    rows = [space.number((x, y) for x in triple) for triple in triples for y in (0, last)]
    columns = [space.number((x, y) for y in triple) for triple in triples for x in (0, last)]
    is_still = attractors.period == 1
    for cells in rows + columns:
        is_still &= attractors.board & cells != cells
    return int(attractors.copies[is_still].sum())


_QUANTITIES: dict[str, Callable[[Space, Attractors], int]] = {
    "longest_run_to_a_fixed_board": _longest_run,
    "still_lifes_of_the_plane": _still_lifes,
}


@cache
def _all_series() -> list[dict[str, str]]:
    lines = files("pipeline.life.basins").joinpath("published.csv").read_text().splitlines()
    return list(csv.DictReader(lines))
