"""`measure`: the graph columns for anyone's graph. No table is touched."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.notebook import Displayed
from pipeline.base.progress import notices
from pipeline.base.text import display_name
from pipeline.base.validation import refuse_any
from pipeline.graph.formats import read_graph
from pipeline.graph.formats.labelled import UNTOLD, Labelled, Reading
from pipeline.graph.formats.objects import from_object
from pipeline.graph.metrics.breadth_first import components
from pipeline.graph.metrics.digraph import MOST_NODES, Digraph, memory_to_measure, require_room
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


@checked
def measure(
    graph: Any,
    *,
    undirected: bool = False,
    largest_component: bool = False,
    radius: bool = False,
    distances: bool = False,
    columns: str | Sequence[str] | None = None,
    header: bool | None = None,
    format: str | None = None,
    separator: str | None = None,
    skip: int | None = None,
    nodes: int | None = None,
    hints: Hints | None = None,
) -> Measured:
    """Measure any graph exactly. Weights are ignored, and nodes are reported by their own labels.

    Args:
        graph: A file (`-` is standard input), a networkx or igraph graph, a frame of edges, a list
            of pairs, a mapping of nodes to their neighbours, or an adjacency matrix.
        undirected: Let every arc go both ways. A graph that calls itself undirected needs no flag.
        largest_component: Measure the largest strongly connected component alone.
        radius: Compute the radius too.
        distances: Count all distances too, which takes a search from every node.
        columns: The two columns of an edge list or frame, by name or counted from 1.
        header: Whether a file's first row is a header. By default that is detected.
        format: A file's format, such as `"matrix"`. By default that is detected.
        separator: What stands between a file's fields: `blanks`, `tab`, `comma`, `semicolon`,
            `bar`, `arrow`, or the characters themselves. By default that is detected.
        skip: How many lines to leave out at the top of a file. By default a title is detected.
        nodes: How many nodes an edge list has, if its ids number them from 0 or from 1.
        hints: What is known of the structure. They number nodes in the order of a graph object,
            or by sorted label for an edge list or frame.

    >>> measure([("a", "b"), ("b", "c")], undirected=True).diameter
    2
    """
    if isinstance(columns, str):
        columns = [column.strip() for column in columns.split(",")]
    if not all(0 <= (count or 0) <= MOST_NODES for count in (skip, nodes)):
        raise PipelineError(f"{option('skip')} and {option('nodes')} take 0 to {MOST_NODES:,}")
    wanted = None if columns is None else tuple(map(str, columns))
    told = Reading(format, separator, skip, header, wanted, nodes, undirected)
    return measure_one(load(graph, told), largest_component, radius, distances, hints)


def load(graph: Any, told: Reading) -> Labelled:
    """A file or an object as arcs, with its whole reading."""
    if isinstance(graph, str | os.PathLike):
        if "\0" in str(graph):
            raise PipelineError(f"{excerpt(str(graph))} cannot be the name of a file")
        given = read_graph(graph, told)
        if not given.nodes:
            notices.warning(f"{display_name(graph)} holds no arcs")
        return given
    for_files = ("format", "separator", "skip", "header", "nodes")
    refuse_any("is for files", **{name: getattr(told, name) is not None for name in for_files})
    given = from_object(graph, told.columns)
    undirected = told.undirected or given.undirected
    reading = replace(given.reading, undirected=undirected)
    return replace(given, undirected=undirected, reading=reading)


def measure_one(
    given: Labelled, largest_component: bool, radius: bool, distances: bool, hints: Hints | None
) -> Measured:
    if given.weighted:
        notices.info("weights are ignored: each arc counts as one step")
    size = memory_to_measure(given.nodes, 8 * len(given.src))
    what = f"a graph of {given.nodes:,} nodes and {len(given.src):,} arcs"
    require_room(size, what)
    digraph, nodes = Digraph.from_arcs(given.nodes, given.src, given.dst), np.arange(given.nodes)
    loops = int((given.src == given.dst).sum())
    duplicates = len(given.src) - loops - digraph.arcs
    if given.undirected:
        digraph = digraph.undirected()
    if largest_component and given.nodes:
        _, component = components(digraph, "strong")
        keep = component == component[np.bincount(component)[component].argmax()]
        digraph, nodes = digraph.induced(keep), nodes[keep]
    found = dict(vars(metrics(digraph, radius=radius, hints=hints)))
    if distances:
        found["distances"], each = all_distances(digraph, hints)
        labels = map(given.label, nodes.tolist())
        found["eccentricities"] = dict(zip(labels, each.tolist(), strict=True))
    ends = {
        end: given.label(int(nodes[found[end]]))
        for end in ("diameter_src", "diameter_dst")
        if found[end] is not None
    }
    return Measured(**(found | ends), loops=loops, duplicate_arcs=duplicates, reading=given.reading)
