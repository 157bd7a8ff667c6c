"""What a `simulate` command has asked for and got, so that no run is computed needlessly."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from pipeline.base.limits import Estimate
from pipeline.execution.jobs import Context, Job, Output
from pipeline.stages.life.batches import setting_of
from pipeline.stages.life.milestones import StoredRun, stored_runs
from pipeline.stages.life.simulate_batch import Run, Simulation
from pipeline.stages.life.starts import Start
from pipeline.store.folder import Store
from pipeline.store.kinds.run_index import batch_name, locate
from pipeline.store.kinds.run_tables import LIFE_RUNS, LIFE_SOURCES, SIMULATED
from pipeline.store.kinds.runs import RUNS, BatchKey, stage_sources
from pipeline.store.schema import Record
from pipeline.store.views import View


class Requests:
    def __init__(self, store: Store, force: bool, errors: list[str]) -> None:
        self._store, self._force, self._errors = store, force, errors
        self.runs: dict[str, Run | None] = {}  # In the order asked for.
        self.skipped = 0
        self.repeated = 0  # Starts that gave the same run as an earlier one.
        self.replaced = 0  # Stored runs that keep other steps than are now asked for.
        self.more_sources: list[Record] = []  # Of runs that another source has brought.

    def distinct(self, starts: Iterable[Start], job: Simulation) -> Iterator[tuple[str, Start]]:
        for start in starts:
            run = start.setup.run_id(start.stem, job.steps, job.until_settled, start.seed)
            if run in self.runs:
                self.repeated += 1
                self.more_sources.append(start.source_row(run))
            else:
                self.runs[run] = None
                yield run, start

    def unfinished(self, asked: Iterable[Simulation]) -> Iterator[Simulation]:
        for job in asked:
            holders = [] if self._force else locate(self._store, job.starts).values()
            for batch in sorted(set(holders)):
                self._take_stored(batch, job)
            if due := {run: start for run, start in job.starts.items() if not self.runs[run]}:
                yield replace(job, starts=due)

    def note(self, output: Output) -> None:
        self.runs |= {run.run: run for run in output.value.runs}
        self._errors += output.value.errors

    def _take_stored(self, batch: str, job: Simulation) -> None:
        """Skip the runs that a whole stored batch has, with the wanted steps kept."""
        view = self._store.snapshot(*SIMULATED, names=[batch])
        if not view.is_finished(LIFE_RUNS, batch):
            return
        listed = {tuple(row.values()) for row in view.file(LIFE_SOURCES, batch).records()}
        for stored in stored_runs(view, batch):
            run = stored.row["run"]
            if run not in job.starts or _stopped_too_soon(stored.row, job):
                continue
            if not _keeps_as_asked(stored, job):
                self.replaced += 1
                continue
            self.runs[run] = Run.from_row(stored.row, int(stored.live[-1]), stored.milestones())
            self.skipped += 1
            source = job.starts[run].source_row(run)
            if tuple(source.values()) not in listed:
                self.more_sources.append(source)


def _keeps_as_asked(stored: StoredRun, job: Simulation) -> bool:
    if stored.row["counts"] != job.counts.text:
        return False
    return bool(stored.row["cells"] == job.keep.for_run(stored.live).text)


def _stopped_too_soon(row: Record, job: Simulation) -> bool:
    """Format 1 may hold runs that stopped at a periodic count although a ship could come back."""
    if row["outcome"] != "unresolved" or row["steps"] == job.steps:
        return False
    _, world, _ = setting_of(row)
    return world.finite or bool(world.seams())


@dataclass(frozen=True)
class Listing(Job):
    """Adds sources to runs that are stored. The commit puts each row in the batch of its run."""

    sources: list[Record]
    kind = RUNS

    @property
    def key(self) -> BatchKey:
        return BatchKey(batch_name([]))

    def estimate(self) -> Estimate:
        rows = len(self.sources)
        return Estimate(1000 * rows, 20 * rows, rows)

    def is_done(self, view: View) -> bool:
        return not self.sources

    def run(self, context: Context) -> Iterator[Output]:
        yield Output([stage_sources(context.staging, self.key.name, self.sources)])
