"""What the puzzle's structure can tell the diameter search."""

import numpy as np

from pipeline.graph.metrics.hints import Hints
from pipeline.hanoi.puzzles.states import renamed
from pipeline.hanoi.puzzles.variants import Variant


def hints_for(variant: Variant, n: int) -> Hints:
    """Group states by the largest disc's peg, and name the symmetries that renaming pegs gives."""
    pegs = variant.pegs
    if pegs == 3:  # Few arcs join the groups, which settles the bounds with no need of symmetry.
        return Hints(groups=np.repeat(np.arange(pegs, dtype=np.int8), pegs ** (n - 1)))
    return Hints(symmetries=[renamed(renaming, n) for renaming in generators(variant)])


def generators(variant: Variant) -> list[list[int]]:
    """A few symmetries whose products are all of them: Sims's chain of stabilisers."""
    chosen: list[list[int]] = []
    for peg in reversed(range(variant.pegs)):
        keeping = variant.symmetries[(variant.symmetries[:, :peg] == np.arange(peg)).all(axis=1)]
        orbit = {peg}
        for image, row in zip(*np.unique(keeping[:, peg], return_index=True), strict=True):
            if image not in orbit:
                chosen.append(keeping[row].tolist())
                for _ in range(variant.pegs):
                    orbit |= {renaming[member] for renaming in chosen for member in orbit}
    return chosen
