"""How a run ends. Counts and signatures only suggest a cycle; the cells confirm it."""

import hashlib
import math
from dataclasses import replace
from typing import NamedTuple

from pipeline.base import progress
from pipeline.life import engines, series, series_kernels
from pipeline.life.bitmap import EMPTY
from pipeline.life.cells import LiveCells
from pipeline.life.course import SIGN_EVERY, Course, stepped_boards
from pipeline.life.quadtree import Quadtree
from pipeline.life.setup import Setup

_MOST_EXPANDED = 1_000_000  # Boards with more cells are compared as quadtrees, where they can be.
_SMALL_RUN = 200_000  # Steps times live cells.
_LONG_SEARCH = 5000  # From this many steps on, it pays to look first for a ship that escapes.


class Ending(NamedTuple):
    """The board at `cycle_start` is the first to recur: `period` steps on, moved by (dx, dy)."""

    outcome: str = "unresolved"
    cycle_start: int | None = None
    period: int | None = None
    dx: int | None = None
    dy: int | None = None


class Cycle(NamedTuple):
    """An ending that is resolved, the step at which it first shows, and the board there."""

    ending: Ending
    end: int
    cells: LiveCells


def find_cycle(course: Course, last: int) -> Cycle | None:
    """How a run has ended by step `last`, if it has. The course may be taken further."""
    course.count(last)
    live = course.live(last)
    if not live[-1] and not course.setup.rule.b0:
        step = int(live.argmin())
        return Cycle(Ending("extinct", step, 1, 0, 0), step, EMPTY)
    # Some further steps rule out nearly every period, as counts or signatures part ways.
    course.count(last + SIGN_EVERY, sign_every=1)
    log = course.log[: last + SIGN_EVERY + 1]
    if not (period := series_kernels.possible_period(log, last, 1)):
        return None
    # No board recurs before the counts do. In a small run it is quickest to try right there.
    setup, first = course.setup, series.periodic_from(live, period)
    if first * int(live[-1]) <= _SMALL_RUN:
        early, late = course.replay([first, first + period])
        if cycle := _cycle(setup, first, period, early, late):
            return cycle
    found = _period(course, *series_kernels.possible_periods(log, last, period))
    if not found or found > last:
        return None
    first = series.periodic_from(live, found)
    early, late = course.replay([first, first + found])
    return first_cycle(setup, course.engine, range(first, last - found + 1), found, early, late)


def first_cycle(
    setup: Setup, engine: str, starts: range, period: int, early: LiveCells, late: LiveCells
) -> Cycle | None:
    """The first of some steps whose board recurs a period later, given both boards for the first.

    All boards after such a one recur too, so this strides ahead and then bisects.
    """
    if not starts:
        return None
    step, stride, beyond = starts.start, 1, starts.stop
    if found := _cycle(setup, step, period, early, late):
        return found
    while step + 1 < beyond:
        stride = (beyond - step) // 2 if found else min(2 * stride, beyond - 1 - step)
        [ahead] = stepped_boards(replace(setup, cells=early), [stride], engine)
        [further] = stepped_boards(replace(setup, cells=late), [stride], engine)
        if cycle := _cycle(setup, step + stride, period, ahead, further):
            found, beyond = cycle, step + stride
        else:
            step, early, late = step + stride, ahead, further
    return found


def _cycle(setup: Setup, step: int, period: int, early: LiveCells, late: LiveCells) -> Cycle | None:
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
    if cells.population > _MOST_EXPANDED and engines.suits_hashlife(setup):
        return Quadtree.of(cells).moved(-x, -y).digest(), x, y
    bits = cells.bitmap().moved(-x, -y)
    return hashlib.sha256(bits.places.tobytes() + bits.words.tobytes()).digest(), x, y


def _period(course: Course, longest: int, divisor: int) -> int | None:
    """The period of the course's latest board, if that is a multiple of `divisor` up to `longest`.

    Shanks's baby steps and giant steps find it with few boards.
    """
    setup, begin = replace(course.setup, cells=course.board(course.step)), course.step
    if longest >= _LONG_SEARCH and _outgrows(setup, longest, int(course.live(begin).max())):
        return None
    giant = divisor * (math.isqrt(longest // divisor) + 1)
    steps: list[int] = [*range(0, giant, divisor), *range(giant, longest + giant, giant)]
    seen: dict[bytes, int] = {}
    for step, cells in zip(steps, stepped_boards(setup, steps, course.engine), strict=True):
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
    if not engines.suits_hashlife(setup):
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
