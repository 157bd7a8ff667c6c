"""The stepping core: 64×64 tiles of one bit a cell, which exist only where something lives.

Each tile has two generations. A row is a word, with bit 0 on the left, and eight rows are stepped
at once: neighbour counts are added up in binary, a word for each binary digit. A tile sleeps while
it and the cells around it repeat every second step, for then the older generation already is the
next one. In a sparse tile, the empty rows at the top and bottom are skipped.

Coordinates here are those of the tiles' own frame; `Board` translates.
"""

from typing import Any, NamedTuple

from numpy import uint64 as u64

from pipeline.base.arrays import Ints, Words
from pipeline.base.compiled import helper, kernel
from pipeline.base.instructions import (
    LANES,
    ONE,
    ZERO,
    Lanes,
    following,
    leading_zeros,
    load,
    lowest_bit,
    nonzero,
    popcounts,
    preceding,
    signed,
    splat,
    store,
    sum_of,
    union_of,
)

ALL = ~ZERO
LAST = u64(63)
SPARSE = 64  # In a tile with fewer cells, it pays to look for empty rows.

# The fields of a tile. AROUND starts the 3×3 block of tile numbers, in reading order; tile 0 is
# always empty and stands for one that does not exist. HAS and WANTS have a bit for each of the
# nine. LIVE, BORN and DUE (to be stepped) have a field for each parity of the step.
X, Y, AROUND, HAS, WANTS, COLUMNS, ROWS = 0, 1, 2, 11, 12, 13, 14
LIVE, BORN, DUE, FIELDS = 15, 17, 19, 21
NORTH, HERE, SOUTH = AROUND + 1, AROUND + 4, AROUND + 7
# The fields of the whole board. Live cells lie in LEFT <= x < RIGHT and TOP <= y < BOTTOM.
STEP, USED, LEFT, TOP, RIGHT, BOTTOM, BIRTH, SURVIVAL, FALLING, RISING, JOINED, WANTING = range(12)
ALL_LIVE, ALL_BORN, BOARD_FIELDS = 12, 14, 16  # The sums of the tiles' fields, by parity.
# The fields of a row of the log. EXTENT mixes the width and height of the live cells; 0 if unknown.
LOG_LIVE, LOG_BORN, LOG_EXTENT = range(3)


class Tiles(NamedTuple):
    words: Words  # Both generations of every tile, and last the four masks of rows inside the world
    info: Ints  # A row of fields for each tile
    slots: Ints  # A hash table from a tile's place to its number
    board: Ints  # The board's fields
    seams: Ints  # For each edge: side, sign, shift; the side is -1 where there is no seam
    corners: Ints  # x, y outside a corner, and the x, y that it copies
    stuck: Ints  # x, y


@helper
def _add(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes]:
    """The low and the high binary digit of a + b + c, for each cell."""
    return a ^ b ^ c, (a & b) | (c & (a | b))


@helper
def _choose(condition: Lanes, no: Lanes, yes: Lanes) -> Lanes:
    return (no & ~condition) | (yes & condition)


@helper
def _fate(cell: Lanes, count: int, birth: int, survival: int) -> Lanes:
    return _choose(cell, splat(-(birth >> count & 1)), splat(-(survival >> count & 1)))


@helper
def _obey(
    cell: Lanes, ones: Lanes, twos: Lanes, carry: Lanes, fours: Lanes, b: int, s: int
) -> Lanes:
    """The next state under any rule, with ones + 2 twos + 2 carry + 4 fours live neighbours."""
    both, two = twos & carry, twos ^ carry
    low = _choose(ones, _fate(cell, 0, b, s), _fate(cell, 1, b, s))
    low = _choose(two, low, _choose(ones, _fate(cell, 2, b, s), _fate(cell, 3, b, s)))
    high = _choose(ones, _fate(cell, 4, b, s), _fate(cell, 5, b, s))
    high = _choose(two, high, _choose(ones, _fate(cell, 6, b, s), _fate(cell, 7, b, s)))
    return _choose(fours & both, _choose(fours ^ both, low, high), _fate(cell, 8, b, s))


