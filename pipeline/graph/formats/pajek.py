"""Pajek: `*Vertices N`, then any sections of arcs and edges, as pairs, lists or a matrix."""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from pipeline.base.arrays import Ints
from pipeline.base.errors import excerpt
from pipeline.graph.formats.file import GraphFile, word
from pipeline.graph.formats.labelled import Labelled

TITLE = "Pajek"

_VERTICES = re.compile(r"\s*\*vertices\s+(\d{1,15})(?:\s+(\d{1,15}))?\s*", re.I | re.A)
_ARCS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_NODE_DATA = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def recognises(file: GraphFile) -> bool:
    return bool(re.match(r"\*(vertices|network)\b", file.opening, re.I))


def parse(file: GraphFile) -> Labelled:
    sections = _sections(file)
    size = _VERTICES.fullmatch(sections[0]["text"][0]) if sections else None
    if not size:
        raise file.fault("Pajek starts with a line such as `*Vertices 10`")
    nodes, first_mode = int(size[1]), int(size[2] or 0)
    parts, weighted = [np.empty((3, 0), np.int64)], False
    for section in sections[1:]:
        line, text, words = section.row(0)
        kind, body = words[0].lower().partition(":")[0], section.slice(1)
        if kind in _NODE_DATA:
            file.remarks.append(f"the data about nodes from line {line} on is left out")
            break
        if kind not in _ARCS:
            raise file.fault(f"expected *Arcs or *Edges, not {excerpt(text)}", line)
        if kind == "*matrix":
            src, dst, has_weights = _matrix(file, body, nodes, first_mode, line)
        elif kind.endswith("list"):
            body = body.with_columns(to=pl.col("words").list.slice(1))
            body = body.explode("to", empty_as_null=False)
            ends = (word(0), pl.col("to").str.strip_prefix("-"))
            src, dst = (file.node_numbers(body, end, nodes) for end in ends)
            has_weights = False
        else:
            src, dst = (file.node_numbers(body, word(place), nodes) for place in (0, 1))
            has_weights = body.select((word(2).cast(pl.Float64, strict=False) != 1).any()).item()
        two_way = kind.startswith("*edges") or (kind == "*matrix" and first_mode > 0)
        parts.append(np.stack([src - 1, dst - 1, np.full(len(src), two_way)]))
        weighted |= has_weights
    src, dst, flags = np.concatenate(parts, axis=1)
    names = _names(file, sections[0].slice(1), nodes)
    graph = Labelled(nodes, src, dst, lambda node: node + 1, weighted=weighted).named(names)
    return graph.both_ways(flags.astype(bool))


def _sections(file: GraphFile) -> list[pl.DataFrame]:
    """Each line that starts with a star, with the lines below it."""
    lines = file.words(comment=r"[%#]|/\*")
    titles = lines.filter(word(0).str.to_lowercase() == "*network")
    if len(titles) > 1:
        raise file.fault("a second network starts here; give each its own file", titles["line"][1])
    lines = lines.filter(~pl.col("line").is_in(titles["line"].implode()))
    starts = [*lines.select(word(0).str.starts_with("*").arg_true()).to_series(), len(lines)]
    if len(lines) and starts[0]:
        return []
    return [lines[start:stop] for start, stop in pairwise(starts)]


def _names(file: GraphFile, lines: pl.DataFrame, nodes: int) -> dict[int, str]:
    numbers = file.node_numbers(lines, word(0), nodes).tolist()
    quoted = pl.col("text").str.extract(r'^\s*\S+\s+"([^"]*)"')
    names = lines.select(pl.coalesce(quoted, word(1))).to_series()
    return {number - 1: name for number, name in zip(numbers, names, strict=True) if name}


def _matrix(
    file: GraphFile, body: pl.DataFrame, nodes: int, first_mode: int, line: int
) -> tuple[Ints, Ints, bool]:
    """In a two-mode network the rows are the first mode, and the columns the other nodes."""
    shape = (first_mode or nodes, nodes - first_mode)
    entries = body["words"].explode(empty_as_null=False).cast(pl.Float64, strict=False)
    if len(entries) != shape[0] * shape[1] or entries.null_count() or min(shape) < 1:
        raise file.fault(f"expected a matrix of {shape[0]:,} by {shape[1]:,} numbers", line)
    rows, columns = np.nonzero(entries.to_numpy().reshape(shape))
    return rows + 1, columns + first_mode + 1, not entries.is_in([0.0, 1.0]).all()
