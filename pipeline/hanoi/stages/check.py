"""`check`: a verdict on someone's moves. No table is touched."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from pipeline.base import defaults, progress
from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.files import files_under
from pipeline.base.notebook import Displayed
from pipeline.base.text import PathLike, counted, display_name, read_text
from pipeline.hanoi.grading import naming
from pipeline.hanoi.grading.answers import Answer, Finder
from pipeline.hanoi.grading.line import read_line
from pipeline.hanoi.grading.move_list import MoveLine
from pipeline.hanoi.grading.readings import LineKind
from pipeline.hanoi.grading.referee import Verdict, judge, replay
from pipeline.hanoi.grading.tidying import numbering, tidy
from pipeline.hanoi.puzzles.definitions import Definition, choose_one
from pipeline.hanoi.puzzles.puzzle import OWN_START, Puzzle
from pipeline.hanoi.puzzles.variants import Moves
from pipeline.hanoi.solve import solver

MOST_BYTES = 256_000_000
_TEXT_KEYS = ("answer", "solution", "response", "output", "completion", "content", "text")


@dataclass(frozen=True)
class Checked(Displayed):
    """One file's row. If it could not be read, `error` says why and there is no verdict."""

    file: str
    solved: bool | None
    legal_prefix: int | None  # How many moves come before the first illegal one.
    length: int | None
    optimum: int | None  # None if there is no solution.
    illegal: str | None  # Why the move after the legal ones is illegal.
    error: str | None


@checked
def check(
    file: PathLike | Iterable[Any],
    n: int,
    *,
    pegs: int = defaults.PEGS,
    variant: str | None = None,
    moves: Moves | None = None,
    puzzle: Definition | None = None,
    start: int | str | None = OWN_START,
    goal: int | str | None = None,
    peg_names: str | Iterable[str] | None = None,
    answer: int | str | None = None,
) -> Verdict:
    """Replay someone's moves, and compare them with the optimum.

    Args:
        file: A file (`-` is standard input), or a list of moves. Each of those is `(from, to)`,
            `(disc, from, to)`, a mapping with such keys, or text such as `"A->C"`.
        n: The number of discs.
        pegs: The number of pegs.
        variant: A named move set or puzzle; `classic` by default.
        moves: Your own move set, as in `"12,23,31"`.
        puzzle: Or a puzzle of your own: a YAML file, or a mapping with the same keys.
        start: A peg, a placement such as `"211"`, or stacks such as `"2,1/3/"`.
        goal: Likewise; the puzzle's own, or the last peg, by default.
        peg_names: What the moves call the pegs, from first to last. By default that is detected.
        answer: Which list to judge in a file that holds several: its number, or `"last"`.

    >>> check(["A->B", "A->C", "B->C"], 2).solved
    True
    >>> check([(1, 3), (1, 3)], 2).first_illegal.reason
    'disc 2 would land on the smaller disc 1 on peg 3'
    """
    problem = Puzzle(choose_one(pegs, variant, moves, puzzle), n).problem(start, goal)
    names, which = _names(peg_names, problem.puzzle.pegs), _which(answer)
    if isinstance(file, str | os.PathLike):
        found = _read(file, Finder(problem, display_name(file), names, which))
    else:
        finder = Finder(problem, "the list", names, which)
        found = _with_notice(finder, _in_items(file, finder))
    return judge(problem, found.moves)


@checked
def check_files(
    paths: PathLike | Iterable[PathLike],
    n: int,
    *,
    pegs: int = defaults.PEGS,
    variant: str | None = None,
    moves: Moves | None = None,
    puzzle: Definition | None = None,
    start: int | str | None = OWN_START,
    goal: int | str | None = None,
    peg_names: str | Iterable[str] | None = None,
    answer: int | str | None = None,
) -> list[Checked]:
    """A row for each file. One that cannot be read gets an `error`, and the others a verdict.

    Args:
        paths: Files and folders. A folder stands for the files in and below it, hidden ones aside.
        n, pegs, variant, moves, puzzle, start, goal, peg_names, answer: As for `check`.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "ann.txt").write_text("A->B, A->C")
    ...     [(row.solved, row.length, row.optimum) for row in check_files(folder, 2)]
    [(False, 2, 3)]
    """
    problem = Puzzle(choose_one(pegs, variant, moves, puzzle), n).problem(start, goal)
    names, which = _names(peg_names, problem.puzzle.pegs), _which(answer)
    files = list(_files([paths] if isinstance(paths, str | os.PathLike) else paths))
    optimum, rows = solver.solve(problem, length_only=True).length, []
    with progress.task("checking", len(files)) as task:
        for path in files:
            rows.append(_row(path, Finder(problem, display_name(path), names, which), optimum))
            task.advance()
    return rows