@helper
def _three(info: Ints, tile: Any, middle: int, parity: int) -> tuple[int, int, int]:
    """Where three tiles side by side start: those above, at or below a tile."""
    west, east = info[tile, middle - 1], info[tile, middle + 1]
    return _start(west, parity), _start(info[tile, middle], parity), _start(east, parity)


@helper
def _rows(
    words: Words, starts: tuple[int, int, int], row: int, falling: Lanes, rising: Lanes
) -> Any:
    """Eight rows, and what each adds to the counts of itself, the row below and the row above.

    `falling` and `rising` mask the two diagonals, which not all neighbourhoods have.
    """
    cell = load(words, starts[1] + row)
    west = cell << splat(1) | load(words, starts[0] + row) >> splat(63)
    east = cell >> splat(1) | load(words, starts[2] + row) << splat(63)
    downwards = _add(west & falling, cell, east & rising)
    return cell, (west ^ east, west & east), downwards, _add(west & rising, cell, east & falling)


@helper
def _in_reach(words: Words, starts: tuple[int, int, int], row: int) -> Lanes:
    """Eight rows, each of which is 0 unless it or a cell just beside it lives."""
    west, east = load(words, starts[0] + row), load(words, starts[2] + row)
    return load(words, starts[1] + row) | west >> splat(63) | east << splat(63)


@helper
def _busy_rows(words: Words, north: Any, here: Any, south: Any, out: int) -> tuple[int, int]:
    """The range outside which a tile's rows are empty at `out`, and are to stay so."""
    rows = ZERO
    for row in range(0, 64, LANES):
        rows |= nonzero(_in_reach(words, here, row) | load(words, out + row)) << u64(row)
    rows |= rows << ONE | rows >> ONE
    rows |= nonzero(_in_reach(words, north, 64 - LANES)) >> u64(LANES - 1)
    rows |= nonzero(_in_reach(words, south, 0)) << LAST
    return lowest_bit(rows) & -LANES & 63, 64 - leading_zeros(rows)


@helper
def _step_tile(t: Tiles, tile: Any, parity: int, conway: bool) -> tuple[int, int]:
    """Returns by how much the tile's live count and births differ from two steps before."""
    words, info, birth, survival = t.words, t.info, t.board[BIRTH], t.board[SURVIVAL]
    falling = splat(-1 if conway else t.board[FALLING])
    rising = splat(-1 if conway else t.board[RISING])
    north, south = _three(info, tile, NORTH, 1 - parity), _three(info, tile, SOUTH, 1 - parity)
    here = _three(info, tile, HERE, 1 - parity)
    out, inside = _start(signed(tile), parity), len(words) - 256 + 64 * info[tile, ROWS]
    columns = splat(info[tile, COLUMNS])
    live = born = changed = occupied = splat(0)
    first, last = words[u64(out)], words[u64(out + 63)]
    top, bottom = 0, 64
    if info[tile, u64(LIVE + parity)] < SPARSE and not birth & 1:
        top, bottom = _busy_rows(words, north, here, south, out)
    _, _, last_down, _ = _rows(words, here if top else north, (top - LANES) & 63, falling, rising)
    cell, beside, down, up = _rows(words, here, top, falling, rising)
    for row in range(top, bottom, LANES):
        below = (row + LANES) & 63
        ahead = _rows(words, here if below else south, below, falling, rising)
        next_up = ahead[3]
        ones, carry = _add(
            preceding(last_down[0], down[0]), beside[0], following(up[0], next_up[0])
        )
        twos, fours = _add(
            preceding(last_down[1], down[1]), beside[1], following(up[1], next_up[1])
        )
        if conway:
            new = (twos ^ carry) & ~fours & (ones | cell)
        else:
            new = _obey(cell, ones, twos, carry, fours, birth, survival)
        new = new & columns & load(words, inside + row)
        changed, occupied = changed | (new ^ load(words, out + row)), occupied | new
        live, born = live + popcounts(new), born + popcounts(new & ~cell)
        store(words, out + row, new)
        last_down = down
        cell, beside, down, up = ahead
    _want_neighbours(t, signed(tile), parity, union_of(occupied))
    first, last = first ^ words[u64(out)], last ^ words[u64(out + 63)]
    _wake(info, signed(tile), 1 - parity, _touched(first, union_of(changed), last))
    counts = sum_of(live + (born << splat(32)))
    more_live = (counts & 0xFFFFFFFF) - info[tile, u64(LIVE + parity)]
    more_born = (counts >> 32) - info[tile, u64(BORN + parity)]
    info[tile, u64(LIVE + parity)] += more_live
    info[tile, u64(BORN + parity)] += more_born
    return more_live, more_born


