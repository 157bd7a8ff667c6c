"""The next state of 512 cells at once: eight rows, each a word with bit 0 on the left.

Conway's rule and other totalistic ones add up the neighbours in binary, a word for each binary
digit. Any other rule is a decision diagram, each of whose nodes picks bits from one of two words.
"""

from collections.abc import Callable
from typing import Any

from numpy import uint64 as u64

from pipeline.base.arrays import Words
from pipeline.base.compiled import helper
from pipeline.base.instructions import (
    LANES,
    ONE,
    Binary,
    Lanes,
    call,
    following,
    load,
    local_words,
    majority,
    preceding,
    signed,
    splat,
    store,
)

# A rule as kernels take it. Conway's is None, for which they are compiled without the other rules.
RuleWords = Words | None

# The first word of another rule. After TOTALS come two words for each count from 0 to 8, which are
# all ones if it gives birth and survival. After DIAGRAM come the ADDRESS of its circuit or 0, how
# often it has been INTERPRETED, and from LEVELS on what `logic._listed` describes.
TOTALS, DIAGRAM = range(2)
ADDRESS, INTERPRETED, LEVELS = 1, 2, 3
# The slots of a diagram; see `logic`.
FIRST_CELL, FIRST_NODE, _MAX_NODES = 2, 11, 141

_slots = local_words(LANES * (FIRST_NODE + _MAX_NODES))

# Some rows: each cell's western neighbour, itself, its eastern one, and the digits of their sum.
Band = Any


@helper
def summed(west: Lanes, cell: Lanes, east: Lanes) -> Band:
    low, high = _add(west, east, cell)
    return west, cell, east, low, high


@helper
def band(west: Lanes, cell: Lanes, east: Lanes) -> Band:
    """Eight rows, given the words on either side."""
    return summed(cell << splat(1) | west >> splat(63), cell, cell >> splat(1) | east << splat(63))


@helper
def next_rows(above: Band, here: Band, below: Band, logic: RuleWords) -> Lanes:
    """The next state of the middle one of three bands of eight rows."""
    return next_cells(_preceding(above, here), here, _following(here, below), logic)


def for_bands(instruction: Binary) -> Callable[[Band, Band], Band]:
    """A helper that applies an instruction to each member of two bands."""
    f = instruction
    return helper(
        lambda a, b: (f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2]), f(a[3], b[3]), f(a[4], b[4]))
    )


_preceding, _following = for_bands(preceding), for_bands(following)


@helper
def next_cells(north: Band, here: Band, south: Band, logic: RuleWords) -> Lanes:
    """The next state of some rows, given the row above each and the row below."""
    if logic is not None and logic[0] == DIAGRAM:
        return _by_diagram(north, here, south, logic)
    west, cell, east, _, _ = here
    ones, carry = _add(north[3], west ^ east, south[3])
    twos, fours = _add(north[4], west & east, south[4])
    if logic is None:
        return (twos ^ carry) & ~fours & (ones | cell)
    return _by_totals(cell, ones, twos, carry, fours, logic)


@helper
def _add(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes]:
    """The low and the high binary digit of a + b + c, for each cell."""
    return a ^ b ^ c, majority(a, b, c)


@helper
def _choose(condition: Lanes, no: Lanes, yes: Lanes) -> Lanes:
    return (no & ~condition) | (yes & condition)


@helper
def _fate(cell: Lanes, logic: Words, count: int) -> Lanes:
    return _choose(cell, splat(logic[1 + 2 * count]), splat(logic[2 + 2 * count]))


@helper
def _fate_of_four(cell: Lanes, ones: Lanes, twos: Lanes, logic: Words, least: int) -> Lanes:
    """The next state with least + ones + 2 twos live neighbours."""
    lower = _choose(ones, _fate(cell, logic, least + 0), _fate(cell, logic, least + 1))
    upper = _choose(ones, _fate(cell, logic, least + 2), _fate(cell, logic, least + 3))
    return _choose(twos, lower, upper)


@helper
def _by_totals(
    cell: Lanes, ones: Lanes, twos: Lanes, carry: Lanes, fours: Lanes, logic: Words
) -> Lanes:
    """The next state with ones + 2 twos + 2 carry + 4 fours live neighbours."""
    both = twos & carry
    few = _fate_of_four(cell, ones, twos ^ carry, logic, signed(0))
    many = _fate_of_four(cell, ones, twos ^ carry, logic, signed(4))
    return _choose(fours & both, _choose(fours ^ both, few, many), _fate(cell, logic, signed(8)))


@helper
def _by_diagram(north: Band, here: Band, south: Band, logic: Words) -> Lanes:
    slots = _slots()
    for column in range(3):
        at = LANES * (FIRST_CELL + column)
        store(slots, at, north[column])
        store(slots, at + 3 * LANES, here[column])
        store(slots, at + 6 * LANES, south[column])
    address = logic[ADDRESS]
    if not address:
        return _interpret(slots, logic)
    call(slots, 0, address)
    return load(slots, 0)


@helper
def _interpret(slots: Words, logic: Words) -> Lanes:
    logic[INTERPRETED] += ONE
    store(slots, 0, splat(0))
    store(slots, LANES, splat(-1))
    at, word = signed(LANES * FIRST_NODE), signed(LEVELS)
    for _level in range(9):
        cell, nodes = load(slots, logic[u64(word)]), signed(logic[u64(word + 1)])
        for _node in range(nodes):
            word += 2
            dead, alive = load(slots, logic[u64(word)]), load(slots, logic[u64(word + 1)])
            store(slots, at, _choose(cell, dead, alive))
            at += LANES
        word += 2
    return load(slots, logic[-1])
