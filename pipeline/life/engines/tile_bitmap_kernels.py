"""A bitmap's cells going into tiles, and coming out again."""

from numpy import uint64 as u64

from pipeline.base.arrays import Ints, Words
from pipeline.base.compiled import kernel
from pipeline.base.instructions import ONE, signed
from pipeline.life.boards.bitmap_kernels import append
from pipeline.life.engines.tile_table_kernels import (
    B0,
    BOTTOM,
    LAST,
    RIGHT,
    STEP,
    Tiles,
    X,
    Y,
    light,
    start_of,
    tile_at,
)


@kernel
def read_bitmap(t: Tiles, places: Ints, words: Words, dx: int, dy: int) -> bool:
    """Light a bitmap's cells, moved by (dx, dy); False if out of room."""
    shift = u64(dx & 63)
    for i in range(len(words)):
        x, y = (places[i, 0] + dx) >> 6, places[i, 1] + dy
        for word in (words[i] << shift, words[i] >> ONE >> (LAST - shift)):
            if word:
                tile = tile_at(t, x, y >> 6)
                if not tile:
                    return False
                light(t, tile, y & 63, word)
            x += 1
    if t.board[B0]:  # Life appears from nothing, so every tile of the world is needed.
        for y in range((t.board[BOTTOM] + 63) >> 6):
            for x in range((t.board[RIGHT] + 63) >> 6):
                if not tile_at(t, x, y):
                    return False
    return True


@kernel
def write_bitmap(t: Tiles, order: Ints, dx: int, dy: int, places: Ints, words: Words) -> int:
    """Write the cells, moved by (dx, dy), as a bitmap; returns the number of its words.

    `order` lists tiles in reading order. Each of their rows may take two words.
    """
    parity, shift = t.board[STEP] & 1, u64(dx & 63)
    used = first = last = signed(0)
    while first < len(order):
        y = t.info[order[first], Y]
        while last < len(order) and t.info[order[last], Y] == y:
            last += 1
        for row in range(64):
            for i in range(first, last):
                word = t.words[start_of(order[i], parity) + row]
                if word:
                    x, down = 64 * t.info[order[i], X] + (dx & -64), 64 * y + row + dy
                    used = append(places, words, used, x, down, word << shift)
                    used = append(places, words, used, x + 64, down, word >> ONE >> (LAST - shift))
        first = last
    return used
