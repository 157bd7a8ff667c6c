"""A puzzle whose moves come from a user's function."""

import ast
import dataclasses
import itertools
import operator
import traceback
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError, excerpt, fault, in_file, reason_of
from pipeline.base.text import printable
from pipeline.base.yaml_file import YamlFile
from pipeline.graph.puzzles.permutations import cost_of
from pipeline.graph.puzzles.search import Arcs

MAX_MOVES = 1_000_000  # One state may have so many.

FAULTS = (Exception, SystemExit)  # A user's code may raise any of these.


@dataclasses.dataclass(frozen=True)
class Functions:
    name: str
    start: Hashable
    goal: Callable[[Any], object] | None
    moves: Callable[[Any], Iterable[Any]]


def parse(file: YamlFile, goal: Any) -> Functions:
    """A `goal` takes the place of the file's own. As text, it may spell any state."""
    start, own = file.data["start"], file.data.get("goal")
    with in_file(file.name):
        _require_state(start)
        if isinstance(goal, str | int | list):  # A shell or a study gives no other types.
            goal = _spelled(str(goal))
        elif (goal := own if goal is None else goal) is not None and not callable(goal):
            _require_state(wanted := frozenset(goal) if isinstance(goal, set) else goal)
            goal = partial(operator.eq, wanted)
    return Functions(file.name, start, goal, file.data["moves"])


def _spelled(text: str) -> Callable[[Any], bool]:
    """The test for a state that is written so, or equals this Python literal."""

    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value

    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if not isinstance(value := frozen(ast.literal_eval(text.strip())), dict):
            return (value, text).__contains__
    return lambda state: label_of(state) == text


def label_of(state: Any) -> str:
    """A state as it is written in the tables, the same in every run.

    >>> label_of("ab"), label_of((1, frozenset("ba")))
    ('ab', "(1, {'a', 'b'})")
    """
    return printable(state if isinstance(state, str) and state else _written(state))


def _written(value: Any) -> str:
    if "frozenset(" not in (text := repr(value)):
        return text
    if isinstance(value, frozenset):
        return "{" + ", ".join(sorted(map(_written, value))) + "}"
    parts = value if isinstance(value, tuple) else ()
    if dataclasses.is_dataclass(value):
        parts = tuple(getattr(value, field.name) for field in dataclasses.fields(value))
    for part in parts:
        text = text.replace(repr(part), _written(part), 1)
    return text


