"""What a line can say."""

from enum import Enum
from typing import NamedTuple


class Mention(NamedTuple):
    """A move in its writer's own terms. It may leave out the disc, or the peg that it leaves."""

    disc: int | None
    source: str | None
    target: str


class LineKind(Enum):
    BLANK = "blank"
    MOVES = "moves"
    ASIDE = "aside"  # Moves that a sentence or a comment mentions.
    BROKEN = "broken"  # It is meant as a move, and cannot be read.
    STATE = "state"  # Where the discs are, or a step's number.
    PROSE = "prose"


class Reading(NamedTuple):
    kind: LineKind
    moves: tuple[Mention, ...] = ()
    bracketed: bool = False  # As in `[disc, from, to]`.
    further: tuple[Mention, ...] = ()  # Asides in what the line goes on to say.


class Surroundings(NamedTuple):
    discs: int
    pegs: int
    names: frozenset[str]  # The words that name a peg even with no arrow or verb beside them.
