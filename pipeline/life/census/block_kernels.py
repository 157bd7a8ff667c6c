"""The arena's boards, and how they are stepped.

A board is a fixed grid of *blocks* of 32×16 cells, each of which is one `Lanes`. They are stored
column by column. There is a board for even steps and one for odd, and steps are taken in pairs. A
block sleeps while the last pair has changed no cell in it or within `_MARGIN` of it, for then the
boards already have its next two states.

The outermost ring of blocks is never stepped and stays empty. The ring inside it is the *rim*.
"""

from typing import Any

from numpy import uint64 as u64

from pipeline.base.arrays import Words
from pipeline.base.compiled import helper, kernel
from pipeline.base.instructions import (
    LANES,
    ONE,
    ZERO,
    Lanes,
    following_halves,
    leading_zeros,
    load,
    local_words,
    lower_shifted,
    lowest_bit,
    nonzero,
    nonzero_halves,
    preceding_halves,
    signed,
    splat,
    store,
    upper_shifted,
)
from pipeline.life.engines.logic_kernels import Band, RuleWords, for_bands, next_cells, summed

WIDTH, HEIGHT = 32, 16  # A block's size in cells.
# The arena's size in blocks. With 64 rows, neighbours would compete for the same cache sets.
COLUMNS, ROWS = (32, 59)
COLUMN_WORDS = ROWS * LANES
BOARD_WORDS = COLUMNS * COLUMN_WORDS

_MARGIN = 2  # How far a change can spread in a pair of steps.

# `awake` has a word for each column with a bit for each block, and then a word with a bit for each
# column. Two last words have the columns and the rows that were ever awake.
_AWAKE_COLUMNS, _EVER_COLUMNS, _EVER_ROWS, AWAKE_WORDS = range(COLUMNS, COLUMNS + 4)

Area = tuple[int, int, int, int]  # Where its columns of blocks start and stop, and then its rows.

_STEPPED_ROWS, _STEPPED_COLUMNS = u64((1 << ROWS - 1) - 2), u64((1 << COLUMNS - 1) - 2)
_NORTH_EDGE = u64((1 << _MARGIN) - 1)  # A bit for each of a block's lines.
_SOUTH_EDGE = _NORTH_EDGE << u64(HEIGHT - _MARGIN)
_WEST_EDGE = _NORTH_EDGE | _NORTH_EDGE << u64(WIDTH)  # A bit for each cell of a word's two lines.
_EAST_EDGE = _WEST_EDGE << u64(WIDTH - _MARGIN)

_preceding, _following = for_bands(preceding_halves), for_bands(following_halves)
_block_list = local_words(COLUMNS * ROWS)


@kernel
def advance(words: Words, awake: Words, logic: RuleWords, steps: int) -> None:
    """Take an even number of steps, starting from the even board."""
    stepped = _block_list()
    for _pair in range(0, steps, 2):
        count = _take_odd_step(words, awake, logic, stepped)
        _take_even_step(words, awake, logic, stepped[:count])


@helper
def _take_odd_step(words: Words, awake: Words, logic: RuleWords, stepped: Words) -> int:
    """Step the blocks that are awake, list them, and put them to sleep. Returns how many."""
    columns, count = awake[_AWAKE_COLUMNS] & _STEPPED_COLUMNS, 0
    while columns:
        column = lowest_bit(columns)
        columns &= columns - ONE
        rows, awake[u64(column)] = awake[u64(column)] & _STEPPED_ROWS, ZERO
        while rows:
            row = lowest_bit(rows)
            rows &= rows - ONE
            at = column * COLUMN_WORDS + row * LANES
            store(words, BOARD_WORDS + at, _next_state(words, at, logic))
            stepped[u64(count)], count = column << 6 | row, count + 1
    return count


