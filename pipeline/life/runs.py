"""Running a setup: its counts, its boards, and how it ends."""

from collections.abc import Iterator

from pipeline.base import progress
from pipeline.base.errors import PipelineError
from pipeline.life import engines, jumps, series
from pipeline.life.cells import LiveCells
from pipeline.life.counts import ALL, Counts
from pipeline.life.course import Course
from pipeline.life.endings import Ending, find_cycle
from pipeline.life.engines.log import LOG_BORN
from pipeline.life.history import History, Stored
from pipeline.life.jumps import boards
from pipeline.life.pace import Pace
from pipeline.life.setup import Setup

__all__ = ["MOST_STEPS", "Ending", "History", "Stored", "boards", "run"]

MOST_STEPS = 10**18  # So that coordinates keep within 64 bits.
_MOST_LIVE = 2**63 - 2
_LEAST_PATIENCE = 400
# Rows this close together are quicker counted than jumped to, in a run whose log fits in memory.
_SHORT_STRIDE, _LONGEST_LOG = 1000, 10_000_000

_Stop = tuple[int, LiveCells, Ending]  # The last step, its board, and how the run has ended.


def run(
    setup: Setup,
    steps: int,
    until_settled: bool = False,
    label: str = "stepping",
    *,
    counts: Counts = ALL,
    engine: str = engines.AUTO,
    stored: Stored | None = None,
) -> History:
    """Take `steps` steps, or with `until_settled` stop sooner if the run settles.

    Neither the engine nor a stored run to go on from changes the result.
    """
    if setup.cells.population > _MOST_LIVE:
        raise PipelineError(f"the pattern has more live cells than the limit of {_MOST_LIVE:,}")
    with progress.task(label, steps) as task:
        if not until_settled and _jumps(setup, steps, counts):
            stored = _for_jumping(stored, steps, counts)
            task.done = stored.step if stored else 0
            return jumps.jump(setup, steps, counts, engine, stored, Pace(task, jumps=True))
        course = Course(setup, engine, 0 if until_settled else steps)
        if stored:
            _resume(course, stored)
        task.done = min(course.step, steps)
        course.pace = Pace(task)
        steps, last, ending = (
            _settle(course, steps) if until_settled else _finish(course, steps, stored)
        )
    live = course.live(steps).copy()
    births = course.log[: steps + 1, LOG_BORN].copy() if counts == ALL else None
    rows = live if counts == ALL else live[counts.steps(steps)]
    return History(steps, counts, rows, births, ending, last, course.border_step(steps), live)


def _jumps(setup: Setup, steps: int, counts: Counts) -> bool:
    is_dense = counts.stride is not None and counts.stride <= _SHORT_STRIDE
    return counts != ALL and steps > (_LONGEST_LOG if is_dense else jumps.most_counted(setup))


def _for_jumping(stored: Stored | None, steps: int, counts: Counts) -> Stored | None:
    if not stored or stored.step > steps:
        return None
    wanted = counts.steps(steps)
    if stored.live_at(wanted[wanted <= stored.step]) is None:
        _tell_of_starting_over()
        return None
    return stored


def _resume(course: Course, stored: Stored) -> None:
    if stored.births is None:
        _tell_of_starting_over()
    elif stored.step:
        rows = slice(stored.step + 1)
        live, births = stored.live[rows], stored.births[rows]
        course.resume(stored.cells, live, births, stored.border_step_so_far)


def _tell_of_starting_over() -> None:
    progress.notices.info("the stored run lacks counts that this one needs, so it is stepped again")


def _finish(course: Course, steps: int, stored: Stored | None) -> _Stop:
    last = course.board(steps)
    if stored and stored.ending.period and stored.counted[-1] <= steps:
        return steps, last, stored.ending
    cycle = find_cycle(course, steps)
    return steps, last, cycle.ending if cycle else Ending()


def _settle(course: Course, cap: int) -> _Stop:
    """Stop at the first recurrence of the board. Where ships that leave are gone for good, stop
    also once the live count has been periodic for as long as a glider takes to cross the pattern,
    unless something is seen to be on a collision course.

    The steps at which this is looked at decide the rows of stored runs, so they must not change.
    """
    setup, world = course.setup, course.setup.world
    ships_leave = not world.finite and not world.seams()
    patience = max(_LEAST_PATIENCE, 4 * max(setup.cells.bounds[2:]))
    not_before = _LEAST_PATIENCE if ships_leave else 0
    for step in _looks(cap):
        if step < not_before:
            continue
        if ships_leave:
            course.count(step)
            live = course.live(step)
            if live[-1] and series.settled_step(live, patience) is None:
                continue
            last = course.board(step)
        if cycle := find_cycle(course, step):
            return cycle.end, cycle.cells, cycle.ending
        if ships_leave:
            if (collision := _next_collision(setup, last)) is None:
                return step, last, Ending()
            not_before = step + collision + patience
    last = course.board(cap)
    cycle = find_cycle(course, cap)
    return (cycle.end, cycle.cells, cycle.ending) if cycle else (cap, last, Ending())


def _looks(cap: int) -> Iterator[int]:
    step = 0
    while (step := step + max(128, step // 8)) < cap:
        yield step


def _next_collision(setup: Setup, cells: LiveCells) -> int | None:
    from pipeline.life.census import next_collision

    return next_collision(cells, setup.rule) if engines.suits_hashlife(setup) else None
