"""KONECT: `% sym`, `% asym` or `% bip`, perhaps `% edges rows columns`, then numbered pairs."""

import re
from dataclasses import replace

from pipeline.graph.formats import edge_list, labelled
from pipeline.graph.formats.file import GraphFile, word
from pipeline.graph.formats.labelled import Labelled
from pipeline.graph.metrics.digraph import MOST_NODES

TITLE = "KONECT"

_KIND = re.compile(r"% *(sym|asym|bip)\b(?:[ \t]+(\w+))?", re.I)
_SIZES = re.compile(r".*\s*% *(\d{1,15})[ \t]+(\d{1,15})[ \t]+(\d{1,15})[ \t]*$", re.M | re.A)


def recognises(file: GraphFile) -> bool:
    return bool(_KIND.match(file.head))


def parse(file: GraphFile) -> Labelled:
    declared = _KIND.match(file.head)
    if not declared:
        raise file.fault("KONECT starts with `% sym`, `% asym` or `% bip`")
    kind, sizes = declared[1].lower(), _SIZES.match(file.head)
    lines = file.words(comment="[%#]")
    if sizes and int(sizes[1]) != len(lines):
        file.remarks.append(f"it counts {int(sizes[1]):,} edges, but has {len(lines):,} lines")
    if kind != "bip" and not sizes:
        graph = edge_list.parse(replace(file, columns=("1", "2"), header=False))
        return replace(graph, undirected=kind == "sym")
    limits = (int(sizes[2]), int(sizes[3])) if sizes else (MOST_NODES, MOST_NODES)
    src, dst = (file.node_numbers(lines, word(place), limits[place]) for place in (0, 1))
    if kind != "bip":
        graph = replace(labelled.from_numbers(max(limits), src, dst), undirected=kind == "sym")
    elif sizes:
        graph = labelled.from_two_sides(limits, ("left", "right"), src - 1, dst - 1)
    else:
        ends = lines.select(left="left " + word(0), right="right " + word(1))
        graph = replace(labelled.from_columns(*ends), undirected=True)
    if kind == "bip":
        file.remarks.append("as it is bipartite, each column numbers nodes of its own")
    if (declared[2] or "").lower() == "dynamic":
        file.remarks.append("every edge that it ever holds counts, even if it is removed later")
    has_third = bool((lines["words"].list.len() > 2).any())
    return replace(graph, weighted=has_third and declared[2] != "unweighted")
