"""The symmetries that the world, the rule and the stuck cells of a space all share."""

from functools import lru_cache

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.life.basins.space import Space


@lru_cache(maxsize=64)
def symmetries(space: Space) -> Ints:
    """A row for each, which says where each free cell goes. Cells count among the free ones."""
    width, height = space.width, space.height
    y, x = np.divmod(np.arange(space.cells), width)
    # A torus can be shifted by the position of any cell, and a box only by that of the first.
    shifts = slice(None) if space.topology == "torus" else slice(1)
    moves = []
    for a, b, c, d in space.rule.symmetries:
        if a != 0 or width == height:  # Otherwise it would exchange sides of different lengths.
            turned_x, turned_y = a * x + b * y, c * x + d * y
            to_x = (turned_x - turned_x.min() + x[shifts, None]) % width
            to_y = (turned_y - turned_y.min() + y[shifts, None]) % height
            moves.append(to_y * width + to_x)
    free = np.array(space.free_cells, np.int64)
    targets = np.concatenate(moves)[:, free]
    keeping_stuck = targets[np.isin(targets, free).all(axis=1)]
    distinct = sorted(set(map(tuple, np.searchsorted(free, keeping_stuck).tolist())))
    return np.array(distinct, np.int64)


@lru_cache(maxsize=4096)
def count_families(space: Space) -> int:
    """By Burnside's lemma: the mean number of boards that a symmetry leaves as they are."""
    moves = symmetries(space)
    cells = np.arange(moves.shape[1])
    least = reached = moves  # The least cell of each cycle of a symmetry stands for that cycle.
    for _ in cells:
        reached = np.take_along_axis(moves, reached, axis=1)
        least = np.minimum(least, reached)
    return sum(1 << cycles for cycles in (least == cells).sum(axis=1).tolist()) // len(moves)
