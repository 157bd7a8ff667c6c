"""What every engine does."""

from typing import Protocol

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.life.boards.pattern import LiveCells

# A log has a row for each step: the live count, the births that led to it, and a signature. A board
# that recurs, in place or moved, has the same signature again. 0 stands for none.
LOG_LIVE, LOG_BORN, LOG_SIGNATURE = range(3)
NO_LOG: Ints = np.zeros((0, 3), np.int64)


class Engine(Protocol):
    """A board that goes forward in time."""

    def advance(self, steps: int, log: Ints = NO_LOG, sign_every: int = 0) -> int:
        """Take up to `steps` steps, as many as suit the engine, and return how many; perhaps none.

        Given a log of zeros with a row for each step, it fills the rows of those taken. If it can
        do so cheaply, it adds a signature to one row in every `sign_every`, a power of two.
        """

    def live(self) -> int:
        """The live count."""

    def cells(self) -> LiveCells:
        """The live cells, in the form that is nearer to the engine's own."""

    @property
    def border_step(self) -> int | None:
        """In a box, after how many steps a live cell first lay on its edge, if one has."""

    @property
    def is_hashing(self) -> bool:
        """Whether it leaps over a board that repeats itself."""
