"""Measuring and storing many small graph files."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, agree, command, pipeline

NODES = 2000

_WRITE = """
import sys, random, igraph
random.seed(0)
for number in range(int(sys.argv[2])):
    igraph.Graph.Barabasi(int(sys.argv[3]), 2).write_edgelist(f"{sys.argv[1]}/{number:04}.txt")
"""
_IGRAPH = """
import sys, pathlib, igraph
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    print(igraph.Graph.Read_Edgelist(str(path), directed=False).diameter())
"""


def files(folder: Path) -> Iterator[Row]:
    for count in (100, 1000):
        graphs = folder / f"graphs-{count}"
        graphs.mkdir()
        command(sys.executable, "-c", _WRITE, graphs, count, NODES)
        ours = pipeline("measure", graphs, "--undirected", "--data", folder / f"data-{count}")
        peer = command(sys.executable, "-c", _IGRAPH, graphs)
        rows = [line.split() for line in ours.result.splitlines() if line.startswith(str(graphs))]
        agree([row[-1] for row in rows], peer.result.split(), "diameters")
        yield Row(
            f"measure --data, {count:,} files of {NODES:,} nodes",
            ours.seconds,
            peer.seconds,
            "a loop over igraph, which stores nothing",
            memory=ours.memory,
        )


CASES = [files]
