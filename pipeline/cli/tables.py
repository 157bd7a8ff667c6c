"""The commands about whatever is stored."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import pipeline
from pipeline.base.errors import PipelineError
from pipeline.base.limits import in_bytes
from pipeline.base.text import counted, printable
from pipeline.cli import output, terminal
from pipeline.cli.options import (
    DEFAULT_DATA,
    Data,
    DryRun,
    Jobs,
    Json,
    Moves,
    Pegs,
    Radius,
    Scheduler,
    Variant,
)

if TYPE_CHECKING:
    import polars as pl

_DEFAULT_OUT = Path("reports/local")
_ROWS_SHOWN = 200
_NOTHING = "Nothing is stored in {}. Try `pipeline generate --n 1..10` or `pipeline simulate FILE`."


def analyze(
    only: Annotated[str | None, Option(metavar="hanoi|life", help="Leave the other alone.")] = None,
    radius: Radius = False,
    no_diameter: Annotated[bool, Option("--no-diameter", help="Leave out the diameter.")] = False,
    data: Data = DEFAULT_DATA,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Measure what is stored and not yet measured.

    Example: pipeline analyze --only hanoi --radius
    """
    result = pipeline.analyze(
        only=only,
        radius=radius,
        diameter=not no_diameter,
        data=data,
        jobs=jobs,
        scheduler=scheduler,
        dry_run=dry_run,
    )
    if json:
        output.as_json(result)
    elif dry_run:
        output.estimate(result.estimate)
    elif result.graphs or result.runs:
        parts = [
            (len(result.graphs), "graph", "hanoi_metrics"),
            (result.runs, "run", "life_summary"),
        ]
        for count, noun, table in parts:
            if count:
                output.say(f"Measured {counted(count, noun)}; see `pipeline show {table}`.")
    else:
        output.say("Nothing new to measure." if data.is_dir() else _NOTHING.format(data))


