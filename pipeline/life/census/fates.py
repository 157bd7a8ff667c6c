"""The census of a run's last board."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.base.arrays import Ints
from pipeline.life.bitmap import Bitmap
from pipeline.life.census import activity
from pipeline.life.census.ash import LONGEST_PERIOD, MOST_WORK, settled_ash
from pipeline.life.census.bounded import ash_in_world
from pipeline.life.census.objects import Object, count_objects
from pipeline.life.engines import TILES
from pipeline.life.rules import LIFE, Rule
from pipeline.life.runs import boards
from pipeline.life.setup import Setup
from pipeline.life.stuck import Point
from pipeline.life.worlds import PLANE, World

_WORK_PER_BOARD = 1000  # Handling one board costs as much as this many of its cells.


@dataclass(frozen=True)
class Census:
    """What a settled board is made of. Each field is None where it is not defined or not known."""

    objects: Counter[Object] | None = None
    heat: float | None = None
    volatility: float | None = None


class Board(NamedTuple):
    """Live cells as points, and what acts on them."""

    points: Ints
    rule: Rule = LIFE
    world: World = PLANE
    stuck: tuple[Point, ...] = ()

    @property
    def setup(self) -> Setup:
        return Setup(Bitmap.from_points(self.points), self.rule, self.world, self.stuck)


def census_if_settled(points: Ints, rule: Rule, longest: int) -> Census | None:
    """For a board on the plane that is not known to recur; None unless it is proved settled.

    No group with a period above `longest` is looked for.
    """
    ash = settled_ash(points, rule, longest)
    return Census(count_objects(ash)) if ash else None


def census_of_cycle(board: Board, period: int, moves: bool) -> Census:
    """For a board that is known to recur after `period` steps."""
    if (len(board.points) + _WORK_PER_BOARD) * period > MOST_WORK:
        return Census()

    def cycle() -> Iterator[Ints]:
        return (cells.points() for cells in boards(board.setup, range(period + 1), TILES))

    if is_free := board.world == PLANE and not board.stuck:
        ash = settled_ash(board.points, board.rule, max(period, LONGEST_PERIOD))
    else:
        ash = ash_in_world(board.points, board.rule, board.world, period, cycle)
    if ash and is_free and period <= activity.LONGEST_ADDITIVE_PERIOD:
        measured = activity.activity_of_ash(ash)
    else:
        measured = activity.activity_of_boards(cycle())
    objects = count_objects(ash) if ash else None
    return Census(objects, measured.heat, None if moves else measured.volatility)
