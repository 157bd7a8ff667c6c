"""Summarising one stored batch of runs, recounting its kept boards, and taking its census."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from pipeline.base.errors import reason_of
from pipeline.base.limits import Estimate
from pipeline.base.progress import notices, stop_if_cancelled
from pipeline.execution.jobs import Context, Job, Output
from pipeline.life.census.descriptions import MOST_DESCRIBED, describe_run
from pipeline.life.census.fates import Census, Fate, fate_of
from pipeline.life.census.objects import Object
from pipeline.life.runs.counts import Counts
from pipeline.life.runs.series import BYTES_PER_STEP, Summary
from pipeline.life.tables.runs import LIFE_OBJECTS, LIFE_RUNS, LIFE_STEPS, LIFE_SUMMARY, SIMULATED
from pipeline.life.tables.stored import RunRow, StoredBatch, StoredRun
from pipeline.store import columns
from pipeline.store.schema import Record, Rows
from pipeline.store.stored_file import DamagedFile
from pipeline.store.views import View
from pipeline.store.writer import write

RUNS_PER_PROCESS = 2000  # The census is mostly Python's work, which threads cannot share.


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

    def estimate(self) -> Estimate:
        return Estimate(
            BYTES_PER_STEP * self.rows + 4000 * self.runs, 40_000 + 40 * self.runs, self.runs
        )

    def is_done(self, view: View) -> bool:
        return _is_analyzed(view, self.batch, self.census)

    def run(self, context: Context) -> Iterator[Output]:
        view = context.store.snapshot(*SIMULATED, names=[self.batch])
        if not view.exists(LIFE_RUNS, self.batch):  # Another command has removed it.
            return
        batch, findings = StoredBatch(view, self.batch), Findings()
        rows, objects = [], {}
        for stored in batch.runs():
            stop_if_cancelled()
            summary = _checked_summary(stored)
            fate = _fate(stored, summary) if self.census else None
            rows.append(_summary_row(stored.row, summary, fate))
            if fate:
                objects[stored.row.run] = fate.census.objects or Counter()
                findings.fates[fate.name] += 1
            if fate and len(batch.rows) <= MOST_DESCRIBED:
                left = [
                    each._asdict() | {"count": n} for each, n in objects[stored.row.run].items()
                ]
                findings.descriptions[stored.row.run] = describe_run(rows[-1], left)
        summaries = {name: [row[name] for row in rows] for name in LIFE_SUMMARY.schema.names}
        files = [
            write(context.staging, LIFE_SUMMARY, self.batch, [summaries]),
            write(context.staging, LIFE_OBJECTS, self.batch, _object_rows(objects)),
        ]
        yield Output(files, {(LIFE_STEPS.name, self.batch): batch.live.file.stamp}, findings)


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


def _checked_summary(stored: StoredRun) -> Summary:
    live = stored.live()
    stored.check_cells(live)
    return stored.summary(live)


def _fate(stored: StoredRun, summary: Summary) -> Fate:
    """A run whose census fails keeps the fate that its ending tells, and holds up no other."""
    row = stored.row
    try:
        return fate_of(stored.trajectory(), row.steps, summary, is_soup=row.seed is not None)
    except DamagedFile:
        raise
    except Exception as error:
        notices.warning(f"{row.run} has no census: {reason_of(error)}")
        return Fate("settled" if row.period else "open")


def _summary_row(row: RunRow, summary: Summary, fate: Fate | None) -> Record:
    """The columns of `life_summary`, among all else that is known of the run."""
    census = fate.census if fate else Census()
    return {
        **row._asdict(),
        **summary._asdict(),
        "extinct_step": row.ending.extinct_step,
        "fate": fate.name if fate else None,
        "objects": None if census.objects is None else census.objects.total(),
        "heat": census.heat,
        "volatility": census.volatility,
    }


def _object_rows(objects: dict[str, Counter[Object]]) -> Iterator[Rows]:
    if not any(objects.values()):
        return
    found, counts = zip(
        *(pair for each in objects.values() for pair in sorted(each.items())), strict=True
    )
    yield {
        "run": columns.repeated_text(list(objects), [len(each) for each in objects.values()]),
        **{name: [getattr(each, name) for each in found] for name in found[0]._fields},
        "count": np.array(counts),
    }
