"""Users' graphs: their own labels for nodes, and perhaps loops and repeated arcs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError
from pipeline.graph.edge_list import choose_columns

# `007` and `+7` stay text, apart from 7. `7.0` is how pandas writes 7 in a column of floats.
_INTEGER = r"^(0|-?[1-9][0-9]{0,999})(\.0)?$"


@dataclass(frozen=True)
class Labelled:
    """Arcs between nodes numbered from 0, as given."""

    nodes: int
    src: Ints
    dst: Ints
    label: Callable[[int], Any]
    undirected: bool = False


def from_object(
    graph: Any, columns: Sequence[str] | None = None, name: str = "the frame"
) -> Labelled:
    """From a networkx or igraph graph, a polars, pandas or Arrow frame, or a list of pairs."""
    if hasattr(graph, "get_edgelist"):
        names = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
        return _from_pairs(names, graph.get_edgelist(), not graph.is_directed())
    if hasattr(graph, "adj"):
        number = {node: place for place, node in enumerate(graph)}
        pairs = [(number[a], number[b]) for a, b in graph.edges()]
        return _from_pairs(list(number), pairs, not graph.is_directed())
    if isinstance(graph, list | tuple | np.ndarray):
        number = {}
        rows = graph.tolist() if isinstance(graph, np.ndarray) else graph
        pairs = [
            (number.setdefault(a, len(number)), number.setdefault(b, len(number))) for a, b in rows
        ]
        return _from_pairs(list(number), pairs, False)
    frame = graph.collect() if isinstance(graph, pl.LazyFrame) else pl.DataFrame(graph)
    src, dst = (frame.to_series(place) for place in choose_columns(frame.columns, columns, name))
    for ids in (src, dst):
        if ids.dtype.is_nested():
            raise PipelineError(f"{name}: ids must be numbers or text, not {ids.dtype}")
        if ids.null_count():
            raise PipelineError(f"{name}: row {ids.is_null().arg_true()[0] + 1} has no {ids.name}")
    return _from_columns(src, dst)


def _from_pairs(labels: Sequence[Any], pairs: list[tuple[int, int]], undirected: bool) -> Labelled:
    src, dst = np.array(pairs, np.int64).reshape(-1, 2).T
    return Labelled(len(labels), src, dst, labels.__getitem__, undirected)


def _from_columns(src: pl.Series, dst: pl.Series) -> Labelled:
    if src.dtype != dst.dtype or not src.dtype.is_numeric():
        src, dst = (_as_text(ids) for ids in (src, dst))
    ids = pl.concat([src, dst])
    integers = ids.dtype == pl.String and bool(ids.str.contains(_INTEGER).all())
    if integers:
        ids = ids.str.strip_suffix(".0")
        if not (narrow := ids.cast(pl.Int64, strict=False)).null_count():
            ids = narrow  # Numeric order tends to keep neighbours close in memory.
    labels, numbers = ids.unique().sort(), ids.rank("dense").to_numpy().astype(np.int64) - 1
    return Labelled(
        len(labels),
        numbers[: len(src)],
        numbers[len(src) :],
        lambda node: int(labels[node]) if integers else labels[node],
    )


def _as_text(ids: pl.Series) -> pl.Series:
    """Text in which the float 7.0 is the same id as the integer 7."""
    text = ids.cast(pl.String)
    return text.str.strip_suffix(".0") if ids.dtype.is_float() else text
