"""Measuring one stored graph."""

from collections.abc import Container, Iterator
from dataclasses import asdict, dataclass

from pipeline.base import progress
from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError
from pipeline.base.limits import Estimate
from pipeline.execution.jobs import Context, Job, Output
from pipeline.graph.metrics.breadth_first import count_shortest_paths, search
from pipeline.graph.metrics.digraph import Digraph, memory_to_measure
from pipeline.graph.metrics.distances import all_distances, memory_to_search
from pipeline.graph.metrics.hints import Hints
from pipeline.graph.metrics.summary import metrics
from pipeline.hanoi.puzzles.hints import generators, hints_for
from pipeline.hanoi.puzzles.moves import expected_arcs
from pipeline.hanoi.puzzles.states import DISCS, renamed, tower
from pipeline.hanoi.tables.graphs import (
    HANOI_DISTANCES,
    HANOI_ECCENTRICITIES,
    HANOI_EDGES,
    HANOI_METRICS,
    HANOI_STATES,
    HANOI_TRANSFERS,
    GraphKey,
    graph_parts,
    transfer_row,
)
from pipeline.hanoi.tables.sequences import distance_summary
from pipeline.store.columns import to_numpy
from pipeline.store.folder import Store
from pipeline.store.schema import Record
from pipeline.store.stored_file import DamagedFile, StoredFile
from pipeline.store.views import View
from pipeline.store.writer import Staged, by_column, write

ANALYZED = (HANOI_METRICS, HANOI_TRANSFERS, HANOI_DISTANCES, HANOI_ECCENTRICITIES)


@dataclass(frozen=True)
class GraphAnalysis(Job):
    name: str
    diameter: bool
    radius: bool
    distances: bool

    @property
    def key(self) -> GraphKey:
        return GraphKey.named(self.name)

    def estimate(self) -> Estimate:
        key = self.key
        rows = 1 + key.variant.pegs * (key.variant.pegs - 1)
        memory = memory_to_measure(key.states, expected_arcs(key.variant, key.n))
        if self.distances:  # As for a path through all states of three pegs; most have fewer.
            rows += 2 * min(key.states, 3**key.n)
            memory += memory_to_search(key.states)
        return Estimate(memory, 20_000 + 20 * rows, rows)

    def is_done(self, view: View) -> bool:
        return not self._lacks_metrics(view) and not self._lacks_distances(view)

    def run(self, context: Context) -> Iterator[Output]:
        """The metrics are published first, since distances take far longer."""
        key, store = self.key, context.store
        snapshot = store.snapshot(HANOI_STATES, HANOI_EDGES, names=[key.name, key.size.name])
        if not snapshot.exists(HANOI_EDGES, key.name):  # Another command has removed it.
            return
        edges = snapshot.file(HANOI_EDGES, key.name)
        graph = _load(key, snapshot.file(HANOI_STATES, key.size.name), edges)
        inputs = {(HANOI_EDGES.name, key.name): edges.stamp}
        distances_follow = self._lacks_distances(store)
        if self._lacks_metrics(store):
            files = self._write_metrics(context, graph)
            yield Output(files, inputs, units=0 if distances_follow else 1)
        if distances_follow:
            yield Output(self._write_distances(context, graph), inputs)

    def _lacks_metrics(self, view: View) -> bool:
        had = _measured(view, self.name)
        return had is None or had != self._with(had)

    def _lacks_distances(self, view: View) -> bool:
        return self.distances and not view.is_finished(HANOI_DISTANCES, self.name)

    def _with(self, had: tuple[bool, bool]) -> tuple[bool, bool]:
        return self.diameter or had[0], self.radius or had[1]

    def _write_metrics(self, context: Context, graph: Digraph) -> list[Staged]:
        """What the graph has is measured again, not dropped."""
        key, staging = self.key, context.staging
        diameter, radius = self._with(_measured(context.store, key.name) or (False, False))
        transfers = list(_transfers(key, graph))
        hints = hints_for(key.variant, key.n) if diameter or radius else None
        measured = metrics(graph, diameter=diameter, radius=radius, hints=hints)
        row = {"moves": key.variant.text, **asdict(measured)}
        return [
            write(staging, HANOI_TRANSFERS, key.name, by_column(transfers), key.columns),
            write(staging, HANOI_METRICS, key.name, by_column([row]), key.columns),
        ]

    def _write_distances(self, context: Context, graph: Digraph) -> list[Staged]:
        key, staging = self.key, context.staging
        found, _ = all_distances(graph, symmetry_hints(key))
        states, pairs = found.eccentricity_histogram, found.distance_histogram
        by_eccentricity = {"eccentricity": list(states), "states": list(states.values())}
        by_distance = {"distance": list(pairs), "pairs": list(pairs.values())}
        return [
            write(staging, HANOI_ECCENTRICITIES, key.name, [by_eccentricity], key.columns),
            write(staging, HANOI_DISTANCES, key.name, [by_distance], key.columns),
        ]


