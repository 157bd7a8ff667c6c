"""Joining the passages of a text into lists of moves, by trying which go on from which."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from pipeline.hanoi.grading import move_list, naming
from pipeline.hanoi.grading.move_list import MoveLine, MovePassage
from pipeline.hanoi.grading.naming import Naming
from pipeline.hanoi.grading.referee import Replay, Written, replay
from pipeline.hanoi.puzzles.puzzle import Problem

_LOOKAHEAD = 64  # Moves that are tried to tell a new list from the next part of one.


@dataclass
class Candidate:
    """Lines that form one list, and what comes of playing it."""

    lines: list[MoveLine]
    naming: Naming | None = None  # None if no reading fits its names.
    moves: list[Written] = field(default_factory=list)
    played: Replay | None = None
    solves: bool = False

    @property
    def span(self) -> tuple[int, int]:
        return self.lines[0].number or 0, self.lines[-1].number or 0

    @property
    def length(self) -> int:
        return sum(len(line.reading.moves) for line in self.lines)


@dataclass(frozen=True)
class Lister:
    problem: Problem
    peg_names: Sequence[str] | None

    def played(self, lines: list[MoveLine]) -> Candidate:
        found = naming.best_naming(self.problem, lines, self.peg_names)
        if not found:
            return Candidate(lines)
        moves = list(found.moves(lines))
        played = replay(self.problem, moves)
        return Candidate(lines, found, moves, played, played.solves(self.problem))

    def lists(self, lines: list[MoveLine], with_asides: bool) -> list[Candidate]:
        """Passages in one notation are joined where the later one goes on from the earlier."""
        styles = defaultdict(list)
        for passage in move_list.passages(lines, with_asides):
            styles[_style(passage)].append(passage)
        found = [self.played(joined) for each in styles.values() for joined in self._join(each)]
        return sorted(found, key=lambda each: each.span[1])

    def _join(self, passages: list[MovePassage]) -> Iterator[list[MoveLine]]:
        current = list(passages[0].lines)
        state = self.played(current) if len(passages) > 1 else None
        for place, passage in enumerate(passages[1:], 1):
            assert state
            later = (each.lines for each in islice(passages, place, place + _LOOKAHEAD))
            ahead = list(islice(chain.from_iterable(later), _LOOKAHEAD))
            if self._starts_again(state, current[-1], passage, ahead):
                yield current
                current = list(passage.lines)
                state = self.played(current)
            else:
                current += passage.lines
                state = self._extended(state, current, passage)
        yield current

    def _extended(self, state: Candidate, whole: list[MoveLine], passage: MovePassage) -> Candidate:
        """The state after one more passage. Only a short list is read again from its start."""
        played, names = state.played, naming.names_in(passage.mentions).keys()
        if len(whole) <= _LOOKAHEAD:
            return self.played(whole)
        if not played or played.illegal or not state.naming or names - state.naming.pegs.keys():
            return state
        onward = replay(self.problem, state.naming.moves(passage.lines), played.reached)
        return Candidate(whole, state.naming, played=onward, solves=onward.solves(self.problem))

    def _starts_again(
        self, state: Candidate, last: MoveLine, passage: MovePassage, ahead: list[MoveLine]
    ) -> bool:
        first = passage.lines[0]
        if first.step is not None and last.step is not None and first.step == last.step + 1:
            return False
        fresh = self.played(ahead)
        if not fresh.played or not state.played or not state.naming:
            return state.solves or not state.played
        onward = 0
        if not state.played.illegal:
            names = naming.names_in(move for line in ahead for move in line.reading.moves)
            fits = names.keys() <= state.naming.pegs.keys()
            reading = state.naming if fits or not fresh.naming else fresh.naming
            if fits or not (reading.reorder or state.naming.reorder):
                onward = replay(self.problem, reading.moves(ahead), state.played.reached).legal
        if state.solves:
            return fresh.played.legal >= max(onward, passage.after_comment)
        if fresh.played.legal <= onward and onward:
            return False
        opens_list = bool(re.search(r"\[\s*[\[({]", first.text))
        whole = self.played(passage.lines[:_LOOKAHEAD]).solves
        as_long = len(ahead) >= min(len(state.lines), _LOOKAHEAD)
        if whole or (fresh.played.legal >= 3 and as_long):
            return True
        return bool(fresh.played.legal) and (
            opens_list or (first.step == 1 and len(passage.lines) > 1)
        )


def _style(passage: MovePassage) -> tuple[bool, str]:
    """Whether the moves are `[disc, from, to]`, and what kind of names they give the pegs."""
    names = naming.names_in(islice(passage.mentions, _LOOKAHEAD))
    first, bracketed = next(iter(names), "1"), passage.lines[0].reading.bracketed
    if first.isdecimal():
        return bracketed, "digit"
    return bracketed, "letter" if len(first) == 1 else "word"
