"""LGL: `# node`, then a line for each neighbour, perhaps with a weight."""

import re
from dataclasses import replace

import polars as pl

from pipeline.graph.formats import labelled
from pipeline.graph.formats.file import GraphFile, word
from pipeline.graph.formats.labelled import Labelled
from pipeline.graph.formats.table import NUMBER, is_number

TITLE = "LGL"


def recognises(file: GraphFile) -> bool:
    """Its nodes look like comments, so they must be several, and like the lines' first words."""
    if not re.match(r"# \S+[ \t]*\n", file.head) or file.columns is not None:
        return False
    rows = [line.split() for line in file.head.split("\n")[:-1] if line.strip()]
    heads = [row[-1] for row in rows if row[0] == "#"]
    others = [row for row in rows if row[0] != "#"]
    weights = [weight for row in others for weight in row[1:]]
    if any(len(row) > 2 for row in rows) or not all(map(is_number, weights)):
        return False
    if file.ending == ".lgl" or (all(map(is_number, heads)) and all(len(r) == 1 for r in others)):
        return not any(re.search("[,;|]", row[0]) for row in others) or file.ending == ".lgl"
    alone = all(len(row) == 1 and not re.search("[,;|]", row[0]) for row in others)
    recur = not set(heads).isdisjoint(row[0] for row in others)
    return len(heads) > 1 and (alone or recur or all(map(is_number, heads)))


def parse(file: GraphFile) -> Labelled:
    is_head = word(0) == "#"
    lines = file.words(comment="%").with_columns(node=pl.when(is_head).then(word(1)).forward_fill())
    width = pl.col("words").list.len()
    fits = pl.when(is_head).then(width == 2).otherwise((width == 1) | word(1).str.contains(NUMBER))
    wrong = lines.filter(~fits | (width > 2) | pl.col("node").is_null())
    file.refuse_any(wrong, "expected `# node` or a neighbour, not")
    arcs = lines.filter(~is_head).select("node", to=word(0), weight=word(1))
    graph = labelled.from_columns(arcs["node"], arcs["to"], lines["node"])
    return replace(graph, weighted=bool(arcs["weight"].is_not_null().any()))
