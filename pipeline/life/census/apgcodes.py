"""The apgcode of an object, by which Catagolue and LifeWiki know it: `xs4_33` is the block.

Of all the ways to spell it, one for each phase and orientation, it is the shortest, and of those
the first in ASCII order.
"""

import re

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Flags, Ints
from pipeline.life.census.orbits import Orbit
from pipeline.life.formats.apgcode import encode
from pipeline.life.rules import Rule

# Past either, Catagolue calls an object oversized, and gives just a prefix such as `ov_p177`.
_LARGEST_AREA = 40_000
_LONGEST_TEXT = 1280

# The twelve symmetries of a hexagonal grid, sheared so that NE and SW are not neighbours.
_TURNS = [np.linalg.matrix_power([[1, -1], [1, 0]], sixths) for sixths in range(6)]
_HEXAGONAL = np.array(_TURNS + [turn[::-1] for turn in _TURNS])


def apgcode(orbit: Orbit, rule: Rule) -> str:
    """Only orientations in which the rule works alike are tried."""
    matrices = _HEXAGONAL if _is_hexagonal(rule) else np.reshape(rule.symmetries, (-1, 2, 2))
    if orbit.moves:
        prefix = f"q{orbit.period}"
    else:
        prefix = f"p{orbit.period}" if orbit.period > 1 else f"s{len(orbit.phases[0])}"
    texts = []
    for phase in orbit.phases:
        progress.stop_if_cancelled()
        width, height = (np.ptp(phase, axis=0) + 1).tolist()
        if (width + 2) * (height + 2) <= _LARGEST_AREA:
            texts += [encode(_picture(phase @ matrix.T)) for matrix in matrices]
    best = min(texts, key=lambda text: (len(text), text), default="")
    return f"x{prefix}_{best}" if 0 < len(best) <= _LONGEST_TEXT else f"ov_{prefix}"


def _is_hexagonal(rule: Rule) -> bool:
    return re.fullmatch(r"B\d*/S\d*H", rule.name) is not None


def _picture(points: Ints) -> Flags:
    x, y = (points - points.min(axis=0)).T
    picture = np.zeros((y.max() + 1, x.max() + 1), bool)
    picture[y, x] = True
    return picture
