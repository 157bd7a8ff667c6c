"""Finding the answer in a text: which of its moves form the list that is to be judged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt, fault
from pipeline.base.text import counted
from pipeline.hanoi.grading import move_list, naming
from pipeline.hanoi.grading.lists import Candidate, Lister
from pipeline.hanoi.grading.move_list import MoveLine
from pipeline.hanoi.grading.readings import LineKind, Surroundings
from pipeline.hanoi.grading.referee import Written
from pipeline.hanoi.grading.tidying import numbering, tidy
from pipeline.hanoi.grading.vocabulary import speaks_of_several_discs
from pipeline.hanoi.puzzles.puzzle import Problem
from pipeline.hanoi.puzzles.states import to_placement

_END_OF_THOUGHT = re.compile(r"</think(?:ing)?>|<answer>", re.I)
_FINAL = re.compile(r"final|answer|correct(?:ed|ion)|\bmoves\W{0,3}=", re.I)
_ELLIPSIS = re.compile(r"\W*(?:\.\.\.|…)|.*,\s*(?:\.\.\.|…)")


@dataclass(frozen=True)
class Answer:
    moves: list[Written]
    remarks: list[str]  # How it was read, and what was left out.


@dataclass(frozen=True)
class Finder:
    problem: Problem
    name: str  # Of the file.
    peg_names: Sequence[str] | None = None
    which: int | None = None  # The list to take, from 1; or -1 for the last.

    @property
    def context(self) -> Surroundings:
        names = naming.KNOWN_NAMES | set(self.peg_names or ())
        return Surroundings(self.problem.puzzle.n, self.problem.puzzle.pegs, names)

    def in_text(self, text: str) -> Answer:
        """The moves that a text gives as its answer."""
        lines = move_list.read_lines(text, self.context)
        lister = Lister(self.problem, self.peg_names)
        lists = lister.lists(lines, with_asides=False)
        has_asides = any(
            line.reading.kind is LineKind.ASIDE or line.reading.further for line in lines
        )
        if not _any_solves(lists) and has_asides:
            wider = lister.lists(lines, with_asides=True)
            if not lists or _any_solves(wider) or _most_legal(wider) > _most_legal(lists) + 1:
                lists = wider
        if not lists:
            for line in lines:
                if line.reading.kind is not LineKind.STATE:
                    broken = (each for each in lines if each.reading.kind is LineKind.BROKEN)
                    raise self._unreadable(next(broken, line), "found no moves: ")
            return Answer([], ["it holds no moves"])
        chosen, remarks = self._choose(lists, lines)
        self._require_naming(chosen)
        remarks += self._left_out(chosen, lines)
        return self._answer(chosen, remarks)

    def in_lines(self, lines: list[MoveLine]) -> Answer:
        """The moves of lines that hold nothing else."""
        chosen = Lister(self.problem, self.peg_names).played(lines)
        self._require_naming(chosen)
        return self._answer(chosen, [])

    def _answer(self, chosen: Candidate, remarks: list[str]) -> Answer:
        assert chosen.naming and chosen.played
        reached, (start, goal) = to_placement(chosen.played.reached), self.problem.placements
        is_tower = len(set(reached)) == len(set(goal)) == 1 and not chosen.played.illegal
        if is_tower and reached not in (goal, start):
            remarks.append(
                f"the tower ends on peg {reached[0]}; if that is the goal, "
                f"say {option('goal', reached[0])}"
            )
        return Answer(chosen.moves, [*chosen.naming.remarks, *remarks])

    def _choose(self, lists: list[Candidate], lines: list[MoveLine]) -> tuple[Candidate, list[str]]:
        """The last list, unless an earlier one solves the puzzle and nothing calls it a draft."""
        ends = [x.number or 0 for x in lines if "<" in x.text and _END_OF_THOUGHT.search(x.text)]
        if self.which is None and ends:
            lists = [each for each in lists if each.span[1] >= ends[-1]] or lists
        longest = max(each.length for each in lists)
        full = [
            each
            for each in lists
            if each.solves
            or (2 * each.length > longest and (each.naming or each.length == longest))
            or (each.length > 1 and self._is_called_final(each, lines) and _most_legal([each]))
        ]
        spans = _first_few([_lines(each.span) for each in full], 5)
        if self.which is not None and self.which > len(full):
            message = (
                f"there is no list {self.which}; it holds {counted(len(full), 'list')} ({spans})"
            )
            raise fault(self.name, None, message)
        chosen = full[self.which - 1] if self.which and self.which > 0 else full[-1]
        if len(full) == 1:
            return chosen, []
        doubtful = not chosen.solves and _any_solves(full)
        if self.which is None and doubtful and not self._is_called_final(chosen, lines):
            raise fault(
                self.name,
                None,
                f"this holds {len(full)} lists of moves ({spans}), and their verdicts differ; "
                f"say which, as in {option('answer', 1)} or {option('answer', 'last')}",
            )
        which = "the last" if chosen is full[-1] else f"number {self.which}"
        return chosen, [
            f"of {len(full)} lists, {which} is judged ({option('answer')} picks another)"
        ]

    def _is_called_final(self, each: Candidate, lines: list[MoveLine]) -> bool:
        start = each.span[0]
        above = [line.text for line in lines if start - 5 < (line.number or 0) <= start]
        return any(_FINAL.search(text) for text in above) and not any(
            re.search(r"example|e\.g\.|instance", text, re.I) for text in above
        )

    def _require_naming(self, chosen: Candidate) -> None:
        if chosen.naming:
            return
        names = naming.names_in(move for line in chosen.lines for move in line.reading.moves)
        strange = [name for name in names if name not in (self.peg_names or ())]
        rarest = min(reversed(strange), key=names.__getitem__)
        line = next(x for x in chosen.lines if rarest in naming.names_in(x.reading.moves))
        known = ", ".join(map(excerpt, islice(names, 10)))
        raise fault(
            self.name,
            line.number,
            f"cannot tell which of the {self.problem.puzzle.pegs} pegs {excerpt(rarest)} is: the "
            f"moves name {known}; mend it, or give {option('pegs')} or {option('peg_names')}",
        )

    def _left_out(self, chosen: Candidate, lines: list[MoveLine]) -> list[str]:
        """Refuse if a line that was not read may be a move of the list, and name the others."""
        assert chosen.played
        (first, last), used = chosen.span, {line.number for line in chosen.lines}
        others = [line for line in lines if line.number not in used]
        inside = [line for line in others if first < (line.number or 0) < last]
        beside = [line for line in others if line.number in (first - 1, last + 1)]
        solved, illegal = chosen.solves, chosen.played.illegal
        failure = illegal.line or last if illegal else last + 1
        for line in sorted([*inside, *beside]):
            is_inside = first < (line.number or 0) < last
            is_title = solved and line.number == first - 1
            may_be_count = solved and not is_inside and move_list.count_in(line) is not None
            if _is_cut_off(line, last, lines) or is_title or may_be_count:
                continue
            if line.reading.kind is LineKind.BROKEN:
                raise self._unreadable(line)
            if not solved and (line.number or 0) <= failure and _may_be_a_move(line, is_inside):
                raise self._unreadable(line)
        remarks = []
        if skipped := [line for line in inside if line.reading.kind is not LineKind.STATE]:
            numbers = _first_few([str(line.number) for line in skipped], 8)
            remarks.append(f"skipped among the moves: line {numbers} ({excerpt(skipped[0].text)})")
        if states := len(inside) - len(skipped):
            remarks.append(f"skipped {counted(states, 'line')} of positions, headings or comments")
        if around := len(others) - len(inside):
            remarks.append(
                f"the moves are on {_lines(chosen.span)}; skipped {around:,} around them"
            )
        for line in beside:
            count = move_list.count_in(line)
            if count not in (None, chosen.length, self.problem.puzzle.n):
                remarks.append(f"line {line.number} counts {count:,} moves, not {chosen.length:,}")
        if any(_is_cut_off(line, last, lines) for line in (chosen.lines[-1], *beside)):
            remarks.append("the list seems to break off")
        return remarks

    def _unreadable(self, line: MoveLine, lead: str = "") -> PipelineError:
        message = f"{lead}cannot read {excerpt(line.text)} as a move; write it like 1 3 or A->C"
        return fault(self.name, line.number, message)


def _any_solves(lists: list[Candidate]) -> bool:
    return any(each.solves for each in lists)


def _most_legal(lists: list[Candidate]) -> int:
    return max((each.played.legal for each in lists if each.played), default=0)


def _first_few(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + (" …" if len(items) > most else "")


def _lines(span: tuple[int, int]) -> str:
    return f"line {span[0]}" if span[0] == span[1] else f"lines {span[0]} to {span[1]}"


def _is_cut_off(line: MoveLine, last: int, lines: list[MoveLine]) -> bool:
    """Whether the list ends here in `…`, or the text does inside a bracket."""
    if (line.number or 0) < last:
        return False
    is_open = line is lines[-1] and bool(re.search(r"[\[(][^\])]*$", line.text[-40:]))
    return is_open or bool(_ELLIPSIS.match(line.text[-200:]))


def _may_be_a_move(line: MoveLine, is_inside: bool) -> bool:
    """Whether a line that was not read as a move could be the one that the list lacks."""
    text = numbering(tidy(line.text))[1].strip(" -")
    if (
        line.reading.kind is LineKind.STATE
        or text.endswith(":")
        or line.text.startswith(("#", "`", "**"))
    ):
        return False
    if speaks_of_several_discs(text):
        return False
    if re.match(r"(?:move|put|place|take|dis[ck])\b", text):
        return True
    return is_inside and bool(
        line.reading.moves or (len(text.split()) < 8 and not text.endswith((".", "!")))
    )