def report(
    out: Annotated[Path, Option(metavar="DIR", help="The report's folder.")] = _DEFAULT_OUT,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Render what is stored as a page, with figures and CSV.

    Example: pipeline report --out reports/mine
    """
    result = pipeline.report(out=out, data=data)
    if json:
        output.as_json(result)
    else:
        output.say(f"Wrote {result.index}")
    if not (result.graphs or result.searches or result.runs):
        terminal.tell(_NOTHING.format(data))


def show(
    table: Annotated[str | None, Argument(metavar="[TABLE]", help="Such as hanoi_metrics.")] = None,
    where: Annotated[str | None, Option(metavar="SQL", help="A condition on the columns.")] = None,
    limit: Annotated[
        int | None,
        Option(metavar="N", min=0, help=f"Most rows. [default: {_ROWS_SHOWN}; all as CSV or JSON]"),
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Print the rows as CSV.")] = False,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """List what is stored, or print one table's rows.

    Example: pipeline show hanoi_metrics --where "variant = 'cyclic' and n <= 5"
    """
    from pipeline.stages.show import stream

    if csv and json:
        raise PipelineError("give --csv or --json, not both")
    if table is None:
        if where is not None or limit is not None or csv:
            raise PipelineError("--where, --limit and --csv need a table, as in `show life_runs`")
        _show_contents(data, json)
        return
    pieces = stream(table, where, data)
    blank = next(pieces)
    terminal.end_progress()
    if csv:
        _print_csv(blank, _first(pieces, limit))
    elif json:
        _print_json(table, _first(pieces, limit))
    else:
        most = _ROWS_SHOWN if limit is None else limit
        rows = [row for piece in _first(pieces, most + 1) for row in piece.to_dicts()]
        output.table(rows[:most], blank.columns)
        if len(rows) > most:
            terminal.tell(f"note: these are the first {most:,} rows; use --where, --limit or --csv")


def _show_contents(data: Path, json: bool) -> None:
    contents = pipeline.show(data=data)
    if json:
        output.as_json(contents)
    elif not any(size.rows for size in contents.tables):
        output.say(_NOTHING.format(data))
    else:
        sizes: list[dict[str, Any]] = [
            vars(s) | {"size": in_bytes(s.bytes)} for s in contents.tables
        ]
        output.table(sizes, ["table", "files", "rows", "size"])
        for noun, names in (("Graphs", contents.graphs), ("Searches", contents.searches)):
            if names:
                more = f", and {len(names) - 40:,} more" if len(names) > 40 else ""
                output.say()
                output.say(f"{noun}: {', '.join(names[:40])}{more}")


def _first(pieces: Iterator["pl.DataFrame"], limit: int | None) -> Iterator["pl.DataFrame"]:
    left = sys.maxsize if limit is None else limit
    while left > 0 and (piece := next(pieces, None)) is not None:
        yield piece.head(min(left, len(piece)))
        left -= len(piece)


def _print_csv(blank: "pl.DataFrame", pieces: Iterator["pl.DataFrame"]) -> None:
    from pipeline.report.csv_files import to_csv

    sys.stdout.write(to_csv(blank))
    for piece in pieces:
        text = to_csv(piece, header=False)
        sys.stdout.write(
            "\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text
        )


def _print_json(table: str, pieces: Iterator["pl.DataFrame"]) -> None:
    sys.stdout.write(f'{{"table": "{table}", "rows": [')
    for number, piece in enumerate(piece for piece in pieces if len(piece)):
        sys.stdout.write(", " * (number > 0) + output.to_json(piece.to_dicts())[1:-1])
    sys.stdout.write("]}\n")


def export(
    out: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="A graph as .graphml .gexf .dot .csv .svg .png; "
            "a run as .rle .cells .txt .png .gif.",
        ),
    ],
    n: Annotated[int | None, Option("--n", metavar="N", help="The graph of so many discs.")] = None,
    pegs: Pegs = 3,
    variant: Variant = None,
    moves: Moves = None,
    labels: Annotated[
        str | None,
        Option(metavar="placement|masks|none", help="In a picture. [default: placement if few]"),
    ] = None,
    run: Annotated[
        str | None, Option(metavar="ID", help="A stored run, or the start of its id.")
    ] = None,
    step: Annotated[
        int | None, Option(metavar="K", help="The run's step. [default: the last]")
    ] = None,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Write one graph or one run as a file or picture.

    Example: pipeline export --n 3 --variant cyclic --out cyclic.svg
    """
    path = pipeline.export(
        out,
        n=n,
        pegs=pegs,
        variant=variant,
        moves=moves,
        labels=labels,
        run=run,
        step=step,
        data=data,
    )
    if json:
        output.as_json({"out": path})
    else:
        output.say(f"Wrote {path}")


def remove(
    glob: Annotated[
        str,
        Argument(
            metavar="GLOB", help="Matches graphs (cyclic-p3-n07), searches, variants or runs."
        ),
    ],
    data: Data = DEFAULT_DATA,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would go.")] = False,
    json: Json = False,
) -> None:
    """Delete graphs or runs, with all derived from them.

    Example: pipeline remove 'cyclic-p3-*'
    """
    result = pipeline.remove(glob, data=data, dry_run=dry_run)
    if json:
        output.as_json(result)
    else:
        for name in (*result.graphs, *result.searches, *result.runs, *result.batches):
            output.say(f"{'Would remove' if dry_run else 'Removed'} {name}")


def verify(data: Data = DEFAULT_DATA, json: Json = False) -> None:
    """Check every stored file; exit with 1 if one is bad.

    Example: pipeline verify
    """
    result = pipeline.verify(data=data)
    if json:
        output.as_json(result)
    else:
        for problem in result.problems:
            output.say(f"{problem.file}: {problem.problem}. To mend this, {problem.remedy}.")
        found = counted(len(result.problems), "problem") if result.problems else "no problems"
        output.say(f"Checked {counted(result.files, 'file')} and found {found}.")
    if result.problems:
        raise Exit(1)
