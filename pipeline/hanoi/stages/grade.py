"""`grade`: a verdict for each of many answers, and their accuracy."""

import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, fault
from pipeline.base.options import takes
from pipeline.base.results import Displayed
from pipeline.base.text import PathLike, display_name
from pipeline.hanoi.grading.marking import Marker, Verdict
from pipeline.hanoi.options import GradeOptions
from pipeline.hanoi.puzzles.definitions import rules_of
from pipeline.hanoi.stages import record_output
from pipeline.hanoi.stages.fields import parse_map
from pipeline.hanoi.stages.grade_counts import counts_of, folder_for, store_counts
from pipeline.hanoi.stages.graded_records import GradedRecords, task_columns, verdict_columns
from pipeline.hanoi.stages.reading import as_list, default_setting, files_in, told_reading
from pipeline.hanoi.stages.records import RecordFile
from pipeline.hanoi.stages.tasks import GradingTask, Instructions, ProblemFile, tasks_in
from pipeline.hanoi.tables.accuracy import summed

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@dataclass(frozen=True)
class GradeResult(Displayed):
    """Each record with its verdict, and tables of accuracy, in which an error counts as a failure.

    With `group`, each table has that column first. `by_group` otherwise has one row, for all the
    records. `stored` is the name under which the accuracy is in the data folder.
    """

    records: pl.DataFrame
    by_n: pl.DataFrame
    by_optimum: pl.DataFrame
    by_group: pl.DataFrame
    stored: str | None = None


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Python would look through all the records for garbage again and again, and find none."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@takes(GradeOptions)
@_rare_collections()
def grade(options: GradeOptions) -> GradeResult:
    """Judge each answer. Its notation follows from its file and these options alone.

    >>> graded = grade(["AB AC BC", "AC AB", "No idea."], n=2)
    >>> graded.records["solved"].to_list(), graded.by_n["solved"].to_list()
    ([True, False, None], [1])
    """
    paths = _paths(options.answers)
    given = files_in(paths, [options.problems]) if paths else [options.answers]
    inputs = [*given, options.problems]
    out = None if options.out is None else _output_path(options.out, paths, inputs)
    store = None if options.data is None else folder_for(options.data, paths)
    said = _instructions(options)
    marker = Marker(rules_of(options), said.told, options.skip_illegal)

    files = [said.records(each) for each in given]
    tasks = [task for file in files for task in tasks_in(file, said)]
    verdicts = marker.mark([task.submission for task in tasks])
    _require_some_verdict(files, tasks, verdicts)

    ours = verdict_columns(verdicts, options.skip_illegal)
    counts = _counts(tasks, ours, said, marker)
    ours = ours.hstack(task_columns(tasks, said.group, has_files=len(files) > 1))
    records = GradedRecords(files, tasks, ours)
    if out:
        records.write(out)
    keys = ["group"] if said.group else []
    return GradeResult(
        records.frame,
        by_n=summed(counts, *keys, "n"),
        by_optimum=summed(counts, *keys, "optimum"),
        by_group=summed(counts, *keys),
        stored=None if store is None else store_counts(store, paths, options, counts),
    )


def _paths(answers: Any) -> list[PathLike]:
    """The files and folders that are given, if the answers are not given themselves."""

    def is_path(item: Any) -> bool:
        return isinstance(item, os.PathLike) or (
            isinstance(item, str)
            and (bool(re.fullmatch(r"[^\s>]+\.[a-z]{2,7}", item)) or os.path.lexists(item))
        )

    if isinstance(answers, str | os.PathLike):
        return [answers]
    return list(answers) if isinstance(answers, list | tuple) and all(map(is_path, answers)) else []


def _output_path(out: PathLike, paths: list[PathLike], inputs: list[Any]) -> Path:
    path = record_output.output_path(out, *inputs)
    if around := [each for each in paths if path.resolve().is_relative_to(Path(each).resolve())]:
        raise PipelineError(
            f"{option('out')} is inside {display_name(around[0])}, where it would be graded next "
            "time; name a file elsewhere"
        )
    return path


def _instructions(options: GradeOptions) -> Instructions:
    told, fallback = told_reading(options), default_setting(options, options.n)
    return Instructions(
        fallback,
        told,
        column=options.column,
        mapped=parse_map(options.map),
        by=as_list(options.by),
        group=as_list(options.group),
        problems=None if options.problems is None else ProblemFile(options.problems, fallback),
    )


def _require_some_verdict(
    files: list[RecordFile], tasks: list[GradingTask], verdicts: list[Verdict]
) -> None:
    """Refuse a file of records in which none can be read. An option is then amiss."""
    errors: dict[str, list[str | None]] = {}
    for task, verdict in zip(tasks, verdicts, strict=True):
        if not task.has_failed:
            errors.setdefault(verdict.file, []).append(verdict.error)
    if not errors:
        raise fault(files[0].name, None, "all its requests failed, so there is nothing to grade")
    has_verdict = any(None in each for each in errors.values())
    for file in files:
        own = errors.get(file.name, [None])
        if None not in own and not (file.is_text and has_verdict):
            reason = str(own[0]).removeprefix(file.name).lstrip(":, ")
            lead = f"none of its {len(own):,} records can be read; in the first, " * (len(own) > 1)
            raise fault(file.name, None, lead + reason)


def _counts(
    tasks: list[GradingTask], ours: pl.DataFrame, said: Instructions, marker: Marker
) -> pl.DataFrame:
    """The missing answers are the failed requests, or with a file of problems those it lacks."""
    submissions, has_failed = [x.submission for x in tasks], [x.has_failed for x in tasks]
    counts = counts_of(ours, submissions, has_failed)
    if not said.problems:
        return counts
    absent = said.problems.unanswered(tasks, said.group)
    missing = counts_of(verdict_columns(marker.mark(absent)), absent, [True] * len(absent))
    return pl.concat([counts.filter(missing=0), missing], how="vertical_relaxed")
