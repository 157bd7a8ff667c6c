"""Random patterns that a seed decides."""

import hashlib
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from pipeline.base.arguments import option
from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError
from pipeline.base.limits import require_memory
from pipeline.base.validation import parse_choice
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.pattern import Pattern, require_room

# Applied in turn, each transform doubles a group of symmetries. `np.flip` is the half turn.
SYMMETRIES: dict[str, tuple[Callable[[Ints], Ints], ...]] = {
    "C1": (),
    "C2": (np.flip,),
    "C4": (np.flip, np.rot90),
    "D2": (np.fliplr,),
    "D4": (np.flip, np.fliplr),
    "D8": (np.flip, np.fliplr, np.rot90),
}


def soup(width: int, height: int, seed: int, density: float, symmetry: str = "C1") -> Pattern:
    """A random pattern that is the same everywhere and in every release.

    SHAKE-128 of the seed in decimal gives a little-endian 32-bit number for each cell in reading
    order. The cell lives if that is below density × 2^32. Cells that the symmetry maps onto each
    other all take the number of the first of them, so the soup keeps its size and density.
    """
    name = f"a {width}x{height} soup"
    require_room(int(width * height * density), name)
    bytes_per_cell = 6 if symmetry == "C1" else 32
    require_memory(bytes_per_cell * width * height, name, f"use a smaller {option('soup')}")
    draws = np.frombuffer(hashlib.shake_128(b"%d" % seed).digest(4 * width * height), "<u4")
    picture = draws < int(density * 2**32)
    if symmetry != "C1":
        picture = picture[_first_images(width, height, parse_symmetry(symmetry, width, height))]
    return Pattern(name, Bitmap.from_picture(picture.reshape(height, width)), size=(width, height))


def parse_symmetry(given: str, width: int, height: int) -> str:
    """The name of a symmetry that a soup of this size can have."""
    symmetry = parse_choice(given, "symmetry", SYMMETRIES)
    if np.rot90 in SYMMETRIES[symmetry] and width != height:
        raise PipelineError(
            f"{option('symmetry', symmetry)} needs a square {option('soup')}, not {width}x{height}"
        )
    return symmetry


@lru_cache(maxsize=len(SYMMETRIES))
def _first_images(width: int, height: int, symmetry: str) -> Ints:
    """For each cell, the first in reading order of those that the symmetry maps it onto."""
    first: Ints = np.arange(width * height).reshape(height, width)
    for transform in SYMMETRIES[symmetry]:
        first = np.minimum(first, transform(first))
    return first