@helper
def _take_even_step(words: Words, awake: Words, logic: RuleWords, stepped: Words) -> None:
    """Step the listed blocks, and wake those that are near a cell that the pair has changed."""
    columns = rows = ZERO
    for block in stepped:
        column, row = signed(block) >> 6, signed(block) & 63
        at = column * COLUMN_WORDS + row * LANES
        new = _next_state(words, BOARD_WORDS + at, logic)
        changed = new ^ load(words, at)
        store(words, at, new)
        lines = nonzero_halves(changed)
        west, east = nonzero(changed & splat(_WEST_EDGE)), nonzero(changed & splat(_EAST_EDGE))
        near = _three_bits(lines & _NORTH_EDGE, lines, lines & _SOUTH_EDGE) << u64(row - 1)
        awake[u64(column - 1)] |= near * u64(west != 0)
        awake[u64(column)] |= near
        awake[u64(column + 1)] |= near * u64(east != 0)
        columns, rows = columns | _three_bits(west, lines, east) << u64(column - 1), rows | near
    awake[_AWAKE_COLUMNS] = columns
    awake[_EVER_COLUMNS] |= columns
    awake[_EVER_ROWS] |= rows


@helper
def _three_bits(first: Any, second: Any, third: Any) -> Any:
    """A bit for each word that is not 0."""
    return u64(first != 0) | u64(second != 0) << ONE | u64(third != 0) << u64(2)


@helper
def _next_state(words: Words, at: int, logic: RuleWords) -> Lanes:
    above, middle, below = _band(words, at - LANES), _band(words, at), _band(words, at + LANES)
    return next_cells(_preceding(above, middle), middle, _following(middle, below), logic)


@helper
def _band(words: Words, at: int) -> Band:
    cell = load(words, at)
    west, east = load(words, at - COLUMN_WORDS), load(words, at + COLUMN_WORDS)
    return summed(upper_shifted(cell, west), cell, lower_shifted(east, cell))


@helper
def wake(awake: Words, x: int, y: int) -> None:
    """Have the blocks next to a cell that was changed from outside take the next two steps."""
    left, right = (x - _MARGIN) // WIDTH, (x + _MARGIN) // WIDTH
    columns = u64(1 << left | 1 << right)
    rows = u64(1 << (y - _MARGIN) // HEIGHT | 1 << (y + _MARGIN) // HEIGHT)
    awake[u64(left)] |= rows
    awake[u64(right)] |= rows
    awake[_AWAKE_COLUMNS] |= columns
    awake[_EVER_COLUMNS] |= columns
    awake[_EVER_ROWS] |= rows


@helper
def used_area(awake: Words) -> Area:
    """No block outside it has ever had a cell."""
    columns, rows = awake[_EVER_COLUMNS], awake[_EVER_ROWS]
    if not columns:
        return 0, 0, 0, 0
    return (
        lowest_bit(columns),
        64 - leading_zeros(columns),
        lowest_bit(rows),
        64 - leading_zeros(rows),
    )


@helper
def is_in_rim(area: Area) -> bool:
    """Whether any of it is in the rim, or beyond."""
    left, right, top, bottom = area
    return min(left, top, COLUMNS - right, ROWS - bottom) < 2


@helper
def is_asleep(awake: Words) -> bool:
    return not awake[_AWAKE_COLUMNS]


@helper
def place_of(x: int, y: int) -> tuple[Any, Any]:
    """The word of a board that holds a cell, and its bit there."""
    return u64((x >> 5) * COLUMN_WORDS + (y >> 1)), u64((y & 1) << 5 | x & 31)


@helper
def has_cells(words: Words, block: int) -> bool:
    """Blocks are numbered down the columns."""
    return bool(nonzero_halves(load(words, block * LANES)))


@helper
def first_cell(words: Words, block: int) -> tuple[int, int]:
    """The place of the first live cell in a block that has one."""
    line = lowest_bit(nonzero_halves(load(words, block * LANES)))
    x = lowest_bit(words[u64(block * LANES + (line >> 1))]) & 31
    return block // ROWS * WIDTH + x, block % ROWS * HEIGHT + line
