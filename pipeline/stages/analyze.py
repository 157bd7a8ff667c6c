"""`analyze`: measure what is stored and not yet measured."""

from dataclasses import dataclass, field, replace

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.limits import Estimate
from pipeline.base.options import takes
from pipeline.base.results import Displayed
from pipeline.base.validation import parse_choice, refuse_any, require_within
from pipeline.execution.execute import Plan, Settings, execute
from pipeline.execution.jobs import Job
from pipeline.hanoi.puzzles.states import DISCS, parse_discs
from pipeline.hanoi.stages import analyze as hanoi
from pipeline.life.ash.proof import EFFORTS
from pipeline.life.stages import analyze as life
from pipeline.life.stages import measures
from pipeline.life.stages.rounds import is_chosen
from pipeline.life.tables.batches import runs_of
from pipeline.life.tables.runs import ANALYZED, LIFE_RUNS, RUN_TABLES
from pipeline.registry import DataFolder
from pipeline.stages.options import AnalyzeOptions
from pipeline.store.schema import Record, Table

_ROWS_PER_PROCESS = 100_000  # Measuring small boards is mostly Python's work.


@dataclass(frozen=True)
class AnalyzeResult(Displayed):
    """What was measured (or, in a dry run, would be): names of graphs, and how many runs.

    `fates` says how many of those runs have each fate. If they are few, `descriptions` says of
    each, in words, what it ends as.

    With `per_step`, `measured` is how many runs got rows in `life_measures`. If several are stored,
    `activity` has a record for each rule, or other group of the chosen runs, least damaged first,
    and `damage` has the mean curve of each, as the lists `step` and `damage`.
    """

    graphs: list[str]
    runs: int
    estimate: Estimate
    fates: dict[str, int]
    descriptions: dict[str, str]
    distances: list[Record]  # If asked for: the Wiener index and its kin, for each stored graph.
    measured: int = 0
    activity: list[Record] = field(default_factory=list)
    damage: list[Record] = field(default_factory=list)


@takes(AnalyzeOptions)
def analyze(options: AnalyzeOptions) -> AnalyzeResult:
    """Measure stored graphs and runs, from the stored tables alone.

    What has been measured is skipped, unless it lacks something that is now asked for.

    >>> _ = pipeline.generate(3, variant="cyclic")
    >>> pipeline.analyze().graphs
    ['cyclic-p3-n03']
    """
    only = options.only
    if only is not None:
        only = parse_choice(only, "only", ("hanoi", "life"))
    require_within(options.effort, "effort", EFFORTS)
    if only == "hanoi":
        refuse_any("is for runs of Life", per_step=options.per_step or None, run=options.run)
    only = only if options.run is None else "life"
    sizes = DISCS if options.n is None else parse_discs(options.n)
    store = DataFolder(options.data)
    store.prepare()
    stored = (each for batch in store.names(LIFE_RUNS) for each in runs_of(store, batch))
    if options.run is not None and not any(is_chosen(each, options.run) for each in stored):
        raise PipelineError(f"no run matches {excerpt(options.run)}; see `pipeline show life_runs`")
    tables: list[Table] = []
    planned: list[Job] = []
    if only != "life":
        tables += hanoi.ANALYZED
        planned += hanoi.jobs(
            store, options.diameter, options.radius, options.distances, sizes, options.force
        )
    if only != "hanoi":
        tables += ANALYZED
        planned += life.jobs(store, options.census, options.run, options.effort, options.force)
        planned += measures.jobs(store, options.run, options.force) if options.per_step else []
    runs = sum(job.runs for job in planned if isinstance(job, life.BatchAnalysis))
    rows = sum(job.rows for job in planned if isinstance(job, measures.BatchMeasures))
    plan = Plan(
        "analyze",
        tables,
        planned,
        "analyzing",
        f"choose fewer runs with {option('run')}"
        if options.per_step
        else "`remove` the largest graphs, and `search` them",
        processes=(runs // life.RUNS_PER_PROCESS if options.census else 0)
        + rows // _ROWS_PER_PROCESS,
    )
    settings = Settings.of(store, options)
    if not store.root.is_dir():  # There is nothing to measure, so no folder is made.
        settings = replace(settings, dry_run=True)
    findings = life.Findings()
    executed = execute(plan, settings, findings.note)
    return AnalyzeResult(
        sorted(job.name for job in executed.due if isinstance(job, hanoi.GraphAnalysis)),
        sum(job.runs for job in executed.due if isinstance(job, life.BatchAnalysis)),
        executed.result.estimate,
        dict(sorted(findings.fates.items(), key=lambda pair: (-pair[1], pair[0]))),
        dict(sorted(findings.descriptions.items())),
        hanoi.distance_summaries(store, sizes)
        if options.distances and only != "life" and not options.dry_run
        else [],
        sum(job.runs for job in executed.due if isinstance(job, measures.BatchMeasures)),
        *(_groups(store, options.run) if options.per_step and not settings.dry_run else ([], [])),
    )


def _groups(store: DataFolder, glob: str | None) -> tuple[list[Record], list[Record]]:
    if sum(store.label(LIFE_RUNS, batch).rows for batch in store.names(LIFE_RUNS)) < 2:
        return [], []
    from pipeline.life.tables.results import RunResults, compared  # Late, for it loads polars.

    results = RunResults.of(store.snapshot(*RUN_TABLES))
    members = results.members.filter([is_chosen(run, glob) for run in results.members["run"]])
    members, factors = compared(members)
    factors = [*dict.fromkeys(["rule", *factors])]
    ranked, curves = results.activity_by(members, factors), results.damage_by(members, factors)
    return ranked.to_dicts(), curves.to_dicts()
