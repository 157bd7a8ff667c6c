"""Verdicts on answers, which share what is known of their puzzles."""

import gc
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from pipeline.base import progress
from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.results import Displayed
from pipeline.base.text import counted, printable
from pipeline.hanoi.grading.first_numbers import Clue, clue_in, first_numbers
from pipeline.hanoi.grading.reader import answers
from pipeline.hanoi.grading.reader.answers import Judged
from pipeline.hanoi.grading.reader.naming import FirstNumbers, Notation
from pipeline.hanoi.grading.referee import Referee, Replay
from pipeline.hanoi.grading.spellings import in_our_terms, moves_between
from pipeline.hanoi.grading.truth import Truth
from pipeline.hanoi.puzzles.definitions import named
from pipeline.hanoi.puzzles.puzzle import Problem, Puzzle
from pipeline.hanoi.puzzles.rules import Rules
from pipeline.hanoi.puzzles.solution import Step
from pipeline.hanoi.puzzles.states import Stacks, to_placement
from pipeline.hanoi.puzzles.variants import check_pegs
from pipeline.hanoi.solve import solver

MAX_STATES_FOR_WASTE = 1 << 32  # Finding the first wasted move takes several more searches.
_STATES_WORTH_FREEING = 100_000
_BYTES_FOR_DISTANCES = 20_000_000


class Setting(NamedTuple):
    """A problem as a record spells it. What is blank comes from the options or the puzzle."""

    variant: str = ""
    pegs: str = ""
    n: str = ""
    start: str = ""
    goal: str = ""


class StatesVisited(tuple[str, ...]):
    """The answer in a log of states."""


class Submission(NamedTuple):
    setting: Setting | PipelineError
    answer: Any = None  # An error stands for one that is not there.
    name: str = ""  # What messages call the answer.
    file: str = ""
    group: str = ""  # The answers of one group in one file number their pegs alike.


class IllegalMove(NamedTuple):
    """A move that the rules forbid, by its number from 1 and its line in the text."""

    move: int
    line: int | None
    reason: str


@dataclass(frozen=True)
class Verdict(Displayed):
    """The verdict on one answer. If there is none, `error` says why and `solved` is None.

    `remaining`, `placement` and `best_next` describe the position after the legal moves.
    """

    file: str = field(default="", compare=False)
    solved: bool | None = None
    legal_prefix: int | None = None  # How many moves come before the first illegal one.
    length: int | None = None
    optimum: int | None = None  # None if there is no solution.
    first_wasted: int | None = None  # The first legal move that does not bring the goal nearer.
    remaining: int | None = None  # None if the goal cannot be reached.
    error: str | None = None
    illegal: str | None = None  # Why the move after the legal prefix is illegal.
    illegal_line: int | None = None
    skipped: int | None = None  # How many moves were not made.
    reading: Notation | None = field(default=None, compare=False)
    n: int | None = None
    placement: str | None = None  # For a puzzle that is no move set, the stacks.
    best_next: Step | None = None

    @property
    def first_illegal(self) -> IllegalMove | None:
        move = (self.legal_prefix or 0) + 1
        return IllegalMove(move, self.illegal_line, self.illegal) if self.illegal else None


class _Marked(NamedTuple):
    verdict: Verdict
    clue: Clue | None = None  # What the answer says of the numbers of its group.


_Firsts = Mapping[tuple[str, str], FirstNumbers]  # For each file and group.


