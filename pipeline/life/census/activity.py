"""Heat and volatility of a board that recurs, as LifeWiki defines them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.life.ash import step_kernels
from pipeline.life.ash.orbits import Orbit
from pipeline.life.ash.proof import Ash


class Activity(NamedTuple):
    """`heat` is the mean number of cells that change in a step. Of the cells that ever live, those
    that always do are the `stator`, and the others the `rotor`."""

    heat: float
    rotor: int
    stator: int

    @property
    def volatility(self) -> float:
        return self.rotor / (self.rotor + self.stator) if self.rotor else 0.0


# Up to this period any two phases are one step apart, so no two groups ever use the same cell.
LONGEST_ADDITIVE_PERIOD = 3


def activity_of_boards(boards: Iterator[Ints]) -> Activity:
    """From the boards of one period, and then the first again."""
    ever = always = before = next(boards)
    changes = period = 0
    for board in boards:
        changes += len(_merged(before, board, step_kernels.IN_ONE))
        ever = _merged(ever, board, step_kernels.IN_ONE | step_kernels.IN_BOTH)
        always = _merged(always, board, step_kernels.IN_BOTH)
        before, period = board, period + 1
    return Activity(changes / period, len(ever) - len(always), len(always))


def activity_of_ash(ash: Ash) -> Activity:
    """The sum over its groups. Its period must be at most `LONGEST_ADDITIVE_PERIOD`."""
    each = [orbit.remembered(_measure) for orbit in ash.orbits]
    heat, rotor, stator = map(sum, zip(*each, strict=True))
    return Activity(heat, rotor, stator)


def _measure(orbit: Orbit) -> Activity:
    again = orbit.phases[0] + (orbit.dx, orbit.dy)
    return activity_of_boards(iter([*orbit.phases, again]))


def _merged(a: Ints, b: Ints, wanted: int) -> Ints:
    out = np.empty((len(a) + len(b), 2), np.int64)
    return out[: step_kernels.merge(a, b, wanted, out)]
