"""JSON, or Python's printed form of the same: nodes and links, neighbours, records or pairs."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, in_file
from pipeline.graph.formats import labelled, objects
from pipeline.graph.formats.columns import names_weights, usual_columns
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled
from pipeline.graph.metrics.digraph import require_room

TITLE = "JSON"

_BYTES_PER_CHARACTER = 30
_MOST_PYTHON = 2_000_000  # Python's own parser takes hundreds of bytes a character.


def recognises(file: GraphFile) -> bool:
    return bool(re.match(r"""\{\s*["'\d}]|\[\s*[\[{(\]]""", file.opening))


def parse(file: GraphFile) -> Labelled:
    value = _load(file)
    try:
        with in_file(file.name):
            return _graph(value)
    except PipelineError:
        raise
    except (
        TypeError,
        KeyError,
        AttributeError,
        IndexError,
        ValueError,
        OverflowError,
        RecursionError,
    ):
        raise file.fault(
            'expected "nodes" and "edges" with a "source" and a "target", a list of pairs, '
            "or each node's list of neighbours"
        ) from None


def _load(file: GraphFile) -> Any:
    require_room(len(file.text) * _BYTES_PER_CHARACTER, file.name)
    failures = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
    try:
        return json.loads(file.text)
    except failures as error:
        line = getattr(error, "lineno", None)
    try:
        return [json.loads(record) for record in file.text.split("\n") if record.strip()]
    except failures:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(file.text.strip() if len(file.text) <= _MOST_PYTHON else "")
    except failures:
        message = f"broken JSON; if it is in another format, give {option('format')}"
        raise file.fault(message, line) from None


def _graph(value: Any) -> Labelled:
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
        value = value if usual_columns(list(value[0])) else value[0]
    if isinstance(value, list):
        if value and isinstance(value[0], dict):
            return _nodes_and_edges({"edges": value})
        if len({len(row) for row in value}) > 1:
            raise PipelineError(
                "the lists differ in length, so they are neither pairs nor a matrix"
            )
        return objects.from_rows([[_id(item) for item in row] for row in value])
    if "elements" in value:  # Cytoscape.
        lists = {key: [item["data"] for item in items] for key, items in value["elements"].items()}
        return _nodes_and_edges({"edges": [], **value, **lists})
    if "adjacency" in value and "nodes" in value:
        rows = zip(value["nodes"], value["adjacency"], strict=True)
        edges = [
            {**to, "source": node["id"], "target": to["id"]} for node, row in rows for to in row
        ]
        return _nodes_and_edges(value | {"edges": edges})
    if "edges" in value or "links" in value:
        return _nodes_and_edges(value)
    if isinstance(value.get("graph"), dict) and "edges" in value["graph"]:
        return _nodes_and_edges(value["graph"])
    if places := usual_columns([str(key) for key in value]):  # A frame, by columns.
        columns = [list(value.values())[place] for place in places]
        ends = (each.values() if isinstance(each, dict) else each for each in columns)
        return _nodes_and_edges({"edges": list(zip(*ends, strict=True))})
    return _neighbours(value)


def _neighbours(value: Mapping[Any, Any]) -> Labelled:
    """JSON's keys are always text, so every id is compared as text."""
    if not all(isinstance(others, list | dict | set | tuple) for others in value.values()):
        raise TypeError
    pairs = [(str(node), str(_id(other))) for node, others in value.items() for other in others]
    nodes = {str(node) for node in value}
    # A frame's columns and a matrix's rows have this shape too: all as long, or with repeats.
    alike = len({len(others) for others in value.values()}) == 1
    nested = any(isinstance(others, dict) for others in value.values())
    closed = nodes.issuperset(other for _, other in pairs)
    full = alike and len(pairs) == len(nodes) ** 2
    if (not closed and (alike or nested)) or full:
        raise TypeError
    if not closed and any(other.startswith(("(", "{")) for _, other in pairs):
        raise TypeError
    return labelled.from_text_pairs(pairs, nodes)


def _nodes_and_edges(value: Mapping[str, Any]) -> Labelled:
    edges = value["edges"] if "edges" in value else value["links"]
    nodes = [_node_id(node, place) for place, node in enumerate(value.get("nodes", ()))]
    keys = list(edges[0]) if edges and isinstance(edges[0], dict) else None
    if keys is None and any(len(edge) > 3 or isinstance(edge, str) for edge in edges):
        raise TypeError
    src, dst = (keys[place] for place in usual_columns(keys) or ()) if keys else (0, 1)
    pairs = [(_id(edge[src]), _id(edge[dst])) for edge in edges]
    named = {end for pair in pairs for end in pair}
    if None in named:
        raise PipelineError("an edge has null for a node")
    if nodes and not named <= set(nodes):
        if named & set(nodes) or not all(
            type(end) is int and 0 <= end < len(nodes) for end in named
        ):
            raise PipelineError("an edge names a node that is not among the nodes")
        pairs = [(nodes[a], nodes[b]) for a, b in pairs]  # d3's links give places in the list.
    return replace(
        labelled.from_pairs(pairs, nodes),
        undirected=value.get("directed") is False,
        weighted=any(map(names_weights, keys or ())),
    )


def _node_id(node: Any, place: int) -> Any:
    if not isinstance(node, dict):
        return _id(node)
    return _id(next((node[key] for key in ("id", "key", "name") if key in node), place))


def _id(value: Any) -> Any:
    """JSON writes a tuple as a list."""
    return tuple(map(_id, value)) if isinstance(value, list) else value
