"""`grade`: a verdict for each of many answers, each to its own problem. No table is touched."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import polars as pl

from pipeline.base import defaults, progress
from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError, excerpt, fault
from pipeline.base.notebook import Displayed
from pipeline.base.text import PathLike, counted, display_name, listed
from pipeline.hanoi.grading.marking import Mark, Marker, Setting
from pipeline.hanoi.grading.reader.tables import columns_of
from pipeline.hanoi.puzzles.definitions import Definition, choose_one
from pipeline.hanoi.puzzles.variants import Moves
from pipeline.hanoi.stages import records
from pipeline.hanoi.stages.reading import told_reading
from pipeline.hanoi.stages.records import Record

_ANSWERS = ("response", "moves")
_NUMBERS = ("legal_prefix", "length", "optimum", "first_wasted", "remaining", "skipped")


@dataclass(frozen=True)
class Graded(Displayed):
    """In the two tables of accuracy, a record with an error counts as not solved."""

    records: pl.DataFrame
    by_n: pl.DataFrame
    by_optimum: pl.DataFrame


@checked
def grade(
    answers: Any,
    *,
    problems: Any = None,
    by: str | Iterable[str] | None = None,
    column: str | None = None,
    n: int | None = None,
    pegs: int = defaults.PEGS,
    variant: str | None = None,
    moves: Moves | None = None,
    puzzle: Definition | None = None,
    start: int | str | None = None,
    goal: int | str | None = None,
    skip_illegal: bool = False,
    peg_names: str | Iterable[str] | None = None,
    disc_numbers: str | None = None,
    order: str | None = None,
    prose: bool | None = None,
    answer: int | str | None = None,
    out: PathLike | None = None,
) -> Graded:
    """Judge each record strictly: its notation follows from its text and these options alone.

    Args:
        answers: A JSON Lines, CSV or Parquet file, a frame, or a list of mappings or of answers.
            A record has `response` or `moves`; and `problem`, or any of `variant`, `pegs`, `n`,
            `start` and `goal`.
        problems: Likewise, the rows that `problem` refers to.
        by: In a log with a row for each move, the columns that tell one trial from another.
        column: The one that holds the answers, if it is not `response` or `moves`.
        n, pegs, variant, moves, puzzle, start, goal: As for `solve`, where a record does not say.
        skip_illegal: Count illegal moves and go on, as if each had been taken back.
        peg_names, disc_numbers, order, prose, answer: As for `check`.
        out: A `.parquet`, `.jsonl` or `.csv` file for the verdicts.

    >>> graded = grade(["AB AC BC", "AC AB", "No idea."], n=2)
    >>> graded.records["solved"].to_list(), graded.by_n["solved"].to_list()
    ([True, False, None], [1])
    """
    path = None if out is None else records.output_path(out, answers, problems)
    told = told_reading(peg_names, disc_numbers, order, prose, answer)
    marker = Marker(choose_one(pegs, variant, moves, puzzle), told, skip_illegal)
    settings = _Settings(Setting(None, None, n, start, goal), problems)
    if by is None:
        rows = _records(answers, column, settings)
    else:
        names = [name.strip() for name in by.split(",")] if isinstance(by, str) else list(by)
        rows = _trials(answers, names, settings)
    kept, marks = [], []
    with progress.task("grading") as task:
        for frame, tasks in rows:
            kept.append(frame)
            for each in tasks:
                marks.append(marker.mark(*each))
                task.advance()
    if not marks:
        raise fault(_name(answers), None, "holds no records")
    if all(mark.n is None for mark in marks):  # No record has a problem, so an option is amiss.
        raise fault(_name(answers), None, f"record 1: {marks[0].error}")
    verdicts = _frame(marks, skip_illegal)
    result = Graded(
        _beside(records.joined(kept), verdicts),
        _accuracy(verdicts, "n"),
        _accuracy(verdicts, "optimum"),
    )
    if path:
        records.write(result.records, path)
    return result


class Task(NamedTuple):
    setting: Setting | PipelineError
    answer: Any = None
    name: str = ""  # Of the answer, in messages
    from_zero: bool = False  # Whether a peg 0 occurs elsewhere in the same log


class _Settings:
    """Which problem a record answers."""

    def __init__(self, fallback: Setting, problems: Any) -> None:
        self._fallback, self._known = fallback, dict[str, Setting]()
        self._name = None if problems is None else _name(problems, "the problems")
        for piece in records.pieces(problems) if problems is not None else ():
            for record in _values(piece, ("problem", *Setting._fields)):
                if isinstance(record, PipelineError) or record.get("problem") is None:
                    reason = (
                        record if isinstance(record, PipelineError) else "a row has no `problem`"
                    )
                    raise fault(self._name or "", None, str(reason))
                name, setting = _text(record["problem"]), self._own(record, fallback)
                if self._known.setdefault(name, setting) != setting:
                    raise fault(self._name or "", None, f"two problems are called {excerpt(name)}")

    def of(self, record: Mapping[str, Any]) -> Setting | PipelineError:
        name, setting = record.get("problem"), self._fallback
        if self._name and name is not None:
            if (known := self._known.get(_text(name))) is None:
                return PipelineError(f"there is no problem {excerpt(_text(name))} in {self._name}")
            return known
        if (
            name is not None
            and not self._name
            and record.get("start") is None
            and re.search(r"-p\d-n\d+-\d", str(name))
        ):
            return PipelineError(
                f"`problem` refers to a file of problems; give {option('problems')}"
            )
        return self._own(record, setting)

    def _own(self, record: Mapping[str, Any], fallback: Setting) -> Setting:
        values = zip(map(record.get, Setting._fields), fallback, strict=True)
        return Setting._make((other if own is None else _text(own) for own, other in values))


def _text(value: Any) -> str:
    """A cell as it would be typed. Stacks may come as lists, and whole numbers as floats."""
    if isinstance(value, str) and value.startswith("[["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, list) and all(isinstance(stack, list) for stack in value):
        return "/".join(",".join(map(str, stack)) for stack in value)
    return str(value).strip().removesuffix(".0")


def _name(given: Any, otherwise: str = "the answers") -> str:
    return display_name(given) if isinstance(given, str | os.PathLike) else otherwise


@lru_cache(256)
def _folded(names: tuple[str, ...]) -> dict[str, str]:
    """Columns by their names in lower case."""
    return {name.lower(): name for name in reversed(names)}


def _values(piece: list[Record] | pl.DataFrame, wanted: Iterable[str]) -> Iterator[Record]:
    """Some columns of each record, in whatever case their names are written."""
    names = [(name, name.lower()) for name in wanted]
    if isinstance(piece, pl.DataFrame):
        present = [name for name in piece.columns if name.lower() in dict(names).values()]
        piece = [*records.nested_as_json(piece.select(present)).to_dicts()] or [{}] * len(piece)
    for record in piece:
        if isinstance(record, PipelineError):
            yield record
        else:
            own = _folded(tuple(record))
            yield {name: record[own[lower]] for name, lower in names if lower in own}


def _records(
    answers: Any, column: str | None, settings: _Settings
) -> Iterator[tuple[pl.DataFrame, list[Task]]]:
    """Pieces of the other columns, each with what is to be marked."""
    fields, seen = (column,) if column else _ANSWERS, dict[str, None]()
    for piece in records.pieces(answers):
        tasks: list[Task] = []
        for record in _values(piece, (*fields, "problem", *Setting._fields)):
            if isinstance(record, PipelineError):
                tasks.append(Task(record))
                continue
            field = next((name for name in fields if record.get(name) is not None), fields[0])
            tasks.append(Task(settings.of(record), record.get(field), field))
        rows = (
            None
            if isinstance(piece, pl.DataFrame)
            else [x if isinstance(x, Mapping) else {} for x in piece]
        )
        seen |= dict.fromkeys(
            piece.columns
            if isinstance(piece, pl.DataFrame)
            else (name for row in rows or () for name in row)
        )
        dropped = [name for name in seen if name.lower() in map(str.lower, fields)]
        if seen and not dropped:
            is_log = columns_of(tuple(seen)).target is not None
            advice = (
                f"for a log of moves give {option('by')}" if is_log else f"give {option('column')}"
            )
            raise _missing(answers, listed([f"`{name}`" for name in fields], "or"), seen, advice)
        if isinstance(piece, pl.DataFrame):
            yield piece.drop(dropped), tasks
        else:
            yield records.frame_of(rows or [], dropped), tasks


def _missing(answers: Any, what: str, names: Iterable[str], advice: str) -> PipelineError:
    has = ", ".join(map(excerpt, list(names)[:12]))
    return fault(_name(answers), None, f"has no column {what}, only {has}; {advice}")


def _trials(
    answers: Any, by: list[str], settings: _Settings
) -> Iterator[tuple[pl.DataFrame, list[Task]]]:
    """Each trial's moves, and the columns that never change within a trial."""
    frames, broken = [], list[PipelineError]()
    for piece in records.pieces(answers):
        if not isinstance(piece, pl.DataFrame):
            broken += [record for record in piece if isinstance(record, PipelineError)]
            piece = records.frame_of([record for record in piece if isinstance(record, Mapping)])
        frames.append(piece)
    if not frames or (log := records.joined(frames)).is_empty():
        return
    own = _folded(tuple(log.columns))
    if absent := [name for name in by or [""] if name.lower() not in own]:
        raise _missing(answers, excerpt(absent[0]), log.columns, f"mend {option('by')}")
    keys = list(dict.fromkeys(own[name.lower()] for name in by))
    free = tuple(
        name for name in log.columns if name not in keys and name.lower() not in Setting._fields
    )
    disc, source, target, whole, step, _ = columns_of(free)
    places = (
        [k for k in (disc, source, target) if k is not None]
        if target is not None
        else list(whole[-1:])
    )
    if not places:
        raise _missing(answers, "`to` or `move`", log.columns, "each row needs `from` and `to`")
    fields = [free[k] for k in places]
    is_move = pl.any_horizontal(pl.col(free[k]).is_not_null() for k in places if k != disc)
    if events := len(log) - len(log.filter(is_move)):
        progress.notices.info(f"{_name(answers)}: {counted(events, 'row')} held no move")
    counter = (
        pl.col(free[step]).cast(pl.String).cast(pl.Float64, strict=False)
        if step is not None and step not in places
        else None
    )
    listing = pl.struct(fields).filter(is_move)
    if counter is not None and log.select(counter.filter(is_move).is_not_null().all()).item():
        listing = listing.sort_by(counter.filter(is_move), maintain_order=True)
    others = [name for name in log.columns if name not in (*keys, *fields)]
    trials = log.group_by(keys, maintain_order=True)
    varying = trials.agg(pl.col(others).drop_nulls().n_unique() > 1)
    steady = [
        name
        for name in others
        if name.lower() in ("problem", *Setting._fields) or not varying[name].any()
    ]
    frame = trials.agg(pl.col(steady).drop_nulls().first())
    pegs = pl.col(free[k] for k in places if k != disc).cast(pl.String)
    zero = r"(?i)^\D*\b(?:peg)?_?0(?:\.0)?$" if target is not None else r"^0 ?\W+ ?\d$|^\d ?\W+ ?0$"
    from_zero = log.select(pl.any_horizontal(pegs.str.contains(zero).any())).item()
    tasks: list[Task] = []
    lists = trials.agg(listing.alias("\0"))["\0"].to_list()
    for place, record in enumerate(_values(frame, ("problem", *Setting._fields))):
        assert isinstance(record, Mapping)
        setting = settings.of(record)
        if mixed := [name for name in steady if varying[name][place]]:
            setting = PipelineError(f"its rows differ in `{mixed[0]}`; add that to {option('by')}")
        tasks.append(Task(setting, lists[place], "the log", from_zero))
    yield frame, tasks
    yield pl.DataFrame(height=len(broken)), list(map(Task, broken))


