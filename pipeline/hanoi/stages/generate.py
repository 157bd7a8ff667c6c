"""`generate`: the states and edges of Hanoi graphs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pipeline.base import defaults, progress
from pipeline.base.arguments import checked
from pipeline.base.arrays import Ints, spans
from pipeline.base.limits import Estimate
from pipeline.base.notebook import Displayed
from pipeline.base.text import PathLike
from pipeline.base.validation import Numbers
from pipeline.execution.execute import Plan, Settings, execute
from pipeline.execution.jobs import Context, Job, Output
from pipeline.hanoi.puzzles.moves import expected_arcs, legal_moves, most_moves
from pipeline.hanoi.puzzles.states import spell
from pipeline.hanoi.puzzles.variants import Moves
from pipeline.hanoi.tables.graphs import HANOI_EDGES, HANOI_STATES, GraphKey, StatesKey, requested
from pipeline.registry import DataFolder
from pipeline.store import columns
from pipeline.store.schema import Rows, Table
from pipeline.store.views import View
from pipeline.store.writer import write

_MEMORY_PER_JOB = 300 << 20
_ROWS_PER_PIECE = 1 << 16


@dataclass(frozen=True)
class Generated(Displayed):
    """Names of graphs: those that were due, those written (none in a dry run), and the others."""

    written: list[str]
    skipped: list[str]
    estimate: Estimate
    due: list[str]


@checked
def generate(
    n: Numbers,
    *,
    pegs: int = defaults.PEGS,
    variant: str | Iterable[str] | None = None,
    moves: Moves | None = None,
    data: PathLike = defaults.DATA,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> Generated:
    """Write `hanoi_states` and `hanoi_edges`. Graphs that are stored whole are skipped.

    Args:
        n: Numbers of discs: `7`, `"1..10"` or `[1, 3, 5]`.
        pegs: Number of pegs, 2 to 9.
        variant: Named move sets, or `"all"`; by default classic, linear and cyclic.
        moves: A move set of your own instead, as `"12,23,31"` or pairs of pegs.
        data: The folder of tables.
        jobs: Threads to use on each machine; by default all cores.
        scheduler: The address of a Dask scheduler to run on.
        force: Write stored graphs again, and drop the rows derived from them.
        dry_run: Only estimate.

    >>> pipeline.generate("1..2", variant="cyclic").written
    ['cyclic-p3-n01', 'cyclic-p3-n02']
    """
    if variant is None and moves is None:
        variant = defaults.VARIANTS_TO_GENERATE
    graphs = requested(n, pegs, variant, moves)
    # The largest first, and each size's states before its graphs.
    planned = dict.fromkeys(key for graph in reversed(graphs) for key in (graph.size, graph))
    plan = Plan(
        label="generate",
        tables=(HANOI_STATES, HANOI_EDGES),
        jobs=[_Writing(key) for key in planned],
        what=f"generating up to n = {graphs[-1].n}",
        advice="`search` finds distances without an edge table",
    )
    executed = execute(plan, Settings(DataFolder(data), jobs, scheduler, force, dry_run))
    keys = {job.key for job in executed.due}
    due = [graph.name for graph in graphs if graph in keys or graph.size in keys]
    skipped = [graph.name for graph in graphs if graph not in keys and graph.size not in keys]
    return Generated([] if dry_run else due, skipped, executed.estimate, due)


@dataclass(frozen=True)
class _Writing(Job):
    """The states of one size, or the edges of one graph."""

    key: StatesKey | GraphKey

    @property
    def table(self) -> Table:
        return HANOI_STATES if isinstance(self.key, StatesKey) else HANOI_EDGES

    def estimate(self) -> Estimate:
        if isinstance(key := self.key, StatesKey):
            rows, size = key.states, 2 * key.pegs * key.states
        else:
            rows = expected_arcs(key.variant, key.n)
            size = rows // 2
        return Estimate(min(_MEMORY_PER_JOB, 200 * rows), size + 8_000, rows)

    def is_done(self, view: View) -> bool:
        return view.is_finished(self.table, self.key.name)

    def run(self, context: Context) -> Iterator[Output]:
        key = self.key
        rows = _state_rows(key) if isinstance(key, StatesKey) else _edge_rows(key)
        yield Output([write(context.staging, self.table, key.name, rows, key.columns)])


def _state_rows(size: StatesKey) -> Iterator[Rows]:
    for states in _all_states(size, f"states of {size.name}", 1):
        characters, masks = spell(states, size.pegs, size.n)
        yield {
            "state": states,
            "placement": columns.text_rows(characters),
            "masks": columns.list_rows(masks, HANOI_STATES.schema.field("masks").type),
        }


def _edge_rows(graph: GraphKey) -> Iterator[Rows]:
    for states in _all_states(graph.size, f"edges of {graph.name}", most_moves(graph.variant)):
        yield legal_moves(states, graph.variant, graph.n)._asdict()


def _all_states(size: StatesKey, label: str, rows_each: int) -> Iterator[Ints]:
    with progress.task(label, size.states) as task:
        for start, stop in spans(size.states, _ROWS_PER_PIECE // rows_each):
            yield np.arange(start, stop)
            task.advance(stop - start)
