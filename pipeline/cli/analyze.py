"""`pipeline analyze`."""

from typing import Annotated, Any

from typer import Option

import pipeline
from pipeline.base.text import counted, listed
from pipeline.cli import output
from pipeline.cli.distances import WithDistances, print_summaries
from pipeline.cli.identify import Effort
from pipeline.cli.options import DEFAULT_DATA, Data, DryRun, Jobs, Json, Radius, Scheduler, call


def analyze(
    only: Annotated[str | None, Option(metavar="hanoi|life", help="Leave the other alone.")] = None,
    n: Annotated[
        str | None, Option("--n", metavar="RANGE", help="Only graphs with these numbers of discs.")
    ] = None,
    radius: Radius = False,
    distances: WithDistances = False,
    no_diameter: Annotated[bool, Option("--no-diameter", help="Leave out the diameter.")] = False,
    no_census: Annotated[bool, Option("--no-census", help="Leave out the fates of runs.")] = False,
    per_step: Annotated[
        bool, Option("--per-step", help="Measure extent, entropy and activity at each step.")
    ] = False,
    run: Annotated[
        str | None, Option(metavar="GLOB", help="Only runs whose ids match, or start like this.")
    ] = None,
    effort: Effort = 1,
    data: Data = DEFAULT_DATA,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Measure what is stored and not yet measured.

    Example: pipeline analyze --only hanoi --radius
    """
    result = call(pipeline.analyze, locals(), diameter=not no_diameter, census=not no_census)
    if json:
        output.as_json(result)
    elif dry_run:
        output.estimate(result.estimate)
    elif result.graphs or result.runs or result.measured:
        parts = [
            (len(result.graphs), "graph", "hanoi_metrics"),
            (result.runs, "run", "life_summary"),
            (result.measured, "run", "life_measures"),
        ]
        for count, noun, table in parts:
            if count:
                output.say(f"Measured {counted(count, noun)}; see `pipeline show {table}`.")
        for run, description in result.descriptions.items():
            output.say(f"  {run} {description}.")
        if result.fates and not result.descriptions:
            fates = listed([f"{count:,} {fate}" for fate, count in result.fates.items()])
            output.say(f"Their fates: {fates}; see `pipeline show life_objects`.")
    else:
        output.say(
            "Nothing new to measure." if data.is_dir() else output.NOTHING_STORED.format(data)
        )
    if not json:
        print_summaries(result.distances)
        _print_activity(result.activity)


def _print_activity(groups: list[dict[str, Any]]) -> None:
    """Only a sweep has groups to rank."""
    if len(groups) > 1:
        output.say("From frozen to chaotic, as means at the last step with their standard errors:")
        rounded = [
            {
                name: round(value, 4) if type(value) is float else value
                for name, value in row.items()
            }
            for row in groups
        ]
        output.table(rounded, groups[0])
