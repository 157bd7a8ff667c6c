"""`pipeline problems`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pipeline
from pipeline.base import defaults
from pipeline.base.text import counted, display_name
from pipeline.cli import output
from pipeline.cli.options import Discs, Json, Moves, Pegs, Puzzle, Variant, call


def problems(
    n: Discs,
    out: Annotated[Path, Option(metavar="FILE", help="A .parquet, .jsonl or .csv file to write.")],
    pegs: Pegs = defaults.PEGS,
    variant: Variant = None,
    moves: Moves = None,
    puzzle: Puzzle = None,
    count: Annotated[
        int | None,
        Option(metavar="K", help="How many for each n, or each n and length. [default: 10]"),
    ] = None,
    length: Annotated[
        str | None, Option(metavar="RANGE", help="Optimal lengths: 7, 1..10 or 4,8. [default: any]")
    ] = None,
    seed: Annotated[
        int, Option(metavar="S", help="It gives the same problems in every release.")
    ] = 0,
    start: Annotated[
        str | None, Option("--from", metavar="PLACE", help="One start for all, as for solve.")
    ] = None,
    goal: Annotated[str | None, Option("--to", metavar="PLACE", help="One goal for all.")] = None,
    all: Annotated[bool, Option("--all", help="Every pair that fits.")] = False,
    solution: Annotated[
        bool, Option("--solution/--no-solution", help="Whether to list a solution of each.")
    ] = True,
    pddl: Annotated[
        Path | None, Option(metavar="DIR", help="Also write a domain, and a file for each problem.")
    ] = None,
    json: Json = False,
) -> None:
    """Draw problems, with their optimal solutions.

    Example: pipeline problems --n 3..5 --length 4..7 --count 5 --out problems.jsonl
    """
    rows = call(pipeline.problems, locals())
    sizes = []
    for (discs,), part in rows.select("n", "length").group_by("n", maintain_order=True):
        lengths = list(map(int, part["length"]))
        sizes.append(
            {"n": discs, "problems": len(part), "shortest": min(lengths), "longest": max(lengths)}
        )
    if json:
        output.as_json({"out": out, "pddl": pddl, "problems": len(rows), "by_n": sizes})
        return
    output.table(sizes, sizes[0])
    also = f", and as PDDL to {display_name(pddl)}" if pddl else ""
    output.say(f"Wrote {counted(len(rows), 'problem')} to {display_name(out)}{also}.")