@dataclass(frozen=True)
class Marker:
    """It marks answers under one set of options.

    With `advises`, a note tells how each was read, and its verdict how it could go on.
    """

    rules: Rules
    told: Notation
    skip_illegal: bool = False
    advises: bool = False

    def mark(self, submissions: Sequence[Submission]) -> list[Verdict]:
        """A verdict on each submission. Whatever is wrong with one ends up in its `error`.

        An answer is read again if its group counts pegs or discs otherwise than it suggests.
        """
        marked = self._each(submissions, {})
        groups, clues = [(x.file, x.group) for x in submissions], [x.clue for x in marked]
        firsts = first_numbers(groups, clues, self.told)
        again = [k for k, clue in enumerate(clues) if clue and clue.suggested != firsts[groups[k]]]
        redone = self._each([submissions[place] for place in again], firsts)
        for place, each in zip(again, redone, strict=True):
            marked[place] = each
        return [each.verdict for each in marked]

    def problem(self, setting: Setting) -> Problem:
        return _Examiner(self, setting, searches=False).problem(setting)

    def _each(self, submissions: Sequence[Submission], firsts: _Firsts) -> list[_Marked]:
        marked: dict[int, _Marked] = {}
        with progress.task("grading", len(submissions)) as task:
            for places in _by_puzzle(submissions):
                alike = self._of_one_puzzle([submissions[place] for place in places], firsts)
                for place, each in zip(places, alike, strict=True):
                    marked[place] = each
                    task.advance()
        return [marked[place] for place in range(len(submissions))]

    def _of_one_puzzle(self, alike: list[Submission], firsts: _Firsts) -> Iterator[_Marked]:
        try:
            examiner = _Examiner(self, _setting_of(alike[0]), searches=len(alike) > 1)
        except PipelineError as error:
            yield from (_Marked(_refused(each, error)) for each in alike)
            return
        for each in alike:
            yield examiner.mark(each, firsts.get((each.file, each.group)))
        if examiner.truth.states > _STATES_WORTH_FREEING:
            del examiner
            gc.collect()  # Its caches refer to it, so it would linger.


