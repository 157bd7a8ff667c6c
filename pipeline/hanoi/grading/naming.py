"""What a move list's names for pegs and numbers for discs stand for."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations, product

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.hanoi.grading.move_list import MoveLine
from pipeline.hanoi.grading.readings import Mention
from pipeline.hanoi.grading.referee import Written, replay
from pipeline.hanoi.grading.tidying import tidy
from pipeline.hanoi.grading.vocabulary import peg_name
from pipeline.hanoi.puzzles.puzzle import Problem
from pipeline.hanoi.puzzles.states import to_placement

_SOURCE = ("source", "src", "start", "origin", "initial", "beg", "begin", "init", "orig")
_SPARE = (
    *("aux", "auxiliary", "auxillary", "spare", "helper", "help", "temp", "tmp", "temporary"),
    *("via", "buffer", "intermediate", "extra", "using", "other", "middle", "mid"),
)
_GOAL = ("target", "destination", "dest", "dst", "des", "goal", "end", "final", "finish", "tgt")
_LEFT, _RIGHT = ("left", "leftmost"), ("right", "rightmost")
_MIDDLE = ("middle", "mid", "center", "centre", "central")
_SEQUENCES = ["first second third fourth fifth", "one two three four five", "i ii iii iv v"]
KNOWN_NAMES = frozenset(
    (*_SOURCE, *_SPARE, *_GOAL, *_LEFT, *_MIDDLE, *_RIGHT, *" ".join(_SEQUENCES).split())
) - {"using", "other"}

_MOST_ORDERS = 720
_MARGIN = 3  # How many more legal moves an unusual reading must give, unless it solves the puzzle.


@dataclass(frozen=True)
class Naming:
    """One way to read a list."""

    pegs: dict[str, int]
    disc: Callable[[int], int | None] = int
    remarks: tuple[str, ...] = ()
    reorder: Callable[[Mention], Mention] | None = None

    def moves(self, lines: Iterable[MoveLine]) -> Iterator[Written]:
        for line in lines:
            for move in line.reading.moves:
                disc, a, b = self.reorder(move) if self.reorder else move
                (from_peg, off), (to_peg, onto) = self._place(a), self._place(b)
                number = None if disc is None else self.disc(disc)
                yield Written(line.number, number, from_peg, to_peg, off, onto)

    def _place(self, name: str | None) -> tuple[int | None, int | None]:
        """A peg, or else the disc that a PDDL plan names in its stead."""
        if name in self.pegs:
            return self.pegs[name], None
        return None, None if name is None else self.disc(int(name.removeprefix("§")))


def parse_names(given: str | Iterable[str], pegs: int) -> list[str]:
    """The names that the user gives for the pegs, spelled as they are in a line that was read."""
    words = given.split(",") if isinstance(given, str) else given
    names = [peg_name(tidy(word)) for word in words]
    if len(names) != pegs or len(set(names)) != pegs or None in names:
        raise PipelineError(
            f"{option('peg_names')} needs {pegs} different words, one for each peg, as in A,B,C"
        )
    return [name for name in names if name]


def names_in(moves: Iterable[Mention]) -> Counter[str]:
    ends = Counter(name for move in moves for name in move[1:])
    return Counter({name: n for name, n in ends.items() if name and not name.startswith("§")})


def best_naming(
    problem: Problem, lines: Sequence[MoveLine], given: Sequence[str] | None
) -> Naming | None:
    """The first reading that solves the puzzle, or else the usual one. None if none fits."""
    moves = [move for line in lines for move in line.reading.moves]
    best, best_score = None, (-_MARGIN, [False])
    for naming, is_usual in _namings(problem, moves, given):
        played = replay(problem, naming.moves(lines))
        if played.solves(problem):
            return naming
        reached = to_placement(played.reached)
        at_goal = [a == b for a, b in zip(reached, problem.placements[1], strict=True)]
        score = (played.legal, at_goal) if is_usual else (played.legal - _MARGIN + 1, [])
        if score > best_score:
            best, best_score = naming, score
    return best


def _namings(
    problem: Problem, moves: list[Mention], given: Sequence[str] | None
) -> Iterator[tuple[Naming, bool]]:
    """Every reading that fits, the likeliest first, and whether it is a usual one."""
    distinct = set(moves)
    orders: list[tuple[Callable[[Mention], Mention] | None, str]] = [(None, "")]
    numeric = all(_is_number(name) for name in names_in(distinct))
    if numeric and all(move.source and "§" not in move.source + move.target for move in distinct):
        if all(move.disc is not None for move in distinct):
            orders.append((_disc_last, "each move is from, to, disc"))
        elif all(move.disc is None for move in distinct) and len(moves) >= 7:
            orders.append((_disc_then_peg, "each move is a disc and its new peg"))
    for reorder, order in orders:
        read = {reorder(move) for move in distinct} if reorder else distinct
        pegs = list(_peg_readings(problem, set(names_in(read)), given))
        discs = list(_disc_readings(problem.puzzle.n, read, moves))
        for (disc, numbering, usual), (names, note) in product(discs, pegs):
            remarks = tuple(remark for remark in (order, note, numbering) if remark)
            yield Naming(names, disc, remarks, reorder), usual and not reorder


def _is_number(name: str) -> bool:
    return name.isdecimal() and len(name) < 10


def _disc_last(move: Mention) -> Mention:
    return Mention(int(move.target), str(move.disc), move.source or "")


def _disc_then_peg(move: Mention) -> Mention:
    return Mention(int(move.source or 0), None, move.target)


def _disc_readings(
    n: int, distinct: set[Mention], moves: list[Mention]
) -> Iterator[tuple[Callable[[int], int | None], str, bool]]:
    numbers = {move.disc for move in distinct} - {None}
    first = 0 if 0 in numbers and n not in numbers else 1
    yield (lambda disc: disc + 1 - first), "" if first else "discs count from 0", True
    if numbers:
        yield (lambda disc: n - disc + first), f"disc {first} is the largest", False
    counting = all(move.disc == k and move.source for k, move in enumerate(moves, first))
    if counting and len(moves) > 2:
        yield (lambda disc: None), "the numbers count the moves", True


def _peg_readings(
    problem: Problem, names: set[str], given: Sequence[str] | None
) -> Iterator[tuple[dict[str, int], str]]:
    """Each numbering of the names that fits, with a remark unless it is our own."""
    pegs = problem.puzzle.pegs
    if given:
        if names <= set(given):
            yield {name: peg for peg, name in enumerate(given, 1)}, ""
        return
    letters = dict(zip("abcdefghi", range(1, 10), strict=True))
    if all(_is_number(name) or name in letters for name in names):
        ours = {name: letters.get(name) or int(name) for name in names}
        digits = all(_is_number(name) for name in names)
        from_zero = {name: peg + 1 for name, peg in ours.items()}
        if digits and "0" in names:
            yield from_zero, "pegs count from 0"
        if "0" not in names or str(pegs) in names or not digits:
            yield ours, ""
        if digits and "0" not in names and max(ours.values(), default=pegs) < pegs:
            yield from_zero, "pegs count from 0"
        if any(_is_number(name) for name in names) or max(ours.values(), default=0) <= pegs:
            return
    fitting = [
        {name: vocabulary[name] for name in names}
        for vocabulary in _vocabularies(problem, names)
        if names <= vocabulary.keys()
    ]
    for reading in fitting or _any_order(problem, names):
        told = ", ".join(
            f"{name} is peg {reading[name]}" for name in sorted(names, key=reading.__getitem__)
        )
        yield reading, told


def _towers(problem: Problem) -> tuple[int, int]:
    """The pegs that are meant by source and target."""
    first, last = problem.placements
    start, goal = first[0], last[0]
    towers = len(set(first)) == len(set(last)) == 1 and start != goal
    return (start, goal) if towers else (1, problem.puzzle.pegs)


def _vocabularies(problem: Problem, names: set[str]) -> Iterator[dict[str, int]]:
    pegs, (start, goal) = problem.puzzle.pegs, _towers(problem)
    for words in (*_SEQUENCES, "x y z", "p q r s"):
        if len(words.split()) >= pegs:
            yield {word: peg for peg, word in enumerate(words.split(), 1)}
    if pegs == 3:
        places = ((*_LEFT, "l"), (*_MIDDLE, "m", "c"), (*_RIGHT, "r"))
        yield {word: peg for peg, words in enumerate(places, 1) for word in words}
        roles = dict.fromkeys((*_SOURCE, *"sf"), start) | dict.fromkeys((*_GOAL, *"deg"), goal)
        roles |= dict.fromkeys((*_SPARE, *"ahmvib"), 6 - start - goal)
        roles["t"] = 6 - start - goal if names & {"d", "e", "g"} else goal
        if len({roles.get(name) for name in names}) == len(names) or min(map(len, names)) > 1:
            yield roles
    stems = {re.sub(r"\d$", "", name) for name in names}
    if len(stems) == 1 and stems != names:  # Such as t1, t2 and t3.
        [stem] = stems
        yield {f"{stem}{k}": k + (f"{stem}0" in names) for k in range(10)}


def _any_order(problem: Problem, names: set[str]) -> Iterator[dict[str, int]]:
    """Names that say nothing of their order may have any, except that source and target hold."""
    pegs, (start, goal) = problem.puzzle.pegs, _towers(problem)
    if len(names) > pegs or any(_is_number(name) for name in names):
        return
    fixed = {name: start if name in _SOURCE else goal for name in names & {*_SOURCE, *_GOAL}}
    free, open_pegs = sorted(names - fixed.keys()), set(range(1, pegs + 1)) - set(fixed.values())
    for order in islice(permutations(sorted(open_pegs), len(free)), _MOST_ORDERS):
        yield fixed | dict(zip(free, order, strict=True))
