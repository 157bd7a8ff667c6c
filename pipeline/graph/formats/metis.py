"""METIS and Chaco: `nodes edges [format]`, then a line of neighbours for each node in turn."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.graph.formats import labelled
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled

TITLE = "METIS"

_HEADER = re.compile(
    r"(\d{1,12})[ \t]+(\d{1,15})(?:[ \t]+([01]{1,3})(?:[ \t]+(\d{1,4}))?)?[ \t]*$", re.M | re.A
)


def recognises(file: GraphFile) -> bool:
    """METIS has no mark, but its counts and its symmetry leave little to chance."""
    header = _HEADER.match(file.opening)
    if not header or file.columns is not None or not int(header[1]):
        return False
    if file.ending == ".metis":
        return True
    filled = len(file.table) - 1
    if not filled <= int(header[1]) <= file.text.count("\n") or not (filled or header[2] == "0"):
        return False
    try:
        parse(file)
    except PipelineError as error:
        if file.ending == ".graph" and file.table.widths.tail(-1).n_unique() > 1:
            raise PipelineError(f"{error}; if it is not METIS, give {option('format')}") from None
        return False
    return True


def parse(file: GraphFile) -> Labelled:
    header = _HEADER.match(file.opening)
    if not header:
        raise file.fault("METIS starts with the numbers of nodes and edges")
    nodes, edges = int(header[1]), int(header[2])
    has_size, has_node_weights, weighted = (digit == "1" for digit in (header[3] or "").zfill(3))
    leading = has_size + (int(header[4] or 1) if has_node_weights else 0)
    text = pl.col("text")
    lines = file.lines().filter(~text.str.contains(r"^\s*[%#]"))
    lines = lines.filter(text.str.contains(r"\S").cum_sum() > 0).slice(1)
    if len(lines) < nodes or lines.slice(nodes)["text"].str.contains(r"\S").any():
        raise file.fault(f"the first line counts {nodes:,} nodes, and each must have one line")
    words = text.str.extract_all(r"\S+").list.slice(leading).list.gather_every(1 + weighted)
    listed = lines.head(nodes).with_row_index("node", 1).with_columns(word=words)
    listed = listed.explode("word", empty_as_null=False)
    src = listed["node"].to_numpy().astype(np.int64)
    dst = file.node_numbers(listed, pl.col("word"), nodes)
    if len(src) != 2 * edges:
        raise file.fault(
            f"the first line counts {edges:,} edges, which is {2 * edges:,} neighbours, "
            f"but {len(src):,} are listed"
        )
    if not np.array_equal(np.sort(src << 32 | dst), np.sort(dst << 32 | src)):
        raise file.fault("METIS lists each edge at both its ends, and this file does not")
    graph = labelled.from_numbers(nodes, src[src <= dst], dst[src <= dst])
    return replace(graph, undirected=True, weighted=weighted)
