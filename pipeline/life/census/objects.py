"""The objects of ash: what kind each is, and what it is called."""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Flags, Ints
from pipeline.life.ash.orbits import Orbit, find_orbit
from pipeline.life.ash.proof import Ash
from pipeline.life.boards.rules import LIFE, Rule
from pipeline.life.census.islands import split_into_parts
from pipeline.life.census.names import NAMES
from pipeline.life.formats.apgcode import decode, encode

# Past either, Catagolue calls an object oversized, and gives just a prefix such as `ov_p177`.
_LARGEST_AREA = 40_000
_LONGEST_TEXT = 1280

# The twelve symmetries of a hexagonal grid, sheared so that NE and SW are not neighbours.
_TURNS = [np.linalg.matrix_power([[1, -1], [1, 0]], sixths) for sixths in range(6)]
_HEXAGONAL = np.array(_TURNS + [turn[::-1] for turn in _TURNS])


class Object(NamedTuple):
    """`cells` is the least population of any phase; None if the apgcode does not determine it."""

    apgcode: str
    kind: str
    name: str | None
    period: int
    cells: int | None


def count_objects(ash: Ash) -> Counter[Object]:
    return Counter(chain(*[orbit.remembered(_objects_in) for orbit in ash.orbits]))


def _objects_in(orbit: Orbit) -> list[Object]:
    shapes = (part - part[0] for part in split_into_parts(orbit))
    return [_identify(shape.tobytes(), orbit.rule, orbit.period) for shape in shapes]


@lru_cache(4096)
def _identify(shape: bytes, rule: Rule, longest: int) -> Object:
    points = np.frombuffer(shape, np.int64).reshape(-1, 2)
    orbit = find_orbit(points, rule, longest)
    assert orbit, "a part recurs whenever its group does"
    code = apgcode(orbit)
    kind = "ship" if orbit.moves else "oscillator" if orbit.period > 1 else "still"
    cells = None if code.startswith(("ov_p", "ov_q")) else min(map(len, orbit.phases))
    return Object(code, kind, _name(code, rule, orbit.period), orbit.period, cells)


def _name(code: str, rule: Rule, period: int) -> str | None:
    """Its name in Life, if the cells that its code spells also behave as they do there."""
    if code not in NAMES:
        return None
    ours, in_life = (find_orbit(decode(code).points(), each, period) for each in (rule, LIFE))
    if not ours or not in_life or (ours.dx, ours.dy) != (in_life.dx, in_life.dy):
        return None
    is_same = ours.period == in_life.period and all(
        map(np.array_equal, ours.phases, in_life.phases)
    )
    return NAMES[code] if is_same else None


def apgcode(orbit: Orbit) -> str:
    """The code by which Catagolue and LifeWiki know an object: `xs4_33` is the block.

    Of all the ways to spell it, one for each phase and for each orientation in which the rule works
    alike, it is the shortest, and of those the first in ASCII order.
    """
    rule = orbit.rule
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
