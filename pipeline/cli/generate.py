"""`pipeline generate`."""

from typing import Annotated

from typer import Option

import pipeline
from pipeline.base import defaults
from pipeline.base.text import counted
from pipeline.cli import output
from pipeline.cli.options import (
    DEFAULT_DATA,
    VARIANT_LIST,
    Data,
    Discs,
    DryRun,
    Force,
    Jobs,
    Json,
    Moves,
    Pegs,
    Puzzle,
    Scheduler,
    call,
)


def generate(
    n: Discs,
    pegs: Pegs = defaults.PEGS,
    variant: Annotated[
        str | None,
        Option(metavar="LIST", help=f"{VARIANT_LIST} [default: {defaults.VARIANTS_TO_GENERATE}]"),
    ] = None,
    moves: Moves = None,
    puzzle: Puzzle = None,
    data: Data = DEFAULT_DATA,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Write the states and edges of Hanoi graphs.

    Example: pipeline generate --n 1..6 --pegs 4 --variant classic,star
    """
    result = call(pipeline.generate, locals())
    if json:
        output.as_json(result)
    elif dry_run:
        output.estimate(result.estimate)
    else:
        skipped = f"; {len(result.skipped):,} already there" if result.skipped else ""
        output.say(f"Wrote {counted(len(result.written), 'graph')} to {data}{skipped}.")
