"""Edge lists: a row for each arc, perhaps under a header and among other columns."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from pipeline.base.errors import excerpt
from pipeline.base.text import counted
from pipeline.graph.formats import edge_columns, edge_header, labelled, spaced_labels
from pipeline.graph.formats.columns import names_weights
from pipeline.graph.formats.edge_header import Header
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled
from pipeline.graph.formats.table import NUMBER, SPREADSHEET_ERROR, TextTable, all_numbers
from pipeline.graph.metrics.digraph import require_room

TITLE = "an edge list"

_BYTES_PER_NODE = 200
_NO_ID = rf"^$|{SPREADSHEET_ERROR}|\n"
_NOT_A_NUMBER = r"(?i)^(na|nan|null|none|n/a|<na>|\\N|\.\.\.?|…|\?|-|(grand )?totals?:?|sum:?)$"


def recognises(file: GraphFile) -> bool:
    return True


def parse(file: GraphFile) -> Labelled:
    if not len(file.table):
        return labelled.from_pairs([])
    if spaced_labels.needed(file):
        return spaced_labels.parse(file)
    header, body = edge_header.split_off(file)
    places = edge_columns.choose(file, header, body)
    src, dst = (body.column(place) for place in places)
    _require_ids(file, body, src, dst)
    graph = labelled.from_columns(src, dst, _counted_nodes(file, header, src, dst))
    _compare_with_comments(file, graph)
    _report_stray_text(file, body, graph, src, dst)
    graph = _with_directions(file, header, body, graph)
    return replace(graph, weighted=_report_columns(file, header, body, places))


def _require_ids(file: GraphFile, body: TextTable, src: pl.Series, dst: pl.Series) -> None:
    """Refuse a row that lacks an id, or has a word such as NA where all others have numbers."""
    patterns = [_NO_ID]
    top = pl.concat([src.head(1000), dst.head(1000)])
    numbers = top.filter(~top.str.contains(_NOT_A_NUMBER))
    if len(numbers) and all_numbers(numbers):
        patterns.append(_NOT_A_NUMBER)
    pattern = "|".join(patterns)
    missing = src.str.contains(pattern) | dst.str.contains(pattern)
    file.refuse_any(body.rows.filter(missing), "an arc needs two ids, and this is")


def _report_stray_text(
    file: GraphFile, body: TextTable, graph: Labelled, src: pl.Series, dst: pl.Series
) -> None:
    """A few words among numbers are ids too, but may well be slips."""
    if (
        not graph.nodes
        or not isinstance(graph.label(0), str)
        or not all_numbers(src.tail(3).head(2))
    ):
        return
    wordy = ~(src.str.contains(NUMBER) & dst.str.contains(NUMBER))
    if 0 < 4 * wordy.sum() <= len(wordy):
        line = body.rows["line"].filter(wordy)[0]
        file.remarks.append(f"most ids are numbers, but not those on line {line}")


def _counted_nodes(
    file: GraphFile, header: Header, src: pl.Series, dst: pl.Series
) -> pl.Series | None:
    """All the nodes, if the first line says how many there are."""
    if header.nodes is None:
        return None
    first = 0 if (src == "0").any() or (dst == "0").any() else 1
    require_room(header.nodes * _BYTES_PER_NODE, f"{file.name}, with {header.nodes:,} nodes,")
    return pl.int_range(first, first + header.nodes, eager=True).cast(pl.String)


def _comments(file: GraphFile) -> str:
    return file.head.removesuffix(file.opening)


def _compare_with_comments(file: GraphFile, graph: Labelled) -> None:
    """SNAP's files count their nodes in a comment, but do not name the isolated ones."""
    stated = re.search(r"^# *Nodes: *(\d{1,18})\s+Edges:", _comments(file), re.M)
    if stated and int(stated[1]) != graph.nodes:
        file.remarks.append(
            f"a comment counts {int(stated[1]):,} nodes, but the arcs name {graph.nodes:,}"
        )


def _with_directions(file: GraphFile, header: Header, body: TextTable, graph: Labelled) -> Labelled:
    """Honour SNAP's comment, Gephi's `Type` column, and a separator such as `--`."""
    declared = re.search(r"^[#%] *undirected\b", _comments(file), re.I | re.M)
    if declared or body.separator in ("<->", " -- "):
        return replace(graph, undirected=True)
    for place, name in enumerate(header.names):
        if name.lower() == "type":
            two_way = body.column(place).str.to_lowercase().is_in(["undirected", "mutual"])
            if two_way.any():
                file.remarks.append(f"the column {excerpt(name)} says which arcs go both ways")
                return graph.both_ways(np.asarray(two_way))
    return graph


def _report_columns(file: GraphFile, header: Header, body: TextTable, places: list[int]) -> bool:
    """Say which columns were used and how many were not. Returns whether one holds weights."""
    names = header.names
    src, dst = (excerpt(names[p]) if p < len(names) and names[p] else str(p + 1) for p in places)
    file.remarks.insert(0, f"arcs run from column {src} to column {dst}")
    if body.has_attributes:
        file.remarks.append("the attributes in {…} are left out")
        return bool(body.rows["text"].head(1000).str.contains("weight").any())
    top = body.head(1000)
    width = min(max(top.widths, default=0), 100)
    unused = [p for p in range(width) if p not in places and (top.column(p) != "").any()]
    if unused:
        file.remarks.append(f"{counted(len(unused), 'other column')} left out")
    if any(names):
        return any(names_weights(names[p]) for p in unused if p < len(names))
    return any(p > max(places) and all_numbers(top.column(p).head(1)) for p in unused)
