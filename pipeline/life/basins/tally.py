"""The long pass: step the leader of every family, and tally where they arrive.

A *tally* has a row for each family that has parents, in the order of their leaders. It is the sum
of the tallies of *pieces*, which are ranges of boards that can be stepped anywhere, in any order.
"""

from bisect import bisect_left

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints, stretch_starts
from pipeline.life.basins import kernels
from pipeline.life.basins.boards import boards_of
from pipeline.life.basins.space import Space

# The columns: the family's leader, how many boards step into the family, and the least of those.
LEADER, PARENTS, LEAST_PARENT = range(3)

_PIECE_BITS = 21
MOST_FREE_CELLS = 63 - _PIECE_BITS  # A board and a place in a piece are sorted as one word.
_RATIO = 4  # Tallies are merged until each is so many times as long as the next.
_ROWS_PER_CALL = 1 << 22


def pieces(space: Space) -> list[range]:
    """Those that hold a leader, ascending. A piece does exactly if its last board is one."""
    size = min(1 << _PIECE_BITS, space.states, max(1 << 16, space.states >> 6))
    lasts = np.arange(size - 1, space.states, size)
    leading = lasts[boards_of(space).leaders_of(lasts) == lasts]
    return [range(last + 1 - size, last + 1) for last in leading.tolist()]


def memory_for_piece(families: int) -> int:
    """In a space that has so many."""
    return 80 * min(families, 1 << _PIECE_BITS)


def tally_piece(space: Space, piece: range) -> tuple[int, Ints]:
    """How many families have their leaders in the piece, and their tally."""
    boards = boards_of(space)
    leaders, sizes = boards.leaders_in(piece)
    progress.stop_if_cancelled()
    reached, order = sort_boards(boards.leaders_of(boards.successors(leaders)))
    firsts = stretch_starts(reached)
    columns = reached[firsts], np.add.reduceat(sizes[order], firsts), leaders[order[firsts]]
    return len(leaders), np.stack(columns, axis=1)


def sort_boards(boards: Ints) -> tuple[Ints, Ints]:
    """At most a piece's worth in order, and where each was. It beats a stable `argsort` by far."""
    packed = boards << _PIECE_BITS
    packed |= np.arange(len(boards))
    packed.sort()
    return packed >> _PIECE_BITS, packed & ((1 << _PIECE_BITS) - 1)


class Sum:
    """Adds up tallies. Short ones are merged first, so that the long one is seldom copied."""

    def __init__(self) -> None:
        self._tallies: list[Ints] = []

    @property
    def rows(self) -> int:
        """At least as many as the total has."""
        return sum(map(len, self._tallies))

    def add(self, tally: Ints) -> None:
        tallies = self._tallies
        tallies.append(tally)
        while len(tallies) > 1 and len(tallies[-2]) < _RATIO * len(tallies[-1]):
            tallies.append(_merged(tallies.pop(), tallies.pop()))

    def total(self) -> Ints:
        tallies = self._tallies
        while len(tallies) > 1:
            tallies.append(_merged(tallies.pop(), tallies.pop()))
        return tallies[0]


def _merged(short: Ints, long: Ints) -> Ints:
    merged = np.empty((len(short) + len(long), 3), np.int64)  # Rows that stay unused cost nothing.
    cuts = long[_ROWS_PER_CALL::_ROWS_PER_CALL, LEADER]
    sides = (np.split(each, _positions(each, cuts)) for each in (short, long))
    length = 0
    for first, second in zip(*sides, strict=True):
        progress.stop_if_cancelled()
        length += kernels.merge(first, second, merged[length:])
    return merged[:length]


def _positions(tally: Ints, leaders: Ints) -> list[int]:
    """`searchsorted` would copy the whole column."""
    return [bisect_left(tally[:, LEADER], leader) for leader in leaders]
