"""networkx's multiline adjacency list: a node and its degree, then a line for each neighbour."""

import re
from dataclasses import replace

from pipeline.base.errors import excerpt
from pipeline.graph.formats import labelled
from pipeline.graph.formats.adjacency_list import NETWORKX_COMMENT
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled

TITLE = "a multiline adjacency list"

_NODE = re.compile(r"(.+)[ ,;|\t]([0-9]{1,9})")
_NEIGHBOUR = re.compile(r"(.+?)(?:[ ,;|\t]\{.*\})?")


def recognises(file: GraphFile) -> bool:
    lines = [line.strip() for line in file.opening.split("\n")[:200] if line.strip()]
    if not lines or not _NODE.fullmatch(lines[0]):
        return False
    if NETWORKX_COMMENT.match(file.head) and all(line.endswith(" 0") for line in lines):
        return True
    return any(re.fullmatch(r"[^ ,;|\t]+[ ,;|\t]\{.*\}", line) for line in lines) or bool(
        NETWORKX_COMMENT.match(file.head) and any(line.endswith("}") for line in lines)
    )


def parse(file: GraphFile) -> Labelled:
    nodes: list[str] = []
    pairs: list[tuple[str, str]] = []
    due = 0
    for number, text, _ in file.words(comment="#").iter_rows():
        found = (_NEIGHBOUR if due else _NODE).fullmatch(text.strip())
        if not found:
            raise file.fault(f"expected a node and its degree, not {excerpt(text)}", number)
        if due:
            pairs.append((nodes[-1], found[1]))
            due -= 1
        else:
            nodes.append(found[1])
            due = int(found[2])
    if due:
        raise file.fault(f"the file ends before the last neighbours of {excerpt(nodes[-1])}")
    return replace(labelled.from_text_pairs(pairs, nodes), weighted="'weight'" in file.head)
