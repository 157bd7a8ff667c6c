"""`show`: what is stored, or one table's rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.options import takes
from pipeline.base.progress import notices
from pipeline.base.results import Displayed
from pipeline.base.validation import refuse_any
from pipeline.registry import KINDS, TABLES, DataFolder, table_named
from pipeline.stages.options import ShowOptions
from pipeline.store import checkpoints
from pipeline.store.commit import warn_of_strays
from pipeline.store.folder import Store
from pipeline.store.schema import Record, Table
from pipeline.store.stored_file import DamagedFile
from pipeline.store.views import View

if TYPE_CHECKING:
    import polars as pl

NEEDS_TABLE = "needs a table, such as life_runs"
_MAX_ROWS_SORTED = 1 << 20
_LISTED = {kind.plural: kind for kind in KINDS if kind.plural and not kind.member_plural}


@dataclass(frozen=True)
class TableSize:
    """How much of a table is stored."""

    table: str
    files: int
    rows: int
    bytes: int


@dataclass(frozen=True)
class ShowResult(Displayed):
    """One `table` and its `rows`, if a table was named; and otherwise all the other fields.

    Those have the size of each table, and the names of what is stored. `measured` are your own
    graphs and puzzles, and `unfinished` are the long jobs that have a checkpoint.
    """

    table: str | None = None
    rows: list[Record] = field(default_factory=list)
    tables: list[TableSize] = field(default_factory=list)
    graphs: list[str] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    lengths: list[str] = field(default_factory=list)
    diameters: list[str] = field(default_factory=list)
    spaces: list[str] = field(default_factory=list)
    censuses: list[str] = field(default_factory=list)
    measured: list[str] = field(default_factory=list)
    graded: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)

    def _shown(self) -> Record:
        return {name: value for name, value in vars(self).items() if value}


@takes(ShowOptions)
def show(options: ShowOptions) -> ShowResult:
    """What is stored, or one table's rows. `read` and `scan` give those as frames.

    >>> _ = pipeline.generate(2, variant="cyclic")
    >>> pipeline.show().graphs
    ['cyclic-p3-n02']
    >>> pipeline.show("hanoi_states", where="state = 5").rows
    [{'pegs': 3, 'n': 2, 'state': 5, 'placement': '23', 'masks': [0, 2, 1]}]
    """
    if options.table is not None:
        pieces = stream(options.table, options, whole=True)
        return ShowResult(options.table, [row for piece in pieces for row in piece.to_dicts()])
    refuse_any(NEEDS_TABLE, where=options.where, limit=options.limit, columns=options.columns)
    store = DataFolder(options.data)
    listed = store.listed(*TABLES)
    names = {plural: [name for _, name in kind.stored(listed)] for plural, kind in _LISTED.items()}
    return ShowResult(
        tables=[_size(store, listed, each) for each in TABLES],
        unfinished=[folder.name for _, folder in checkpoints.unfinished(store)],
        **names,  # type: ignore[arg-type]
    )


def stream(table: str, options: ShowOptions, whole: bool = False) -> Iterator["pl.DataFrame"]:
    """A table of any size in pieces. The first piece is empty and gives the columns.

    `whole` says that the caller keeps every piece, so that they must fit in memory.
    """
    from pipeline.store import frames
    from pipeline.store.conditions import Condition

    where, limit, columns = options.where, options.limit, options.columns
    if limit is not None and limit < 0:
        raise PipelineError(f"{option('limit')} must be 0 or more, not {limit}")
    declared = table_named(table)
    keep = None if where is None else Condition.parse(declared, where)
    names = declared.schema.names if columns is None else _chosen(declared, columns)
    every_row = frames.as_they_are(DataFolder(options.data), declared)
    rows = frames.selected(every_row, keep)
    if frames.count(every_row) <= _MAX_ROWS_SORTED:
        rows = frames.load(declared, rows).lazy()
    rows = rows if limit is None else rows.head(min(limit, (1 << 32) - 1))
    if whole:
        frames.require_room(declared, rows, bytes_per_value=100)
    yield frames.empty(declared).select(names)
    yield from frames.pieces(rows.select(names))


def _chosen(table: Table, columns: str | Iterable[str]) -> list[str]:
    given = columns.split(",") if isinstance(columns, str) else columns
    names, known = list(dict.fromkeys(name.strip() for name in given)), table.schema.names
    for name in names or [""]:
        if name not in known:
            raise PipelineError(
                f"{option('columns')}: {table.name} has no column {excerpt(name)}; "
                f"it has {', '.join(known)}"
            )
    return names


def _size(store: Store, listed: View, table: Table) -> TableSize:
    """From the files' labels, so that nothing is checked or decoded."""
    warn_of_strays(listed.strays(table))
    files = rows = size = 0
    for name in listed.names(table):
        try:
            length, label = store.size_and_label(table, name)
        except DamagedFile as error:
            if store.exists(table, name):  # Otherwise another command has just removed it.
                notices.warning(f"not counted: {error}")
        else:
            files, rows, size = files + 1, rows + label.rows, size + length
    return TableSize(table.name, files, rows, size)
