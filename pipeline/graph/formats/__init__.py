"""Graph files. Each format is a module with a `TITLE`, `recognises(file)` and `parse(file)`."""

from collections.abc import Sequence
from types import ModuleType

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.progress import notices
from pipeline.base.text import PathLike, display_name
from pipeline.graph.formats import (
    adjacency_list,
    dimacs,
    dot,
    edge_list,
    foreign,
    gexf,
    gml,
    graph6,
    graphml,
    json_graph,
    konect,
    leda,
    lgl,
    matrix,
    matrix_market,
    metis,
    multiline_list,
    pajek,
    parquet,
)
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled

# In the order in which they are tried: first those that declare themselves, last the bare tables.
FORMATS: dict[str, ModuleType] = {
    "graphml": graphml,
    "gexf": gexf,
    "matrix-market": matrix_market,
    "konect": konect,
    "pajek": pajek,
    "dimacs": dimacs,
    "leda": leda,
    "gml": gml,
    "dot": dot,
    "graph6": graph6,
    "json": json_graph,
    "multiline-list": multiline_list,
    "lgl": lgl,
    "metis": metis,
    "matrix": matrix,
    "adjacency-list": adjacency_list,
    "edge-list": edge_list,
}
_ALIASES = {
    "edge-list": ("edgelist", "edges", "csv", "tsv", "snap", "ncol"),
    "adjacency-list": ("adjlist",),
    "matrix": ("adjacency-matrix",),
    "matrix-market": ("mtx",),
    "graph6": ("g6", "digraph6", "sparse6"),
    "pajek": ("net",),
}


def read_graph(
    path: PathLike,
    format: str | None = None,
    columns: Sequence[str] | None = None,
    header: bool | None = None,
) -> Labelled:
    """Read a file in the format that it has, or else in the one named, and say how it was read."""
    named = None if format is None else _named(format)
    if files := parquet.files_at(path):
        return parquet.read(files, columns, display_name(path))
    file = GraphFile.open(path, columns, header, chosen=named is not None)
    reader = named or _recognise(file)
    if reader is not edge_list and columns is not None and list(columns) != ["1", "2"]:
        raise file.fault(
            f"this is {reader.TITLE}, which has no columns to choose; leave out "
            f"{option('columns')}, or say {option('format', 'edge-list')}"
        )
    graph: Labelled = reader.parse(file)
    direction = ["undirected"] if graph.undirected else []
    how = "; ".join([", ".join([reader.TITLE, *direction]), *file.remarks])
    notices.info(f"{file.name}: read as {how}")
    return graph


def _named(format: str) -> ModuleType:
    wanted = format.lower().replace("_", "-")
    for name, reader in FORMATS.items():
        if wanted == name or wanted in _ALIASES.get(name, ()):
            return reader
    raise PipelineError(f"there is no format {excerpt(format)}; use {', '.join(FORMATS)}")


def _recognise(file: GraphFile) -> ModuleType:
    foreign.refuse(file)
    return next(reader for reader in FORMATS.values() if reader.recognises(file))
