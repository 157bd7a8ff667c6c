"""The engine that steps every awake 64×64 tile of the board. It runs in any world."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints, Words, aligned_words, spans
from pipeline.base.limits import require_memory
from pipeline.base.threads import Pool, cores
from pipeline.life.boards.bitmap import WORD_BYTES, Bitmap
from pipeline.life.boards.growth import advice_on_growth
from pipeline.life.boards.logs import NO_LOG
from pipeline.life.boards.setup import Setup
from pipeline.life.boards.worlds import PLANE, World
from pipeline.life.engines import tile_table_kernels as table
from pipeline.life.engines.logic import logic_of
from pipeline.life.engines.tile_run_kernels import (
    advance,
    begin_step,
    end_step,
    read_bitmap,
    step_share,
    write_bitmap,
)
from pipeline.life.engines.tile_table_kernels import BORDER_STEP, STEP, USED, Seams, Tiles, X, Y

_TILE_BYTES = 8 * (2 * table.GENERATION_WORDS + table.FIELDS + 4)
_MIN_CAPACITY = 32
_TILES_PER_CALL = 1 << 15
_TILES_PER_POOL = 1 << 20
_TILES_PER_THREAD = 1200  # Fewer are stepped in less time than it takes to wake a thread.
_WORDS_PER_CALL = 1 << 22
_INFINITY = 1 << 62
_NOTHING_STUCK = np.empty((0, 2), np.int64)


class TileEngine:
    """An `Engine`."""

    is_hashing = False

    def __init__(self, setup: Setup) -> None:
        cells, world = setup.cells.bitmap(), setup.world
        self._frame = frame = _frame(world, setup.rule.b0)
        self._logic = logic_of(setup.two_state_rule)
        self._live = cells.population
        # An infinite side is moved so that a small pattern starts in the middle of one tile.
        left, top, width, height = cells.bounds
        self._dx = frame.margin if world.width else 32 - left - width // 2
        self._dy = frame.margin if world.height else 32 - top - height // 2
        self._stuck = _NOTHING_STUCK
        if setup.stuck:
            self._stuck = np.array(setup.stuck, np.int64) + np.array([self._dx, self._dy])
        self._load(cells, frame.board, frame.least_capacity)
        if frame.board[BORDER_STEP] == table.WATCHING and _lies_on_edge(cells, world):
            self._tiles.board[BORDER_STEP] = 0

    def advance(self, steps: int, log: Ints = NO_LOG, sign_every: int = 0) -> int:
        tiles = self._tiles
        self._logic.compile_if_much_used(foreseen=steps * int(tiles.board[USED]))
        if tiles.board[USED] >= 2 * _TILES_PER_THREAD and cores() > 1:
            taken, has_room = self._advance_on_threads(steps, log, sign_every)
        else:
            setting = self._logic.words, self._frame.seams, self._stuck
            taken, has_room = advance(tiles, *setting, steps, log, sign_every, _TILES_PER_CALL)
        if taken:
            self._live = tiles.board.item(table.ALL_LIVE + tiles.board.item(STEP) % 2)
        if not has_room:
            self._make_room()
        return taken

    def live(self) -> int:
        return self._live

    def cells(self) -> Bitmap:
        tiles = self._tiles
        info = tiles.info[: tiles.board[USED]]
        # Copies across seams are not counted. They are there only while room is made in mid-step.
        rows = 64 * len(info)
        room = 2 * (rows if self._frame.margin else min(rows, self._live))
        self._require(WORD_BYTES * room, tiles.board)
        places, words = np.empty((room, 2), np.int64), np.empty(room, np.uint64)
        order = np.lexsort((info[:, X], info[:, Y]))
        used = write_bitmap(tiles, order, -self._dx, -self._dy, places, words)
        return Bitmap(places[:used].copy(), words[:used].copy())

    @property
    def border_step(self) -> int | None:
        step: int = self._tiles.board.item(BORDER_STEP)
        return step if step >= 0 else None

    def _advance_on_threads(self, steps: int, log: Ints, sign_every: int) -> tuple[int, bool]:
        tiles = self._tiles
        steps = min(steps, 1 + _TILES_PER_POOL // int(tiles.board[USED]))
        with Pool(min(cores(), int(tiles.board[USED]) // _TILES_PER_THREAD)) as pool:
            for taken in range(steps):
                if not begin_step(tiles, self._frame.seams):
                    return taken, False
                used = int(tiles.board[USED])
                shares = list(spans(used, used // pool.size + 1))
                sums = pool.each(lambda share: step_share(tiles, self._logic.words, *share), shares)
                more_live, more_born = map(sum, zip(*sums, strict=True))
                end_step(tiles, self._stuck, more_live, more_born, log, taken, sign_every)
        return steps, True

    def _make_room(self) -> None:
        """Start afresh without the tiles that have emptied."""
        cells, board, capacity = self.cells(), self._tiles.board, len(self._tiles.info)
        # Running out twice in one step shows that the room, not the litter, was the trouble.
        capacity = 2 * capacity if self._loaded_at == board[STEP] else capacity // 2
        del self._tiles
        self._load(cells, board, max(capacity, self._frame.least_capacity))

    def _load(self, cells: Bitmap, board: Ints, capacity: int) -> None:
        """Put the cells into new tiles, with room for at least twice as many again."""
        self._loaded_at = board[STEP]
        capacity = max(capacity, len(cells.words) // 20)
        while not (tiles := self._filled(cells, board, capacity)):
            capacity *= 2
        self._tiles = tiles

    def _filled(self, cells: Bitmap, board: Ints, capacity: int) -> Tiles | None:
        self._require(capacity * _TILE_BYTES, board)
        frame = self._frame
        words = aligned_words(2 * capacity * table.GENERATION_WORDS + table.MASK_WORDS)
        words[-table.MASK_WORDS :] = frame.row_masks
        due = np.zeros(2 * capacity, np.uint64)
        info = np.zeros((capacity, table.FIELDS), np.int64)
        slots = np.zeros(2 << capacity.bit_length(), np.int32)
        board = board.copy()
        board[USED], board[table.ALL_LIVE :] = 1, 0
        tiles = Tiles(words, due, info, slots, board)
        for start, stop in spans(len(cells.words) or 1, _WORDS_PER_CALL):
            progress.stop_if_cancelled()
            piece = cells.places[start:stop], cells.words[start:stop]
            if not read_bitmap(tiles, *piece, self._dx, self._dy):
                return None
        return tiles if 3 * board[USED] <= capacity else None

    def _require(self, size: int, board: Ints) -> None:
        if size > 1 << 20:
            require_memory(size, f"the pattern, {board[STEP]:,} steps on,", advice_on_growth())


def _lies_on_edge(cells: Bitmap, world: World) -> bool:
    """Whether a live cell does. An infinite side has no edge."""
    left, top, width, height = cells.bounds
    sides = (left, width, world.width), (top, height, world.height)
    return any(size and span and start in (0, size - span) for start, span, size in sides)


@dataclass(frozen=True)
class _KernelWorld:
    """A world as the kernels take it."""

    margin: int  # Room before a bounded side, for the copies across a seam.
    least_capacity: int
    board: Ints
    seams: Seams | None
    row_masks: Words


@lru_cache
def _frame(world: World, b0: bool) -> _KernelWorld:
    seams = world.seams()
    margin = 1 if seams else 0
    left, right = (margin, margin + world.width) if world.width else (-_INFINITY, _INFINITY)
    top, bottom = (margin, margin + world.height) if world.height else (-_INFINITY, _INFINITY)
    board = np.zeros(table.BOARD_FIELDS, np.int64)
    board[[table.LEFT, table.RIGHT, table.TOP, table.BOTTOM]] = left, right, top, bottom
    board[[table.FINITE, table.B0]] = world.finite, b0
    board[BORDER_STEP] = table.UNWATCHED if seams or world == PLANE else table.WATCHING
    always_there = (right // 64 + 1) * (bottom // 64 + 1) if b0 else 0
    rows = np.arange(64)
    first, last = rows >= top % 64, rows <= (bottom - 1) % 64
    edges = np.array([seams.get(edge, (-1, 0, 0)) for edge in range(4)], np.int64)
    corners = np.array(world.corners(), np.int64).reshape(-1, 4) + margin
    return _KernelWorld(
        margin,
        _MIN_CAPACITY + 3 * always_there,
        board,
        Seams(edges, corners) if seams else None,
        np.concatenate([rows >= 0, first, last, first & last]) * table.ALL,
    )