def jobs(
    view: View, diameter: bool, radius: bool, distances: bool = False, discs: Container[int] = DISCS
) -> list[GraphAnalysis]:
    """One for each stored graph with such a number of discs, the largest first."""
    sizes = {name: graph_parts(name)[1] for name in view.names(HANOI_EDGES)}
    names = sorted(sizes, key=lambda name: (sizes[name].pegs, sizes[name].n), reverse=True)
    wanted = (name for name in names if sizes[name].n in discs)
    return [GraphAnalysis(name, diameter, radius, distances) for name in wanted]


def distance_summaries(store: Store) -> list[Record]:
    """The Wiener index and its kin, for each graph whose histograms are stored."""
    snapshot = store.snapshot(HANOI_DISTANCES, HANOI_ECCENTRICITIES)
    return [distance_summary(snapshot, name) for name in snapshot.names(HANOI_ECCENTRICITIES)]


def symmetry_hints(key: GraphKey) -> Hints:
    """Every symmetry that renaming pegs gives, on three pegs too."""
    return Hints(symmetries=[renamed(renaming, key.n) for renaming in generators(key.variant)])


def _measured(view: View, name: str) -> tuple[bool, bool] | None:
    """Whether the stored analysis has the diameter and the radius; None if there is none."""
    if not view.is_finished(HANOI_METRICS, name):
        return None
    file = view.file(HANOI_METRICS, name)
    return file.has("diameter_computed"), file.has("radius_computed")


def _load(key: GraphKey, states: StoredFile, edges: StoredFile) -> Digraph:
    def arcs() -> Iterator[tuple[Ints, Ints]]:
        with progress.task(f"loading {key.name}", edges.rows) as task:
            for batch in edges.batches(["src", "dst"]):
                yield to_numpy(batch["src"]), to_numpy(batch["dst"])
                task.advance(len(batch))

    if states.rows != key.states:
        raise DamagedFile(states.path, f"it lacks rows: {key.states} are due")
    try:
        return Digraph.from_sorted(states.rows, edges.rows, arcs())
    except DamagedFile:
        raise
    except PipelineError as error:
        raise DamagedFile(edges.path, str(error)) from None


def _transfers(key: GraphKey, graph: Digraph) -> Iterator[Record]:
    pegs = range(1, key.variant.pegs + 1)
    towers = [tower(peg, len(pegs), key.n) for peg in pegs]
    with progress.task(f"transfers of {key.name}", len(pegs)) as task:
        for a, start in zip(pegs, towers, strict=True):
            found = search(graph, start)
            counts = count_shortest_paths(graph, found, towers)
            for b, end, count in zip(pegs, towers, counts, strict=True):
                if a != b:
                    yield transfer_row(a, b, int(found.distance[end]) if count else None, count)
            task.advance()
