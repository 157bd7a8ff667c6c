"""The two questions that are put to the solver: about a predecessor, and about an orphan."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from pipeline.base.arguments import option
from pipeline.base.arrays import Flags, Ints
from pipeline.base.errors import PipelineError
from pipeline.base.limits import require_memory
from pipeline.life.boards import frames
from pipeline.life.boards.bitmap import Bitmap, Box
from pipeline.life.boards.setup import Setup
from pipeline.life.boards.worlds import World, seam_copies
from pipeline.life.predecessors.clauses import FALSE, TRUE, Formula

MAX_UNKNOWN_CELLS = 250_000  # Over all the steps.
_BYTES_PER_CELL = 10_000

# In Life, a finite pattern has no parent on the plane exactly when it has none once it is padded
# with four dead cells (Salo and Törmä, arXiv:1912.00692).
_PADDING = 4


@dataclass(frozen=True)
class PredecessorQuery:
    steps: int
    margin: int
    seconds: float
    fewest: bool = False
    count: bool = False


@dataclass
class PredecessorAnswer:
    """`is_complete` says that no predecessor has fewer cells, or that all have been counted."""

    verdict: Literal["found", "none", "garden-of-eden", "unknown"] = "unknown"
    cells: Bitmap | None = None
    count: int = 0
    is_complete: bool = False
    is_cut_short: bool = False  # The time ran out.


class Encoding(NamedTuple):
    """The formula's solutions are the predecessors. `first` has their literals, inside `box`."""

    formula: Formula
    first: Ints
    box: Box


def predecessor_problem(target: Setup, steps: int, margin: int) -> Encoding:
    """Along an infinite side, the predecessor keeps within `margin` cells of the target.

    Such a side is cut off where nothing can reach in so many steps, so the world is always finite.
    """
    box = _around(target, margin + steps + 1)
    _require_small(box, steps, target.world)
    world = replace(target.world, width=box.width, height=box.height)
    stuck = Bitmap.from_points(target.stuck).picture(box)
    formula, boards = Formula(), []
    for step in range(steps):
        board = formula.board(_inside(_around(target, margin + step), box) & ~stuck)
        boards.append(np.where(stuck, TRUE, board))
    boards.append(_known(target, box))
    for before, after in pairwise(boards):
        formula.require_step(target.two_state_rule, _with_ring(before, world), after, ~stuck)
    return Encoding(formula, boards[0], box)


def orphan_formula(target: Setup, margin: int) -> Formula:
    """Whether the padded target can be made in one step, whatever becomes of the cells around it.

    If it cannot, no board of the plane, finite or not, is a parent of the target.
    """
    box, formula = _around(target, max(margin, _PADDING)), Formula()
    before = formula.board(np.ones((box.height + 2, box.width + 2), bool))
    after = _known(target, box)
    formula.require_step(target.two_state_rule, before, after, np.ones(after.shape, bool))
    return formula


def _around(target: Setup, margin: int) -> Box:
    left, top, width, height = target.cells.bounds
    wider = Box(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
    return frames.frame(wider, target.world)


def _inside(part: Box, whole: Box) -> Flags:
    inside = np.zeros((whole.height, whole.width), bool)
    inside[part.top - whole.top :, part.left - whole.left :][: part.height, : part.width] = True
    return inside


def _known(target: Setup, box: Box) -> Ints:
    return np.where(frames.picture(target.cells, box), TRUE, FALSE)


def _with_ring(board: Ints, world: World) -> Ints:
    """The board with the cells just outside it, which are dead or copies from across a seam."""
    ringed = np.pad(board, 1, constant_values=FALSE)
    outside, inside = seam_copies(world).T
    ringed.flat[outside] = ringed.flat[inside]
    return ringed


def _require_small(box: Box, steps: int, world: World) -> None:
    cells = box.width * box.height * steps
    ways = ["a smaller board", *[f"fewer {option('steps')}"] * (steps > 1)]
    ways += [] if world.finite else [f"a smaller {option('margin')}"]
    advice = f"ask for {' or '.join(ways)}"
    if cells > MAX_UNKNOWN_CELLS:
        raise PipelineError(
            f"the search has {cells:,} cells, and the limit is {MAX_UNKNOWN_CELLS:,}; {advice}"
        )
    require_memory(_BYTES_PER_CELL * cells, f"a search of {cells:,} cells", advice)
