"""`pipeline show`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import pipeline
from pipeline.base.text import in_bytes
from pipeline.base.validation import refuse_any, refuse_together
from pipeline.cli import output, terminal
from pipeline.cli.options import DEFAULT_DATA, Data, Json

if TYPE_CHECKING:
    import polars as pl

_ROWS_SHOWN = 200
_NAMES_SHOWN = 40


def show(
    table: Annotated[str | None, Argument(metavar="[TABLE]", help="Such as hanoi_metrics.")] = None,
    where: Annotated[str | None, Option(metavar="SQL", help="A condition on the columns.")] = None,
    limit: Annotated[
        int | None,
        Option(metavar="N", help=f"Most rows. [default: {_ROWS_SHOWN}; all in other formats]"),
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B", help="Print only these columns, in this order.")
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Print the rows as CSV.")] = False,
    latex: Annotated[bool, Option("--latex", help="Print the rows as a LaTeX table.")] = False,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """List what is stored, or print one table's rows.

    Example: pipeline show hanoi_metrics --where "variant = 'cyclic' and n <= 5"
    """
    from pipeline.stages.show import NEEDS_TABLE, stream

    refuse_together(csv=csv, latex=latex, json=json)
    if table is None:
        refuse_any(NEEDS_TABLE, csv=csv, latex=latex)
        contents = pipeline.show(where=where, limit=limit, columns=columns, data=data)
        _print_contents(contents, data, json)
        return
    most = _ROWS_SHOWN if limit is None else limit
    pieces = stream(table, where, limit if csv or latex or json else most + 1, columns, data)
    blank = next(pieces)
    terminal.end_progress()
    if csv:
        output.csv(blank, pieces)
    elif latex:
        from pipeline.render.table_text import tabular

        sys.stdout.writelines(f"{line}\n" for line in tabular(blank, pieces))
    elif json:
        _print_json(table, pieces)
    else:
        rows = [row for piece in pieces for row in piece.to_dicts()]
        output.table(rows[:most], blank.columns)
        if len(rows) > most:
            terminal.tell(f"note: these are the first {most:,} rows; use --where, --limit or --csv")


def _print_contents(contents: Any, data: Path, json: bool) -> None:
    if json:
        output.as_json(contents)
        return
    sizes = [vars(size) | {"size": in_bytes(size.bytes)} for size in contents.tables if size.rows]
    if sizes:
        output.table(sizes, ["table", "files", "rows", "size"])
    elif not contents.unfinished:
        output.say(output.NOTHING_STORED.format(data))
    for plural, names in vars(contents).items():
        if plural != "tables" and names:
            more = f", and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
            output.say()
            output.say(f"{plural.capitalize()}: {', '.join(names[:_NAMES_SHOWN])}{more}")


def _print_json(table: str, pieces: Iterator["pl.DataFrame"]) -> None:
    sys.stdout.write(f'{{"table": "{table}", "rows": [')
    for number, piece in enumerate(piece for piece in pieces if len(piece)):
        separator = ", " if number else ""
        sys.stdout.write(separator + output.to_json(piece.to_dicts())[1:-1])
    sys.stdout.write("]}\n")
