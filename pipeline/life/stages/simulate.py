"""`simulate`: Life runs from patterns, soups and stored runs."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from pipeline.base import defaults
from pipeline.base.arguments import option
from pipeline.base.arrays import spans
from pipeline.base.errors import PipelineError, Refusal
from pipeline.base.limits import Estimate
from pipeline.base.options import takes
from pipeline.base.progress import notices
from pipeline.base.results import Displayed
from pipeline.base.text import counted
from pipeline.base.validation import parse_choice, refuse_any, require_within
from pipeline.execution.execute import Plan, Settings, Stream, execute
from pipeline.execution.jobs import Context, Job, Output
from pipeline.life.boards.pattern import MAX_LISTED_CELLS
from pipeline.life.engines import ENGINES
from pipeline.life.formats import parse_reading
from pipeline.life.formats.listing import folders_of, list_sources
from pipeline.life.formats.sources import FileReading, SourceLog
from pipeline.life.options import SimulateOptions
from pipeline.life.runs.counts import MAX_STEPS, Counts, Keep
from pipeline.life.stages import starts
from pipeline.life.stages.overrides import most_states, options_by_rule
from pipeline.life.stages.simulate_batch import Run, Simulation
from pipeline.life.stages.starts import SoupSweep, Start, Starts
from pipeline.life.tables.batches import batch_name, locate, stage_sources
from pipeline.life.tables.runs import LIFE_RUNS, LIFE_SOURCES, SIMULATED
from pipeline.life.tables.stored import RunRow, StoredBatch, open_run
from pipeline.registry import DataFolder
from pipeline.store.folder import Store
from pipeline.store.schema import Record
from pipeline.store.views import View

_LARGE_START = 10_000_000  # Live cells
_RUNS_PER_JOB = range(1000, 5001)
_STEPS_PER_JOB = 100_000_000
_CELLS_PER_JOB = 10_000_000


@dataclass(frozen=True)
class SimulateResult(Displayed):
    """The runs in the order asked for. `skipped` of them were stored already.

    `errors` has a message for each file, rule or soup that could not be run; the others are stored
    all the same. `refused` has a record for each of those files, and `readings` for the others.
    `repeats` has the row of `life_sources` of each source that gave the same run as an earlier one.
    """

    runs: list[Run]
    skipped: int
    errors: list[str]
    estimate: Estimate
    refused: list[Refusal] = field(default_factory=list)
    readings: list[FileReading] = field(default_factory=list)
    repeats: list[Record] = field(default_factory=list)


@takes(SimulateOptions)
def simulate(options: SimulateOptions) -> SimulateResult:
    """Run patterns or soups under each rule, and store the runs with their counts and boards.

    A stored run is skipped if it keeps the same steps, and is otherwise replaced.

    >>> [glider] = pipeline.simulate("bo$2bo$3o!", steps=8).runs
    >>> glider.outcome, glider.period, glider.final
    ('moving', 4, 5)
    >>> len(pipeline.simulate(soup="8x8", rule=["Life", "HighLife"], density="0.3,0.6").runs)
    4
    """
    require_within(options.last_step, "steps", range(MAX_STEPS + 1))
    if options.max_live is not None:
        require_within(options.max_live, "max_live", range(1, MAX_STEPS + 1))
    keep, engine = Keep.parse(options.cells), parse_choice(options.engine, "engine", ENGINES)
    rows = Counts.parse(defaults.COUNTS if options.counts is None else options.counts)
    settings = Settings.of(DataFolder(options.data), options)
    errors: list[str] = []
    listed, earlier, log = list_sources(options.paths), None, SourceLog()
    sweep = options_by_rule(options, folders_of(listed), errors)
    if [bool(listed), options.soup is not None, options.continue_ is not None].count(True) != 1:
        raise PipelineError(
            f"give either pattern files, or {option('soup')} WxH, or {option('continue_')} RUN"
        )
    if not listed:
        refuse_any(
            "is for pattern files",
            format=options.format,
            live=options.live,
            dead=options.dead,
            columns=options.columns,
        )
    if options.soup is None:
        refuse_any(
            f"goes with {option('soup')}",
            seeds=options.seeds,
            density=options.density,
            symmetry=options.symmetry,
        )
    if options.continue_ is not None:
        refuse_any(
            f"cannot change a run that {option('continue_')} takes on",
            rule=options.rule,
            rules=options.rules,
            topology=options.topology,
            size=options.size,
            stuck=sweep[0].stuck or None,
        )
        stored = open_run(settings.store, options.continue_)
        asked, earlier = starts.from_stored(stored), stored.row.run
        if options.counts is None:
            rows = Counts(stored.row.counts)
    elif options.soup is not None:
        asked = starts.from_soups(
            SoupSweep.parse(options.soup, options.seeds, options.density, options.symmetry),
            sweep,
            errors,
        )
    else:
        told = parse_reading(options, most_states(sweep))
        asked = starts.from_patterns(listed, told, sweep, log)
        errors += [each.message for each in log.refused]
    keep_now = keep.for_command(asked.count, rows)
    template = Simulation(
        {},
        options.last_step,
        options.until_settled,
        keep_now,
        rows,
        engine,
        earlier,
        options.max_live,
        asked.states,
    )
    estimate = template.estimate_for(asked.populations)
    _announce_large_starts(asked)
    requests = _Requests(settings.store, options.force, errors)
    if asked.count:
        _execute(asked, template, estimate, requests, settings)
    runs = [run for run in requests.runs.values() if run]
    _report_notices(runs, requests, keep, "file" if options.soup is None else "soup")
    if options.max_live is not None and (
        stopped := sum(run.final > options.max_live for run in runs)
    ):
        notices.info(
            f"{counted(stopped, 'run')} outgrew {options.max_live:,} cells, and stopped there"
        )
    return SimulateResult(
        runs, requests.skipped, errors, estimate, log.refused, log.readings, requests.repeats
    )


def _announce_large_starts(asked: Starts) -> None:
    """A macrocell file of a few kilobytes gives no hint of the rows that it becomes."""
    large = range(_LARGE_START, MAX_LISTED_CELLS + 1)
    if rows := sum(size * runs for size, runs in asked.populations.items() if size in large):
        notices.info(
            f"step 0 alone takes {rows:,} rows of life_cells: it is always kept, "
            "with a row for each live cell, also from a macrocell file"
        )


def _execute(
    asked: Starts,
    template: Simulation,
    estimate: Estimate,
    requests: "_Requests",
    settings: Settings,
) -> None:
    due = requests.unfinished(
        _in_jobs(requests.distinct(asked.each, template), template, asked.count)
    )
    # Thousands of small runs are mostly Python's work, which threads cannot share.
    processes = asked.count // _RUNS_PER_JOB[0]
    plan: Plan[Job] = Plan(
        label="simulate",
        tables=SIMULATED,
        jobs=Stream(due, estimate, asked.count),
        what=f"simulating {counted(asked.count, 'run')}",
        advice=_advice(template),
        processes=processes,
    )
    execute(plan, settings, requests.note)
    if requests.more_sources:
        listing = replace(plan, jobs=[_MoreSources(requests.more_sources)], processes=0)
        execute(listing, replace(settings, scheduler=None))


def _advice(job: Simulation) -> str:
    """Only the options that would keep less than is asked for."""
    thinner = [option("counts", "log")] if job.counts.stride else []
    thinner += [option("cells", "last")] if job.keep.text not in ("auto", "last", "none") else []
    fewer = f"ask for fewer {option('steps')} or {option('seeds')}"
    return f"use {' and '.join(thinner)}, or {fewer}" if thinner else fewer


def _runs_per_job(count: int, steps: int) -> int:
    most = min(max(math.ceil(count / 8), _RUNS_PER_JOB[0]), _RUNS_PER_JOB[-1])
    return max(16, min(most, _STEPS_PER_JOB // (steps + 1)))


def in_batches(steps_by_run: Mapping[str, int]) -> Iterator[set[str]]:
    """Finished runs in groups that depend on these runs alone, and not on what was stored before.

    One command cuts runs that take as many steps as expected in the same places.
    """
    runs = list(steps_by_run)
    most = _runs_per_job(len(runs), sum(steps_by_run.values()) // max(len(runs), 1))
    return (set(runs[start:stop]) for start, stop in spans(len(runs), most))


def _in_jobs(
    starts: Iterable[tuple[str, Start]], template: Simulation, count: int
) -> Iterator[Simulation]:
    """Cut by what was asked for alone, so that a rerun cuts in the same places."""
    most = _runs_per_job(count, template.expected_steps)
    group: dict[str, Start] = {}
    cells = 0
    for run, start in starts:
        group[run] = start
        cells += start.setup.cells.population
        if len(group) == most or cells >= _CELLS_PER_JOB:
            yield replace(template, starts=group)
            group, cells = {}, 0
    if group:
        yield replace(template, starts=group)


def _report_notices(runs: list[Run], requests: "_Requests", keep: Keep, noun: str) -> None:
    if requests.repeats:
        notices.info(
            f"{counted(len(requests.repeats), noun)} gave the same run as another; see life_sources"
        )
    if requests.replaced:
        notices.info(f"replaced {counted(requests.replaced, 'stored run')} that kept other steps")
    if keep.text == "auto" and (fewer := sum(run.cells != "all" for run in runs)):
        notices.info(
            f"life_cells has only the first and last step of {counted(fewer, 'run')}; "
            f"{option('cells', 'all')} keeps every step"
        )


class _Requests:
    def __init__(self, store: Store, force: bool, errors: list[str]) -> None:
        self._store, self._force, self._errors = store, force, errors
        self.runs: dict[str, Run | None] = {}  # In the order asked for.
        self.skipped = 0
        self.repeats: list[Record] = []  # Sources that gave the same run as an earlier one.
        self.replaced = 0  # Stored runs that keep other steps than are now asked for.
        self.more_sources: list[Record] = []  # They belong to runs that another source has brought.

    def distinct(self, starts: Iterable[Start], job: Simulation) -> Iterator[tuple[str, Start]]:
        for start in starts:
            run = start.setup.run_id(
                start.stem, job.steps, job.until_settled, start.seed, job.max_live
            )
            if run in self.runs:
                self.repeats.append(start.source_row(run))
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
            start = job.starts[row.run]
            as_asked = row._replace(source=start.source, seed=start.seed, density=start.density)
            self.runs[row.run] = Run.of(as_asked, stored.summary(live), start.setup)
            self.skipped += 1
            source = start.source_row(row.run)
            if tuple(source.values()) not in listed:
                self.more_sources.append(source)


def _stopped_too_soon(row: RunRow, job: Simulation) -> bool:
    """Whether it stopped at a periodic count although a ship could come back, as runs once did."""
    if row.period or row.steps == job.steps or job.max_live is not None:
        return False
    return row.setting.world.finite or bool(row.setting.world.seams())


@dataclass(frozen=True)
class _MoreSources(Job):
    """Adds sources to runs that are stored. The commit puts each row in the batch of its run."""

    sources: list[Record]

    def estimate(self) -> Estimate:
        rows = len(self.sources)
        return Estimate(1000 * rows, 20 * rows, rows)

    def is_done(self, view: View) -> bool:
        return not self.sources

    def run(self, context: Context) -> Iterator[Output]:
        yield Output([stage_sources(context.staging, batch_name([]), self.sources)])
