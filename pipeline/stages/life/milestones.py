"""What a run's live counts show. If not all of them are kept, `life_milestones` keeps this."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.base.arrays import Ints
from pipeline.life.counts import ALL, Counts
from pipeline.life.history import History
from pipeline.life.series import Summary, summarize
from pipeline.stages.life.batches import counts_by_run
from pipeline.store.kinds.run_tables import LIFE_MILESTONES, LIFE_RUNS, LIFE_STEPS
from pipeline.store.schema import Record
from pipeline.store.stored_file import DamagedFile
from pipeline.store.views import View


class Milestones(NamedTuple):
    """The columns of `life_milestones`."""

    peak: int | None
    peak_step: int | None
    settled_step: int | None
    gain: int | None
    gain_period: int | None


class StoredRun(NamedTuple):
    row: Record  # Of `life_runs`.
    live: Ints  # At the steps that its `counts` names.
    kept_milestones: Milestones | None

    def milestones(self) -> Milestones:
        return self.kept_milestones or of_counts(self.row, self.live)


def of_history(row: Record, history: History) -> Milestones:
    return _milestones(row, history.summary(), history.every_live)


def of_counts(row: Record, live: Ints) -> Milestones:
    """From a row of `life_runs`, and the live count at every step."""
    summary = summarize(live, row["outcome"], row["cycle_start"], row["period"])
    return _milestones(row, summary, live)


def stored_runs(view: View, batch: str) -> Iterator[StoredRun]:
    """The runs of a batch, in the order of their ids."""
    rows = {row["run"]: row for row in view.file(LIFE_RUNS, batch).records()}
    steps_file, milestones_file = view.file(LIFE_STEPS, batch), view.file(LIFE_MILESTONES, batch)
    kept = {row.pop("run"): Milestones(**row) for row in milestones_file.records()}
    for run, live in counts_by_run(steps_file):
        row = rows.pop(run, None)
        if not row or len(live) != Counts(row["counts"]).rows(row["steps"]):
            raise DamagedFile(steps_file.path, f"its steps of {run} are not those of life_runs")
        if row["counts"] != ALL.text and run not in kept:
            raise DamagedFile(milestones_file.path, f"it has no row of {run}")
        yield StoredRun(row, live, kept.get(run))
    if rows:
        raise DamagedFile(steps_file.path, f"it has no steps of {min(rows)}")


def _milestones(row: Record, summary: Summary, every_live: Ints | None) -> Milestones:
    from pipeline.life.census.growth import find_growth

    is_finite = row["width"] is not None and row["height"] is not None
    may_grow = row["outcome"] == "unresolved" and not is_finite
    growth = find_growth(every_live) if may_grow and every_live is not None else None
    gain, period = growth or (None, None)
    return Milestones(summary.peak, summary.peak_step, summary.settled_step, gain, period)
