"""`verify`: check every stored file, and say how to rebuild each bad one."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from pipeline.base import progress
from pipeline.base.errors import PipelineError
from pipeline.base.options import takes
from pipeline.base.results import Displayed
from pipeline.base.text import PathLike, display_name
from pipeline.base.threads import Pool
from pipeline.registry import KINDS, TABLES, DataFolder
from pipeline.stages.options import FolderOptions
from pipeline.store.ownership import is_owned
from pipeline.store.schema import File, Table
from pipeline.store.stored_file import UNSEALED, DamagedFile, NewerFormat, StoredFile
from pipeline.store.views import EMPTY, View

_MOVE_OUT = "move it out of the folder"


@dataclass(frozen=True)
class Damage:
    """A bad file, what is wrong with it, and what mends it."""

    file: str
    problem: str
    remedy: str


@dataclass(frozen=True)
class VerifyResult(Displayed):
    """How many files were checked, and what is wrong with any of them."""

    files: int
    problems: list[Damage]


@takes(FolderOptions)
def verify(options: FolderOptions) -> VerifyResult:
    """Check checksums, schemas, keys, completeness and orphans. Nothing is changed.

    >>> _ = pipeline.generate(2)
    >>> pipeline.verify().problems
    []
    """
    store = DataFolder(options.data)
    if not store.root.is_dir():
        raise PipelineError(f"there is no data folder {display_name(options.data)}")
    view = store.snapshot(*TABLES)
    files = [(table, name) for table in TABLES for name in (*view.files(table), EMPTY)]
    files = [file for file in files if view.exists(*file)]
    orphans = [(table, name) for table in TABLES for name in view.orphans(table)]
    faults = dict(_damaged(view, sorted(set(files) - set(orphans), key=_in_table_order)))
    sound = set(files) - set(orphans) - set(faults)
    faults |= dict.fromkeys(_missing(view), "it is missing")
    for kind in KINDS:
        faults |= dict(kind.disagreements(view, sound))
    problems = [
        Damage(display_name(view.path(*file)), fault, _remedy(view, *file, options.data))
        for file, fault in faults.items()
    ]
    problems += [_orphan(view, *file) for file in orphans]
    problems += [
        Damage(display_name(path), "it is no part of the table", _MOVE_OUT)
        for table in TABLES
        for path in view.strays(table)
    ]
    return VerifyResult(len(files), problems)


def _in_table_order(file: File) -> tuple[int, str]:
    return TABLES.index(file[0]), file[1]


def _damaged(view: View, files: list[File]) -> Iterator[tuple[File, str]]:
    with Pool() as pool, progress.task("verify", len(files)) as task:
        for file, fault in pool.map(lambda file: (file, _fault(view, *file)), files):
            task.advance()
            if fault:
                yield file, fault


def _fault(view: View, table: Table, name: str) -> str | None:
    """What is wrong with a file by itself. Every page is read."""
    try:
        file = view.as_stored(table, name)
        file.check()
        if not file.is_sealed:
            return UNSEALED
        due = 0 if name == EMPTY else DataFolder.kind_of(table).rows_due(table, name)
        if due is not None and file.rows != due:
            return f"it has {file.rows:,} rows, and {due:,} are due"
        return None if _keys_ascend(file) else "its keys repeat or are out of order"
    except DamagedFile as error:
        return error.reason
    except NewerFormat:
        raise
    except PipelineError as error:
        return f"its name is impossible: {error}"


def _keys_ascend(file: StoredFile) -> bool:
    keys, last = file.table.key_names, pl.DataFrame()
    for batch in file.batches():
        rows = pl.DataFrame(batch.select(keys))
        rows = pl.concat([last, rows]) if last.width else rows
        if not rows.select(_follows(keys).slice(1).all()).item():
            return False
        last = rows.tail(1)
    return True


def _follows(keys: list[str]) -> pl.Expr:
    """Whether a row's key comes after that of the row before. Null comes first."""
    now, before = pl.col(keys[0]), pl.col(keys[0]).shift()
    is_greater = (now > before).fill_null(now.is_not_null())
    return is_greater | (now.eq_missing(before) & _follows(keys[1:])) if keys[1:] else is_greater


def _missing(view: View) -> Iterator[File]:
    counting = {table: set(view.names(table)) for table in TABLES}
    for table in TABLES:
        for name in sorted(counting[table]):
            needed = [(part, name) for part in table.written_with]
            needed += DataFolder.kind_of(table).needs(name) if table.owner is None else []
            yield from (file for file in needed if file[1] not in counting[file[0]])


def _orphan(view: View, table: Table, name: str) -> Damage:
    lost = table
    while (owner := lost.owner_of(name)) and view.exists(lost, name):
        lost = owner
    remedy = f"delete it, or put back {display_name(view.path(lost, name))}"
    return Damage(display_name(view.path(table, name)), "what it belongs to is gone", remedy)


def _remedy(view: View, table: Table, name: str, data: PathLike) -> str:
    if name == EMPTY:
        return "delete it; it stands for no rows"
    if is_owned(view.root / table.name):
        return "delete it and run `dvc repro`" if view.exists(table, name) else "run `dvc repro`"
    kind = DataFolder.kind_of(table)
    try:
        command = kind.rebuild(view, table, name)
    except PipelineError:
        return _MOVE_OUT
    if command is None:
        return "delete it; nothing needs it"
    remedy = f"run `pipeline {command} --data {shlex.quote(display_name(data))}`"
    if rest := kind.afterwards(table):
        return f"{remedy}, then {rest}"
    return f"delete it and {remedy}" if view.exists(table, name) else remedy
