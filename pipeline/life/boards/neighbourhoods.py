"""The 512 ways in which a cell and its eight neighbours can be, and the classes that rules name.

Such an *arrangement* is a number with a bit for each of the nine cells, in reading order from the
highest: NW is 256, the cell itself 16, and SE 1. That is the order of Golly's MAP rules.
"""

from functools import cache

import numpy as np

from pipeline.base.arrays import Ints

Symmetry = tuple[int, int, int, int]  # (a, b, c, d) takes (x, y) to (ax + by, cx + dy).

NW, N, NE, W, CENTRE, E, SW, S, SE = (1 << bit for bit in range(8, -1, -1))
ARRANGEMENTS = np.arange(512)
MOORE = 511 - CENTRE
# The neighbours that count, by the last letter of a rule.
NEIGHBOURS = {"": MOORE, "V": N + W + E + S, "H": MOORE - NE - SW}

SYMMETRIES: tuple[Symmetry, ...] = (
    *((1, 0, 0, 1), (0, -1, 1, 0), (-1, 0, 0, -1), (0, 1, -1, 0)),  # Rotations
    *((-1, 0, 0, 1), (1, 0, 0, -1), (0, 1, 1, 0), (0, -1, -1, 0)),  # Reflections
)

# One arrangement for each of Hensel's letters; the others are its rotations and reflections.
_EXAMPLES: dict[int, dict[str, int]] = {
    1: {"c": NW, "e": N},
    2: {"a": NW + N, "c": NW + NE, "e": N + W, "i": W + E, "k": NW + E, "n": NE + SW},
    3: {
        "a": NW + N + W,
        "c": NW + NE + SW,
        "e": N + W + E,
        "i": NW + N + NE,
        "j": N + NE + W,
        "k": N + E + SW,
        "n": NW + NE + W,
        "q": N + NE + SW,
        "r": NW + W + E,
        "y": NW + E + SW,
    },
    4: {
        "a": NW + N + NE + W,
        "c": NW + NE + SW + SE,
        "e": N + W + E + S,
        "i": NW + NE + W + E,
        "j": N + W + E + SW,
        "k": NW + N + E + SW,
        "n": NW + N + NE + SW,
        "q": N + NE + E + SW,
        "r": NW + N + W + E,
        "t": NW + W + E + SW,
        "w": N + NE + W + SW,
        "y": NW + NE + E + SW,
        "z": NE + W + E + SW,
    },
}


@cache
def live_among(neighbours: int) -> Ints:
    """For each arrangement, how many of these neighbours live."""
    return np.array([(each & neighbours).bit_count() for each in range(512)])


@cache
def images(symmetry: Symmetry) -> Ints:
    """What a rotation or reflection makes of each arrangement."""
    a, b, c, d = symmetry
    moved = np.zeros(512, np.int64)
    for y in (-1, 0, 1):
        for x in (-1, 0, 1):
            moved |= (ARRANGEMENTS >> _bit(x, y) & 1) << _bit(a * x + b * y, c * x + d * y)
    return moved


@cache
def letters(count: int) -> dict[str, list[int]]:
    """Hensel's letters for so many neighbours, in alphabetical order, and the arrangements around
    a dead cell that each stands for. Above four, a letter names where the dead neighbours are."""
    examples = _EXAMPLES.get(min(count, 8 - count), {})
    return {
        letter: [int(images(s)[example if count <= 4 else MOORE - example]) for s in SYMMETRIES]
        for letter, example in examples.items()
    }


def _bit(x: int, y: int) -> int:
    return 4 - 3 * y - x
