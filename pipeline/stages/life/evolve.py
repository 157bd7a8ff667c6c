"""`evolve`: a board some steps on, with nothing stored."""

from itertools import islice

import numpy as np

from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError
from pipeline.base.ranges import Numbers
from pipeline.life import frames, runs
from pipeline.life.bitmap import NO_BOX
from pipeline.life.pattern import Pattern
from pipeline.life.setup import Options, set_up
from pipeline.life.sources import Array, Source, list_sources, read_sources
from pipeline.life.stuck import Stuck
from pipeline.life.worlds import PLANE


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
    wanted, box = frames.parse_steps(steps, "steps", runs.MOST_STEPS), frames.parse_window(window)
    options = Options.parse(rule, topology, size, stuck)
    source = _as_array(board) if isinstance(board, list) else board
    pattern = _only_pattern(source)
    setup = set_up(pattern, options)
    least = pattern.frame if setup.world == PLANE else NO_BOX
    boards = runs.boards(setup, sorted(set(wanted)))
    stack = frames.stacked(boards, wanted, setup.world, box, least)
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
