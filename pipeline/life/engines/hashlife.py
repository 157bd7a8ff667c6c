"""The engine that remembers how each square evolves, and so takes ever longer strides.

It runs on the plane. When its cache is full, it forgets all but the board. If a stride does not
fit even then, it takes shorter ones.
"""

import numpy as np

from pipeline.base import progress
from pipeline.base.arguments import option
from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError
from pipeline.base.limits import free_memory, require_memory
from pipeline.life.boards.quadtree import Quadtree
from pipeline.life.boards.setup import Setup
from pipeline.life.engines.hash_kernels import STACK_FIELDS, leap, pad
from pipeline.life.engines.interface import NO_LOG
from pipeline.life.engines.logic import logic_of
from pipeline.life.engines.node_cache import Levels, NodeCache
from pipeline.life.engines.node_kernels import LEAF_LEVEL, TOO_MANY, UNKNOWN
from pipeline.life.engines.tally_kernels import OVERFLOW, Tally, tally

CACHE_BYTES = 500_000_000  # Less on a machine that is short of memory, more for a huge board.
_NODES_PER_CALL = 1 << 12
_FIRST_POWER = 4


class HashEngine:
    """An `Engine`."""

    border_step = None
    is_hashing = True

    def __init__(self, setup: Setup) -> None:
        board = Levels.of(Quadtree.of(setup.cells))
        self._cache = NodeCache(board)
        self._root, self._level = self._cache.first_root, board.level
        self._logic = logic_of(setup.rule)
        self._step = 0
        self._power = _FIRST_POWER  # No stride is longer than 2 to this power.
        self._most_bytes = 0  # Decided when the cache first has to grow.
        self._forgot_at: int | None = None

    def advance(self, steps: int, log: Ints = NO_LOG, sign_every: int = 0) -> int:
        # A stride starts at a multiple of its length, so that a pattern that repeats itself meets
        # the same squares again.
        power = min(self._power, steps.bit_length() - 1)
        if self._step:
            power = min(power, (self._step & -self._step).bit_length() - 1)
        if not self._cache.has_room:
            self._make_room(power)
            return 0
        self._logic.compile_if_much_used()
        nodes, counting = self._cache.nodes, len(log) > 0
        root, level = pad(nodes, self._root, self._level, max(power + 4, LEAF_LEVEL + 3))
        stack = np.empty((level + 1, STACK_FIELDS), np.int64)
        result = leap(
            nodes, self._logic.words, stack, root, level, power, counting, _NODES_PER_CALL
        )
        if result == UNKNOWN:
            return 0
        if counting and root:
            self._tally(root, level, power, log)
        self._root, self._level = result, level - 1
        self._step += 1 << power
        is_roomy = self._forgot_at is None or 4 * self._cache.used_bytes < self._most_bytes
        if power == self._power and is_roomy:
            self._power += 1
        return 1 << power

    def live(self) -> int:
        if (live := self._cache.population(self._root)) == TOO_MANY:
            raise _too_many()
        return live

    def cells(self) -> Quadtree:
        return self._cache.board(self._root, self._level).quadtree()

    def _tally(self, root: int, level: int, power: int, log: Ints) -> None:
        weights = self._cache.weights()
        lists = Tally(np.empty(len(weights), np.int32), np.empty(level + 2, np.int64), weights)
        step = 0
        while step < 1 << power:
            progress.stop_if_cancelled()
            step = tally(self._cache.nodes, self._logic.words, lists, root, level, power, log, step)
            if step == OVERFLOW:
                raise _too_many()

    def _make_room(self, power: int) -> None:
        self._most_bytes = self._most_bytes or min(CACHE_BYTES, free_memory() // 3)
        if self._cache.grow(self._most_bytes):
            return
        self._cache = NodeCache(self._cache.board(self._root, self._level))
        self._root = self._cache.first_root
        needed = 8 * self._cache.used_bytes
        if self._forgot_at == self._step:  # Not one stride has fitted since the last time.
            self._power = max(power - 2, 0)
            needed = needed if power else max(needed, 2 * self._most_bytes)
        self._forgot_at = self._step
        if needed > self._most_bytes:
            what = f"the pattern, {self._step:,} steps on,"
            require_memory(2 * needed, what, f"ask for fewer {option('steps')}")
            self._most_bytes = needed


def _too_many() -> PipelineError:
    return PipelineError(
        f"the live count reaches {TOO_MANY:,}, the most that a table holds; "
        f"ask for fewer {option('steps')}"
    )
