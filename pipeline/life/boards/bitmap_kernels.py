"""The loops over a bitmap's words. `places` and `words` are as in `Bitmap`."""

import numpy as np
from numpy import uint64 as u64

from pipeline.base.arrays import Ints, Words
from pipeline.base.compiled import helper, kernel
from pipeline.base.instructions import ONE, leading_zeros, lowest_bit, popcount


@kernel
def list_cells(places: Ints, words: Words, points: Ints) -> None:
    listed = 0
    for i in range(len(words)):
        word = words[i]
        while word:
            points[listed, 0], points[listed, 1] = places[i, 0] + lowest_bit(word), places[i, 1]
            listed += 1
            word &= word - ONE


@kernel
def outermost_columns(places: Ints, words: Words) -> tuple[int, int]:
    """The least and the greatest x of a live cell. There must be one."""
    left = right = places[0, 0] + lowest_bit(words[0])
    for i in range(len(words)):
        left = min(left, places[i, 0] + lowest_bit(words[i]))
        right = max(right, places[i, 0] + 63 - leading_zeros(words[i]))
    return left, right


@kernel
def move(places: Ints, words: Words, dx: int, dy: int, new_places: Ints, new_words: Words) -> int:
    """Write the cells moved by (dx, dy), in up to twice as many words; returns how many."""
    used, shift = 0, u64(dx & 63)
    for i in range(len(words)):
        x, y = places[i, 0] + (dx & -64), places[i, 1] + dy
        used = append(new_places, new_words, used, x, y, words[i] << shift)
        if shift:
            used = append(new_places, new_words, used, x + 64, y, words[i] >> (u64(64) - shift))
    return used


@kernel
def take_away(
    places: Ints, words: Words, other_places: Ints, other_words: Words, rest: Words
) -> int:
    """Count the cells that another bitmap has too, and clear them in `rest` unless it is empty."""
    j = shared = 0
    for i in range(len(words)):
        place = places[i, 1], places[i, 0]
        while j < len(other_words) and (other_places[j, 1], other_places[j, 0]) < place:
            j += 1
        if j < len(other_words) and (other_places[j, 1], other_places[j, 0]) == place:
            shared += popcount(words[i] & other_words[j])
            if len(rest):
                rest[i] &= ~other_words[j]
    return shared


@kernel
def number_tiles(homes: Ints, order: Ints, numbers: Ints, tiles: Ints) -> int:
    """List the different `homes`, taken in `order`, and number each by them; returns how many."""
    count = 0
    for i in order:
        if not count or homes[i, 0] != tiles[count - 1, 0] or homes[i, 1] != tiles[count - 1, 1]:
            tiles[count, 0], tiles[count, 1] = homes[i, 0], homes[i, 1]
            count += 1
        numbers[i] = count - 1
    return count


@kernel
def join_tiles(tiles: Ints, rows: Words, order: Ints, places: Ints, words: Words) -> None:
    """Write the rows of tiles as a bitmap. `order` takes the tiles in reading order."""
    used = first = 0
    while first < len(order):
        stop, y = first, tiles[order[first], 1]
        while stop < len(order) and tiles[order[stop], 1] == y:
            stop += 1
        for row in range(64):
            for i in range(first, stop):
                x, word = 64 * tiles[order[i], 0], rows[order[i], row]
                used = append(places, words, used, x, 64 * y + row, word)
        first = stop


@helper
def append(places: Ints, words: Words, used: int, x: int, y: int, word: u64) -> int:
    """Add a word at or after the last one's place; returns how many are now used."""
    if not word:
        return used
    if used and places[used - 1, 0] == x and places[used - 1, 1] == y:
        words[used - 1] |= word
        return used
    places[used, 0], places[used, 1], words[used] = x, y, word
    return used + 1


@kernel
def pack_cells(points: Ints, places: Ints, words: Words) -> int:
    """The inverse of `list_cells`. Returns the number of words."""
    used = 0
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        if not used or places[used - 1, 0] != x & -64 or places[used - 1, 1] != y:
            places[used, 0], places[used, 1], words[used] = x & -64, y, 0
            used += 1
        words[used - 1] |= ONE << np.uint64(x & 63)
    return used
