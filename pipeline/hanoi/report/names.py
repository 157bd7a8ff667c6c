"""What the report calls move sets and puzzles, in everyday words."""

from pipeline.base.text import listed
from pipeline.hanoi.puzzles.variants import Variant, from_name, is_move_set

_MOVES = {
    "classic": "from any peg to any other",
    "linear": "only to a neighbouring peg",
    "star": "only to or from peg 1",
}
_TITLES = {
    "london": "the Tower of London",
    "oxford": "the Tower of Oxford",
    "stanford": "the Tower of Stanford",
    "magnetic": "the Magnetic Tower of Hanoi",
    "bottleneck": "the Bottleneck Tower of Hanoi",
    "rainbow": "the Rainbow Tower of Hanoi",
    "double": "the Double Tower of Hanoi",
}


def ways_of(variant: Variant) -> str:
    """Where a disc may go.

    >>> ways_of(from_name("moves-12-21-23", 3))
    'only 1↔2 and 2→3'
    """
    if variant.name == "cyclic":
        return f"only round the circle {'→'.join(map(str, [*range(1, variant.pegs + 1), 1]))}"
    if variant.name in _MOVES:
        return _MOVES[variant.name]
    moves = variant.moves
    both = [f"{a}↔{b}" for a, b in sorted(moves) if a < b and (b, a) in moves]
    one_way = [f"{a}→{b}" for a, b in sorted(moves) if (b, a) not in moves]
    return f"only {listed(both + one_way)}"


def title_of(puzzle: str) -> str:
    """The title of a puzzle that is no move set, as it stands within a sentence."""
    return _TITLES.get(puzzle, f"the puzzle {puzzle}")


def setting_of(name: str, pegs: int) -> str:
    """The opening of a sentence about a move set or a puzzle.

    >>> setting_of("star", 4), setting_of("london", 3)
    ('On 4 pegs, with moves only to or from peg 1', 'In the Tower of London on 3 pegs')
    """
    if name == "classic":
        return f"On {pegs} pegs, under the classic rule"
    if is_move_set(name):
        return f"On {pegs} pegs, with moves {ways_of(from_name(name, pegs))}"
    return f"In {title_of(name)} on {pegs} pegs"
