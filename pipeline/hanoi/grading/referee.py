"""Replaying someone's moves."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from pipeline.base.notebook import Displayed
from pipeline.base.progress import stop_if_cancelled
from pipeline.hanoi.puzzles.puzzle import Problem, Puzzle
from pipeline.hanoi.puzzles.solution import Step
from pipeline.hanoi.puzzles.states import Stacks
from pipeline.hanoi.solve.solver import solve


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
    reached: Stacks
    illegal: Illegal | None

    def solves(self, problem: Problem) -> bool:
        return self.reached in problem.goals and not self.illegal


@dataclass(frozen=True)
class Verdict(Displayed):
    """The last four describe the position after the legal moves."""

    moves_given: int
    optimal_length: int | None
    first_illegal: Illegal | None
    solved: bool
    placement: str  # For a puzzle that is no move set, the stacks.
    remaining: int | None  # None if the goal cannot be reached from there.
    best_next: Step | None


def judge(problem: Problem, moves: list[Written]) -> Verdict:
    played, best = replay(problem, moves), solve(problem)
    rest = (
        best if played.reached == problem.start else solve(replace(problem, start=played.reached))
    )
    return Verdict(
        moves_given=len(moves),
        optimal_length=best.length,
        first_illegal=played.illegal,
        solved=played.solves(problem),
        placement=problem.puzzle.spell(played.reached),
        remaining=rest.length,
        best_next=next(rest.moves(), None),
    )


def replay(problem: Problem, moves: Iterable[Written], start: Stacks | None = None) -> Replay:
    """Make the moves up to the first illegal one, from `start` or else the problem's own."""
    stacks, legal = start or problem.start, 0
    for move in moves:
        if isinstance(made := _make(problem.puzzle, stacks, move), str):
            return Replay(legal, stacks, Illegal(legal + 1, move.line, made))
        stacks, legal = made, legal + 1
        if legal % 4096 == 0:
            stop_if_cancelled()
    return Replay(legal, stacks, None)


def _make(puzzle: Puzzle, stacks: Stacks, move: Written) -> Stacks | str:
    """The state after a move, or why it is illegal."""
    _, named, a, b, off, onto = move
    if a is None or b is None:
        for disc in (named, off, onto):
            if disc is not None and not 1 <= disc <= puzzle.n:
                return f"there is no disc {disc}; they are 1 to {puzzle.n}"
        sources = _homes(stacks, named or 1) if a is None else [a]
        targets = _homes(stacks, onto or 1) if b is None else [b]
        if len(ways := [(x, y) for x in sources for y in targets if x != y]) > 1:
            return "copies of a disc are on several pegs, and it does not say which it means"
        a, b = ways[0] if ways else (sources[0], targets[0])
    if reason := puzzle.why_illegal(stacks, a, b, named):
        return reason
    if off is not None and [abs(disc) for disc in stacks[a - 1][-2:-1]] != [off]:
        return f"disc {abs(stacks[a - 1][-1])} does not lie on disc {off}"
    if onto is not None and [abs(disc) for disc in stacks[b - 1][-1:]] != [onto]:
        return f"disc {onto} is not on top of peg {b}"
    return puzzle.after(stacks, a, b)


def _homes(stacks: Stacks, size: int) -> list[int]:
    """The pegs that have such a disc on top, or else the first that has one at all."""
    holding = [peg for peg, stack in enumerate(stacks, 1) if size in map(abs, stack)]
    return [peg for peg in holding if abs(stacks[peg - 1][-1]) == size] or holding[:1]