@kernel
def step_tiles(t: Tiles, start: int, stop: int) -> tuple[int, int]:
    """Compute the next generation of some tiles, while other threads may do the others.

    Returns what `end_step` needs the sums of.
    """
    info, board = t.info, t.board
    parity = (board[STEP] + 1) & 1
    conway = board[BIRTH] == 0b1000 and board[SURVIVAL] == 0b1100 and board[RISING] != 0
    more_live = more_born = 0
    for tile in range(u64(max(start, 1)), u64(stop)):
        if info[tile, u64(DUE + parity)]:
            info[tile, u64(DUE + parity)] = 0
            if conway:  # Written out twice so that each is compiled for its case.
                live, born = _step_tile(t, tile, parity, True)
            else:
                live, born = _step_tile(t, tile, parity, False)
            more_live, more_born = more_live + live, more_born + born
    return more_live, more_born


@kernel
def begin_step(t: Tiles) -> bool:
    """Copy cells across seams and add tiles into which life may spread; False if out of room."""
    if t.board[JOINED] and not _cross_seams(t):
        return False
    for tile in range(1, t.board[USED] if t.board[WANTING] else 0):
        wants = t.info[u64(tile), WANTS]
        while wants:
            direction = lowest_bit(u64(wants))
            wants &= wants - 1
            x, y = t.info[tile, X] + direction % 3 - 1, t.info[tile, Y] + direction // 3 - 1
            if _overlaps_world(t.board, x, y) and not _tile_at(t, x, y):
                return False
            t.info[tile, HAS] |= 1 << direction  # Even if it is outside: no need to ask again.
        t.info[u64(tile), WANTS] = 0
    t.board[WANTING] = 0
    return True


@kernel
def end_step(t: Tiles, more_live: int, more_born: int, log: Ints, every: int) -> None:
    """Relight stuck cells, and log the step; its extent too if `every` divides its number."""
    board = t.board
    board[STEP] += 1
    step, parity = board[STEP], board[STEP] & 1
    for i in range(len(t.stuck)):
        tile = _find(t, t.stuck[i, 0] >> 6, t.stuck[i, 1] >> 6)
        if _light(t, tile, t.stuck[i, 0], t.stuck[i, 1]):
            t.info[tile, LIVE + parity] += 1
            more_live += 1
    board[ALL_LIVE + parity] += more_live
    board[ALL_BORN + parity] += more_born
    log[step, LOG_LIVE], log[step, LOG_BORN] = board[ALL_LIVE + parity], board[ALL_BORN + parity]
    log[step, LOG_EXTENT] = _extent(t) if every and step % every == 0 else 0


@kernel
def advance(t: Tiles, log: Ints, until: int, every: int, budget: int) -> bool:
    """Step up to `until`, or for about `budget` tile steps; False if out of room."""
    while t.board[STEP] < until and budget > 0:
        if not begin_step(t):
            return False
        more_live, more_born = step_tiles(t, signed(1), t.board[USED])
        end_step(t, more_live, more_born, log, every)
        budget -= t.board[USED]
    return True


@kernel
def place(t: Tiles, cells: Ints, left: int, top: int) -> int:
    """Light cells, moved by (left, top); returns how many there was room for."""
    tile = 0
    for i in range(len(cells)):
        x, y = cells[i, 0] + left, cells[i, 1] + top
        if not tile or t.info[tile, X] != x >> 6 or t.info[tile, Y] != y >> 6:
            tile = _tile_at(t, x >> 6, y >> 6)
            if not tile:
                return i
        _light(t, tile, x, y)
    return len(cells)


