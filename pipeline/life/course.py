"""Taking an engine through a run: to some of its boards, or counting every step."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pipeline.base import progress
from pipeline.base.arguments import option
from pipeline.base.arrays import Ints
from pipeline.base.limits import require_memory
from pipeline.life import engines
from pipeline.life.cells import LiveCells
from pipeline.life.engines.interface import Engine
from pipeline.life.engines.log import LOG_BORN, LOG_LIVE, NO_LOG
from pipeline.life.pace import Pace
from pipeline.life.setup import Setup

SIGN_EVERY = 16  # One step in so many gets a signature in the log.
_FIRST_ROWS = 2048


def stepped_boards(setup: Setup, steps: list[int], engine: str) -> Iterator[LiveCells]:
    """The live cells at each of some ascending steps, with no eye for cycles."""
    stepper, reached = None, 0
    for step in steps:
        while reached < step:
            progress.stop_if_cancelled()
            stepper = stepper or engines.start(setup, engine, steps[-1])
            reached += stepper.advance(step - reached)
        yield stepper.cells() if stepper else setup.cells


class Course:
    """A run that is counted at every step, as far as it has been taken.

    `stepper`, if given, is an engine that holds the setup's cells already.
    """

    def __init__(
        self, setup: Setup, engine: str, expected_steps: int = 0, stepper: Engine | None = None
    ) -> None:
        self.setup, self.engine = setup, engine
        self.step = 0
        self.pace: Pace | None = None
        self._expected_steps = expected_steps
        self._log = NO_LOG
        self._reserve(max(expected_steps + SIGN_EVERY, _FIRST_ROWS))
        self._log[0, LOG_LIVE] = setup.cells.population
        self._stepper, self._stepper_began = stepper, 0
        self._border_step: int | None = None  # Before the stepper began.
        self._boards = {0: setup.cells}  # Where it is cheap to step from.
        self._latest = 0, setup.cells

    def resume(self, cells: LiveCells, live: Ints, births: Ints, border_step: int | None) -> None:
        """Take over the counts of the first steps, and the board at the last of them."""
        self.step = self._stepper_began = len(live) - 1
        self._reserve(len(live))
        self._log[: len(live), LOG_LIVE], self._log[1 : len(live), LOG_BORN] = live, births[1:]
        self._boards[self.step], self._border_step = cells, border_step

    @property
    def log(self) -> Ints:
        return self._log[: self.step + 1]

    def live(self, last: int) -> Ints:
        """The live counts from step 0 to one that has been reached."""
        return self._log[: last + 1, LOG_LIVE]

    def border_step(self, last: int) -> int | None:
        """In a box, the first step up to `last` with a live cell on the edge."""
        step = self._border_step
        if step is None and (step := self._started().border_step) is not None:
            step += self._stepper_began
        return step if step is not None and step <= last else None

    def count(self, until: int, sign_every: int = SIGN_EVERY) -> None:
        """Go on to a step, unless it has been reached."""
        if until >= len(self._log):
            self._reserve(max(until + SIGN_EVERY, 2 * len(self._log)))
        while self.step < until:
            progress.stop_if_cancelled()
            rows = self._log[self.step + 1 :]
            self.step += self._started().advance(until - self.step, rows, sign_every)
            if self.pace:
                self.pace.reach(self.step)

    def board(self, step: int) -> LiveCells:
        """The live cells at any step. For one that has been passed, the run is stepped again."""
        if step != self._latest[0]:
            self.count(step)
            if step == self.step and step not in self._boards:
                self._latest = step, self._started().cells()
            else:
                [cells] = self.replay([step])
                return cells
        return self._latest[1]

    def replay(self, steps: list[int]) -> Iterator[LiveCells]:
        """The boards at some ascending steps, from the nearest board before them that is held."""
        held = dict([*self._boards.items(), self._latest])
        begin = max(step for step in held if step <= steps[0])
        setup = replace(self.setup, cells=held[begin]) if begin else self.setup
        return stepped_boards(setup, [step - begin for step in steps], self.engine)

    def _started(self) -> Engine:
        if not self._stepper:
            began = self._stepper_began
            setup = replace(self.setup, cells=self._boards[began]) if began else self.setup
            self._stepper = engines.start(setup, self.engine, self._expected_steps - began)
        return self._stepper

    def _reserve(self, steps: int) -> None:
        if steps < len(self._log):
            return
        if steps > _FIRST_ROWS:
            way_out = f"ask for fewer {option('steps')}, or use {option('counts', 'log')}"
            require_memory(64 * steps, f"counting {steps:,} steps", way_out)
        log = np.zeros((steps + 1, 3), np.int64)
        log[: len(self._log)] = self._log
        self._log = log
