"""`measure`: the graph columns for anyone's graphs."""

import os
from collections.abc import Sequence
from typing import Any

from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError
from pipeline.base.text import PathLike
from pipeline.base.threads import check_jobs, limit_cores
from pipeline.base.validation import refuse_any
from pipeline.graph.formats import format_named, holds_many, read_graph
from pipeline.graph.formats.labelled import Reading
from pipeline.graph.metrics.digraph import MOST_NODES
from pipeline.graph.metrics.hints import Hints
from pipeline.graph.stages.one_graph import Simplified, read_object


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
    data: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> Any:
    """Measure any graph exactly. Weights are ignored, and nodes are reported by their own labels.

    One graph gives a `Measured`. A list of files, a folder of them, or `data` gives a
    `MeasuredFiles`, with a row for each.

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
        data: The folder in which to store `graph_metrics` and `graph_nodes`. By default nothing is.
        jobs: Threads to use on each machine; by default all cores.
        scheduler: The address of a Dask scheduler to run on, with `data`.
        force: Measure again what is stored and unchanged.

    >>> measure([("a", "b"), ("b", "c")], undirected=True).diameter
    2
    """
    if isinstance(columns, str):
        columns = [column.strip() for column in columns.split(",")]
    if not all(0 <= (count or 0) <= MOST_NODES for count in (skip, nodes)):
        raise PipelineError(f"{option('skip')} and {option('nodes')} take 0 to {MOST_NODES:,}")
    wanted = None if columns is None else tuple(map(str, columns))
    told = Reading(
        format and format_named(format), separator, skip, header, wanted, nodes, undirected
    )
    if data is None:
        refuse_any(f"needs {option('data')}", scheduler=scheduler, force=force)
    check_jobs(jobs)
    with limit_cores(jobs):
        if data is None and not _are_files(graph):
            given = read_graph(graph, told) if _is_path(graph) else read_object(graph, told)
            return Simplified.of(given, largest_component).measure(radius, distances, hints)

        from pipeline.graph.stages import many_files  # One graph needs no store.

        if not _is_path(graph) and not _are_files(graph):
            raise PipelineError(f"{option('data')} stores the graphs of files, not of objects")
        refuse_any("is for one graph that is not stored", hints=hints)
        files = many_files.listed([graph] if _is_path(graph) else graph)
        request = many_files.Request(told, largest_component, radius, distances)
        if data is None:
            return many_files.measure_all(files, request)
        return many_files.store_all(files, request, data, jobs, scheduler, force)


def _is_path(graph: Any) -> bool:
    return isinstance(graph, str | os.PathLike)


def _are_files(graph: Any) -> bool:
    if isinstance(graph, list | tuple):
        return bool(graph) and all(map(_is_path, graph))
    return _is_path(graph) and holds_many(graph)
