"""Filling `life_measures` for the runs of one stored batch, by stepping them again."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from pipeline.base import progress
from pipeline.base.arrays import spans, stretch_starts
from pipeline.base.limits import Estimate
from pipeline.execution.jobs import Context, Job, Output
from pipeline.life import engines
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.runs.counts import ALL, Counts
from pipeline.life.runs.damage import Twin
from pipeline.life.runs.measures import measure
from pipeline.life.runs.trajectory import Trajectory
from pipeline.life.stages.rounds import in_rounds, is_chosen
from pipeline.life.tables.runs import LIFE_MEASURES, LIFE_RUNS, LIFE_STEPS, SIMULATED
from pipeline.life.tables.stored import StoredBatch, StoredRun
from pipeline.store import columns
from pipeline.store.kinds import open_staged
from pipeline.store.schema import Record, Rows
from pipeline.store.stored_file import StoredFile
from pipeline.store.views import View
from pipeline.store.writer import write

_STEPS_PER_PIECE = 1 << 14
_SLOW_WORK = 100_000_000  # Live cells, added up over the steps.
_BYTES_PER_ROW = 30


@dataclass(frozen=True)
class BatchMeasures(Job):
    """Its file may hold only some of the batch's runs, each of them whole."""

    batch: str
    runs: int
    rows: int
    glob: str | None
    force: bool

    def estimate(self) -> Estimate:
        return Estimate(100_000_000, 10_000 + _BYTES_PER_ROW * self.rows, self.rows)

    def is_done(self, view: View) -> bool:
        return not _due(view, self.batch, self.glob, self.force)

    def run(self, context: Context) -> Iterator[Output]:
        view = context.store.snapshot(*SIMULATED, LIFE_MEASURES, names=[self.batch])
        if not view.exists(LIFE_RUNS, self.batch):  # Another command has removed it.
            return
        batch, stored = StoredBatch(view, self.batch), _stored(view, self.batch)
        due = [batch.run(row["run"]) for row in _due(view, self.batch, self.glob, self.force)]
        inputs = {(LIFE_STEPS.name, self.batch): batch.live.file.stamp}
        for count, runs in enumerate(in_rounds(due, _is_slow, "measuring each step")):
            new = ((run.row.run, rows) for run in runs for rows in _measured(run))
            merged = _replacing(_by_run(stored), new)
            file = write(context.staging, LIFE_MEASURES, self.batch, (rows for _, rows in merged))
            stored = open_staged(LIFE_MEASURES, file)
            yield Output([file], inputs, units=int(not count))


def jobs(view: View, glob: str | None, force: bool) -> list[BatchMeasures]:
    """One for each stored batch that has chosen runs without measures."""
    found = []
    for batch in view.names(LIFE_RUNS):
        if due := _due(view, batch, glob, force):
            rows = sum(Counts(run["counts"]).rows(run["steps"]) for run in due)
            found.append(BatchMeasures(batch, len(due), rows, glob, force))
    return found


def _stored(view: View, batch: str) -> StoredFile | None:
    return view.file(LIFE_MEASURES, batch) if view.is_finished(LIFE_MEASURES, batch) else None


def _due(view: View, batch: str, glob: str | None, force: bool) -> list[Record]:
    stored = None if force else _stored(view, batch)
    if stored and stored.rows == view.label(LIFE_STEPS, batch).rows and stored.has("damage"):
        return []
    # Step 0 always has its damage, unless an earlier format has measured the run.
    done = {run for run, rows in _by_run(stored) if rows["damage"][0].is_valid}
    runs = view.file(LIFE_RUNS, batch).records(["run", "steps", "counts"])
    return [run for run in runs if run["run"] not in done and is_chosen(run["run"], glob)]


def _by_run(file: StoredFile | None) -> Iterator[tuple[str, Rows]]:
    for piece in file.batches(coded=["run"]) if file else ():
        starts = stretch_starts(columns.to_numpy(piece["run"].indices)).tolist()
        for start, stop in pairwise([*starts, len(piece)]):
            own, run = piece.slice(start, stop - start), piece["run"][start].as_py()
            rows = dict(zip(own.schema.names, own.columns, strict=True))
            yield run, rows | {"run": columns.repeated_text([run], [len(own)])}


def _replacing(
    old: Iterator[tuple[str, Rows]], new: Iterator[tuple[str, Rows]]
) -> Iterator[tuple[str, Rows]]:
    """Both in the order of the runs, without the old rows of a run that has new ones."""
    marked = ((*pair, True) for pair in new), ((*pair, False) for pair in old)
    renewed = None
    for run, rows, is_new in heapq.merge(*marked, key=lambda each: each[0]):
        renewed = run if is_new else renewed
        if is_new or run != renewed:
            yield run, rows


def _is_slow(run: StoredRun) -> bool:
    return (run.row.steps + 1) * (int(run.live().max()) + 10_000) > _SLOW_WORK


def _measured(run: StoredRun) -> Iterator[Rows]:
    row, setup = run.row, run.setup()
    # HashLife gains nothing where every board is wanted.
    is_dense = row.counts == ALL.text and isinstance(setup.cells, Bitmap)
    trajectory = Trajectory(setup, engines.TILES if is_dense else engines.AUTO, ending=row.ending)
    steps, twin = Counts(row.counts).steps(row.steps), Twin(setup, trajectory.engine)
    with progress.task("steps", len(steps)) as task:
        for start, stop in spans(len(steps), _STEPS_PER_PIECE):
            bounds, values = measure(trajectory, twin, steps[start:stop], task)
            (left, top, width, height), (*reals, damage) = bounds.T, values.T
            measures = [
                *(columns.numbers(each, pa.int64(), width > 0) for each in (left, top)),
                *(width, height),
                *(columns.numbers(each, pa.float64(), ~np.isnan(each)) for each in reals),
                columns.numbers(np.nan_to_num(damage).astype(np.int64), pa.int64(), damage >= 0),
            ]
            key = [columns.repeated_text([row.run], [stop - start]), steps[start:stop]]
            yield dict(zip(LIFE_MEASURES.schema.names, key + measures, strict=True))
