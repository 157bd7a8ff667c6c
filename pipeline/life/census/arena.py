"""The tally of a range of soups. `arena_kernels` says how they are proved settled."""

import threading
from collections import Counter
from functools import lru_cache

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints, aligned_words
from pipeline.life.ash.orbits import find_orbit
from pipeline.life.boards.rules import Rule
from pipeline.life.boards.soups import soup_layout
from pipeline.life.census import arena_kernels as kernels
from pipeline.life.census import group_kernels, seed_kernels
from pipeline.life.census.arena_kernels import EXTINCT
from pipeline.life.census.block_kernels import AWAKE_WORDS, BOARD_WORDS, COLUMNS, ROWS
from pipeline.life.census.general_path import settle_soup
from pipeline.life.census.group_kernels import COUNT, LINE, MAX_CELLS, SEEN, SIZE, SOUPS, START
from pipeline.life.census.tally import Soups, Tally
from pipeline.life.engines import AUTO, HASH
from pipeline.life.engines.logic import logic_of
from pipeline.life.fates.names import Object
from pipeline.life.fates.objects import objects_in

# A rule is explosive if so many of its first soups outgrow their `max_live`.
EXPLOSIONS, FIRST_SOUPS = 20, 100

# Chaos cannot fill the arena with so few. What leaves it so is regular, such as a replicator.
_FEW_CELLS = 1000
_SOUPS_PER_CALL = 256
_LONGEST_PERIOD = 256  # The limit for a group in the table.
_MAX_KNOWN, _MAX_SHAPE_CELLS = 1 << 16, 1 << 20  # The table of groups is emptied before either.
_local = threading.local()


class Explosive(Exception):
    """Its argument is the first soups that exploded."""


def tally_of(soups: Soups, numbers: range, age_to_beat: int = 0) -> Tally:
    """Soups that settle before `age_to_beat` need not be among its finds."""
    idle = vars(_local).pop("arena", None)  # It is not put back after an interruption.
    arena, tally, exploded = idle if idle and idle.soups == soups else _Settler(soups), Tally(), []
    ages, done = np.full(len(numbers), -1), 0
    while done < len(numbers):
        progress.stop_if_cancelled()
        proved, is_stuck = arena.settle(numbers[done], ages[done : done + _SOUPS_PER_CALL], tally)
        done += proved
        if is_stuck:
            engine = HASH if arena.population < _FEW_CELLS else AUTO
            tally.note(soup := settle_soup(soups, numbers[done], engine))
            if soup.has_exploded and numbers[done] < FIRST_SOUPS:
                exploded.append(numbers[done])
            if len(exploded) == EXPLOSIONS:
                raise Explosive(exploded)
            done += 1
    arena.hand_over(tally)
    _local.arena = arena
    for index in np.argsort(-ages).tolist():  # The arena's ages are only upper bounds.
        if ages[index] < max(age_to_beat, tally.age_to_beat):
            break
        tally.keep([settle_soup(soups, numbers[index]).find])
    return tally


class _Settler:
    """The kernels' arrays, and the objects of each group in their table."""

    def __init__(self, soups: Soups) -> None:
        self.soups, self._logic = soups, logic_of(soups.rule)
        self._objects: list[list[Object]] = []
        self._proved = 0  # Soups whose groups are counted in the table, and not handed over yet.
        self._emptied_for: int | None = None  # The last soup for which the table was emptied.
        root = list(soups.root.encode())
        self._groups = group_kernels.Groups(
            rows=np.zeros((_MAX_KNOWN + 1, group_kernels.GROUP_COLUMNS), np.int64),
            shapes=np.zeros(_MAX_SHAPE_CELLS + 2 * MAX_CELLS, np.int64),
            slots=np.zeros(2 * _MAX_KNOWN, np.int64),
        )
        self._arrays = kernels.Arena(
            words=aligned_words(3 * BOARD_WORDS),
            awake=aligned_words(AWAKE_WORDS),
            logic=self._logic.words,
            layout=soup_layout(soups.symmetry, soups.root),
            message=np.array(root + [0] * seed_kernels.ROOM_AFTER_ROOT),
            root_bytes=len(root),
            most_cells=soups.max_live // 2,
            digest=np.zeros(seed_kernels.SCRATCH, np.int64),
            blocks=np.zeros(COLUMNS * ROWS, np.int64),
            cells=np.zeros(MAX_CELLS, np.int64),
            ships=np.zeros((kernels.MAX_SHIPS, kernels.SHIP_COLUMNS), np.int64),
            found=np.zeros(kernels.MAX_GROUPS + kernels.MAX_SHIPS + 1, np.int64),
            counts=np.zeros(3, np.int64),
            groups=self._groups,
        )

    def settle(self, start: int, ages: Ints, tally: Tally) -> tuple[int, bool]:
        """How many soups were proved, and whether the next one cannot be."""
        self._logic.compile_if_much_used()
        proved, verdict = kernels.settle(self._arrays, start, ages)
        self._proved += proved
        if verdict == kernels.NEW_GROUP:
            rows, shapes, slots = self._groups
            new = rows[rows[0, COUNT]]
            end = new[START] + new[SIZE]
            new[:START], objects = _identified(shapes[new[START] : end].tobytes(), self.soups.rule)
            self._objects.append(objects)
            if rows[0, COUNT] == _MAX_KNOWN or end > _MAX_SHAPE_CELLS:
                self.hand_over(tally)
                rows[0, COUNT] = slots[:] = 0
                self._objects.clear()
                if self._emptied_for == start + proved:  # This soup alone has filled the table.
                    verdict = kernels.UNPROVED
                self._emptied_for = start + proved
        return proved, verdict == kernels.UNPROVED

    @property
    def population(self) -> int:
        """The population of the last soup when it was given up."""
        return int(np.bitwise_count(self._arrays.words[:BOARD_WORDS]).sum())

    def hand_over(self, tally: Tally) -> None:
        """Move what the table has counted into a tally."""
        rows, counts = self._groups.rows[1 : 1 + len(self._objects)], self._arrays.counts
        used, extinct = np.flatnonzero(rows[:, COUNT]), int(counts[EXTINCT])
        for number, row in zip(used.tolist(), rows[used].tolist(), strict=True):
            for found in self._objects[number]:
                tally.count(found, row[COUNT], row[SOUPS : SOUPS + row[SEEN]])
        tally.fates += Counter(extinct=extinct, settled=self._proved - extinct)
        rows[used, COUNT] = rows[used, SEEN] = counts[EXTINCT] = self._proved = 0


@lru_cache(1 << 14)
def _identified(shape: bytes, rule: Rule) -> tuple[list[int], list[Object]]:
    """The first columns of a group's row, and its objects."""
    places, lives = np.divmod(np.frombuffer(shape, np.int64), 2)
    y, x = np.divmod(places + LINE // 2, LINE)
    points = np.stack([x - LINE // 2, y], axis=1)[lives == 1]
    orbit = find_orbit(points, rule, _LONGEST_PERIOD)
    ever = {y * LINE + x for cells in orbit.phases for x, y in cells.tolist()} if orbit else None
    if not orbit or not (orbit.moves or ever == set(places.tolist())):
        return [0] * START, []
    shift = np.array([orbit.dx, orbit.dy])
    swept = np.concatenate(
        [orbit.period * cells - t * shift for t, cells in enumerate(orbit.phases)]
    )
    return [orbit.period, *shift, *swept.min(axis=0), *swept.max(axis=0)], objects_in(orbit)
