"""`pipeline solve --check`: its options, and verdicts in words, as a table or as JSON."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.text import counted
from pipeline.base.validation import refuse_any, refuse_together
from pipeline.cli import output, terminal

if TYPE_CHECKING:
    from pipeline.hanoi.stages.check import Verdict

Check = Annotated[
    list[Path] | None,
    Option(metavar="PATH...", help="Judge the moves in these files or folders instead."),
]
# An option takes one word, so the rest of what a shell makes of `--check *.txt` arrives here.
MorePaths = Annotated[list[Path] | None, Argument(metavar="PATH", hidden=True)]
PegNames = Annotated[
    str | None,
    Option(metavar="A,B,C", help="What the moves call the pegs, from first to last."),
]
DiscNumbers = Annotated[
    str | None,
    Option(metavar="1..n", help="From the smallest disc to the largest; or 0..n-1, n..1, n-1..0."),
]
Order = Annotated[
    str | None,
    Option(
        metavar="FIELDS", help="Of bare numbers: disc,from,to; from,to,disc; disc,to; step,from,to."
    ),
]
Prose = Annotated[
    bool | None, Option("--prose/--no-prose", help="Whether moves that sentences mention count.")
]
Answer = Annotated[
    str | None,
    Option(metavar="N|last", help="Which list to judge, in a file that holds several."),
]
Csv = Annotated[bool, Option("--csv", help="Print the verdicts as CSV.")]


def paths_to_check(
    check: list[Path] | None, more: list[Path] | None, csv: bool, reading: dict[str, Any]
) -> list[Path]:
    """Every path given. Without `--check`, what only serves it is refused."""
    if check:
        return [*check, *(more or [])]
    if more:
        raise PipelineError(
            f"unexpected {excerpt(str(more[0]))}; to judge a file, put {option('check')} before it"
        )
    refuse_any(f"goes with {option('check')}", **reading, csv=csv)
    return []


def check(paths: list[Path], n: int, options: dict[str, Any], *, csv: bool, json: bool) -> None:
    """Judge the files. One file gets a verdict in full, and several get a row each."""
    refuse_together(csv=csv, json=json)
    from pipeline.hanoi.stages import check as stage

    if len(paths) == 1 and not csv and not paths[0].is_dir():
        _print_verdict(stage.check(paths[0], n, **options), json)
        return
    rows = [vars(row) for row in stage.check_files(paths, n, **options)]
    if json:
        output.as_json({"files": [row | {"optimum": decimal(row["optimum"])} for row in rows]})
    elif csv:
        _print_csv(
            [row | {"reading": row["reading"] and row["reading"].as_options()} for row in rows]
        )
    else:
        remarked = [row | {"remark": row["error"] or row["illegal"]} for row in rows]
        output.table(remarked, ["file", "solved", "legal_prefix", "length", "optimum", "remark"])
    if unread := sum(row["error"] is not None for row in rows):
        terminal.tell(f"note: {counted(unread, 'file')} of {len(rows):,} could not be read")


def _print_csv(rows: list[dict[str, Any]]) -> None:
    import polars as pl

    cells = [{k: None if v is None else output.cell(v) for k, v in row.items()} for row in rows]
    output.csv(pl.DataFrame(cells, dict.fromkeys(rows[0], pl.String)))


def _print_verdict(verdict: "Verdict", json: bool) -> None:
    optimum, remaining = verdict.optimal_length, verdict.remaining
    if json:
        lengths = {"optimal_length": decimal(optimum), "remaining": decimal(remaining)}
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


def decimal(length: int | None) -> str | None:
    """Lengths pass 64 bits, which JSON readers would round."""
    return None if length is None else str(length)
