"""Summarising one stored batch of runs, recounting its kept boards, and taking its census."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from pipeline.base.errors import reason_of
from pipeline.base.limits import Estimate
from pipeline.base.progress import notices, stop_if_cancelled
from pipeline.execution.jobs import Context, Job, Output
from pipeline.life.boards.rules import Rule
from pipeline.life.fates.fate import Census, Fate, fate_of, limit_met
from pipeline.life.fates.identity import emitter_of
from pipeline.life.fates.names import Object, speed_of
from pipeline.life.report.descriptions import (
    MAX_DESCRIBED,
    describe_emitter,
    describe_run,
    describe_setting,
)
from pipeline.life.runs.counts import Counts
from pipeline.life.runs.series import BYTES_PER_STEP, Summary
from pipeline.life.stages.rounds import in_rounds, is_chosen
from pipeline.life.tables.runs import LIFE_OBJECTS, LIFE_RUNS, LIFE_STEPS, LIFE_SUMMARY, SIMULATED
from pipeline.life.tables.stored import RunRow, StoredBatch, StoredRun
from pipeline.store import columns
from pipeline.store.schema import Record, Rows
from pipeline.store.stored_file import DamagedFile
from pipeline.store.views import View
from pipeline.store.writer import write

RUNS_PER_PROCESS = 2000  # The census is mostly Python's work, which threads cannot share.
_SLOW_CELLS = 2000  # The census of a last board with more may take long.


@dataclass
class Findings:
    """What the census has found in some runs: the value of a job's output."""

    fates: Counter[str] = field(default_factory=Counter)
    descriptions: dict[str, str] = field(default_factory=dict)  # By run, if they are few.

    def note(self, output: Output) -> None:
        if isinstance(other := output.value, Findings):
            self.fates += other.fates
            self.descriptions |= other.descriptions


@dataclass(frozen=True)
class RunChoice:
    """Which runs are to be analyzed, and how."""

    census: bool
    glob: str | None
    effort: int  # Above 1, runs that are `open` or lack their objects are tried again.
    force: bool

    def due(self, view: View, batch: str) -> list[Record]:
        """Rows of `life_runs`. A batch's summary may hold only some of its runs."""
        is_stored = not self.force and view.is_finished(LIFE_SUMMARY, batch)
        if is_stored and self.effort == 1:
            label = view.label(LIFE_SUMMARY, batch)
            is_whole = label.rows == view.label(LIFE_RUNS, batch).rows
            if is_whole and (not self.census or "fate" in label.has):
                return []
        stored = view.file(LIFE_SUMMARY, batch).records() if is_stored else []
        done = {row["run"] for row in stored if self._is_met_by(row)}
        runs = view.file(LIFE_RUNS, batch).records(["run", "steps", "counts"])
        return [run for run in runs if run["run"] not in done and is_chosen(run["run"], self.glob)]

    def _is_met_by(self, summary: Record) -> bool:
        is_partial = summary["fate"] != "growing" and summary["objects"] is None
        return not self.census or bool(summary["fate"] and not (self.effort > 1 and is_partial))


@dataclass(frozen=True)
class BatchAnalysis(Job):
    batch: str
    runs: int
    rows: int  # The most that any run has in `life_steps`.
    wanted: RunChoice
    describes: bool = False

    def estimate(self) -> Estimate:
        return Estimate(
            BYTES_PER_STEP * self.rows + 4000 * self.runs, 40_000 + 40 * self.runs, self.runs
        )

    def is_done(self, view: View) -> bool:
        return not self.wanted.due(view, self.batch)

    def run(self, context: Context) -> Iterator[Output]:
        view = context.store.snapshot(*SIMULATED, LIFE_SUMMARY, LIFE_OBJECTS, names=[self.batch])
        if not view.exists(LIFE_RUNS, self.batch):  # Another command has removed it.
            return
        batch, (rows, objects) = StoredBatch(view, self.batch), _stored(view, self.batch)
        ids = {row["run"] for row in self.wanted.due(view, self.batch)}
        due = [stored for stored in batch.runs() if stored.row.run in ids]
        summaries = {stored.row.run: _checked_summary(stored) for stored in due}
        inputs = {(LIFE_STEPS.name, self.batch): batch.live.file.stamp}

        def is_slow(stored: StoredRun) -> bool:
            summary = summaries[stored.row.run]
            return self.wanted.census and (summary.final > _SLOW_CELLS or summary.has_jumped)

        for count, runs in enumerate(in_rounds(due, is_slow, "runs")):
            findings = Findings()
            for stored in runs:
                run, summary = stored.row.run, summaries[stored.row.run]
                fate = _fate(stored, summary, self.wanted.effort) if self.wanted.census else None
                rows[run] = _summary_row(stored.row, summary, fate)
                objects[run] = (fate and fate.census.objects) or Counter()
                if fate:
                    findings.fates[fate.name] += 1
                if fate and self.describes:
                    known = rows[run], objects[run], summary, self.wanted.effort
                    findings.descriptions[run] = _description(stored, *known) + _setting(stored)
            ordered = [rows[run] for run in sorted(rows)]
            table = {name: [row[name] for row in ordered] for name in LIFE_SUMMARY.schema.names}
            files = [
                write(context.staging, LIFE_SUMMARY, self.batch, [table]),
                write(context.staging, LIFE_OBJECTS, self.batch, _object_rows(objects)),
            ]
            yield Output(files, inputs, findings, units=int(not count))


