"""How a run ends: the first of its boards to recur."""

import hashlib
import math
from typing import NamedTuple

from pipeline.base import progress
from pipeline.life import engines
from pipeline.life.boards.pattern import LiveCells
from pipeline.life.boards.quadtree import Quadtree
from pipeline.life.boards.setup import Setup

_MAX_EXPANDED = 1_000_000  # Boards with more cells are compared as quadtrees, where they can be.
_SMALL_BOARD = 10_000  # Tiles step so few cells in less time than HashLife takes to list them.
_LONG_SEARCH = 5000  # From this many steps on, it pays to look first for a ship that escapes.


class Ending(NamedTuple):
    """The board at `cycle_start` is the first to recur: `period` steps on, moved by (dx, dy)."""

    outcome: str = "unresolved"
    cycle_start: int | None = None
    period: int | None = None
    dx: int | None = None
    dy: int | None = None

    @property
    def extinct_step(self) -> int | None:
        return self.cycle_start if self.outcome == "extinct" else None


UNRESOLVED = Ending()


class Cycle(NamedTuple):
    """An ending that is resolved, the step at which it first shows, and the board there."""

    ending: Ending
    end: int
    cells: LiveCells


def first_cycle(
    setup: Setup, engine: str, starts: range, period: int, early: LiveCells, late: LiveCells
) -> Cycle | None:
    """The first of some steps whose board recurs a period later, given both boards for the first.

    All boards after such a one recur too, so this strides ahead and then bisects.
    """
    if not starts:
        return None
    step, stride, beyond = starts.start, 1, starts.stop
    if found := cycle_between(setup, step, period, early, late):
        return found
    while step + 1 < beyond:
        stride = (beyond - step) // 2 if found else min(2 * stride, beyond - 1 - step)
        [ahead] = engines.stepped(setup.with_cells(early), [stride], engine)
        [further] = engines.stepped(setup.with_cells(late), [stride], engine)
        if cycle := cycle_between(setup, step + stride, period, ahead, further):
            found, beyond = cycle, step + stride
        else:
            step, early, late = step + stride, ahead, further
    return found


def cycle_between(
    setup: Setup, step: int, period: int, early: LiveCells, late: LiveCells
) -> Cycle | None:
    """The cycle, if the board at a step and that of a period later are alike."""
    dx = dy = 0
    if early != late:
        if early.population != late.population:
            return None
        (shape, x, y), (late_shape, late_x, late_y) = _shape(setup, early), _shape(setup, late)
        if shape != late_shape:
            return None
        dx, dy = late_x - x, late_y - y
    outcome = "moving" if dx or dy else "oscillating" if period > 1 else "still"
    return Cycle(Ending(outcome, step, period, dx, dy), step + period, late)


def _shape(setup: Setup, cells: LiveCells) -> tuple[bytes, int, int]:
    """A digest of the cells, moved to 0 along each side on which a board can move, and how far
    they were from there."""
    x = 0 if setup.world.width or setup.stuck else cells.bounds.left
    y = 0 if setup.world.height or setup.stuck else cells.bounds.top
    if cells.population > _MAX_EXPANDED and setup.is_free:
        return Quadtree.of(cells).moved(-x, -y).digest(), x, y
    bits = cells.bitmap().moved(-x, -y)
    states = b"" if bits.states is None else bits.states.tobytes()
    return hashlib.sha256(bits.places.tobytes() + bits.words.tobytes() + states).digest(), x, y


def find_period(setup: Setup, engine: str, longest: int, divisor: int, peak: int) -> int | None:
    """The period of a board, if that is a multiple of `divisor` up to `longest`.

    Shanks's baby steps and giant steps find it with few boards. `peak` is the highest live count
    that it can reach if it has such a period.
    """
    if longest >= _LONG_SEARCH and _outgrows(setup, longest, peak):
        return None
    if longest < _LONG_SEARCH and setup.cells.population <= _SMALL_BOARD:
        engine = engines.TILES
    giant = divisor * (math.isqrt(longest // divisor) + 1)
    steps: list[int] = [*range(0, giant, divisor), *range(giant, longest + giant, giant)]
    seen: dict[bytes, int] = {}
    for step, cells in zip(steps, engines.stepped(setup, steps, engine), strict=True):
        shape, _, _ = _shape(setup, cells)
        if shape in seen:
            return step - seen[shape]
        if step < giant:
            seen[shape] = step
    return None


def _outgrows(setup: Setup, longest: int, peak: int) -> bool:
    """Whether a look far ahead shows that a board has no period up to `longest`.

    If it had, no later board would pass the peak, or be wider than it can get in one period.
    """
    if not setup.is_free:
        return False
    widest = max(setup.cells.bounds[2:]) + 2 * longest
    stepper, step = engines.start(setup, engines.HASH), 0
    for doublings in range(7):
        while step < (far := 1 << longest.bit_length() + doublings):
            progress.stop_if_cancelled()
            step += stepper.advance(far - step)
        if stepper.live() > peak:
            return True
        if doublings in (4, 6) and max(stepper.cells().bounds[2:]) > widest:  # Gliders; slow ships.
            return True
    return False
