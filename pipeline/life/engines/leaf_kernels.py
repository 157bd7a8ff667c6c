"""Where HashLife's recursion ends: a square of four leaves, stepped as 64 rows of one word."""

from numpy import uint64 as u64

from pipeline.base.arrays import Words
from pipeline.base.compiled import helper, subroutine
from pipeline.base.instructions import (
    LANES,
    ZERO,
    leading_zeros,
    load,
    local_words,
    lowest_bit,
    nonzero,
    popcounts,
    signed,
    splat,
    store,
    sum_of,
)
from pipeline.life.engines.logic_kernels import Band, RuleWords, band, next_rows
from pipeline.life.engines.node_kernels import LEAF_WORDS, LOW_HALF, Nodes, child, leaf

_PITCH = 64 + LANES  # Two generations lie between three bands of empty rows.
_generations = local_words(LANES + 2 * _PITCH)
_new_leaf = local_words(LEAF_WORDS)


@subroutine
def step_square(n: Nodes, logic: RuleWords, node: int, steps: int, counts: int) -> int:
    """The leaf at the centre of a node of four leaves, after up to 16 steps.

    Unless `counts` is 0, the centre's counts at each step are written to the words from there.
    """
    rows = _generations()
    for row in range(0, LANES + 2 * _PITCH, LANES):
        store(rows, row, splat(0))
    now, then = signed(LANES), signed(LANES + _PITCH)
    top, bottom = _unpack(n, node, rows, now)
    for step in range(1, steps + 1):
        # Only rows that life can have reached, and that can still affect the centre.
        start, stop = max(top - step, 16 - steps + step), min(bottom + step, 48 + steps - step)
        _step_rows(rows, now, then, start & -LANES, stop, logic)
        now, then = then, now
        if counts:
            n.words[u64(counts + step - 1)] = _count_centre(rows, now, then)
    centre = _new_leaf()
    for i in range(0, LEAF_WORDS, LANES):
        upper, lower = load(rows, now + 16 + i) >> splat(16), load(rows, now + 32 + i) >> splat(16)
        store(centre, i, upper & splat(LOW_HALF) | lower << splat(32))
    return leaf(n, centre)


@helper
def _unpack(n: Nodes, node: int, rows: Words, at: int) -> tuple[int, int]:
    """Write a node's rows, and return the range of those that hold a cell."""
    occupied, low = ZERO, splat(LOW_HALF)
    for half in range(2):
        west, east = child(n, node, 2 * half), child(n, node, 2 * half + 1)
        for i in range(0, LEAF_WORDS, LANES):
            left, right = load(n.words, n.fields[west, 0] + i), load(n.words, n.fields[east, 0] + i)
            upper, lower = left & low | right << splat(32), left >> splat(32) | right & ~low
            row = 32 * half + i
            store(rows, at + row, upper)
            store(rows, at + row + 16, lower)
            occupied |= nonzero(upper) << u64(row) | nonzero(lower) << u64(row + 16)
    return lowest_bit(occupied), 64 - leading_zeros(occupied)


@helper
def _band(rows: Words, at: int) -> Band:
    return band(splat(0), load(rows, at), splat(0))


@helper
def _step_rows(rows: Words, now: int, then: int, start: int, stop: int, logic: RuleWords) -> None:
    above, middle = _band(rows, now + start - LANES), _band(rows, now + start)
    for row in range(start, stop, LANES):
        below = _band(rows, now + row + LANES)
        store(rows, then + row, next_rows(above, middle, below, logic))
        above, middle = middle, below


@helper
def _count_centre(rows: Words, now: int, before: int) -> int:
    """The live count in the lower half of a word, and the births in the upper."""
    live = born = splat(0)
    middle = splat(LOW_HALF << u64(16))
    for row in range(16, 32, LANES):
        new = (load(rows, now + row) & middle) >> splat(16)
        new = new | (load(rows, now + row + 16) & middle) << splat(16)
        old = (load(rows, before + row) & middle) >> splat(16)
        old = old | (load(rows, before + row + 16) & middle) << splat(16)
        live, born = live + popcounts(new), born + popcounts(new & ~old)
    return sum_of(live + (born << splat(32)))
