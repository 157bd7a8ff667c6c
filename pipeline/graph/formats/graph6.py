"""graph6, digraph6 and sparse6: characters that each hold six bits, plus 63.

networkx reads sparse6. It has no digraph6, and walks each pair of a graph6's nodes in Python.
"""

import re
from dataclasses import replace

import numpy as np

from pipeline.base.arrays import ceil_div
from pipeline.graph.formats import labelled, objects
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled
from pipeline.graph.metrics.digraph import require_room

TITLE = "graph6"

_SPARSE, _DIRECTED = ":", "&"
_LINE = re.compile(r"(?:>>(?:graph|digraph|sparse)6<<)?([:&]?)([?-~]+)")
_ENDINGS = (".g6", ".d6", ".s6", ".graph6", ".digraph6", ".sparse6")
_BYTES_PER_ITEM = 600  # What networkx takes for a node or an edge.


def recognises(file: GraphFile) -> bool:
    if file.ending in _ENDINGS or file.head.startswith(">>"):
        return True
    if not _LINE.fullmatch(file.head.partition("\n")[0].strip()):
        return False
    line = _LINE.fullmatch(file.text.split(maxsplit=1)[0])
    return bool(line and _has_right_length(*line.groups()))


def parse(file: GraphFile) -> Labelled:
    lines = file.text.split()
    line = _LINE.fullmatch(lines[0]) if lines else None
    if not line or not _has_right_length(*line.groups()):
        raise file.fault("this is not graph6, digraph6 or sparse6, or it is cut short")
    if len(lines) > 1:
        raise file.fault(f"this holds {len(lines):,} graphs, one a line; give each its own file")
    mark, code = line.groups()
    if mark == _SPARSE:
        return _sparse(file, code)
    nodes, used = _size(code)
    require_room(300 * (len(code) - code.count("?")), file.name)
    sextets = np.frombuffer(code.encode(), np.uint8, offset=used) - 63
    filled = np.flatnonzero(sextets)
    which, bit = np.nonzero(np.unpackbits(sextets[filled, None], axis=1)[:, 2:])
    ones = 6 * filled[which] + bit
    ones = ones[ones < _bits(mark, nodes)]
    if mark == _DIRECTED:  # The whole matrix, row by row.
        return labelled.from_numbers(nodes, *np.divmod(ones, max(nodes, 1)), first=0)
    starts = np.cumsum(np.arange(nodes)) - np.arange(nodes)  # Of the upper triangle's columns.
    column = np.searchsorted(starts, ones, side="right") - 1
    graph = labelled.from_numbers(nodes, ones - starts[column], column, first=0)
    return replace(graph, undirected=True)


def _sparse(file: GraphFile, code: str) -> Labelled:
    import networkx as nx

    size = (_size(code)[0] + 3 * len(code)) * _BYTES_PER_ITEM
    require_room(size, file.name)
    try:
        return objects.from_networkx(nx.from_sparse6_bytes((_SPARSE + code).encode()))
    except (nx.NetworkXError, ValueError, IndexError) as error:
        raise file.fault(f"cannot read this sparse6: {error}") from None


def _size(code: str) -> tuple[int, int]:
    """The number of nodes, and how many characters give it."""
    start = len(code[:2]) - len(code[:2].lstrip("~"))  # Each ~ says that the number is longer.
    stop = (1, 4, 8)[start]
    nodes = 0
    for character in code[start:stop]:
        nodes = 64 * nodes + ord(character) - 63
    return nodes, stop


def _bits(mark: str, nodes: int) -> int:
    return nodes * nodes if mark == _DIRECTED else nodes * (nodes - 1) // 2


def _has_right_length(mark: str, code: str) -> bool:
    nodes, used = _size(code)
    return mark == _SPARSE or len(code) - used == ceil_div(_bits(mark, nodes), 6)
