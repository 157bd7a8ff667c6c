"""A run too long to count at every step, which goes straight from one wanted step to the next.

Its ending is found by counting a stretch ahead of its last board, so only periods up to that
length are. Looking ahead along the way finds nothing more, but spares the steps after a cycle.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints
from pipeline.life import engines
from pipeline.life.cells import LiveCells
from pipeline.life.counts import Counts
from pipeline.life.course import Course, stepped_boards
from pipeline.life.endings import Cycle, Ending, find_cycle, first_cycle
from pipeline.life.history import History, Stored
from pipeline.life.pace import Pace
from pipeline.life.setup import Setup

_FIRST_LOOK = 4096  # After so many steps, and then each time that they have grown eightfold.


def most_counted(setup: Setup) -> int:
    """A run of up to so many steps is counted at every step, whichever of them get a row."""
    return 100_000 if engines.suits_hashlife(setup) else 10_000_000


def longest_period(setup: Setup) -> int:
    """The longest that is found in a run that jumps."""
    return 1024 if engines.suits_hashlife(setup) else 1_000_000


def boards(setup: Setup, steps: Iterable[int], engine: str = engines.AUTO) -> Iterator[LiveCells]:
    """The live cells at each of some steps, which must ascend."""
    steps = [int(step) for step in steps]
    if not steps or steps[-1] <= _FIRST_LOOK:
        return stepped_boards(setup, steps, engine)
    return map(_Leg(setup, engine, steps[-1], lambda _: None).cells_at, steps)


def jump(
    setup: Setup, steps: int, counts: Counts, engine: str, stored: Stored | None, pace: Pace
) -> History:
    """Take the steps. `stored`, if given, must have the wanted counts up to its step."""
    wanted = counts.steps(steps)
    begin, cells = (stored.step, stored.cells) if stored else (0, setup.cells)
    known = wanted[wanted <= begin]
    leg = _Leg(
        replace(setup, cells=cells), engine, steps - begin, lambda step: pace.reach(begin + step)
    )
    later = [leg.live_at(step - begin) for step in wanted[len(known) :].tolist()]
    earlier = stored.live_at(known) if stored else [setup.cells.population]
    live = np.append(np.asarray(earlier), np.array(later, np.int64))
    border_step = stored.border_step_so_far if stored else None
    if border_step is None and leg.border_step is not None:
        border_step = begin + leg.border_step
    last = leg.cells_at(steps - begin)
    period = leg.period(last)
    ending = _ending(setup, steps, engine, last, period) if period else Ending()
    return History(
        steps, counts, live, None, ending, last, border_step, _opening(setup, engine, ending)
    )


class _Leg:
    """So many steps from a board: taken by an engine, until a cycle tells what the rest are."""

    def __init__(
        self, setup: Setup, engine: str, steps: int, report: Callable[[int], None]
    ) -> None:
        self._setup, self._engine, self._steps, self._report = setup, engine, steps, report
        self._stepper = engines.start(setup, engine, steps)
        self._step, self._look_at = 0, _FIRST_LOOK
        self._ahead: tuple[Course, Cycle] | None = None  # From `_step` on.

    def live_at(self, step: int) -> int:
        """The steps asked for, here and in `cells_at`, must ascend."""
        if not (ahead := self._reach(step)):
            return self._stepper.live()
        course, cycle = ahead
        _, same = _laps(cycle.ending, step - self._step)
        return int(course.live(same)[-1])

    def cells_at(self, step: int) -> LiveCells:
        if not (ahead := self._reach(step)):
            return self._stepper.cells()
        course, (ending, _, _) = ahead
        laps, same = _laps(ending, step - self._step)
        return course.board(same).moved(laps * (ending.dx or 0), laps * (ending.dy or 0))

    @property
    def border_step(self) -> int | None:
        if self._stepper.border_step is not None or not self._ahead:
            return self._stepper.border_step
        course, cycle = self._ahead
        step = course.border_step(cycle.end)
        return None if step is None else self._step + step

    def period(self, last: LiveCells) -> int | None:
        """Of the cycle that the last board is on or soon reaches. The leg ends here."""
        if self._ahead:
            return self._ahead[1].ending.period
        course = Course(replace(self._setup, cells=last), self._engine, stepper=self._stepper)
        cycle = find_cycle(course, longest_period(self._setup))
        return cycle.ending.period if cycle else None

    def _reach(self, step: int) -> tuple[Course, Cycle] | None:
        while self._step < step and not self._ahead:
            progress.stop_if_cancelled()
            self._step += self._stepper.advance(min(step, self._look_at) - self._step)
            self._report(self._step)
            if self._step == self._look_at:
                self._look_ahead()
        return self._ahead

    def _look_ahead(self) -> None:
        self._look_at *= 8
        if self._stepper.is_hashing:
            return  # It is as quick over a cycle as anything.
        course = Course(replace(self._setup, cells=self._stepper.cells()), self._engine)
        stretch = min(self._step // 8, longest_period(self._setup), self._steps - self._step)
        if cycle := find_cycle(course, stretch):
            self._ahead = course, cycle


def _laps(ending: Ending, step: int) -> tuple[int, int]:
    """How many whole periods a step lies after the first like it, and that one."""
    start, period = ending.cycle_start or 0, ending.period or 1
    laps = max(step - start, 0) // period
    return laps, step - laps * period


def _ending(setup: Setup, steps: int, engine: str, last: LiveCells, period: int) -> Ending:
    """Of a run that has, or is about to have, this period."""
    is_extinct = not last.population and not setup.rule.b0
    starts = range(steps + 1 if is_extinct else steps - period + 1)
    [late] = stepped_boards(setup, [period], engine)
    if not (cycle := first_cycle(setup, engine, starts, period, setup.cells, late)):
        return Ending()
    return cycle.ending._replace(outcome="extinct") if is_extinct else cycle.ending


def _opening(setup: Setup, engine: str, ending: Ending) -> Ints | None:
    """The live counts up to the first recurrence, if that comes soon enough to count them."""
    end = (ending.cycle_start or 0) + (ending.period or 0)
    if not 0 < end <= most_counted(setup):
        return None
    course = Course(setup, engine, end)
    course.count(end)
    return course.live(end).copy()
