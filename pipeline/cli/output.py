"""Results, on standard output."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pipeline.base.limits import Estimate
from pipeline.base.text import in_bytes, in_time, printable
from pipeline.cli.terminal import end_progress

if TYPE_CHECKING:
    import polars as pl

NOTHING_STORED = (
    "Nothing is stored in {}. Try `pipeline generate --n 1..10` or `pipeline simulate FILE`."
)


def say(line: str = "") -> None:
    end_progress()
    print(printable(line))


def as_json(result: Any) -> None:
    end_progress()
    print(to_json(result))


def to_json(result: Any) -> str:
    """Strict JSON, which has no infinity: a count too large for a float becomes null."""

    def plain(value: Any) -> Any:
        if dataclasses.is_dataclass(value):
            value = vars(value)
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return None if value == float("inf") else value

    return json.dumps(plain(result), default=str)


def csv(first: "pl.DataFrame", rest: Iterable["pl.DataFrame"] = ()) -> None:
    """As bytes, since CSV is UTF-8 whatever the locale."""
    from pipeline.render.table_text import to_csv

    end_progress()
    sys.stdout.flush()
    sys.stdout.buffer.write(to_csv(first))
    sys.stdout.buffer.writelines(to_csv(piece, header=False) for piece in rest)


def estimate(size: Estimate) -> None:
    time = "" if size.seconds is None else f", about {in_time(size.seconds)}"
    say(
        f"Estimate: {size.rows:,} rows, {in_bytes(size.disk_bytes)} of disk, "
        f"{in_bytes(size.memory_bytes)} of memory for a job{time}. Nothing was written."
    )


def table(rows: Sequence[Mapping[str, Any]], columns: Iterable[str]) -> None:
    """Aligned columns that are never wrapped or cut, so that ids can be copied and grepped."""
    names = list(columns)
    lines = [names, *([cell(row[name]) for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = [any(type(row[name]) in (int, float) for row in rows) for name in names]
    for line in lines:
        aligned = zip(line, widths, numeric, strict=True)
        say("  ".join(t.rjust(w) if right else t.ljust(w) for t, w, right in aligned).rstrip())


def fields(values: Mapping[str, Any]) -> None:
    """One row, as a line for each column."""
    for name, value in values.items():
        say(f"{name:<18} {cell(value)}")


def cell(value: Any) -> str:
    if value is None:
        return "-"
    return str(value).lower() if isinstance(value, bool) else printable(str(value))