def _by_puzzle(submissions: Sequence[Submission]) -> Iterator[list[int]]:
    """The places of each puzzle's answers, by goal, since one search serves all with one goal."""
    puzzles: dict[Hashable, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, each in enumerate(submissions):
        if isinstance(each.setting, Setting):
            puzzles[each.setting[:3]][each.setting.goal].append(place)
        else:
            yield [place]
    for goals in puzzles.values():
        yield list(chain.from_iterable(goals.values()))


def _setting_of(each: Submission) -> Setting:
    if isinstance(each.setting, PipelineError):
        raise each.setting
    return each.setting


def _refused(
    each: Submission, error: PipelineError, n: int | None = None, optimum: int | None = None
) -> Verdict:
    reason = printable(str(error.with_traceback(None)))
    return Verdict(each.file, optimum=optimum, error=reason, n=n)


class _Examiner:
    """It judges the answers to the problems of one puzzle."""

    def __init__(self, marker: Marker, setting: Setting, searches: bool) -> None:
        puzzle, told = _puzzle_of(setting, marker.rules), marker.told
        if len(told.peg_names or range(puzzle.pegs)) < puzzle.pegs:
            raise PipelineError(
                f"{option('peg_names')} needs a name for each of {puzzle.pegs} pegs"
            )
        self.truth = Truth(puzzle, searches, _BYTES_FOR_DISTANCES)
        self._marker, self._puzzle, self._told = marker, puzzle, told
        self._referee, self._grammar = Referee(puzzle), told.grammar(puzzle.n, puzzle.pegs)
        self._states = cache(lambda state: tuple(puzzle.parse(in_our_terms(state, puzzle, told))))
        self._with_own_end = cache(puzzle.problem)

    def problem(self, setting: Setting) -> Problem:
        start, goal = setting.start, setting.goal
        if start and goal:
            return Problem(self._puzzle, self._states(start)[0], self._states(goal))
        ends = (in_our_terms(end, self._puzzle, self._told) or None for end in (start, goal))
        return self._with_own_end(*ends)

    def mark(self, each: Submission, first: FirstNumbers | None) -> _Marked:
        """Without the `first` numbers of its group, an answer is read as it suggests itself."""
        puzzle, optimum, clue = self._puzzle, None, None
        try:
            problem = self.problem(_setting_of(each))
            optimum = self.truth.distance(problem.start, problem.goals)
            if isinstance(each.answer, PipelineError):
                raise each.answer
            if isinstance(each.answer, StatesVisited):
                judged = self._through(each.answer, problem.start)
            else:
                answer = answers.parse(each.answer, each.name, self._grammar, self._told)
                clue = clue_in(answer.used, puzzle.pegs, puzzle.n)
                first = first or clue.suggested
                judged = answers.judge(answer, problem, self._referee, self._told, first)
            return _Marked(self._verdict(each, problem, optimum, judged), clue)
        except PipelineError as error:
            return _Marked(_refused(each, error, puzzle.n, optimum), clue)

    def _through(self, visited: StatesVisited, start: Stacks) -> Judged:
        states = [in_our_terms(state, self._puzzle, self._told) for state in visited]
        moves = moves_between(start, states, self._puzzle)
        return Judged(moves, self._told, self._referee.position(start).replay(moves))

    def _verdict(
        self, each: Submission, problem: Problem, optimum: int | None, judged: Judged
    ) -> Verdict:
        truth, moves, played = self.truth, judged.moves, judged.played
        made: Sequence[int] = range(played.legal)  # The places of the moves that count.
        if played.illegal and self._marker.skip_illegal:
            made = played.path[0].allowed(moves)
            played = played.path[0].replay(moves[place] for place in made)
        remaining, wasted = truth.distance(played.path[-1].stacks, problem.goals), None
        is_in_reach = truth.recurses or truth.states <= MAX_STATES_FOR_WASTE
        if optimum is not None and remaining != optimum - len(made) and is_in_reach:
            wasted = made[_first_wasted(problem, played, optimum, truth)] + 1
        verdict = Verdict(
            file=each.file,
            solved=remaining == 0 and not played.illegal,
            legal_prefix=judged.played.legal,
            length=len(moves),
            optimum=optimum,
            first_wasted=wasted,
            remaining=remaining,
            illegal=judged.played.illegal,
            illegal_line=judged.illegal_line,
            skipped=len(moves) - len(made),
            reading=judged.reading,
            n=self._puzzle.n,
        )
        return _advised(verdict, each.name, problem, judged) if self._marker.advises else verdict


def _puzzle_of(setting: Setting, rules: Rules) -> Puzzle:
    """The `rules` hold unless the setting names another variant or number of pegs."""
    if not setting.n:
        raise PipelineError(f"it has no `n`; give {option('n')} or {option('problems')}")
    n, name = _whole(setting.n, "n"), (setting.variant or rules.name).lower()
    pegs = _whole(setting.pegs, "pegs") if setting.pegs else rules.pegs
    if (name, pegs) != (rules.name, rules.pegs):
        check_pegs(pegs)
        rules = named(name, pegs)
    return Puzzle(rules, n)


def _first_wasted(problem: Problem, played: Replay, optimum: int, truth: Truth) -> int:
    """Its place among legal moves, by bisection: no later move makes up for a wasted one."""

    def has_wasted(moves: int) -> bool:
        return truth.distance(played.path[moves].stacks, problem.goals) != optimum - moves

    return bisect_left(range(1, min(played.legal, optimum + 1)), True, key=has_wasted)


def _advised(verdict: Verdict, name: str, problem: Problem, judged: Judged) -> Verdict:
    """Tell how the answer was read, and add the position it reaches and the best move there."""
    reached, illegal = judged.played.path[-1].stacks, judged.played.illegal
    note = f"{name}: read {counted(len(judged.moves), 'move')}{judged.where()}"
    note += f", with {how}" if (how := judged.reading.as_options(option)) else ""
    pegs, (start, goal) = to_placement(reached), problem.placements
    if len(set(pegs)) == len(set(goal)) == 1 and not illegal and pegs not in (goal, start):
        peg = pegs[0]
        note += f"; the tower ends on peg {peg}; if that is the goal, say {option('goal', peg)}"
    if not judged.played.legal and "not disc" in (illegal or ""):
        note += f"; if disc 1 is the largest, say {option('disc_numbers', 'n..1')}"
    progress.notices.info(note)
    rest = solver.solve(Problem(problem.puzzle, reached, problem.goals))
    return replace(
        verdict, placement=problem.puzzle.spell(reached), best_next=next(rest.moves(), None)
    )


def _whole(value: str, name: str) -> int:
    if not (value.isdecimal() and len(value) < 10):
        raise PipelineError(f"`{name}` must be a whole number, not {excerpt(value)}")
    return int(value)