@kernel
def add_tiles(t: Tiles, places: Ints, rows: Words) -> None:
    """Add tiles at these places, with these rows. There must be room."""
    parity = t.board[STEP] & 1
    for i in range(len(places)):
        tile, occupied = _tile_at(t, places[i, 0], places[i, 1]), ZERO
        for row in range(64):
            t.words[_start(tile, parity) + row] = rows[i, row]
            occupied |= rows[i, row]
        _want_neighbours(t, tile, parity, occupied)


@kernel
def list_cells(t: Tiles, order: Ints, left: int, top: int, cells: Ints) -> None:
    """List live cells by y and then x, moved back by (left, top). `order` sorts tiles likewise."""
    parity, count, first = t.board[STEP] & 1, 0, 0
    while first < len(order):
        last = first
        while last < len(order) and t.info[order[last], Y] == t.info[order[first], Y]:
            last += 1
        for row in range(64):
            for tile in order[first:last]:
                word = t.words[_start(tile, parity) + row]
                while word:
                    cells[count, 0] = 64 * t.info[tile, X] + lowest_bit(word) - left
                    cells[count, 1] = 64 * t.info[tile, Y] + row - top
                    word &= word - ONE
                    count += 1
        first = last


@helper
def _start(tile: Any, parity: int) -> int:
    """Where the first row of one generation of a tile is."""
    return int((2 * tile + parity) * 64)


@helper
def _wake(info: Ints, tile: int, parity: int, directions: int) -> None:
    while directions:
        neighbour = info[u64(tile), u64(AROUND + lowest_bit(u64(directions)))]
        directions &= directions - 1
        info[u64(neighbour), u64(DUE + parity)] = 1


@helper
def _want_neighbours(t: Tiles, tile: int, parity: int, occupied: Any) -> None:
    """Ask for each tile that a live cell touches. `occupied` has the columns that hold one."""
    first, last = t.words[u64(_start(tile, parity))], t.words[u64(_start(tile, parity) + 63)]
    missing = _touched(first, occupied, last) & ~t.info[u64(tile), HAS]
    if missing:
        t.info[u64(tile), WANTS] |= missing
        t.board[WANTING] = 1


@helper
def _touched(first: Any, columns: Any, last: Any) -> int:
    """Which of the nine tiles some cells are in or next to, given their first row, the union of
    their rows, and their last row."""
    return _touched_in_row(first) | _touched_in_row(columns) << 3 | _touched_in_row(last) << 6


@helper
def _touched_in_row(word: Any) -> int:
    return int(signed(word & ONE) | (word != ZERO) << 1 | signed(word >> LAST) << 2)


@helper
def _light(t: Tiles, tile: int, x: int, y: int) -> bool:
    """Set a cell of the current generation; returns whether it was dead."""
    parity, bit = t.board[STEP] & 1, ONE << u64(x & 63)
    at = _start(tile, parity) + (y & 63)
    was_dead = t.words[at] & bit == ZERO
    t.words[at] |= bit
    _want_neighbours(t, tile, parity, bit)
    return bool(was_dead)


@helper
def _slot(t: Tiles, x: int, y: int) -> int:
    """Where the hash table has, or would have, the tile at a place."""
    mixed = (u64(x) * u64(0x9E3779B97F4A7C15) + u64(y)) * u64(0xD1B54A32D192ED03)
    slot = signed(mixed >> u64(32)) & (len(t.slots) - 1)
    while t.slots[slot] and (t.info[t.slots[slot], X] != x or t.info[t.slots[slot], Y] != y):
        slot = (slot + 1) & (len(t.slots) - 1)
    return int(slot)


@helper
def _find(t: Tiles, x: int, y: int) -> int:
    return int(t.slots[_slot(t, x, y)])


@helper
def _overlaps_world(board: Ints, x: int, y: int) -> bool:
    across = board[LEFT] >> 6 <= x <= (board[RIGHT] - 1) >> 6
    return bool(across and board[TOP] >> 6 <= y <= (board[BOTTOM] - 1) >> 6)


