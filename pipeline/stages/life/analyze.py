"""Summarising one stored batch of runs, recounting its kept boards, and taking its census."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from pipeline.base.limits import Estimate
from pipeline.execution.jobs import Context, Job, Output
from pipeline.life.cells import MOST_CELLS
from pipeline.life.counts import Counts
from pipeline.life.descriptions import MOST_DESCRIBED, describe_run
from pipeline.stages.life.batches import board_sizes
from pipeline.stages.life.milestones import StoredRun, stored_runs
from pipeline.stages.life.retention import Keep
from pipeline.store import columns
from pipeline.store.kinds.run_tables import (
    ANALYZED,
    LIFE_CELLS,
    LIFE_OBJECTS,
    LIFE_RUNS,
    LIFE_STEPS,
    LIFE_SUMMARY,
    SIMULATED,
)
from pipeline.store.kinds.runs import RUNS, BatchKey
from pipeline.store.schema import Record, Rows
from pipeline.store.stored_file import DamagedFile, StoredFile
from pipeline.store.views import View
from pipeline.store.writer import write

if TYPE_CHECKING:
    from pipeline.life.census.objects import Object

TABLES = ANALYZED
RUNS_PER_PROCESS = 2000  # The census is mostly Python's work, which threads cannot share.

_NO_CENSUS = dict.fromkeys(("fate", "objects", "heat", "volatility"))


@dataclass
class Findings:
    """What the census has found in some runs: the value of a job's output."""

    fates: Counter[str] = field(default_factory=Counter)
    descriptions: dict[str, str] = field(default_factory=dict)  # By run, if they are few.

    def note(self, output: Output) -> None:
        if not isinstance(other := output.value, Findings):
            return
        self.fates += other.fates
        is_few = self.fates.total() <= MOST_DESCRIBED
        self.descriptions = self.descriptions | other.descriptions if is_few else {}


@dataclass(frozen=True)
class BatchAnalysis(Job):
    batch: str
    runs: int
    rows: int  # The most that any run has in `life_steps`.
    census: bool
    kind = RUNS

    @property
    def key(self) -> BatchKey:
        return BatchKey(self.batch)

    def estimate(self) -> Estimate:
        return Estimate(64 * self.rows + 4000 * self.runs, 40_000 + 40 * self.runs, self.runs)

    def is_done(self, view: View) -> bool:
        return _is_analyzed(view, self.batch, self.census)

    def run(self, context: Context) -> Iterator[Output]:
        view = context.store.snapshot(*SIMULATED, names=[self.batch])
        if not view.exists(LIFE_RUNS, self.batch):  # Another command has removed it.
            return
        cells_file = view.file(LIFE_CELLS, self.batch)
        sizes, runs = board_sizes(cells_file), []
        for stored in stored_runs(view, self.batch):
            _recount(stored, sizes[stored.row["run"]], cells_file)
            runs.append(_summarized(stored))
        objects = _take_census(view, self.batch, runs) if self.census else {}
        summary = {
            column.name: [run[column.name] for run in runs] for column in LIFE_SUMMARY.columns
        }
        files = [
            write(context.staging, LIFE_SUMMARY, self.batch, [summary]),
            write(context.staging, LIFE_OBJECTS, self.batch, _object_rows(objects)),
        ]
        inputs = {(LIFE_STEPS.name, self.batch): view.file(LIFE_STEPS, self.batch).stamp}
        yield Output(files, inputs, _findings(runs, objects) if self.census else Findings())


def jobs(view: View, census: bool = False) -> list[BatchAnalysis]:
    """One for each stored batch that lacks its summary, or a census that is asked for."""
    found = []
    for batch in view.names(LIFE_RUNS):
        if not _is_analyzed(view, batch, census):
            runs = view.file(LIFE_RUNS, batch).records(["steps", "counts"])
            rows = max((Counts(run["counts"]).rows(run["steps"]) for run in runs), default=0)
            found.append(BatchAnalysis(batch, len(runs), rows, census))
    return found


def _is_analyzed(view: View, batch: str, census: bool) -> bool:
    if not view.is_finished(LIFE_SUMMARY, batch):
        return False
    return not census or "fate" in view.label(LIFE_SUMMARY, batch).has


def _summarized(stored: StoredRun) -> Record:
    """The run's row with its milestones, and the columns of its summary."""
    row = stored.row
    counts = {
        "initial": int(stored.live[0]),
        "final": int(stored.live[-1]),
        "extinct_step": row["cycle_start"] if row["outcome"] == "extinct" else None,
    }
    return row | counts | stored.milestones()._asdict() | _NO_CENSUS


def _recount(stored: StoredRun, sizes: dict[int, int], cells_file: StoredFile) -> None:
    """Hold the kept boards to the counts, at each step that has both."""
    row, keep = stored.row, Keep(stored.row["cells"])
    due = dict.fromkeys(sizes, 0) | {0: int(stored.live[0])}
    if keep.text != "none":
        due[row["steps"]] = int(stored.live[-1])
    if keep.text not in ("none", "last"):
        counted, kept = Counts(row["counts"]).steps(row["steps"]), keep.steps(row["steps"])
        for step in np.setdiff1d(kept, counted, assume_unique=True).tolist():
            due.pop(step, None)
        both, places, _ = np.intersect1d(counted, kept, assume_unique=True, return_indices=True)
        due.update(zip(both.tolist(), stored.live[places].tolist(), strict=True))
    for step, live in sorted(due.items()):
        if sizes.get(step, 0) != (live if live <= MOST_CELLS else 0):
            raise DamagedFile(
                cells_file.path,
                f"it has {sizes.get(step, 0):,} cells of {row['run']} at step {step:,}, where "
                f"life_steps calls for {live:,}",
            )


def _take_census(view: View, batch: str, runs: list[Record]) -> dict[str, Counter["Object"]]:
    """Fill in the census's columns of each run. Returns the objects of those that have any."""
    from pipeline.stages.life.fates import fates_of

    objects = {}
    for run, (fate, census) in zip(runs, fates_of(view, batch, runs), strict=True):
        total = None if census.objects is None else census.objects.total()
        run.update(fate=fate, objects=total, heat=census.heat, volatility=census.volatility)
        if census.objects:
            objects[run["run"]] = census.objects
    return objects


def _object_rows(objects: dict[str, Counter["Object"]]) -> Iterator[Rows]:
    if not objects:
        return
    found, counts = zip(
        *(pair for each in objects.values() for pair in sorted(each.items())), strict=True
    )
    yield {
        "run": columns.repeated_text(list(objects), [len(each) for each in objects.values()]),
        **{name: [getattr(each, name) for each in found] for name in found[0]._fields},
        "count": np.array(counts),
    }


def _findings(runs: list[Record], objects: dict[str, Counter["Object"]]) -> Findings:
    findings = Findings(Counter(run["fate"] for run in runs))
    if len(runs) > MOST_DESCRIBED:
        return findings
    for run in runs:
        left = objects.get(run["run"], Counter()).items()
        rows = [each._asdict() | {"count": count} for each, count in left]
        findings.descriptions[run["run"]] = describe_run(run, rows)
    return findings