def blamed(name: str, error: BaseException, when: str = "") -> PipelineError:
    """An error in a user's code as one message, with the last line that ran in their file."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    theirs = [frame for frame in frames if frame.filename != __file__]
    lines = [frame.lineno for frame in theirs if frame.filename == theirs[0].filename]
    reason = reason_of(error) if isinstance(error, Exception) else "it ends the program"
    place = (theirs[0].filename, lines[-1]) if theirs else (name, None)
    return fault(*place, reason.removesuffix(": ") + when)


class Called:
    """A `StateSet` whose states are Python's values."""

    spare_bytes = 100

    def __init__(self, puzzle: Functions, keep_arcs: bool) -> None:
        self._puzzle, self._keep_arcs = puzzle, keep_arcs
        self._states, self._numbers = [puzzle.start], {puzzle.start: 0}
        self._names = defaultdict[Any, int](itertools.count().__next__)
        self._degrees, self._move, self._dst = array("i"), array("i"), array("i")
        self._priced, self._costs = array("q"), array("d")  # These are the arcs that have a cost.
        self._goals: list[int] = []
        self.count, self.expanded, self.ends, self.arc_count = 1, 0, [1], 0
        self._test(range(1))

    def expand(self, most: int, until: float) -> None:
        states, number_of, names = self._states, self._numbers.setdefault, self._names
        moves, keep_arcs = self._puzzle.moves, self._keep_arcs
        add_move, add_dst, count = self._move.append, self._dst.append, self.count
        while self.expanded < count <= most and monotonic() < until:
            state, move = states[self.expanded], None
            try:
                if len(found := list(itertools.islice(moves(state), MAX_MOVES + 1))) > MAX_MOVES:
                    raise PipelineError(f"`moves` gives more than {MAX_MOVES:,} moves")
                for move in found:
                    if type(move) is not tuple or len(move) != 2:
                        self._note_cost(move)
                    if (number := number_of(move[1], count)) == count:
                        states.append(move[1])
                        count += 1
                    if keep_arcs:
                        add_move(names[move[0]])
                        add_dst(number)
            except FAULTS as error:
                raise self._fault(error, state, move) from error
            self._degrees.append(len(found))
            self.expanded += 1
            if self.expanded == self.ends[-1]:
                self.ends.append(count)
        self._test(range(self.count, count))
        self.count, self.arc_count = count, len(self._dst)

    def _note_cost(self, move: Any) -> None:
        if not isinstance(move, tuple | list) or len(move) not in (2, 3):
            wanted = "(name, state) or (name, state, cost)"
            raise PipelineError(f"`moves` must give {wanted}, not {_shown(move)}")
        if len(move) == 3 and self._keep_arcs:
            self._costs.append(cost_of(move[2]))
            self._priced.append(len(self._dst))

    def _fault(self, error: BaseException, state: Any, move: Any) -> PipelineError:
        """A fault in what the function gave is put at its first line."""
        if isinstance(error, TypeError) and move is not None:
            error = _unhashable(move[1]) or _unhashable(move[0], "name") or error
        if not isinstance(error, PipelineError):
            return blamed(self._puzzle.name, error, _at(state))
        code = getattr(self._puzzle.moves, "__code__", None)
        file, line = (code.co_filename, code.co_firstlineno) if code else (self._puzzle.name, None)
        return fault(file, line, f"{error}{_at(state)}")

    def _test(self, numbers: range) -> None:
        if not (is_goal := self._puzzle.goal):
            return
        try:
            for number in numbers:
                if is_goal(self._states[number]):
                    self._goals.append(number)
        except FAULTS as error:
            raise blamed(self._puzzle.name, error, _at(self._states[number])) from error

    def goals(self) -> Ints:
        return np.array(self._goals, np.int64)

    def labels(self) -> list[str]:
        try:
            labels = list(map(label_of, self._states))
        except FAULTS as error:
            raise blamed(self._puzzle.name, error, ", while a state is written") from error
        if len(set(labels)) < len(labels):
            twice = excerpt(Counter(labels).most_common(1)[0][0])
            raise fault(self._puzzle.name, None, f"two different states are both written {twice}")
        return labels

    def arcs(self) -> Arcs:
        src = np.repeat(np.arange(len(self._degrees), dtype=np.int32), self._degrees)
        costs = np.ones(self.arc_count)
        costs[np.array(self._priced)] = self._costs
        move, dst, names = np.array(self._move), np.array(self._dst), map(label_of, self._names)
        return Arcs(src, move, dst, costs if self._costs else None, list(names))

    def symmetries(self) -> list[Ints]:
        return []


def _unhashable(value: Any, what: str = "state") -> PipelineError | None:
    try:
        hash(value)
    except TypeError:
        advice = "use tuples for lists, and frozensets for sets"
        return PipelineError(f"the {what} {_shown(value)} is not hashable; {advice}")
    return None


def _require_state(state: Any) -> None:
    if error := _unhashable(state):
        raise error
    kind: Any = type(state)
    if state is not None and kind.__hash__ is object.__hash__:
        raise PipelineError(f"no two of {kind.__name__} are equal; make states a frozen dataclass")


def _at(state: Any) -> str:
    return f" (at the state {_shown(state)})"


def _shown(value: Any) -> str:
    try:
        text = _written(value)
    except Exception:  # A huge integer cannot be written, and a user's `__repr__` may fail.
        return f"of class {type(value).__name__}"
    return text if len(text) <= 200 else excerpt(text, 200)
