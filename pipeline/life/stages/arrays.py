"""`evolve` and `boards`: boards as arrays, of any pattern or of a stored run."""

from itertools import islice

import numpy as np

from pipeline.base import defaults
from pipeline.base.arguments import checked, option
from pipeline.base.arrays import Flags
from pipeline.base.errors import PipelineError
from pipeline.base.text import PathLike
from pipeline.base.validation import Numbers
from pipeline.life.basins import places
from pipeline.life.boards import frames
from pipeline.life.boards.bitmap import NO_BOX
from pipeline.life.boards.pattern import Pattern
from pipeline.life.boards.setup import Options, set_up
from pipeline.life.boards.worlds import PLANE, Stuck
from pipeline.life.formats.sources import Array, Source, list_sources, read_sources
from pipeline.life.runs.counts import MOST_STEPS
from pipeline.life.runs.trajectory import Trajectory
from pipeline.life.tables.stored import open_run
from pipeline.registry import DataFolder


@checked
def evolve(
    board: Source | list[list[int]],
    steps: Numbers = 1,
    *,
    rule: str | None = None,
    topology: str | None = None,
    size: str | tuple[int, int] | None = None,
    stuck: Stuck = (),
    window: frames.Window | None = None,
) -> Array:
    """Step a board, and give it back as an array indexed `[y, x]`. No data folder is used.

    Args:
        board: An array of 0 and 1, whose type the result has too. Or anything else that
            `simulate` takes and that holds one pattern, which gives booleans.
        steps: How many steps to take, which gives one board. Or many such numbers, as `"0..10"`,
            `range(0, 100, 10)` or `[5, 0]`, which give a board for each, indexed `[i, y, x]`.
        rule: As in `"B36/S23"`; by default the file's, or Conway's.
        topology: `"box"`, `"torus"` or `"plane"`. An array runs by default in a box of its size.
        size: Of the box or torus, as `"30x20"` or `(30, 20)`; the board is centred in it.
        stuck: Cells held on: `"corners"`, or pairs (x, y).
        window: The rectangle to show, as (left, top, width, height), where an array's first cell
            is (0, 0). By default it is all of a finite world, and on the plane the smallest that
            holds the given board and the live cells of all `steps`.

    >>> pipeline.evolve([[0, 0, 0], [1, 1, 1], [0, 0, 0]]).tolist()
    [[0, 1, 0], [0, 1, 0], [0, 1, 0]]
    >>> int(pipeline.evolve("b2o$2o$bo!", 1103).sum())
    116
    """
    wanted, box = frames.parse_steps(steps, "steps", MOST_STEPS), frames.parse_window(window)
    options = Options.parse(rule, topology, size, stuck)
    source = _as_array(board) if isinstance(board, list) else board
    pattern = _only_pattern(source)
    setup = set_up(pattern, options)
    least = pattern.frame if setup.world == PLANE else NO_BOX
    stepped = Trajectory(setup).boards(sorted(set(wanted)))
    stack = frames.stacked(stepped, wanted, setup.world, box, least)
    result: Array = stack[0] if isinstance(steps, int) else stack
    return result.astype(source.dtype, copy=False) if isinstance(source, np.ndarray) else result


def _as_array(rows: list[list[int]]) -> Array:
    try:
        return np.array(rows)
    except ValueError:
        raise PipelineError(f"the rows of {option('board')} differ in length") from None


def _only_pattern(source: Source) -> Pattern:
    first, *others = islice(read_sources(list_sources(source)), 2)
    if isinstance(first, PipelineError):
        raise first
    if others:
        raise PipelineError(f"{option('board')} holds several patterns; `simulate` runs them all")
    return first.pattern


@checked
def boards(
    run: str,
    steps: Numbers | None = None,
    *,
    window: frames.Window | None = None,
    data: PathLike = defaults.DATA,
) -> Flags:
    """The boards of a stored run as an array of booleans, indexed `[y, x]`.

    Args:
        run: A run's id, or the start of it; or the address of a board of a small world.
        steps: One step, by default the last, which gives one board. Or many, as `"0..10"`,
            `range(0, 100, 10)` or `[5, 0]`, which give a board for each, indexed `[i, y, x]`.
        window: The rectangle to show, as (left, top, width, height). By default it is all of a
            finite world, and on the plane the smallest that holds the live cells of all `steps`.
        data: The folder of tables.

    >>> run = pipeline.simulate("xp2_7", steps=10).runs[0].run
    >>> pipeline.boards(run, [0, 1]).astype(int).tolist()
    [[[0, 1, 0], [0, 1, 0], [0, 1, 0]], [[0, 0, 0], [1, 1, 1], [0, 0, 0]]]
    """
    box = frames.parse_window(window)
    _, trajectory, wanted = open_steps(data, run, steps, "steps")
    stepped = trajectory.boards(sorted(set(wanted)))
    stack = frames.stacked(stepped, wanted, trajectory.setup.world, box)
    return stack[0] if steps is None or isinstance(steps, int) else stack


def open_steps(
    data: PathLike, run: str, steps: Numbers | None, name: str
) -> tuple[str, Trajectory, list[int]]:
    """The full id and trajectory of a stored run or of a board's address, and some of its steps.

    The parameter `name` gives those. By default they are a run's last, and a board's first.
    """
    if places.is_address(run):
        trajectory = Trajectory(set_up(places.pattern_at(run), Options()))
        last, default = MOST_STEPS, 0
    else:
        stored = open_run(DataFolder(data), run)
        run, trajectory = stored.row.run, stored.trajectory()
        last = default = stored.row.steps
    return run, trajectory, frames.parse_steps(default if steps is None else steps, name, last)