@kernel
def _tile_at(t: Tiles, x: int, y: int) -> int:
    """The tile at a place, made and linked to its neighbours if it is new; 0 if out of room."""
    info, board, slot = t.info, t.board, _slot(t, x, y)
    tile = int(board[USED])
    if t.slots[slot] or tile == len(info):
        return int(t.slots[slot])
    board[USED] += 1
    t.slots[slot], info[tile, X], info[tile, Y] = tile, x, y
    for direction in range(9):
        neighbour = _find(t, x + direction % 3 - 1, y + direction // 3 - 1)
        info[tile, AROUND + direction] = neighbour
        if neighbour:
            info[neighbour, AROUND + 8 - direction] = tile
            info[neighbour, HAS] |= 1 << 8 - direction
            info[tile, HAS] |= 1 << direction
    info[tile, DUE] = info[tile, DUE + 1] = 1
    columns = ALL if _overlaps_world(board, x, y) else ZERO
    if x == board[LEFT] >> 6:
        columns &= ALL << u64(board[LEFT] & 63)
    if x == (board[RIGHT] - 1) >> 6:
        columns &= ALL >> u64(-board[RIGHT] & 63)
    info[tile, COLUMNS] = signed(columns)
    info[tile, ROWS] = (y == board[TOP] >> 6) + 2 * (y == (board[BOTTOM] - 1) >> 6)
    return tile


@kernel
def _cross_seams(t: Tiles) -> bool:
    """Light the cells just outside the world that copy live ones. The next step masks them off."""
    board, parity = t.board, t.board[STEP] & 1
    for tile in range(1, board[USED]):
        x, y, start = 64 * t.info[tile, X], 64 * t.info[tile, Y], _start(tile, parity)
        for edge in range(4):
            line = board[(TOP, BOTTOM, LEFT, RIGHT)[edge]] - edge % 2 - (y if edge < 2 else x)
            if t.seams[edge, 0] < 0 or not 0 <= line < 64:
                continue
            live = t.words[start + line]
            if edge >= 2:
                live = ZERO
                for row in range(64):
                    live |= (t.words[start + row] >> u64(line) & ONE) << u64(row)
            while live:
                if not _show_again(t, edge, lowest_bit(live) + (x if edge < 2 else y)):
                    return False
                live &= live - ONE
    for x, y, from_x, from_y in t.corners:
        word = t.words[_start(_find(t, from_x >> 6, from_y >> 6), parity) + (from_y & 63)]
        if word >> u64(from_x & 63) & ONE and not _light_outside(t, x, y):
            return False
    return True


@helper
def _show_again(t: Tiles, edge: int, along: int) -> bool:
    """Light the copy of the cell that lies so far along an edge."""
    board, side = t.board, t.seams[edge, 0]
    low, high = (board[LEFT], board[RIGHT]) if edge < 2 else (board[TOP], board[BOTTOM])
    if not low <= along < high:
        return True  # This is itself a copy.
    if t.seams[edge, 1] < 0 or t.seams[edge, 2]:
        along = low + (t.seams[edge, 1] * (along - low) + t.seams[edge, 2]) % (high - low)
    line = board[(TOP, BOTTOM, LEFT, RIGHT)[side]] - 1 + side % 2
    return _light_outside(t, along if side < 2 else line, line if side < 2 else along)


@kernel
def _light_outside(t: Tiles, x: int, y: int) -> bool:
    tile = _tile_at(t, x >> 6, y >> 6)
    if tile:
        _light(t, tile, x, y)
        _wake(t.info, tile, 0, 0b111_111_111)
        _wake(t.info, tile, 1, 0b111_111_111)
    return tile != 0


@helper
def _extent(t: Tiles) -> int:
    """A number that is equal for two boards if the rectangles around their cells are alike."""
    parity = t.board[STEP] & 1
    left, top, right, bottom = t.board[RIGHT], t.board[BOTTOM], t.board[LEFT], t.board[TOP]
    for tile in range(1, t.board[USED]):
        if t.info[tile, LIVE + parity]:
            columns = rows = ZERO
            for row in range(u64(64)):
                word = t.words[u64(_start(tile, parity)) + row]
                columns |= word
                rows |= u64(word != ZERO) << row
            x, y = 64 * t.info[tile, X], 64 * t.info[tile, Y]
            left, right = min(left, x + lowest_bit(columns)), max(right, x - leading_zeros(columns))
            top, bottom = min(top, y + lowest_bit(rows)), max(bottom, y - leading_zeros(rows))
    return int(((right - left) * 1_000_003 + bottom - top) << 1 | 1)
