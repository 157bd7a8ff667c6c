"""From the tally of a space to its attractors, basins and depths.

The families that have parents form a graph of their own, with one successor to a node. Every board
steps into it at once, so a board is one step deeper than the family that it steps into, unless it
lies on a cycle itself.
"""

from dataclasses import dataclass

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints, spans
from pipeline.base.limits import require_memory
from pipeline.base.threads import Pool
from pipeline.graph.metrics.functional import find_basins
from pipeline.life.basins.boards import Boards, boards_of
from pipeline.life.basins.space import Space
from pipeline.life.basins.tally import LEADER, LEAST_PARENT, PARENTS, pieces, sort_boards

_FAMILIES_PER_CALL = 1 << 19
_BYTES_PER_ATTRACTOR = 80


@dataclass(frozen=True)
class Attractors:
    """An entry for each family of cycles, as in `life_attractors`."""

    board: Ints
    period: Ints
    copies: Ints
    basin: Ints
    depth: Ints


@dataclass(frozen=True)
class Portrait:
    attractors: Attractors
    depths: Ints  # How many boards are at each depth, from 0.
    gardens_of_eden: int
    transient_start: int  # The least board at the greatest depth.


def portrait(space: Space, tally: Ints) -> Portrait:
    boards = boards_of(space)
    successors, with_parents = _link(boards, tally)
    graph = find_basins(successors)
    del successors
    what = f"listing the {len(graph.roots):,} attractors of {space.name}"
    require_memory(_BYTES_PER_ATTRACTOR * len(graph.roots), what, "use a smaller world")

    leaders = tally[graph.roots, LEADER]
    on_cycles = graph.lengths * _family_sizes(boards, leaders)
    periods = boards.periods(leaders)  # A family may come round sooner than its boards do.
    copies = on_cycles // periods
    in_basins = graph.basin_weights(tally[:, PARENTS])
    deepest = np.where(in_basins > on_cycles, graph.basin_depths() + 1, 0)
    attractors = Attractors(boards.numbers(leaders), periods, copies, in_basins // copies, deepest)

    depths = np.concatenate([[on_cycles.sum()], graph.depth_weights(tally[:, PARENTS])])
    depths[1] -= depths[0]
    longest = int(deepest.max())
    if longest > 1:
        start = tally[graph.depth == longest - 1, LEAST_PARENT].min()
    else:  # The least parent of a family on a cycle may be on the cycle too.
        start = _least_garden(boards, tally) if longest else 0
    number = int(boards.numbers(np.array([start]))[0])
    return Portrait(attractors, depths[: longest + 1], space.states - with_parents, number)


def _link(boards: Boards, tally: Ints) -> tuple[Ints, int]:
    """The row to which each row's family steps, and how many boards these families hold."""
    leaders = np.ascontiguousarray(tally[:, LEADER])
    successors = np.empty_like(leaders)

    def link(span: tuple[int, int]) -> int:
        some = leaders[slice(*span)]
        reached, order = sort_boards(boards.leaders_of(boards.successors(some)))
        successors[span[0] + order] = np.searchsorted(leaders, reached)  # Quicker in order.
        return int(boards.family_sizes(some).sum())

    with_parents, parts = 0, list(spans(len(leaders), _FAMILIES_PER_CALL))
    with Pool() as pool, progress.task(f"cycles of {boards.space.name}", len(parts)) as task:
        for count in pool.map(link, parts):
            with_parents += count
            task.advance()
    return successors, with_parents


def _family_sizes(boards: Boards, leaders: Ints) -> Ints:
    sizes = np.empty_like(leaders)
    for start, stop in spans(len(leaders), _FAMILIES_PER_CALL):
        progress.stop_if_cancelled()
        sizes[start:stop] = boards.family_sizes(leaders[start:stop])
    return sizes


def _least_garden(boards: Boards, tally: Ints) -> int:
    """The first leader that the tally lacks. Up to there, the two lists are the same."""
    passed = 0
    for piece in pieces(boards.space):
        progress.stop_if_cancelled()
        leaders, _ = boards.leaders_in(piece)
        reached = tally[passed : passed + len(leaders), LEADER]
        alike = int(np.count_nonzero(leaders[: len(reached)] == reached))
        if alike < len(leaders):
            return int(leaders[alike])
        passed += alike
    raise AssertionError("every board has a parent")
