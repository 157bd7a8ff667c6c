"""`pipeline analyze`."""

from pathlib import Path
from typing import Any

import pipeline
from pipeline.base.text import counted, listed
from pipeline.cli import output
from pipeline.cli.commands import Json
from pipeline.cli.distances import print_summaries
from pipeline.stages.options import AnalyzeOptions


def analyze(options: AnalyzeOptions, json: Json = False) -> None:
    """Measure what is stored and not yet measured.

    Example: pipeline analyze --only hanoi --radius
    """
    result = pipeline.analyze(**vars(options))
    if json:
        output.as_json(result)
    elif options.dry_run:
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
            output.say(f"Their fates: {fates}.")
    else:
        output.say(
            "Nothing new to measure."
            if Path(options.data).is_dir()
            else output.NOTHING_STORED.format(options.data)
        )
    if not json:
        print_summaries(result.distances)
        _print_activity(result.activity)


def _print_activity(groups: list[dict[str, Any]]) -> None:
    """Only a sweep has groups to rank."""
    if len(groups) > 1:
        output.say(
            "From frozen to chaotic, by damage; means at the last step, with standard errors:"
        )
        rounded = [
            {
                name: round(value, 4) if type(value) is float else value
                for name, value in row.items()
            }
            for row in groups
        ]
        output.table(rounded, groups[0])
