"""The commands about graphs."""

import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pipeline
from pipeline.base.errors import PipelineError
from pipeline.base.text import counted
from pipeline.cli import output, terminal
from pipeline.cli.options import (
    DEFAULT_DATA,
    Data,
    Discs,
    DryRun,
    Force,
    Jobs,
    Json,
    Moves,
    Pegs,
    Radius,
    Scheduler,
    Variant,
)

if TYPE_CHECKING:
    from pipeline.hanoi.referee import Verdict
    from pipeline.hanoi.solution import Solution

MOST_MOVES_PRINTED = 10_000_000
_VARIANTS = "A list of classic, linear, cyclic, star; or all."
_SEARCH_COLUMNS = (
    *("variant", "pegs", "n", "from_peg", "to_peg"),
    *("length", "eccentricity", "reached"),
)


def generate(
    n: Discs,
    pegs: Pegs = 3,
    variant: Annotated[
        str | None, Option(metavar="LIST", help=f"{_VARIANTS} [default: classic,linear,cyclic]")
    ] = None,
    moves: Moves = None,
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
    result = pipeline.generate(
        n,
        pegs=pegs,
        variant=variant,
        moves=moves,
        data=data,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        dry_run=dry_run,
    )
    if json:
        output.as_json(result)
    elif dry_run:
        output.estimate(result.estimate)
    else:
        skipped = f"; {len(result.skipped):,} already there" if result.skipped else ""
        output.say(f"Wrote {counted(len(result.written), 'graph')} to {data}{skipped}.")


def search(
    n: Discs,
    pegs: Pegs = 3,
    variant: Annotated[
        str | None, Option(metavar="LIST", help=f"{_VARIANTS} [default: classic]")
    ] = None,
    moves: Moves = None,
    from_peg: Annotated[int, Option("--from", metavar="PEG", help="Where the tower starts.")] = 1,
    count: Annotated[bool, Option("--count", help="Count the optimal solutions too.")] = False,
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
    result = pipeline.search(
        n,
        pegs=pegs,
        variant=variant,
        moves=moves,
        from_peg=from_peg,
        count=count,
        data=data,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        dry_run=dry_run,
    )
    if json:
        output.as_json(result)
    elif dry_run:
        output.estimate(result.estimate)
    else:
        output.table(result.searches, _SEARCH_COLUMNS + ("optimal_solutions",) * count)


def measure(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="Parquet, CSV, TSV or SNAP text, gzipped or not; - is standard input.",
        ),
    ],
    undirected: Annotated[bool, Option("--undirected", help="Let every arc go both ways.")] = False,
    largest_component: Annotated[
        bool, Option("--largest-component", help="Measure the largest strong component alone.")
    ] = False,
    radius: Radius = False,
    columns: Annotated[
        str | None, Option(metavar="A,B", help="The two columns, by name or counted from 1.")
    ] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None,
    json: Json = False,
) -> None:
    """Measure any edge list: its exact diameter and more.

    Example: pipeline measure edges.csv --undirected --largest-component
    """
    result = pipeline.measure(
        file,
        undirected=undirected,
        largest_component=largest_component,
        radius=radius,
        columns=columns,
        header=header,
    )
    if json:
        output.as_json(result)
    else:
        for name, value in vars(result).items():
            output.say(f"{name:<18} {output.cell(value)}")
    if result.strong_components > 1:
        also = ", or --undirected if its arcs go both ways" * result.directed
        terminal.tell(
            f"note: the graph is not strongly connected, so it has no diameter; "
            f"try --largest-component{also}"
        )


def solve(
    n: Annotated[int, Option("--n", metavar="N", help="Number of discs.")],
    pegs: Pegs = 3,
    variant: Variant = None,
    moves: Moves = None,
    start: Annotated[
        str, Option("--from", metavar="PLACE", help="A peg, or each disc's peg, largest first.")
    ] = "1",
    goal: Annotated[
        str | None, Option("--to", metavar="PLACE", help="Likewise. [default: the last peg]")
    ] = None,
    length_only: Annotated[bool, Option("--length-only", help="Leave out the moves.")] = False,
    check: Annotated[
        Path | None, Option(metavar="FILE", help="Judge the moves in this file instead.")
    ] = None,
    json: Json = False,
) -> None:
    """Print an optimal solution, or check someone's moves.

    Example: pipeline solve --n 4 --variant cyclic --from 1213 --to 3
    """
    if check is None:
        solution = pipeline.solve(
            n, pegs=pegs, variant=variant, moves=moves, start=start, goal=goal
        )
        _print_solution(solution, length_only, json)
    elif length_only:
        raise PipelineError("give --check or --length-only, not both")
    else:
        verdict = pipeline.check(
            check, n, pegs=pegs, variant=variant, moves=moves, start=start, goal=goal
        )
        _print_verdict(verdict, json)


def _print_solution(solution: "Solution", length_only: bool, json: bool) -> None:
    length = solution.length
    if length is None or length_only:
        if json:
            output.as_json({"length": _decimal(length), "moves": None, "reason": solution.reason})
        else:
            output.say(f"No solution: {solution.reason}." if length is None else str(length))
        return
    if length > MOST_MOVES_PRINTED:
        raise PipelineError(
            f"the solution has {length:,} moves, and at most {MOST_MOVES_PRINTED:,} are printed; "
            "use --length-only"
        )
    terminal.end_progress()
    if json:
        head = f'{{"length": "{length}", "reason": null, "moves": ['
        form, between, tail = "[%d, %d, %d]", ", ", "]}\n"
    else:
        head, form, between, tail = f"# {counted(length, 'move')}\n", "disc %d: %d -> %d\n", "", ""
    sys.stdout.write(head)
    steps, lead = solution.moves(), ""
    while stretch := [form % step for step in islice(steps, 4096)]:
        sys.stdout.write(lead + between.join(stretch))
        lead = between
    sys.stdout.write(tail)


def _print_verdict(verdict: "Verdict", json: bool) -> None:
    optimum, remaining = verdict.optimal_length, verdict.remaining
    if json:
        lengths = {"optimal_length": _decimal(optimum), "remaining": _decimal(remaining)}
        output.as_json(vars(verdict) | lengths)
        return
    if illegal := verdict.first_illegal:
        line = f" (line {illegal.line:,})" if illegal.line else ""
        output.say(f"Move {illegal.move:,}{line} is illegal: {illegal.reason}.")
    else:
        output.say("Every move is legal.")
    given = counted(verdict.moves_given, "move")
    best = "there is no solution" if optimum is None else f"the optimum is {optimum:,}"
    if verdict.solved:
        extra = verdict.moves_given - (optimum or 0)
        output.say(
            f"Solved in {given}; " + (f"{best}, {extra:,} fewer." if extra else "that is optimal.")
        )
        return
    output.say(f"Not solved. The list has {given}; {best}.")
    if step := verdict.best_next:
        output.say(
            f"From {verdict.placement} the best next move is disc {step.disc}: {step.from_peg} -> "
            f"{step.to_peg}, with {counted(remaining or 0, 'move')} to go."
        )
    elif remaining is None:
        output.say(f"From {verdict.placement} the goal cannot be reached.")
    else:
        output.say("The goal was reached just before the illegal move.")


def _decimal(length: int | None) -> str | None:
    """Lengths pass 64 bits, which JSON readers would round."""
    return None if length is None else str(length)
