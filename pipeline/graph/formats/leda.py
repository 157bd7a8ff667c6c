"""LEDA's native format: two types, a direction, the nodes and the edges, each list counted."""

import re
from dataclasses import replace

from pipeline.graph.formats import labelled
from pipeline.graph.formats.file import GraphFile, word
from pipeline.graph.formats.labelled import Labelled

TITLE = "LEDA"


def recognises(file: GraphFile) -> bool:
    return file.opening.startswith("LEDA.GRAPH")


def parse(file: GraphFile) -> Labelled:
    lines = file.words(comment="#").slice(3)
    direction = lines["text"][0].strip() if len(lines) else ""
    lines = lines.slice(direction in ("-1", "-2"))
    lists = []
    for what in ("nodes", "edges"):
        count = lines["text"][0].strip() if len(lines) else ""
        if not re.fullmatch("[0-9]{1,15}", count) or int(count) >= len(lines):
            raise file.fault(f"expected the number of {what}, and then a line for each")
        lists.append(lines.slice(1, int(count)))
        lines = lines.slice(1 + int(count))
    if len(lines):
        raise file.fault("there are more edges than the file counts", lines["line"][0])
    nodes, edges = lists
    src, dst = (file.node_numbers(edges, word(place), len(nodes)) for place in (0, 1))
    names = nodes["text"].str.extract(r"\|\{(.+)\}\|")
    graph = labelled.from_numbers(len(nodes), src, dst)
    return replace(
        graph.named({node: name for node, name in enumerate(names) if name}),
        undirected=direction == "-2",
        weighted=bool(edges["text"].str.contains(r"\|\{[-0-9.]").any()),
    )
