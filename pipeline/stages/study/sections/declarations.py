"""What declares a section of a study file, and a stage that runs sections."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.registry import DataFolder
from pipeline.store.schema import Record, Table
from pipeline.store.views import Snapshot, View

MAX_LISTED = 100  # An entry with more members than this is summed up in the metrics and plots.


Thing = tuple[str, str]  # A table, and the name of a graph, a search, a run or the like in it.


@dataclass(frozen=True)
class Stage:
    """A stage of dvc.yaml. Its tables are its outputs, and it runs after the stages `after`."""

    name: str
    purpose: str
    tables: Sequence[Table]
    after: tuple[str, ...] = ()
    analysis: Mapping[str, Any] | None = None  # The options of an `analyze` with which it ends.
    on_request: tuple[Table, ...] = ()  # Derived tables that only an entry asks for.

    @property
    def asked_for(self) -> list[Table]:
        """The tables of the things that its entries ask for. All other files follow from those."""
        roots = [t for t in self.tables if t.owner is None and DataFolder.kind_of(t).plural]
        return [*roots, *self.on_request]


@dataclass(frozen=True)
class Section:
    """A public function, what it stores, and which of its numbers a study compares.

    `rows` takes the numbers from the function's result, and `complete` adds those that are known
    only once all is analyzed. Rows that agree in their `labels` are one member of an entry. They
    are a line in the `plot`, whose axes are the first two `numbers`. The last row is its metric.

    `things` lists what a call has stored or found stored, given its result, its options and the
    data folder. With each comes whatever else is stored about how it was asked for. The options
    that only `choose` things have no bearing on their content, so an edit of those redoes nothing.
    """

    function: str
    stage: str
    plot: str
    labels: tuple[str, ...]
    numbers: tuple[str, ...]
    rows: Callable[[Any], list[Record]]
    things: Callable[[Any, Record, View], Iterable[tuple[Table, str, object]]]
    choose: tuple[str, ...]
    complete: Callable[[Snapshot, list[Record]], list[Record]] = lambda _, rows: rows
    # Given the options of all its entries: stored things that hold more than any of them asks for.
    too_large: Callable[[View, list[Record]], Iterable[Thing]] = lambda *_: ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()  # The options that may name files.
    # Given some options of a call: other files that it may read, though none of them names those.
    implied_inputs: Callable[[Record], Iterable[Path]] = lambda _: ()
    # Given its options: whether a call depends on them and its inputs alone. Any other always runs.
    is_self_contained: Callable[[Record], bool] = lambda _: True


Things = Iterator[tuple[Table, str, object]]


def named_in(table: Table, rows: str) -> Callable[..., Things]:
    """What lists the things of a result that has their rows of this table."""
    key = table.key_names[0]
    return lambda result, *_: ((table, row[key], None) for row in getattr(result, rows))
