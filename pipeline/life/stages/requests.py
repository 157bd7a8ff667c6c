"""What a `simulate` command has asked for and got, so that no run is computed needlessly."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from pipeline.base.limits import Estimate
from pipeline.execution.jobs import Context, Job, Output
from pipeline.life.stages.simulate_batch import Run, Simulation
from pipeline.life.stages.starts import Start
from pipeline.life.tables.batches import stage_sources
from pipeline.life.tables.run_index import batch_name, locate
from pipeline.life.tables.runs import LIFE_RUNS, LIFE_SOURCES, SIMULATED
from pipeline.life.tables.stored import RunRow, StoredBatch
from pipeline.store.folder import Store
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

    def _take_stored(self, name: str, job: Simulation) -> None:
        """Skip the runs that a whole stored batch has, with the wanted steps kept."""
        view = self._store.snapshot(*SIMULATED, names=[name])
        if not view.is_finished(LIFE_RUNS, name):
            return
        batch = StoredBatch(view, name)
        listed = {tuple(row.values()) for row in batch.file(LIFE_SOURCES).records()}
        for stored in batch.runs():
            row = stored.row
            if row.run not in job.starts or _stopped_too_soon(row, job):
                continue
            live = stored.live()
            if (row.counts, row.cells) != (job.counts.text, job.keep.for_run(live).text):
                self.replaced += 1
                continue
            self.runs[row.run] = Run.of(row, stored.summary(live))
            self.skipped += 1
            source = job.starts[row.run].source_row(row.run)
            if tuple(source.values()) not in listed:
                self.more_sources.append(source)


def _stopped_too_soon(row: RunRow, job: Simulation) -> bool:
    """Whether it stopped at a periodic count although a ship could come back, as runs once did."""
    if row.period or row.steps == job.steps:
        return False
    return row.setting.world.finite or bool(row.setting.world.seams())


@dataclass(frozen=True)
class MoreSources(Job):
    """Adds sources to runs that are stored. The commit puts each row in the batch of its run."""

    sources: list[Record]

    def estimate(self) -> Estimate:
        rows = len(self.sources)
        return Estimate(1000 * rows, 20 * rows, rows)

    def is_done(self, view: View) -> bool:
        return not self.sources

    def run(self, context: Context) -> Iterator[Output]:
        yield Output([stage_sources(context.staging, batch_name([]), self.sources)])
