"""`analyze`: measure what is stored and not yet measured."""

from dataclasses import dataclass

from pipeline.base import defaults
from pipeline.base.arguments import checked
from pipeline.base.limits import Estimate
from pipeline.base.notebook import Displayed
from pipeline.base.text import PathLike
from pipeline.base.validation import Numbers, parse_choice
from pipeline.execution.execute import Plan, Settings, execute
from pipeline.execution.jobs import Job
from pipeline.hanoi.puzzles.states import DISCS, parse_discs
from pipeline.hanoi.stages import analyze as hanoi
from pipeline.life.stages import analyze as life
from pipeline.life.tables.runs import ANALYZED
from pipeline.registry import DataFolder
from pipeline.store.schema import Record, Table


@dataclass(frozen=True)
class Analyzed(Displayed):
    """What was measured (or, in a dry run, would be): names of graphs, and how many runs.

    `fates` says how many of those runs have each fate. If they are few, `descriptions` says of
    each, in words, what it ends as.
    """

    graphs: list[str]
    runs: int
    estimate: Estimate
    fates: dict[str, int]
    descriptions: dict[str, str]
    distances: list[Record]  # If asked for: the Wiener index and its kin, for each stored graph.


@checked
def analyze(
    *,
    only: str | None = None,
    n: Numbers | None = None,
    radius: bool = False,
    diameter: bool = True,
    distances: bool = False,
    census: bool = True,
    data: PathLike = defaults.DATA,
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
) -> Analyzed:
    """Measure stored graphs and runs, from the stored tables alone.

    What has been measured is skipped, unless it lacks something that is now asked for.

    Args:
        only: `"hanoi"` or `"life"`, to leave the other alone.
        n: Of the graphs, measure only those with these numbers of discs, as in `"1..7"`.
        radius: Compute each graph's radius too.
        diameter: Compute each graph's diameter.
        distances: Count all distances in each graph too, which takes a search from every orbit of
            states.
        census: Find each run's fate, objects, heat and volatility.
        data: The folder of tables.
        jobs: Threads to use on each machine; by default all cores.
        scheduler: The address of a Dask scheduler to run on.
        dry_run: Only estimate.

    >>> _ = pipeline.generate(3, variant="cyclic")
    >>> pipeline.analyze().graphs
    ['cyclic-p3-n03']
    """
    if only is not None:
        only = parse_choice(only, "only", ("hanoi", "life"))
    sizes = DISCS if n is None else parse_discs(n)
    store = DataFolder(data)
    store.prepare()
    tables: list[Table] = []
    planned: list[Job] = []
    if only != "life":
        tables += hanoi.ANALYZED
        planned += hanoi.jobs(store, diameter, radius, distances, sizes)
    if only != "hanoi":
        tables += ANALYZED
        planned += life.jobs(store, census)
    runs = sum(job.runs for job in planned if isinstance(job, life.BatchAnalysis))
    plan = Plan(
        "analyze",
        tables,
        planned,
        "analyzing",
        "`remove` the largest graphs, and `search` them",
        processes=runs // life.RUNS_PER_PROCESS if census else 0,
    )
    settings = Settings(store, jobs, scheduler, dry_run=dry_run or not store.root.is_dir())
    findings = life.Findings()
    executed = execute(plan, settings, findings.note)
    return Analyzed(
        sorted(job.name for job in executed.due if isinstance(job, hanoi.GraphAnalysis)),
        sum(job.runs for job in executed.due if isinstance(job, life.BatchAnalysis)),
        executed.estimate,
        dict(sorted(findings.fates.items(), key=lambda pair: (-pair[1], pair[0]))),
        dict(sorted(findings.descriptions.items())),
        hanoi.distance_summaries(store) if distances and only != "life" and not dry_run else [],
    )
