"""The records that `grade` was given, each beside its verdict."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, chain
from operator import attrgetter
from pathlib import Path

import polars as pl

from pipeline.base import progress
from pipeline.base.files import without_home
from pipeline.base.text import printable
from pipeline.hanoi.grading.marking import Verdict
from pipeline.hanoi.stages import record_output
from pipeline.hanoi.stages.record_output import frame_of, numbers, unused
from pipeline.hanoi.stages.records import RecordFile
from pipeline.hanoi.stages.tasks import GradingTask

_NUMBERS = ("legal_prefix", "length", "optimum", "first_wasted", "remaining")


def verdict_columns(verdicts: Sequence[Verdict], skip_illegal: bool = False) -> pl.DataFrame:
    names = ("solved", *_NUMBERS, "error", "illegal", "skipped", "reading", "n")
    flat = list(chain.from_iterable(map(attrgetter(*names), verdicts)))  # It visits each just once.
    values = {name: flat[place :: len(names)] for place, name in enumerate(names)}
    spelled = cache(lambda reading: reading and printable(reading.as_options()))
    columns = {"solved": pl.Series(values["solved"], dtype=pl.Boolean)}
    columns |= {name: numbers(values[name]) for name in _NUMBERS}
    columns |= {name: pl.Series(values[name], dtype=pl.String) for name in ("error", "illegal")}
    if skip_illegal:
        columns["skipped"] = numbers(values["skipped"])
    columns["reading"] = pl.Series(list(map(spelled, values["reading"])), dtype=pl.String)
    columns["n"] = pl.Series(values["n"], dtype=pl.Int32)
    return pl.DataFrame(columns)


def task_columns(
    tasks: Sequence[GradingTask], group: Sequence[str], has_files: bool
) -> list[pl.Series]:
    """The times of trials, and the group and the file where there is more than one."""
    columns = []
    if any(task.times for task in tasks):
        total, first = zip(*(task.times or (None, None) for task in tasks), strict=True)
        columns.append(pl.Series("total_time", total, pl.Float64).round(6))
        columns.append(pl.Series("first_move_time", first, pl.Float64).round(6))
    if group and group != ["group"]:
        columns.append(pl.Series("group", [printable(task.submission.group) for task in tasks]))
    if has_files:
        columns.append(pl.Series("file", [without_home(task.submission.file) for task in tasks]))
    return columns


class GradedRecords:
    """The input's columns, and then ours. One of the input's with a name of ours gets `input_`."""

    def __init__(
        self, files: list[RecordFile], tasks: list[GradingTask], ours: pl.DataFrame
    ) -> None:
        self._rows = [task.row for task in tasks]
        typed = _typed_rows(files, tasks)
        self._is_typed = typed is not None
        theirs = _with_whole_numbers(frame_of(self._rows) if typed is None else typed)
        self._ours = ours.drop("n") if "n" in map(str.lower, theirs.columns) else ours
        taken = set(self._ours.columns).union(*self._rows)
        self._renamed = {name: unused(name, taken) for name in self._ours.columns}
        for name in sorted(self._renamed.keys() & set(theirs.columns)):
            progress.notices.info(f"the input's column {name} is kept as {self._renamed[name]}")
        self.frame = pl.DataFrame([*theirs.rename(self._renamed, strict=False), *self._ours])

    def write(self, path: Path) -> None:
        """In JSON Lines, a record that came from no frame keeps its own fields and values."""
        if self._is_typed or path.suffix.lower() != ".jsonl":
            record_output.write(self.frame, path)
            return
        rows = (
            {self._renamed.get(name, name): value for name, value in row.items()} | ours
            for row, ours in zip(self._rows, self._ours.iter_rows(named=True), strict=True)
        )
        record_output.write_lines(rows, path)


def _typed_rows(files: list[RecordFile], tasks: list[GradingTask]) -> pl.DataFrame | None:
    """Each task's row, if the files are frames with one schema and no logs."""
    frames = [file.frame for file in files if file.frame is not None]
    if len(frames) < len(files) or any(frame.schema != frames[0].schema for frame in frames):
        return None
    offsets = accumulate(map(len, frames), initial=0)
    start_of = {file.name: start for file, start in zip(files, offsets, strict=False)}
    places = [start_of[x.submission.file] + x.place for x in tasks if x.place is not None]
    return pl.concat(frames)[places] if len(places) == len(tasks) else None


def _with_whole_numbers(frame: pl.DataFrame) -> pl.DataFrame:
    """CSV gives `n` and `pegs` as text."""
    for name, kind in frame.schema.items():
        if name.lower() in ("n", "pegs") and kind == pl.String:
            with suppress(pl.exceptions.PolarsError):
                frame = frame.cast({name: pl.Int32})
    return frame
