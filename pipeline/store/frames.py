"""Tables as polars frames."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import polars as pl

from pipeline.base import defaults
from pipeline.base.arguments import checked, option
from pipeline.base.limits import require_memory
from pipeline.base.text import PathLike
from pipeline.store.commit import tell_of_orphans, tell_of_strays
from pipeline.store.conditions import Condition, selecting
from pipeline.store.folder import Store
from pipeline.store.kinds import table_named
from pipeline.store.schema import Table
from pipeline.store.views import Snapshot


@checked
def read(table: str, data: PathLike = defaults.DATA, *, where: str | None = None) -> pl.DataFrame:
    """A table's rows in key order, as a typed frame even when there are none.

    Args:
        table: Its name, such as `hanoi_metrics`.
        data: The folder of tables.
        where: A SQL condition on its columns, such as `"variant = 'cyclic' and n <= 5"`.

    >>> _ = pipeline.generate(1, variant="cyclic")
    >>> pipeline.read("hanoi_edges", where="src < 2").select("src", "dst").rows()
    [(0, 1), (1, 2)]
    """
    declared = table_named(table)
    keep = None if where is None else Condition.parse(declared, where)
    return load(declared, selected(scan(table, data), keep))


@checked
def scan(table: str, data: PathLike = defaults.DATA) -> pl.LazyFrame:
    """A table of any size as a lazy frame, with its rows in no particular order.

    It stays as it was at this call, whatever other commands do to the folder.

    Args:
        table: Its name, such as `hanoi_edges`.
        data: The folder of tables.

    >>> _ = pipeline.generate(5, variant="classic")
    >>> pipeline.scan("hanoi_edges").select("disc").max().collect().item()
    5
    """
    declared = table_named(table)
    return lazy(Store(data).snapshot(declared), declared)


def lazy(snapshot: Snapshot, table: Table, names: Iterable[str] | None = None) -> pl.LazyFrame:
    """The checked files of a table, or those of some names, unread."""
    if names is None:
        names = snapshot.names(table)
        tell_of_strays(snapshot.strays(table))
        tell_of_orphans(snapshot.root, table, len(snapshot.orphans(table)))
    files = [snapshot.file(table, name) for name in names]
    contents: list[Any] = [file.content() for file in files if file.rows]
    # polars takes bytes or open files, but not both in one scan.
    scans = [pl.scan_parquet(list(alike)) for _, alike in groupby(contents, type)]
    return pl.concat(scans) if scans else empty(table).lazy()


def whole(snapshot: Snapshot, table: Table, names: Iterable[str] | None = None) -> pl.DataFrame:
    """The same rows, loaded."""
    return load(table, lazy(snapshot, table, names))


def selected(rows: pl.LazyFrame, keep: Condition | None) -> pl.LazyFrame:
    if keep is None:
        return rows
    if keep.compares_rows:
        size = 8 * len(keep.table.columns) * count(rows)
        require_memory(size, "a condition that compares rows", "query the folder with DuckDB")
    return keep.apply(rows)


def load(table: Table, rows: pl.LazyFrame) -> pl.DataFrame:
    """The rows in key order."""
    require_room(table, rows, bytes_per_value=24)
    with selecting():
        return rows.collect(engine="streaming").sort(table.key_names)


def require_room(table: Table, rows: pl.LazyFrame, bytes_per_value: int) -> None:
    total = count(rows)
    require_memory(
        total * len(table.columns) * bytes_per_value,
        f"loading {total:,} rows of {table.name}",
        f"select fewer with {option('where')}, or use `pipeline.scan` or DuckDB",
    )


def count(rows: pl.LazyFrame) -> int:
    with selecting():
        return int(rows.select(pl.len()).collect(engine="streaming").item())


def pieces(rows: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """The rows in the order of their files, without holding them all."""
    with selecting():
        yield from rows.collect_batches()


def empty(table: Table) -> pl.DataFrame:
    return pl.DataFrame(schema=pl.Schema(table.schema))
