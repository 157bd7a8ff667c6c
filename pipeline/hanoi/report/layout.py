"""Where to draw the pegs and the states of a puzzle so that its symmetry shows."""

from itertools import combinations, permutations

import numpy as np

from pipeline.base.arrays import Floats
from pipeline.hanoi.puzzles.variants import Variant

_MOST_PEGS_REORDERED = 6  # More stay in their order around the polygon.


def polygon(corners: int) -> Floats:
    """Corners on the unit circle, clockwise from the bottom left, with a level base."""
    angles = -np.pi / 2 - np.pi / corners - 2 * np.pi * np.arange(corners) / corners
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def peg_places(variant: Variant) -> Floats:
    """Pegs on a regular polygon, perhaps with one in the middle, arranged so that as many of its
    turns and reflections as possible are symmetries of the move set."""
    pegs = variant.pegs
    if pegs <= 3:
        return polygon(pegs)
    symmetries = {tuple(renaming) for renaming in variant.symmetries.tolist()}

    def shown(ring: tuple[int, ...]) -> int:
        turns = [way[i:] + way[:i] for way in (ring, ring[::-1]) for i in range(len(ring))]
        moved = [dict(zip(ring, turn, strict=True)) for turn in turns]
        return sum(tuple(to.get(peg, peg) for peg in range(pegs)) in symmetries for to in moved)

    rings = permutations if pegs <= _MOST_PEGS_REORDERED else combinations
    ring = max([*rings(range(pegs), pegs), *rings(range(pegs), pegs - 1)], key=shown)
    places = np.zeros((pegs, 2))
    places[list(ring)] = polygon(len(ring))
    return places


def state_places(variant: Variant, n: int) -> Floats:
    """A small copy of the layout for n - 1 discs at each peg of the largest disc.

    Each copy is mirrored in the line through its peg, which on three pegs brings the two ends of
    every move together and gives the Sierpiński triangle.
    """
    pegs = peg_places(variant)
    sides = int(pegs.any(axis=1).sum())
    touching = 1 / (2 + 2 * np.cos(2 * np.pi * np.arange(1, sides // 4 + 1) / sides).sum())
    scale = 0.5 if variant.pegs <= 3 else 0.82 * touching
    if sides < variant.pegs:  # Leave room for the copy in the middle.
        scale = min(scale, 0.34)
    mirrors = [2 * np.outer(peg, peg) - np.eye(2) if peg.any() else np.eye(2) for peg in pegs]
    places = np.zeros((1, 2))
    for _ in range(n):
        places = np.concatenate(
            [p + scale * places @ m for p, m in zip(pegs, mirrors, strict=True)]
        )
    return places.round(12)
