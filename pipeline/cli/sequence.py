"""`pipeline sequence`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pipeline
from pipeline.base import defaults
from pipeline.cli import output
from pipeline.cli.options import DEFAULT_DATA, Data, Json, Moves, Pegs, Puzzle, Variant, call


def sequence(
    quantity: Annotated[
        str,
        Argument(
            metavar="QUANTITY",
            help="Such as length, optimal_solutions, eccentricity, diameter or wiener_index.",
        ),
    ],
    pegs: Pegs = defaults.PEGS,
    variant: Variant = None,
    moves: Moves = None,
    puzzle: Puzzle = None,
    from_peg: Annotated[
        int | None,
        Option(
            "--from", metavar="PEG", help=f"Where the tower starts. [default: {defaults.START_PEG}]"
        ),
    ] = None,
    to_peg: Annotated[
        int | None, Option("--to", metavar="PEG", help="Where it goes. [default: the last peg]")
    ] = None,
    bfile: Annotated[
        Path | None, Option(metavar="FILE", help="Write the terms as an OEIS b-file.")
    ] = None,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """List a stored quantity by n, and guess its recurrence.

    Example: pipeline sequence length --pegs 4 --from 1 --to 4
    """
    from pipeline.base.recurrences import LEAST_SPARE_TERMS

    result = call(pipeline.sequence, locals())
    if json:  # Terms are text, as many readers of JSON round large numbers.
        terms = [[n, str(value)] for n, value in result.terms]
        published = [vars(each) | {"value": str(each.value)} for each in result.published]
        output.as_json(vars(result) | {"terms": terms, "published": published})
        return
    output.say(f"a(n) is the {result.title}.")
    if rows := result.rows():
        output.table(rows, rows[0])
    if result.recurrence:
        output.say(f"Conjecture: {result.conjecture()}.")
        output.say(f"It fits {result.recurrence.confirmed_by} terms that were not used to find it.")
    else:
        order = max(0, len(rows) - LEAST_SPARE_TERMS) // 2 + 1
        output.say(
            f"No linear recurrence was found. Too few terms are stored to confirm one of order "
            f"{order} or more."
        )
    if result.published_conjecture:
        output.say(result.published_conjecture)
    if bfile:
        output.say(f"Wrote {bfile}")
