"""`pipeline simulate`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pipeline
from pipeline.base import defaults
from pipeline.base.text import counted
from pipeline.cli import output, terminal
from pipeline.cli.options import DEFAULT_DATA, Data, DryRun, Force, Jobs, Json, Scheduler, call
from pipeline.life.census.descriptions import MOST_DESCRIBED, describe_run

if TYPE_CHECKING:
    from pipeline.life.stages.simulate_batch import Run

Stuck = Annotated[
    list[str] | None, Option(metavar="corners|X,Y|none", help="Cells held on; may be repeated.")
]
Size = Annotated[
    str | None, Option(metavar="WxH", help="Size of the box or torus. [default: the pattern's]")
]
Format = Annotated[
    str | None, Option(metavar="NAME", help="Such as grid, rle or coordinates. [default: detected]")
]
Live = Annotated[
    str | None, Option(metavar="SYMBOL|dark|light", help="A live cell in a grid or picture.")
]
Dead = Annotated[str | None, Option(metavar="SYMBOL|blank", help="A dead cell in a grid.")]

_MOST_UNSETTLED = 10
_GROWING, _UNSETTLED = "growing steadily at the end", "not seen to settle"


def simulate(
    paths: Annotated[
        list[str] | None,
        Argument(
            metavar="[PATH]...",
            help="Pattern files, zip archives, folders of them, an apgcode, a soup such as "
            "C1:k_abc17, or - for standard input.",
        ),
    ] = None,
    steps: Annotated[int, Option(metavar="N", help="How many steps to take.")] = defaults.STEPS,
    stuck: Stuck = None,
    rule: Annotated[
        list[str] | None,
        Option(
            metavar="B/S",
            help="As in B36/S23, W110 or B3/S23:T30,20; may be repeated. [default: the file's]",
        ),
    ] = None,
    rules: Annotated[str | None, Option(metavar="FILE", help="A rule on each line.")] = None,
    topology: Annotated[
        str | None,
        Option(
            metavar="box|torus|plane",
            help="[default: box for grids, otherwise the file's, or plane]",
        ),
    ] = None,
    size: Size = None,
    cells: Annotated[
        str, Option(metavar="auto|all|last|none|every:K", help="Which steps to keep in life_cells.")
    ] = defaults.CELLS,
    counts: Annotated[
        str | None,
        Option(
            metavar="all|log|last|every:K",
            help=f"Which steps to keep in life_steps. [default: {defaults.COUNTS}]",
        ),
    ] = None,
    engine: Annotated[
        str, Option(metavar="auto|tiles|hash", help="How to step; it never changes a result.")
    ] = defaults.ENGINE,
    until_settled: Annotated[
        bool, Option("--until-settled", help="Stop once a run has settled; --steps is the cap.")
    ] = False,
    max_live: Annotated[
        int | None, Option(metavar="N", help="Stop a run once it has more live cells.")
    ] = None,
    soup: Annotated[
        str | None, Option(metavar="WxH", help="Run random boards instead of files.")
    ] = None,
    seeds: Annotated[
        str | None, Option(metavar="RANGE", help=f"A soup for each. [default: {defaults.SEEDS}]")
    ] = None,
    density: Annotated[
        list[str] | None,
        Option(
            metavar="P",
            help="Chance that a soup's cell lives: 0.3, 0.1,0.3 or 0.1..0.9:0.2. "
            f"[default: {defaults.DENSITY}]",
        ),
    ] = None,
    symmetry: Annotated[
        list[str] | None,
        Option(
            metavar="LIST",
            help=f"Of the soups: C1, C2, C4, D2, D4, D8. [default: {defaults.SYMMETRY}]",
        ),
    ] = None,
    continue_: Annotated[
        str | None,
        Option("--continue", metavar="RUN", help="Take a stored run on to step --steps."),
    ] = None,
    format: Format = None,
    live: Live = None,
    dead: Dead = None,
    data: Data = DEFAULT_DATA,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Run the Game of Life from files or random soups.

    Example: pipeline simulate data/patterns/lights.txt --stuck corners
    """
    result = call(pipeline.simulate, locals())
    if json:
        output.as_json(result)
    elif dry_run:
        output.estimate(result.estimate)
    elif len(result.runs) <= MOST_DESCRIBED:
        _list(result.runs)
    else:
        _sum_up(result.runs, steps, until_settled)
    stored = f"stored {counted(len(result.runs), 'run')}" if result.runs else ""
    terminal.end_with(result.errors, stored)


def _list(runs: list["Run"]) -> None:
    varied = _varied(runs)
    for run in runs:
        output.say(_line(run, varied))


def _sum_up(runs: list["Run"], steps: int, until_settled: bool) -> None:
    """How many end in each way, the longest-lived, and some that the cap has cut short."""
    endings, varied = Counter(map(_ending, runs)), _varied(runs)
    output.say(f"Stored {len(runs):,} runs; see `pipeline show life_runs`.")
    for ending, count in endings.most_common():
        output.say(f"{count:>{len(f'{len(runs):,}') + 2},}  {ending}")
    settled = (run for run in runs if run.settled_step is not None and not run.gain)
    if latest := max(settled, key=lambda run: run.settled_step or 0, default=None):
        output.say("Longest-lived:")
        output.say(f"  {_line(latest, varied)}")
    unsettled = [run for run in runs if _ending(run) in (_GROWING, _UNSETTLED)]
    if until_settled and unsettled:
        more = "" if len(unsettled) <= _MOST_UNSETTLED else f", the first {_MOST_UNSETTLED}"
        output.say(f"Not settled by step {steps}{more}:")
        for run in unsettled[:_MOST_UNSETTLED]:
            output.say(f"  {_line(run, varied)}")


def _ending(run: "Run") -> str:
    if run.outcome != "unresolved":
        return "died out" if run.outcome == "extinct" else "reached a board that recurs"
    if run.gain:
        return _GROWING
    return _UNSETTLED if run.settled_step is None else "reached a periodic count"


def _varied(runs: list["Run"]) -> list[str]:
    """The fields that tell the members of a sweep apart."""
    names = ("seed", "rule", "density")
    return [name for name in names if len({getattr(run, name) for run in runs}) > 1]


def _line(run: "Run", varied: list[str]) -> str:
    member = "".join(f"{name} {getattr(run, name)}; " for name in varied)
    return f"{run.run}  {run.final} live at step {run.steps}  ({member}{describe_run(vars(run))})"
