"""The next generation of a tile.

A row sleeps while it and the cells around it repeat every second step, for then the older
generation already is the next one. So still lifes, blinkers and empty space cost nearly nothing.
"""

from typing import Any

from numpy import uint64 as u64

from pipeline.base.arrays import Ints, Words
from pipeline.base.compiled import helper
from pipeline.base.instructions import (
    LANES,
    ZERO,
    leading_zeros,
    load,
    lowest_bit,
    nonzero,
    popcounts,
    signed,
    splat,
    store,
    sum_of,
    union_of,
)
from pipeline.life.engines.logic_kernels import CONWAY, Band, band, next_rows
from pipeline.life.engines.tile_table_kernels import (
    COLUMNS,
    HERE,
    LIVE,
    MASK_WORDS,
    NORTH,
    ROWS,
    SOUTH,
    STEP,
    USED,
    Tiles,
    start_of,
    touched,
    wake,
    want_neighbours,
)

Starts = tuple[int, int, int]  # Where one generation of three tiles side by side starts.


@helper
def step_tiles(t: Tiles, start: int, stop: int) -> tuple[int, int]:
    """Compute the next generation of some tiles, while other threads may do the others.

    Returns by how much their live count and births differ from two steps before.
    """
    parity, conway = (t.board[STEP] + 1) & 1, t.logic[0] == CONWAY
    shared = start > 1 or stop < t.board[USED]
    more_live = more_born = 0
    for tile in range(max(start, 1), stop):
        due = t.due[u64(2 * tile + parity)]
        if due:
            t.due[u64(2 * tile + parity)] = ZERO
            if conway:  # Written out twice so that each is compiled for its case.
                live, born = _step_tile(t, tile, parity, due, shared, conway)
            else:
                live, born = _step_tile(t, tile, parity, due, shared, conway)
            more_live, more_born = more_live + live, more_born + born
    return more_live, more_born


@helper
def _step_tile(
    t: Tiles, tile: int, parity: int, due: Any, shared: bool, conway: bool
) -> tuple[int, int]:
    words, fields = t.words, t.info[u64(tile)]
    out, inside = start_of(tile, parity), len(words) - MASK_WORDS + 64 * fields[ROWS]
    first, last = words[u64(out)], words[u64(out + 63)]
    top, bottom = lowest_bit(due) & -LANES, 64 - leading_zeros(due)
    here = _starts(fields, signed(HERE), parity)
    above = _band(words, _starts(fields, HERE if top else NORTH, parity), (top - LANES) & 63)
    middle = _band(words, here, top)
    columns, changed_columns, changed_rows, gained = splat(fields[COLUMNS]), splat(0), ZERO, 0
    for row in range(top, bottom, LANES):
        if row + LANES == 64:
            here = _starts(fields, signed(SOUTH), parity)
        below = _band(words, here, (row + LANES) & 63)
        new = next_rows(above, middle, below, t.logic, conway) & columns & load(words, inside + row)
        changed = new ^ load(words, out + row)
        changed_columns = changed_columns | changed
        changed_rows |= nonzero(changed) << u64(row)
        store(words, out + row, new)
        born = new & ~middle[1]
        counts = sum_of(popcounts(new) + (popcounts(born) << splat(32)))
        at = u64(out + 64 + (row >> 3))
        gained, words[at] = gained + counts - signed(words[at]), counts
        above, middle = middle, below
    first, last = first ^ words[u64(out)], last ^ words[u64(out + 63)]
    directions = touched(first, union_of(changed_columns), last)
    want_neighbours(t, tile, directions)
    wake(t, tile, 1 - parity, changed_rows, directions, shared)
    more_live = gained << 32 >> 32  # The lower half, with its sign
    fields[u64(LIVE + parity)] += more_live
    return more_live, (gained - more_live) >> 32


@helper
def _starts(fields: Ints, middle: int, parity: int) -> Starts:
    """Of the generation before `parity`, in the tiles above, at or below a tile."""
    west, east = fields[u64(middle - 1)], fields[u64(middle + 1)]
    return (
        start_of(west, 1 - parity),
        start_of(fields[u64(middle)], 1 - parity),
        start_of(east, 1 - parity),
    )


@helper
def _band(words: Words, starts: Starts, row: int) -> Band:
    west, middle, east = starts
    return band(load(words, west + row), load(words, middle + row), load(words, east + row))