def jobs(
    view: View, census: bool = False, glob: str | None = None, effort: int = 1, force: bool = False
) -> list[BatchAnalysis]:
    """One for each stored batch with runs that lack a summary, or a census that is asked for."""
    found, wanted = [], RunChoice(census, glob, effort, force)
    for batch in view.names(LIFE_RUNS):
        if runs := wanted.due(view, batch):
            rows = max(Counts(run["counts"]).rows(run["steps"]) for run in runs)
            found.append(BatchAnalysis(batch, len(runs), rows, wanted))
    are_few = sum(job.runs for job in found) <= MAX_DESCRIBED
    return [replace(job, describes=are_few) for job in found]


def _stored(view: View, batch: str) -> tuple[dict[str, Record], dict[str, Counter[Object]]]:
    """The summaries and objects that the batch has so far, by run."""
    if not view.is_finished(LIFE_SUMMARY, batch):
        return {}, {}
    objects: dict[str, Counter[Object]] = defaultdict(Counter)
    for row in view.file(LIFE_OBJECTS, batch).records():
        objects[row["run"]][Object(*(row[name] for name in Object._fields))] = row["count"]
    return {row["run"]: row for row in view.file(LIFE_SUMMARY, batch).records()}, objects


def _description(
    stored: StoredRun, row: Record, objects: Counter[Object], summary: Summary, effort: int
) -> str:
    """With what `identify` would add, and any limit that has left the run open."""
    words = describe_run(row, [each._asdict() | {"count": n} for each, n in objects.items()])
    if row["outcome"] == "moving":
        return f"{words}; its speed is {speed_of(row['dx'], row['dy'], row['period'])}"
    if row["fate"] == "growing":
        emitter = emitter_of(stored.setup(), row["steps"], effort)
        return describe_emitter(emitter) if emitter else words
    if row["fate"] == "open":
        limit = limit_met(
            stored.trajectory(), row["steps"], summary, row["seed"] is not None, effort
        )
        return f"{words}; {limit}" if limit else words
    return words


def _setting(stored: StoredRun) -> str:
    """A bounded world is named, since a run may end otherwise there than on the plane."""
    if stored.row.topology == "plane":
        return ""
    known = stored.row._asdict() | {"clipped_step": stored.row.clipped_step(stored.setup())}
    return f" ({describe_setting(known)})"


def _checked_summary(stored: StoredRun) -> Summary:
    stop_if_cancelled()
    live = stored.live()
    stored.check_cells(live)
    return stored.summary(live)


def _fate(stored: StoredRun, summary: Summary, effort: int) -> Fate:
    """A run whose census fails keeps the fate that its ending tells, and holds up no other."""
    row = stored.row
    if not isinstance(row.setting.rule, Rule):
        notices.info(
            f"objects need two states and eight neighbours, so runs of {row.rule} have none"
        )
    try:
        return fate_of(stored.trajectory(), row.steps, summary, row.seed is not None, effort)
    except DamagedFile:
        raise
    except Exception as error:
        notices.warning(f"{row.run} has no census: {reason_of(error)}")
        return Fate("settled" if row.period else "open")


def _summary_row(row: RunRow, summary: Summary, fate: Fate | None) -> Record:
    """The columns of `life_summary`, among all else that is known of the run."""
    census = fate.census if fate else Census()
    gain, gain_period = (fate and fate.growth) or (summary.gain, summary.gain_period)
    return {
        **row._asdict(),
        **summary._asdict(),
        "gain": gain,
        "gain_period": gain_period,
        "extinct_step": row.ending.extinct_step,
        "fate": fate.name if fate else None,
        "objects": None if census.objects is None else census.objects.total(),
        "heat": census.heat,
        "volatility": census.volatility,
    }


def _object_rows(objects: dict[str, Counter[Object]]) -> Iterator[Rows]:
    if not any(objects.values()):
        return
    objects = dict(sorted(objects.items()))
    found, counts = zip(
        *(pair for each in objects.values() for pair in sorted(each.items())), strict=True
    )
    yield {
        "run": columns.repeated_text(list(objects), [len(each) for each in objects.values()]),
        **{name: [getattr(each, name) for each in found] for name in found[0]._fields},
        "count": np.array(counts),
    }