def _frame(marks: list[Mark], skip_illegal: bool) -> pl.DataFrame:
    kinds = {"solved": pl.Boolean, "n": pl.Int32}
    columns = {
        name: records.numbers(list(values))
        if name in _NUMBERS
        else pl.Series(values, dtype=kinds.get(name, pl.String))
        for name, values in zip(Mark._fields, zip(*marks, strict=True), strict=True)
    }
    return pl.DataFrame(columns).drop([] if skip_illegal else ["skipped"])


def _beside(kept: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """An input column makes way for a verdict's of the same name, as `input_length`."""
    for name in (name for name in kept.columns if name.lower() in ("n", "pegs")):
        with suppress(pl.exceptions.PolarsError):  # In CSV they were text.
            kept = kept.cast({name: pl.Int32}) if kept[name].dtype == pl.String else kept
    verdicts = verdicts.drop(["n"] if "n" in map(str.lower, kept.columns) else [])
    for name in [name for name in kept.columns if name in verdicts.columns]:
        other = f"input_{name}"
        while other in kept.columns:
            other = f"input_{other}"
        kept = kept.rename({name: other})
        progress.notices.info(f"the input's column {name} is kept as {other}")
    return kept.hstack(verdicts) if kept.width else verdicts


def _accuracy(verdicts: pl.DataFrame, key: str) -> pl.DataFrame:
    solved = pl.col("solved").fill_null(False)
    is_optimal = solved & (pl.col("length").cast(pl.String) == pl.col("optimum").cast(pl.String))
    table = verdicts.group_by(key).agg(
        records=pl.len().cast(pl.Int64),
        solved=solved.sum().cast(pl.Int64),
        optimal=is_optimal.sum().cast(pl.Int64),
        errors=pl.col("solved").null_count().cast(pl.Int64),
        accuracy=solved.mean(),
    )
    return table.sort(pl.col(key).cast(pl.Float64), nulls_last=True)
