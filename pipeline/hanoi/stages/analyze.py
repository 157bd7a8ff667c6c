"""Measuring one stored graph."""

from collections.abc import Container, Iterator
from dataclasses import asdict, dataclass

from pipeline.base import progress
from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError
from pipeline.base.limits import Estimate
from pipeline.execution.jobs import Context, Job, Output
from pipeline.graph.metrics.digraph import Digraph, memory_to_measure
from pipeline.graph.metrics.distances import all_distances, memory_to_search
from pipeline.graph.metrics.summary import metrics
from pipeline.hanoi.puzzles.hints import hints_for, symmetry_hints
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.puzzles.states import DISCS
from pipeline.hanoi.search.whole_graph import GraphSearch
from pipeline.hanoi.tables.graphs import (
    GRAPHS,
    HANOI_DISTANCES,
    HANOI_ECCENTRICITIES,
    HANOI_METRICS,
    HANOI_STATES,
    HANOI_TRANSFERS,
    GraphKey,
    spelled_ends,
    stored_puzzle,
    transfer_row,
)
from pipeline.hanoi.tables.sequences import DISTANCE_TABLES, distance_summary
from pipeline.store.columns import to_numpy
from pipeline.store.folder import Store
from pipeline.store.schema import Record
from pipeline.store.stored_file import DamagedFile, StoredFile
from pipeline.store.views import View
from pipeline.store.writer import Staged, by_column, write

ANALYZED = (HANOI_METRICS, HANOI_TRANSFERS, HANOI_DISTANCES, HANOI_ECCENTRICITIES)


@dataclass(frozen=True)
class GraphAnalysis(Job):
    puzzle: Puzzle
    diameter: bool
    radius: bool
    distances: bool
    force: bool

    @property
    def key(self) -> GraphKey:
        return GraphKey.of(self.puzzle)

    @property
    def name(self) -> str:
        return self.key.name

    def estimate(self) -> Estimate:
        puzzle = self.puzzle
        rows = 1 + puzzle.pegs * (puzzle.pegs - 1)
        memory = memory_to_measure(puzzle.states, puzzle.most_arcs)
        if self.distances:  # As for a path through all states of three pegs; most have fewer.
            rows += 2 * min(puzzle.states, 3**puzzle.discs)
            memory += memory_to_search(puzzle.states)
        return Estimate(memory, 20_000 + 20 * rows, rows)

    def is_done(self, view: View) -> bool:
        return not self._lacks_metrics(view) and not self._lacks_distances(view)

    def run(self, context: Context) -> Iterator[Output]:
        """The metrics are published first, since distances take far longer."""
        key, store = self.key, context.store
        states_table, edges_table = key.tables
        states_name = key.size.name if states_table is HANOI_STATES else key.name
        snapshot = store.snapshot(*key.tables, names=[key.name, states_name])
        if not snapshot.exists(edges_table, key.name):  # Another command has removed it.
            return
        edges = snapshot.file(edges_table, key.name)
        graph = _load(self.puzzle, snapshot.file(states_table, states_name), edges)
        inputs = {(edges_table.name, key.name): edges.stamp}
        distances_follow = self._lacks_distances(store)
        if self._lacks_metrics(store):
            files = self._write_metrics(context, graph)
            yield Output(files, inputs, units=0 if distances_follow else 1)
        if distances_follow:
            yield Output(self._write_distances(context, graph), inputs)

    def _lacks_metrics(self, view: View) -> bool:
        had = _measured(view, self.name)
        return self.force or had is None or had != self._with(had)

    def _lacks_distances(self, view: View) -> bool:
        return self.distances and (self.force or not view.is_finished(HANOI_DISTANCES, self.name))

    def _with(self, had: tuple[bool, bool]) -> tuple[bool, bool]:
        return self.diameter or had[0], self.radius or had[1]

    def _write_metrics(self, context: Context, graph: Digraph) -> list[Staged]:
        """What the graph has is measured again, not dropped."""
        key, staging = self.key, context.staging
        diameter, radius = self._with(_measured(context.store, key.name) or (False, False))
        transfers = list(_transfers(self.puzzle, graph))
        hints = hints_for(self.puzzle) if diameter or radius else None
        measured = metrics(graph, diameter=diameter, radius=radius, hints=hints)
        row = {"moves": self.puzzle.any_moves.text, **asdict(measured)}
        row |= spelled_ends(self.puzzle, row)
        return [
            write(staging, HANOI_TRANSFERS, key.name, by_column(transfers), key.columns),
            write(staging, HANOI_METRICS, key.name, by_column([row]), key.columns),
        ]

    def _write_distances(self, context: Context, graph: Digraph) -> list[Staged]:
        key, staging = self.key, context.staging
        found, _ = all_distances(graph, symmetry_hints(self.puzzle))
        states, pairs = found.eccentricity_histogram, found.distance_histogram
        by_eccentricity = {"eccentricity": list(states), "states": list(states.values())}
        by_distance = {"distance": list(pairs), "pairs": list(pairs.values())}
        return [
            write(staging, HANOI_ECCENTRICITIES, key.name, [by_eccentricity], key.columns),
            write(staging, HANOI_DISTANCES, key.name, [by_distance], key.columns),
        ]


