"""Replaying someone's moves."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from pipeline.base.notebook import Displayed
from pipeline.base.progress import stop_if_cancelled
from pipeline.hanoi.puzzles.solution import Placement, Step
from pipeline.hanoi.solve.solver import Puzzle, solve


class Written(NamedTuple):
    """A move in a list, with our numbers for discs and pegs. It may leave some of them out."""

    line: int | None
    disc: int | None
    from_peg: int | None
    to_peg: int | None
    off_disc: int | None = None  # A PDDL plan names the disc below, where there is one.
    onto_disc: int | None = None


@dataclass(frozen=True)
class Illegal:
    move: int  # Counted from 1.
    line: int | None
    reason: str


class Replay(NamedTuple):
    legal: int  # How many moves were made.
    reached: Placement
    illegal: Illegal | None

    def solves(self, puzzle: Puzzle) -> bool:
        return self.reached == puzzle.goal and not self.illegal


@dataclass(frozen=True)
class Verdict(Displayed):
    """The last four describe the position after the legal moves."""

    moves_given: int
    optimal_length: int | None
    first_illegal: Illegal | None
    solved: bool
    placement: str
    remaining: int | None  # None if the goal cannot be reached from there.
    best_next: Step | None


def judge(puzzle: Puzzle, moves: list[Written]) -> Verdict:
    played, best = replay(puzzle, moves), solve(puzzle)
    rest = best if played.reached == puzzle.start else solve(replace(puzzle, start=played.reached))
    return Verdict(
        moves_given=len(moves),
        optimal_length=best.length,
        first_illegal=played.illegal,
        solved=played.solves(puzzle),
        placement="".join(map(str, played.reached)),
        remaining=rest.length,
        best_next=next(rest.moves(), None),
    )


def replay(puzzle: Puzzle, moves: Iterable[Written], start: Placement | None = None) -> Replay:
    """Make the moves up to the first illegal one, from `start` or else the puzzle's own."""
    homes = list((start or puzzle.start)[::-1])  # Smallest first, so `index` finds a top disc.
    legal = 0
    for move in moves:
        if reason := _make(puzzle, homes, move):
            return Replay(legal, tuple(homes[::-1]), Illegal(legal + 1, move.line, reason))
        legal += 1
        if legal % 4096 == 0:
            stop_if_cancelled()
    return Replay(legal, tuple(homes[::-1]), None)


def _make(puzzle: Puzzle, homes: list[int], move: Written) -> str | None:
    """Make a move, or say why it is illegal."""
    _, named, a, b, off, onto = move
    if a is None or b is None:
        for disc in (named, off, onto):
            if disc is not None and not 1 <= disc <= len(homes):
                return f"there is no disc {disc}; they are 1 to {len(homes)}"
        a = homes[(named or 1) - 1] if a is None else a
        b = homes[(onto or 1) - 1] if b is None else b
    pegs = puzzle.variant.pegs
    for peg in (a, b):
        if not 1 <= peg <= pegs:
            return f"there is no peg {peg}; they are 1 to {pegs}"
    if a == b:
        return f"it goes from peg {a} to the same peg"
    if a not in homes:
        return f"peg {a} is empty"
    disc = homes.index(a) + 1
    if named not in (None, disc):
        return f"the top disc of peg {a} is disc {disc}, not disc {named}"
    if (a, b) not in puzzle.variant.moves:
        return f"{puzzle.variant.name} allows no move from peg {a} to peg {b}"
    if b in homes[:disc]:
        return f"disc {disc} would land on the smaller disc {homes.index(b) + 1} on peg {b}"
    if off is not None and (off <= disc or homes[off - 1] != a or a in homes[disc : off - 1]):
        return f"disc {disc} does not lie on disc {off}"
    if onto is not None and homes.index(b) + 1 != onto:
        return f"disc {onto} is not on top of peg {b}"
    homes[disc - 1] = b
    return None
