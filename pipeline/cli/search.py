"""`pipeline search`."""

from typing import Annotated

from typer import Option

import pipeline
from pipeline.base import defaults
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

_SEARCH_COLUMNS = (
    *("variant", "pegs", "n", "from_peg", "to_peg"),
    *("length", "eccentricity", "reached"),
)


def search(
    n: Discs,
    pegs: Pegs = defaults.PEGS,
    variant: Annotated[
        str | None, Option(metavar="LIST", help=f"{VARIANT_LIST} [default: {defaults.VARIANT}]")
    ] = None,
    moves: Moves = None,
    puzzle: Puzzle = None,
    from_peg: Annotated[
        int, Option("--from", metavar="PEG", help="Where the tower starts.")
    ] = defaults.START_PEG,
    count: Annotated[bool, Option("--count", help="Count the optimal solutions too.")] = False,
    diameter: Annotated[
        bool, Option("--diameter", help="Find the greatest distance between any two states too.")
    ] = False,
    length_only: Annotated[
        bool, Option("--length-only", help="Find only the tower transfers, for more discs.")
    ] = False,
    memory: Annotated[
        str | None,
        Option(metavar="SIZE", help="Cap the search's own data on each machine, as in 200MB."),
    ] = None,
    data: Data = DEFAULT_DATA,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Search every state from a tower, with no edge table.

    Example: pipeline search --n 1..10 --pegs 4 --count
    """
    result = call(pipeline.search, locals())
    if json:
        output.as_json(result)
    elif dry_run:
        output.estimate(result.estimate)
    elif length_only:
        output.table(result.searches, result.searches[0])
    else:
        counts = ["optimal_solutions"] if count else []
        output.table(result.searches, [*_SEARCH_COLUMNS, *counts])
        if diameter:
            output.say()
            output.table(result.diameters, result.diameters[0])
