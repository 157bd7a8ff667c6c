"""A board's *address* is the id of its space and its number, as in `torus-4x4-b3s23:1234`."""

import os
import re

from pipeline.base.errors import PipelineError, excerpt
from pipeline.life.basins.space import Space
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.pattern import Pattern

_ADDRESS = re.compile(r"(?:torus|box)-\d+x\d+-[^\s/:]+:\S*")


def is_address(text: str) -> bool:
    """Whether it is meant as one. A file of that name comes first."""
    return bool(_ADDRESS.fullmatch(text)) and not os.path.lexists(text)


def pattern_at(address: str) -> Pattern:
    """The board, with the rule, world and stuck cells of its space.

    >>> pattern_at("torus-4x4-b3s23:19").cells.points().tolist()
    [[0, 0], [1, 0], [0, 1]]
    """
    name, _, digits = address.partition(":")
    space = Space.named(name)
    if not re.fullmatch(r"[0-9]{1,30}", digits):
        raise PipelineError(f"{name}: {excerpt(digits)} is not the number of a board")
    space.require_board(int(digits))
    return Pattern(
        address,
        Bitmap.from_points(space.points(int(digits))),
        f"{space.rule}:{space.world.suffix}",
        size=(space.width, space.height),
        stuck=space.stuck_text or "",
    )
