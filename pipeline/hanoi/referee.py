"""Replaying someone's moves."""

from dataclasses import dataclass, replace

from pipeline.hanoi.move_list import Written
from pipeline.hanoi.solution import Step
from pipeline.hanoi.solver import Puzzle, solve


@dataclass(frozen=True)
class Illegal:
    move: int  # Counted from 1.
    line: int | None
    reason: str


@dataclass(frozen=True)
class Verdict:
    """The last four describe the position after the legal moves."""

    moves_given: int
    optimal_length: int | None
    first_illegal: Illegal | None
    solved: bool
    placement: str
    remaining: int | None  # None if the goal cannot be reached from there.
    best_next: Step | None


def judge(puzzle: Puzzle, moves: list[Written]) -> Verdict:
    homes = list(puzzle.start[::-1])  # Smallest disc first, so `index` finds a peg's top disc.
    illegal = None
    for number, move in enumerate(moves, 1):
        if reason := _objection(puzzle, homes, move):
            illegal = Illegal(number, move.line, reason)
            break
        homes[homes.index(move.from_peg)] = move.to_peg
    reached = tuple(homes[::-1])
    whole = solve(puzzle)
    rest = whole if reached == puzzle.start else solve(replace(puzzle, start=reached))
    return Verdict(
        moves_given=len(moves),
        optimal_length=whole.length,
        first_illegal=illegal,
        solved=reached == puzzle.goal and not illegal,
        placement="".join(map(str, reached)),
        remaining=rest.length,
        best_next=next(rest.moves(), None),
    )


def _objection(puzzle: Puzzle, homes: list[int], move: Written) -> str | None:
    """Why a move is illegal, if it is."""
    _, named, a, b = move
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
    return None
