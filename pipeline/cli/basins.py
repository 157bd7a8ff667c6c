"""`pipeline basins`."""

from typing import Annotated

from typer import Option

import pipeline
from pipeline.base import defaults
from pipeline.cli import output
from pipeline.cli.options import DEFAULT_DATA, Data, DryRun, Force, Jobs, Json, Scheduler, call

_SPACE_COLUMNS = (
    *("space", "states", "gardens_of_eden", "attractors"),
    *("longest_period", "longest_transient", "transient_start"),
)
_BOARD_COLUMNS = ("source", "address", "depth", "period", "attractor")


def basins(
    size: Annotated[
        list[str],
        Option(metavar="WxH", help="Or 2..5 for squares, or 3..12x1 for rows; may be repeated."),
    ],
    topology: Annotated[
        list[str] | None,
        Option(metavar="torus|box", help=f"May be repeated. [default: {defaults.SPACE_TOPOLOGY}]"),
    ] = None,
    rule: Annotated[
        list[str] | None,
        Option(metavar="B/S", help=f"Repeat it to compare rules. [default: {defaults.RULE}]"),
    ] = None,
    stuck: Annotated[
        list[str] | None, Option(metavar="corners|X,Y", help="Cells held on; may be repeated.")
    ] = None,
    edges: Annotated[
        bool, Option("--edges", help="Write every board's successor to life_edges.")
    ] = False,
    board: Annotated[
        list[str] | None,
        Option(metavar="NUMBER|PATH", help="Say where this board ends; may be repeated."),
    ] = None,
    data: Data = DEFAULT_DATA,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Find the cycles and basins of all boards of a small Life world.

    Example: pipeline basins --size 4x4 --rule B3/S23 --rule HighLife
    """
    result = call(pipeline.basins, locals())
    if json:
        output.as_json(result)
        return
    if dry_run:
        output.estimate(result.estimate)
    else:
        output.table(result.spaces, _SPACE_COLUMNS)
    if result.boards:
        output.say()
        output.table([vars(place) for place in result.boards], _BOARD_COLUMNS)
