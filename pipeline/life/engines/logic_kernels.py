"""The next state of 512 cells at once: eight rows, each a word with bit 0 on the left.

Conway's rule and other totalistic ones add up the neighbours in binary, a word for each binary
digit. Any other rule is a decision diagram, each of whose nodes picks bits from one of two words.
"""

from typing import Any

from numpy import uint64 as u64

from pipeline.base.arrays import Words
from pipeline.base.compiled import helper
from pipeline.base.instructions import (
    LANES,
    ONE,
    Lanes,
    call,
    following,
    load,
    local_words,
    preceding,
    signed,
    splat,
    store,
)

# The kinds of logic. After TOTALS come two words for each count from 0 to 8, which are all ones if
# it gives birth and survival. After DIAGRAM come the ADDRESS of its circuit or 0, how often it has
# been INTERPRETED, and from LEVELS on what `logic._listed` describes.
CONWAY, TOTALS, DIAGRAM = range(3)
ADDRESS, INTERPRETED, LEVELS = 1, 2, 3
CIRCUIT_WORDS = LANES // 2  # That a circuit takes at a time. More would not stay in registers.
# The slots of a diagram; see `logic`.
FIRST_CELL, FIRST_NODE, _MOST_NODES = 2, 11, 141

_slots = local_words(LANES * (FIRST_NODE + _MOST_NODES))

Band = Any  # Eight rows as `band` gives them.


@helper
def band(west: Lanes, cell: Lanes, east: Lanes) -> Band:
    """Eight rows, given the words on either side: each cell's western neighbour, itself, its
    eastern neighbour, and the two digits of their sum."""
    west = cell << splat(1) | west >> splat(63)
    east = cell >> splat(1) | east << splat(63)
    low, high = _add(west, east, cell)
    return west, cell, east, low, high


@helper
def next_rows(above: Band, here: Band, below: Band, logic: Words, conway: bool) -> Lanes:
    """The next state of the middle one of three bands.

    Where `conway` is a constant, the compiler leaves out the code that is not needed.
    """
    if not conway and logic[0] == DIAGRAM:
        return _by_diagram(above, here, below, logic)
    west, cell, east, low, high = here
    ones, carry = _add(preceding(above[3], low), west ^ east, following(low, below[3]))
    twos, fours = _add(preceding(above[4], high), west & east, following(high, below[4]))
    if conway:
        return (twos ^ carry) & ~fours & (ones | cell)
    return _by_totals(cell, ones, twos, carry, fours, logic)


@helper
def _add(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes]:
    """The low and the high binary digit of a + b + c, for each cell."""
    return a ^ b ^ c, (a & b) | (c & (a ^ b))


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
def _by_diagram(above: Band, here: Band, below: Band, logic: Words) -> Lanes:
    slots = _slots()
    for column in range(3):
        at = LANES * (FIRST_CELL + column)
        store(slots, at, preceding(above[column], here[column]))
        store(slots, at + 3 * LANES, here[column])
        store(slots, at + 6 * LANES, following(here[column], below[column]))
    address = logic[ADDRESS]
    if not address:
        return _interpret(slots, logic)
    call(slots, 0, address)
    call(slots, CIRCUIT_WORDS, address)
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
