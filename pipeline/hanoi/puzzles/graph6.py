"""A Hanoi graph as graph6 or digraph6, which nauty and Sage read. Nodes are state ids."""

from pathlib import Path

import numpy as np

from pipeline.base.arrays import Ints, ceil_div
from pipeline.base.errors import PipelineError
from pipeline.base.limits import require_disk, require_memory
from pipeline.hanoi.puzzles.moves import Edges, legal_moves
from pipeline.hanoi.puzzles.states import count_states
from pipeline.hanoi.puzzles.variants import Variant

_MOST_STATES = 100_000


def write_graph6(variant: Variant, n: int, path: Path) -> None:
    """The upper triangle of the adjacency matrix, column by column."""
    if variant != variant.reversed():
        raise PipelineError(
            f"graph6 holds no one-way arcs, and {variant.name} has some; write .d6, for digraph6"
        )
    states, found = _for_a_matrix(variant, n, path)
    row, column = (end[found.src < found.dst].astype(np.int64) for end in found[:2])
    ones = column * (column - 1) // 2 + row
    _write_six_bits(path, b"", states, states * (states - 1) // 2, ones)


def write_digraph6(variant: Variant, n: int, path: Path) -> None:
    """The whole adjacency matrix, row by row."""
    states, found = _for_a_matrix(variant, n, path)
    _write_six_bits(path, b"&", states, states**2, found.src.astype(np.int64) * states + found.dst)


def _for_a_matrix(variant: Variant, n: int, path: Path) -> tuple[int, Edges]:
    states = count_states(variant.pegs, n)
    if states > _MOST_STATES:
        raise PipelineError(
            f"graph6 and digraph6 take a bit for each pair of states, and are written for up to "
            f"{_MOST_STATES:,} states, not {states:,}; write .csv or .graphml"
        )
    what, advice = f"the matrix of {states:,} states", "write .csv or .graphml"
    require_memory(states**2 // 6, what, advice)
    require_disk(states**2 // 6, path.parent, what, advice)
    return states, legal_moves(np.arange(states), variant, n)


def _write_six_bits(path: Path, prefix: bytes, nodes: int, bits: int, ones: Ints) -> None:
    """The number of nodes, then the bits. Each character is 63 plus six of them."""
    count = [nodes] if nodes < 63 else [63, nodes >> 12, nodes >> 6 & 63, nodes & 63]
    characters = np.full(ceil_div(bits, 6), 63, np.uint8)
    np.add.at(characters, ones // 6, (32 >> ones % 6).astype(np.uint8))
    with path.open("wb") as file:
        file.writelines([prefix, bytes(63 + part for part in count), characters.data, b"\n"])