def jobs(
    view: View,
    diameter: bool,
    radius: bool,
    distances: bool = False,
    discs: Container[int] = DISCS,
    force: bool = False,
) -> list[GraphAnalysis]:
    """One for each stored graph with such a number of discs, the largest first."""
    keys = (GraphKey.named(name) for _, name in GRAPHS.stored(view))
    wanted = sorted((key for key in keys if key.n in discs), key=lambda key: (-key.pegs, -key.n))
    return [
        GraphAnalysis(stored_puzzle(view, key), diameter, radius, distances, force)
        for key in wanted
    ]


def distance_summaries(store: Store, discs: Container[int]) -> list[Record]:
    """The Wiener index and its kin, for each graph of such a size whose histograms are stored."""
    snapshot = store.snapshot(*DISTANCE_TABLES)
    names = snapshot.names(HANOI_ECCENTRICITIES)
    return [distance_summary(snapshot, name) for name in names if GraphKey.named(name).n in discs]


def _measured(view: View, name: str) -> tuple[bool, bool] | None:
    """Whether the stored analysis has the diameter and the radius; None if there is none."""
    if not view.is_finished(HANOI_METRICS, name):
        return None
    file = view.file(HANOI_METRICS, name)
    return file.has("diameter_computed"), file.has("radius_computed")


def _load(puzzle: Puzzle, states: StoredFile, edges: StoredFile) -> Digraph:
    def arcs() -> Iterator[tuple[Ints, Ints]]:
        with progress.task(f"loading {edges.name}", edges.rows) as task:
            for batch in edges.batches(["src", "dst"]):
                yield to_numpy(batch["src"]), to_numpy(batch["dst"])
                task.advance(len(batch))

    if states.rows != puzzle.states:
        raise DamagedFile(states.path, f"it lacks rows: {puzzle.states} are due")
    try:
        return Digraph.from_sorted(states.rows, edges.rows, arcs())
    except DamagedFile:
        raise
    except PipelineError as error:
        raise DamagedFile(edges.path, str(error)) from None


def _transfers(puzzle: Puzzle, graph: Digraph) -> Iterator[Record]:
    """A tower that the rules do not let stand has no solutions."""
    pegs = range(1, puzzle.pegs + 1)
    with progress.task(f"transfers of {puzzle}", len(pegs)) as task:
        for a in pegs:
            found = GraphSearch(puzzle, graph, a) if puzzle.towers(a) else None
            for b in pegs:
                if a != b:
                    length, count = (found.transfer(b), found.count(b)) if found else (None, 0)
                    yield transfer_row(a, b, length, count)
            task.advance()
