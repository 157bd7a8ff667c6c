"""`pipeline simulate`."""

from collections import Counter
from typing import TYPE_CHECKING

import pipeline
from pipeline.base.text import counted
from pipeline.cli import output, terminal
from pipeline.cli.commands import Json
from pipeline.life.options import SimulateOptions
from pipeline.life.report.descriptions import (
    MAX_DESCRIBED,
    describe_run,
    describe_setting,
    describe_world,
)

if TYPE_CHECKING:
    from pipeline.life.stages.simulate_batch import Run

_MAX_UNSETTLED = 10
_GROWING, _UNSETTLED = "growing steadily at the end", "not seen to settle"


def simulate(options: SimulateOptions, json: Json = False) -> None:
    """Run the Game of Life from files or random soups.

    Example: pipeline simulate data/patterns/lights.txt --stuck corners
    """
    result = pipeline.simulate(**vars(options))
    if json:
        output.as_json(result)
    elif options.dry_run:
        output.estimate(result.estimate)
    elif len(result.runs) <= MAX_DESCRIBED:
        _list(result.runs)
    else:
        _sum_up(result.runs, options.last_step, options.until_settled)
    stored = f"stored {counted(len(result.runs), 'run')}" if result.runs else ""
    terminal.end_with(result.errors, stored)


def _list(runs: list["Run"]) -> None:
    varied = _varied(runs)
    for run in runs:
        output.say(_line(run, varied))


def _sum_up(runs: list["Run"], steps: int, until_settled: bool) -> None:
    """How many end in each way, the longest-lived, and some that the cap has cut short."""
    endings, varied = Counter(map(_ending, runs)), _varied(runs)
    first, *other_worlds = {describe_world(vars(run)) for run in runs}
    where = f"in {len(other_worlds) + 1:,} worlds" if other_worlds else first
    output.say(f"Stored {len(runs):,} runs {where}; see `pipeline show life_runs`.")
    for ending, count in endings.most_common():
        output.say(f"{count:>{len(f'{len(runs):,}') + 2},}  {ending}")
    if clipped := sum(run.clipped_step is not None for run in runs):
        output.say(f"The border of the box changes {clipped:,} of them.")
    settled = (run for run in runs if run.settled_step is not None and not run.gain)
    if latest := max(settled, key=lambda run: run.settled_step or 0, default=None):
        output.say("Longest-lived:")
        output.say(f"  {_line(latest, varied)}")
    unsettled = [run for run in runs if _ending(run) in (_GROWING, _UNSETTLED)]
    if until_settled and unsettled:
        more = "" if len(unsettled) <= _MAX_UNSETTLED else f", the first {_MAX_UNSETTLED}"
        output.say(f"Not settled by step {steps}{more}:")
        for run in unsettled[:_MAX_UNSETTLED]:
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
    words = f"{member}{describe_setting(vars(run))}; {describe_run(vars(run))}"
    return f"{run.run}  {run.final} live at step {run.steps}  ({words})"
