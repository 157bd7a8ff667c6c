"""Graphs that are already in memory: other libraries' objects, frames, arrays and lists."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt, in_file
from pipeline.base.progress import notices
from pipeline.graph.formats import labelled
from pipeline.graph.formats.columns import choose_columns, names_rows, names_weights, usual_columns
from pipeline.graph.formats.labelled import Labelled


def from_object(graph: Any, columns: Sequence[str] | None = None) -> Labelled:
    """From a networkx or igraph graph, a matrix, a frame of edges, or a list of pairs."""
    if hasattr(graph, "get_edgelist"):
        return from_igraph(graph)
    if hasattr(graph, "adj") and hasattr(graph, "is_directed"):
        return from_networkx(graph)
    if hasattr(graph, "tocoo"):
        return _from_sparse(graph.tocoo(copy=True))
    if isinstance(graph, list | tuple | set | np.ndarray):
        return from_rows(graph.tolist() if isinstance(graph, np.ndarray) else list(graph))
    if hasattr(graph, "iloc") and columns is None and _is_labelled_matrix(graph):
        matrix = from_dense(graph[graph.index].to_numpy(float))
        return replace(matrix, label=graph.index.tolist().__getitem__)
    if isinstance(graph, Mapping) and columns is None and _is_adjacency(graph):
        return from_neighbours(graph)
    try:
        frame = graph.collect() if isinstance(graph, pl.LazyFrame) else pl.DataFrame(graph)
    except (TypeError, ValueError, pl.exceptions.PolarsError):
        raise PipelineError(
            f"cannot measure this {type(graph).__name__}; give a file, a networkx or igraph graph, "
            "a matrix, a frame of edges or a list of pairs"
        ) from None
    return from_frame(frame, columns, "the frame")


def from_igraph(graph: Any, attribute: str = "name") -> Labelled:
    names = graph.vs[attribute] if attribute in graph.vs.attributes() else range(graph.vcount())
    src, dst = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T
    weighted = any(map(names_weights, graph.es.attributes()))
    return Labelled(len(names), src, dst, names.__getitem__, not graph.is_directed(), weighted)


def from_networkx(graph: Any) -> Labelled:
    weighted = any("weight" in data for *_, data in graph.edges(data=True))
    found = labelled.from_pairs(graph.edges(), graph)
    return replace(found, undirected=not graph.is_directed(), weighted=weighted)


def from_frame(frame: pl.DataFrame, columns: Sequence[str] | None, name: str) -> Labelled:
    places = choose_columns(frame.columns, columns, name)
    if columns is None and not usual_columns(frame.columns) and frame.width > 2:
        first = frame.to_series(0)
        if names_rows(first.name) and not names_weights(frame.columns[2]):
            places = [1, 2] if first.n_unique() == len(first) else places
        entries = frame.select(pl.selectors.numeric() | pl.selectors.boolean())
        square = len(frame) > 2 and entries.width - len(frame) in (0, 1)
        if square and (entries.to_numpy() == 0).sum() >= len(frame):
            raise PipelineError(
                f"{name}: cannot tell whether this is a matrix or a list of arcs; give "
                f"{option('columns')}, or measure the matrix as CSV or as a numpy array"
            )
    src, dst = (frame.to_series(place) for place in places)
    with in_file(name):
        found = labelled.from_columns(src, dst)
    notices.info(f"{name}: arcs run from column {excerpt(src.name)} to column {excerpt(dst.name)}")
    return replace(found, weighted=any(map(names_weights, frame.columns)))


def from_neighbours(neighbours: Mapping[Any, Any]) -> Labelled:
    """From each node's list of neighbours, or its mapping of them to anything."""
    pairs = ((node, other) for node, others in neighbours.items() for other in others)
    return labelled.from_pairs(pairs, neighbours)


def from_rows(rows: Sequence[Any]) -> Labelled:
    """From pairs, perhaps each with a weight or attributes; or from the rows of a matrix."""
    if not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        raise PipelineError("each item of a list of arcs must be a pair of nodes")
    widths = {len(row) for row in rows}
    square = widths == {len(rows)} and len(rows) > 2
    if square and all(isinstance(value, Real) for row in rows for value in row):
        matrix = np.array(rows, float)
        if len(rows) > 3 or np.isin(matrix, (0, 1)).all() or not matrix.diagonal().any():
            return from_dense(matrix)
    if widths - {2} and not all(len(row) == 3 and isinstance(row[2], Mapping) for row in rows):
        raise PipelineError(
            f"a list of arcs must hold pairs, and this has an item of {max(widths - {2})} values; "
            f"keep the two nodes of each, or put it in a table and give {option('columns')}"
        )
    try:
        return labelled.from_pairs(row[:2] for row in rows)
    except TypeError:
        raise PipelineError("a node must be a number, text or a tuple") from None


def from_dense(matrix: Any, first: int = 0) -> Labelled:
    """An arc for each entry other than zero, infinity or NaN."""
    present = np.isfinite(matrix) & (matrix != 0)
    rows, columns = np.nonzero(present)
    found = labelled.from_matrix(matrix.shape, rows, columns, first)
    return replace(found, weighted=bool((matrix[present] != 1).any()))


def _from_sparse(matrix: Any) -> Labelled:
    matrix.sum_duplicates()
    found = labelled.from_matrix(matrix.shape, matrix.row, matrix.col)
    return replace(found, weighted=bool((matrix.data != 1).any()))


def _is_labelled_matrix(frame: Any) -> bool:
    """Whether a pandas frame has the same labels on both axes, and is no list of two pairs."""
    if frame.ndim != 2 or frame.shape[0] != frame.shape[1]:
        return False
    numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    two_pairs = list(frame.columns) == [0, 1] and numeric and frame.to_numpy().max() > 1
    return numeric and set(frame.index) == set(frame.columns) and not two_pairs


def _is_adjacency(mapping: Mapping[Any, Any]) -> bool:
    """Whether the keys are nodes, and not the names of columns."""
    lists = mapping.values()
    if not all(isinstance(each, list | tuple | set | Mapping) for each in lists):
        return False
    if len({len(each) for each in lists}) > 1 or not all(isinstance(key, str) for key in mapping):
        return True
    return any(isinstance(other, str) and other in mapping for each in lists for other in each)
