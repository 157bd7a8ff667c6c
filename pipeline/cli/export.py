"""`pipeline export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pipeline
from pipeline.base import defaults
from pipeline.cli import output
from pipeline.cli.options import DEFAULT_DATA, Data, Json, Moves, Pegs, Puzzle, Variant, call


def export(
    out: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="A graph as .graphml .gexf .dot .csv .g6 .d6 .svg .png .pdf; "
            "a solution as .gif; a run as .rle .mc .cells .txt .npy .npz .png .gif, "
            "or - to print boards.",
        ),
    ],
    n: Annotated[int | None, Option("--n", metavar="N", help="The graph of so many discs.")] = None,
    pegs: Pegs = defaults.PEGS,
    variant: Variant = None,
    moves: Moves = None,
    puzzle: Puzzle = None,
    labels: Annotated[
        str | None,
        Option(metavar="placement|masks|discs|none", help="In a picture. [default: none if many]"),
    ] = None,
    solution: Annotated[
        bool, Option("--solution", help="Mark an optimal solution; as .gif, move the discs.")
    ] = False,
    start: Annotated[
        str | None,
        Option(
            "--from",
            metavar="PLACE",
            help=f"Its start, as for solve. [default: {defaults.START_PEG}]",
        ),
    ] = None,
    goal: Annotated[
        str | None, Option("--to", metavar="PLACE", help="Its goal. [default: the last peg]")
    ] = None,
    run: Annotated[
        str | None,
        Option(
            metavar="ID", help="A stored run, the start of its id, a board's address, or a soup."
        ),
    ] = None,
    step: Annotated[
        str | None, Option(metavar="RANGE", help="The run's step, or steps. [default: the last]")
    ] = None,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Write one graph or one run as a file or picture.

    Example: pipeline export --n 3 --variant cyclic --out cyclic.svg
    """
    is_printed = str(out) == "-"
    if is_printed and json:
        raise pipeline.PipelineError("--out - prints boards, so it does not go with --json")
    path = call(pipeline.export, locals())
    if json:
        output.as_json({"out": path})
    elif not is_printed:
        output.say(f"Wrote {path}")
