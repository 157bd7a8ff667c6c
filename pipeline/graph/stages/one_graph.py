"""One graph of a user's, from a file or an object to its numbers."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.base.notebook import Displayed
from pipeline.base.progress import notices
from pipeline.base.validation import refuse_any
from pipeline.graph.formats.labelled import UNTOLD, Labelled, Reading
from pipeline.graph.formats.objects import from_object
from pipeline.graph.metrics.breadth_first import components
from pipeline.graph.metrics.digraph import Digraph, memory_to_measure, require_room
from pipeline.graph.metrics.distances import Distances, all_distances
from pipeline.graph.metrics.hints import Hints
from pipeline.graph.metrics.summary import Metrics, metrics


@dataclass(frozen=True)
class Measured(Metrics, Displayed):
    """The graph columns, and how many of the given arcs were set aside before measuring.

    `distances` and `eccentricities`, which has each node's by its label, are None unless asked for.
    `reading` has the options that read the graph the same way; it takes no part in comparisons.
    """

    loops: int
    duplicate_arcs: int
    distances: Distances | None = None
    eccentricities: dict[Any, int] | None = None
    reading: Reading = field(default=UNTOLD, compare=False)


@dataclass(frozen=True)
class Simplified:
    """What is measured of a given graph. Node i of the digraph is its node `kept[i]`."""

    given: Labelled
    digraph: Digraph
    kept: Ints
    loops: int
    duplicate_arcs: int

    @classmethod
    def of(cls, given: Labelled, largest_component: bool) -> "Simplified":
        if given.weighted:
            notices.info("weights are ignored: each arc counts as one step")
        size = memory_to_measure(given.nodes, 8 * len(given.src))
        require_room(size, f"a graph of {given.nodes:,} nodes and {len(given.src):,} arcs")
        digraph, kept = Digraph.from_arcs(given.nodes, given.src, given.dst), np.arange(given.nodes)
        loops = int((given.src == given.dst).sum())
        duplicates = len(given.src) - loops - digraph.arcs
        if given.undirected:
            digraph = digraph.undirected()
        if largest_component and given.nodes:
            _, component = components(digraph, "strong")
            keep = component == component[np.bincount(component)[component].argmax()]
            digraph, kept = digraph.induced(keep), kept[keep]
        return cls(given, digraph, kept, loops, duplicates)

    def labels(self) -> list[Any]:
        return [self.given.label(node) for node in self.kept.tolist()]

    def measure(self, radius: bool, distances: bool, hints: Hints | None = None) -> Measured:
        found = dict(vars(metrics(self.digraph, radius=radius, hints=hints)))
        if distances:
            found["distances"], each = all_distances(self.digraph, hints)
            found["eccentricities"] = dict(zip(self.labels(), each.tolist(), strict=True))
        for end in ("diameter_src", "diameter_dst"):
            if found[end] is not None:
                found[end] = self.given.label(int(self.kept[found[end]]))
        return Measured(
            **found,
            loops=self.loops,
            duplicate_arcs=self.duplicate_arcs,
            reading=self.given.reading,
        )


def read_object(graph: Any, told: Reading) -> Labelled:
    for_files = ("format", "separator", "skip", "header", "nodes")
    refuse_any("is for files", **{name: getattr(told, name) is not None for name in for_files})
    given = from_object(graph, told.columns)
    undirected = told.undirected or given.undirected
    reading = replace(given.reading, undirected=undirected)
    return replace(given, undirected=undirected, reading=reading)
