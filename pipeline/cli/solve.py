"""`pipeline solve`."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pipeline
from pipeline.base import defaults
from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.base.text import counted
from pipeline.base.validation import refuse_together
from pipeline.cli import output, terminal, verdicts
from pipeline.cli.options import Json, Moves, Pegs, Puzzle, Variant

if TYPE_CHECKING:
    from pipeline.hanoi.puzzles.solution import Solution, Step

MOST_MOVES_PRINTED = 10_000_000


def solve(
    n: Annotated[int, Option("--n", metavar="N", help="Number of discs.")],
    pegs: Pegs = defaults.PEGS,
    variant: Variant = None,
    moves: Moves = None,
    puzzle: Puzzle = None,
    start: Annotated[
        str | None,
        Option(
            "--from",
            metavar="PLACE",
            help="A peg; each disc's peg, largest first; stacks, as in 3,2//1; or state:ID. "
            f"[default: {defaults.START_PEG}]",
        ),
    ] = None,
    goal: Annotated[
        str | None, Option("--to", metavar="PLACE", help="Likewise. [default: the last peg]")
    ] = None,
    length_only: Annotated[bool, Option("--length-only", help="Leave out the moves.")] = False,
    every: Annotated[bool, Option("--all", help="Print every optimal solution.")] = False,
    check: verdicts.Check = None,
    more: verdicts.MorePaths = None,
    peg_names: verdicts.PegNames = None,
    disc_numbers: verdicts.DiscNumbers = None,
    order: verdicts.Order = None,
    prose: verdicts.Prose = None,
    answer: verdicts.Answer = None,
    csv: verdicts.Csv = False,
    json: Json = False,
) -> None:
    """Print an optimal solution, or check someone's moves.

    Example: pipeline solve --n 4 --variant cyclic --from 1213 --to 3
    """
    reading: dict[str, Any] = {"peg_names": peg_names, "disc_numbers": disc_numbers, "order": order}
    reading |= {"prose": prose, "answer": answer}
    paths = verdicts.paths_to_check(check, more, csv, reading)
    refuse_together(check=bool(paths), length_only=length_only, all=every)
    problem: dict[str, Any] = {"pegs": pegs, "variant": variant, "moves": moves, "puzzle": puzzle}
    problem |= {"start": start, "goal": goal}
    if paths:
        verdicts.check(paths, n, problem | reading, csv=csv, json=json)
        return
    solution = pipeline.solve(n, **problem, length_only=length_only)
    if solution.length is None or length_only:
        _print_length(solution, json, {"count": "0", "solutions": []} if every else {"moves": None})
    elif solution.length > MOST_MOVES_PRINTED:
        raise PipelineError(
            f"the solution has {solution.length:,} moves, and at most {MOST_MOVES_PRINTED:,} are "
            f"printed; use {option('length_only', True)}" + (" instead" if every else "")
        )
    elif every:
        _print_all(solution, solution.length, json)
    else:
        _print_one(solution, solution.length, json)


def _print_length(solution: "Solution", json: bool, rest: dict[str, Any]) -> None:
    length, reason = solution.length, solution.reason
    if json:
        output.as_json({"length": verdicts.decimal(length), **rest, "reason": reason})
    else:
        output.say(f"No solution: {reason}." if length is None else str(length))


def _print_one(solution: "Solution", length: int, json: bool) -> None:
    terminal.end_progress()
    if json:
        sys.stdout.write(f'{{"length": "{length}", "reason": null, "moves": ')
        _write_moves(solution.moves(), json)
        sys.stdout.write("}\n")
    else:
        sys.stdout.write(f"# {counted(length, 'move')}\n")
        _write_moves(solution.moves(), json)


def _print_all(solution: "Solution", length: int, json: bool) -> None:
    """There may be more than any disk holds, so their number comes first."""
    count = solution.count()
    terminal.end_progress()
    if json:
        head = f'{{"length": "{length}", "reason": null, "count": "{count}", "solutions": ['
    else:
        head = f"# {counted(count, 'optimal solution')} of {counted(length, 'move')}\n"
    sys.stdout.write(head)
    for number, moves in enumerate(solution.solutions(), 1):
        if not json:
            sys.stdout.write(f"\n# solution {number}\n")
        elif number > 1:
            sys.stdout.write(",\n")
        _write_moves(moves, json)
    if json:
        sys.stdout.write("]}\n")


def _write_moves(moves: Iterator["Step"], json: bool) -> None:
    if json:
        opening, form, between, closing = "[", "[%d, %d, %d]", ", ", "]"
    else:
        opening, form, between, closing = "", "disc %d: %d -> %d\n", "", ""
    sys.stdout.write(opening)
    lead = ""
    while stretch := [form % move for move in islice(moves, 4096)]:
        sys.stdout.write(lead + between.join(stretch))
        lead = between
    sys.stdout.write(closing)
