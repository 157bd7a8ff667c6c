"""The live cells of a board, in either of their two forms, and the limits on them."""

from pipeline.base.errors import PipelineError
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.quadtree import Quadtree

# Both have `population`, `bounds`, `points()`, `pieces()`, `bitmap()`, `moved` and `cropped`.
LiveCells = Bitmap | Quadtree

MOST_LISTED_CELLS = 200_000_000  # That are ever listed. A board with more is held as a `Quadtree`.
FARTHEST = 10**18  # Coordinates and their differences must fit in 64 bits.


def require_room(count: int, what: str, or_more: bool = False) -> None:
    """Refuse a pattern with too many live cells, before they are listed."""
    if count > MOST_LISTED_CELLS:
        amount = f"{count:,} or more" if or_more else f"{count:,}"
        raise PipelineError(
            f"{what} has {amount} live cells, and the limit is {MOST_LISTED_CELLS:,}"
        )
