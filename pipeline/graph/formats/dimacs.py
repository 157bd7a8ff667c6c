"""DIMACS: `p KIND nodes arcs`, then `a` lines for arcs or `e` lines for edges. PACE has no `e`."""

import re
from dataclasses import replace

import polars as pl

from pipeline.base.text import counted
from pipeline.graph.formats import labelled
from pipeline.graph.formats.file import GraphFile, word
from pipeline.graph.formats.labelled import Labelled

TITLE = "DIMACS"

_PROBLEM = re.compile(r"\s*p\s+([a-z]\w*)\s+(\d{1,15})\s+(\d{1,15})\s*", re.I | re.A)
_COMMENT = r"[#%]|[cC]"
_DESCRIPTORS = ["n", "v", "d", "x", "s", "t"]  # Of nodes, coordinates, sources and the like.


def recognises(file: GraphFile) -> bool:
    lines = (line for line in file.head.split("\n") if not re.match(rf"\s*($|{_COMMENT})", line))
    return bool(_PROBLEM.fullmatch(next(lines, "")))


def parse(file: GraphFile) -> Labelled:
    lines = file.words(_COMMENT)
    problem = _PROBLEM.fullmatch(lines["text"][0]) if len(lines) else None
    if not problem or problem[1].lower() in ("cnf", "sat", "hs"):
        raise file.fault("a DIMACS graph starts with a line such as `p edge NODES EDGES`")
    nodes, promised = int(problem[2]), int(problem[3])
    letter = word(0).str.to_lowercase()
    arcs = lines.slice(1).filter(~letter.is_in(_DESCRIPTORS))
    if others := len(lines) - 1 - len(arcs):
        file.remarks.append(f"{counted(others, 'line')} about nodes left out")
    lettered = letter.is_in(["a", "e"])
    wrong = arcs.filter(~lettered & ~letter.str.contains("^[0-9]"))
    file.refuse_any(wrong, "expected an arc such as `a 1 2`, not")
    # Some well-known files count each edge at both its ends.
    if promised > len(arcs) and promised != 2 * len(arcs):
        raise file.fault(
            f"this promises {promised:,} arcs, but {len(arcs):,} follow", lines["line"][0]
        )
    if len(arcs) != promised:
        file.remarks.append(f"it counts {promised:,} arcs, but has {len(arcs):,}")
    src, dst = (
        file.node_numbers(arcs, pl.when(lettered).then(word(k + 1)).otherwise(word(k)), nodes)
        for k in (0, 1)
    )
    weighted = arcs.select((pl.col("words").list.len() > 3).any()).item()
    graph = replace(labelled.from_numbers(nodes, src, dst), weighted=weighted)
    return graph.both_ways(arcs.select(letter != "a").to_series().to_numpy())