def _row(path: PathLike, finder: Finder, optimum: int | None) -> Checked:
    try:
        moves = _read(path, finder).moves
    except PipelineError as error:
        reason = str(error).removeprefix(finder.name).lstrip(":, ")
        return Checked(finder.name, None, None, None, optimum, None, reason)
    played = replay(finder.problem, moves)
    illegal = played.illegal.reason if played.illegal else None
    solved = played.solves(finder.problem)
    return Checked(finder.name, solved, played.legal, len(moves), optimum, illegal, None)


def _files(paths: Iterable[PathLike]) -> Iterator[PathLike]:
    for path in paths:
        if os.fspath(path) != "-" and not os.path.lexists(path):
            raise PipelineError(f"{display_name(path)}: No such file or directory")
        if not Path(path).is_dir():
            yield path
            continue
        visible, hidden = files_under(path)
        if not visible:
            raise PipelineError(f"{display_name(path)}: the folder holds no files")
        if hidden:
            progress.notices.info(f"{display_name(path)}: skipped {counted(hidden, 'hidden file')}")
        yield from visible


def _names(given: str | Iterable[str] | None, pegs: int) -> list[str] | None:
    return None if given is None else naming.parse_names(given, pegs)


def _which(answer: int | str | None) -> int | None:
    if answer is None:
        return None
    if answer == "last":
        return -1
    if not re.fullmatch("[1-9][0-9]{0,8}", str(answer)):
        raise PipelineError(f"{option('answer')} must be a number from 1, or last")
    return int(answer)


def _read(path: PathLike, finder: Finder) -> Answer:
    text = read_text(path, MOST_BYTES)
    record = _json_object(text)
    if "moves" in record and isinstance(record["moves"], list | None):
        return _with_notice(finder, _in_items(record["moves"] or [], finder))
    if isinstance(record.get("solutions"), list):  # As `solve` prints all of them.
        return _with_notice(finder, finder.in_text("\n".join(map(str, record["solutions"]))))
    key = next((key for key in _TEXT_KEYS if isinstance(record.get(key), str)), None)
    if key is None:
        return _with_notice(finder, finder.in_text(text))
    found = finder.in_text(record[key])
    remarks = [f"the text is that of {key!r}", *found.remarks]
    return _with_notice(finder, Answer(found.moves, remarks))


def _json_object(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text)) if text.lstrip().startswith("{") else {}
    except (ValueError, RecursionError):
        return {}


def _with_notice(finder: Finder, found: Answer) -> Answer:
    how = "; ".join([f"read {counted(len(found.moves), 'move')}", *found.remarks])
    progress.notices.info(f"{finder.name}: {how}")
    return found


def _in_items(items: Iterable[Any], finder: Finder) -> Answer:
    lines, context = [], finder.context
    for place, item in enumerate(items, 1):
        progress.stop_if_cancelled()
        if place > MOST_BYTES // 10:
            raise PipelineError(f"{finder.name}: holds more than {place - 1:,} moves")
        text = _as_text(item)
        reading = read_line(numbering(tidy(text))[1], context)
        if reading.kind is not LineKind.MOVES:
            raise PipelineError(
                f"{finder.name}: cannot read move {place:,}, {excerpt(text)}; "
                'write it like [1, 3], [disc, from, to] or "A->C"'
            )
        lines.append(MoveLine(None, text, None, reading))
    return finder.in_lines(lines)


def _as_text(item: Any) -> str:
    """A move of a Python or JSON list, as it would stand in a file."""
    if isinstance(item, dict):
        return "{" + ", ".join(f"{key}: {value}" for key, value in item.items()) + "}"
    if isinstance(item, str) or not isinstance(item, Iterable):
        return str(item)
    values = [str(value) for value in islice(item, 5)]
    if len(values) in (2, 3) and all(re.fullmatch(r"\w[\w ]*", value) for value in values):
        return _as_text(dict(zip(("disc", "from", "to")[-len(values) :], values, strict=True)))
    return f"[{', '.join(values)}]"
