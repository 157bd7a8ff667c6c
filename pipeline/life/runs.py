"""Running a setup: its counts, its boards, and how it ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints
from pipeline.life import series, series_kernels
from pipeline.life.board import Board
from pipeline.life.cells import Cells, bounds, shift_between
from pipeline.life.kernels import LOG_BORN, LOG_LIVE
from pipeline.life.setup import Setup

_EXTENT_EVERY = 16
_LEAST_PATIENCE = 400


class Ending(NamedTuple):
    """The board at `cycle_start` is the first to recur: `period` steps on, moved by (dx, dy)."""

    outcome: str = "unresolved"
    cycle_start: int | None = None
    period: int | None = None
    dx: int | None = None
    dy: int | None = None


@dataclass(frozen=True, eq=False)
class History:
    """Counts for each step from 0, where births and deaths are given as 0."""

    live: Ints
    births: Ints
    ending: Ending
    last: Cells

    @property
    def steps(self) -> int:
        return len(self.live) - 1

    @property
    def deaths(self) -> Ints:
        return self.births - np.diff(self.live, prepend=self.live[0])


def run(setup: Setup, steps: int, until_settled: bool = False, label: str = "stepping") -> History:
    """Take `steps` steps. With `until_settled`, stop at the first recurrence of the board, or once
    the live count has been periodic for as long as a glider takes to cross the pattern.
    """
    board = Board(setup)
    every = 0 if setup.world.finite else _EXTENT_EVERY
    with progress.task(label, steps) as task:
        if until_settled:
            world = setup.world
            span = max(world.width, world.height) if world.finite else max(bounds(setup.cells)[2:])
            patience = max(_LEAST_PATIENCE, 4 * span)
            while board.step < steps and not _has_settled(board, setup, patience):
                board.advance(min(steps, board.step + max(128, board.step // 8)), every, task)
        else:
            board.advance(steps, every, task)
    log, last = board.log, board.cells()
    ending = _ending(setup, board, last)
    if until_settled and ending.cycle_start is not None and ending.period is not None:
        end = ending.cycle_start + (0 if ending.outcome == "extinct" else ending.period)
        # The last board lies on the cycle, so the one at `end` is less than a period on from it.
        laps, phase = divmod(end - (len(log) - 1), ending.period)
        [cells] = boards(replace(setup, cells=last), [phase])
        log, last = log[: end + 1], cells + laps * np.array([ending.dx, ending.dy])
    return History(log[:, LOG_LIVE].copy(), log[:, LOG_BORN].copy(), ending, last)


def boards(setup: Setup, steps: Iterable[int]) -> Iterator[Cells]:
    """The live cells at each of some steps, which must ascend."""
    board = None
    for step in steps:
        if step:
            board = board or Board(setup)
            board.advance(step)
        yield board.cells() if board else setup.cells


def _has_settled(board: Board, setup: Setup, patience: int) -> bool:
    live = board.log[:, LOG_LIVE]
    return _is_extinct(live, setup) or series.settled_step(live, patience) is not None


def _is_extinct(live: Ints, setup: Setup) -> bool:
    return bool(live[-1] == 0) and 0 not in setup.rule.birth


def _ending(setup: Setup, board: Board, last: Cells) -> Ending:
    """How the run up to the board's step ends. Counts only suggest a cycle; cells confirm it."""
    steps, live = board.step, board.log[:, LOG_LIVE]
    if _is_extinct(live, setup):
        return Ending("extinct", int(live.argmin()), 1, 0, 0)
    if not (period := _period(setup, board, last)):
        return Ending()
    # No board recurs before the counts do. From there, walk two boards a period apart.
    first = series.periodic_from(board.log[:, LOG_LIVE], period)
    [cells] = boards(setup, [first])
    again, tries = replace(setup, cells=cells), steps - period - first + 1
    pairs = zip(
        boards(again, range(tries)), boards(again, range(period, period + tries)), strict=True
    )
    for start, (early, late) in enumerate(pairs, first):
        if shift := _recurrence(setup, early, late):
            outcome = "moving" if any(shift) else "oscillating" if period > 1 else "still"
            return Ending(outcome, start, period, *shift)
    return Ending()


def _period(setup: Setup, board: Board, last: Cells) -> int:
    """After how many further steps the last board recurs, if it can have done so before; else 0.

    Stepping on rules out nearly every period in a few steps, as counts or extents part ways.
    """
    end, probe = board.step, None
    if period := series_kernels.possible_period(board.log, end, 1):
        board.advance(end + _EXTENT_EVERY, 0 if setup.world.finite else 1)
    while period and (period := series_kernels.possible_period(board.log, end, period)):
        probe = probe or Board(replace(setup, cells=last))
        probe.advance(period)
        if _recurrence(setup, last, probe.cells()):
            break
        period += 1
    return period


def _recurrence(setup: Setup, early: Cells, late: Cells) -> tuple[int, int] | None:
    """The shift from one board to the other, if it is along infinite sides with nothing stuck."""
    if not (shift := shift_between(early, late)):
        return None
    sides = (setup.world.width, setup.world.height)
    pinned = any(move and (side or setup.stuck) for move, side in zip(shift, sides, strict=True))
    return None if pinned else shift
