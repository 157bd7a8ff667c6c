"""The arrays that hold HashLife's nodes, and boards going into and out of them."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pipeline.base.arrays import Ints, Words
from pipeline.life.boards.quadtree import Quadtree, doubled
from pipeline.life.engines import node_kernels
from pipeline.life.engines.hash_kernels import LONGEST_SERIES, SPARE_NODES, SPARE_WORDS
from pipeline.life.engines.node_kernels import LEAF_LEVEL, LEAF_WORDS, NODES_USED, Nodes

Number = TypeVar("Number", bound=np.generic)

_NODE_BYTES = 4 * node_kernels.FIELDS + 2 * 8 + 8  # Its fields, two slots, and its population.
_MOST_WORDS = 1 << 31  # Nodes refer to words with 32 bits.
# A leaf here is 4×4 leaves of a `Quadtree`. Their bytes have six axes: the leaf here, y and x of
# the quadrant, y and x within it, and the row. In this order they give the bytes of a leaf here.
_BYTE_ORDER = (0, 3, 5, 1, 2, 4)


class Levels(NamedTuple):
    """A board laid out as a `Quadtree` is, but with leaves of 32×32 cells."""

    leaves: Words
    branches: list[Ints]

    @classmethod
    def of(cls, tree: Quadtree) -> "Levels":
        branches = list(tree.branches)
        while len(branches) < 5:
            branches = doubled(branches)
        small = tree.leaves[branches[0][branches[1]]].reshape(-1, 16)
        rows = small.view(np.uint8).reshape(-1, 2, 2, 2, 2, 8).transpose(_BYTE_ORDER)
        return cls(rows.reshape(-1, 8 * LEAF_WORDS).view(np.uint64), branches[2:])

    @property
    def level(self) -> int:
        return LEAF_LEVEL + len(self.branches)

    def quadtree(self) -> Quadtree:
        rows = self.leaves.view(np.uint8).reshape(-1, 2, 8, 2, 2, 2)
        small = rows.transpose(np.argsort(_BYTE_ORDER)).reshape(-1).view(np.uint64)
        lowest = [np.arange(len(small) // size).reshape(-1, 4) for size in (1, 4)]
        for table in lowest:
            table[0] = 0
        return Quadtree.from_levels(small, [*lowest, *self.branches])


class NodeCache:
    """At first it holds only a board, whose node is `first_root`."""

    def __init__(self, board: Levels) -> None:
        count = len(board.leaves) + sum(len(table) for table in board.branches)
        node_room = 4096 << (count // 2048).bit_length()
        self.nodes = Nodes(
            np.zeros((node_room, node_kernels.FIELDS), np.int32),
            np.zeros(2 * node_room, np.uint64),
            np.zeros(16 * SPARE_WORDS + 2 * board.leaves.size, np.uint64),
            np.array([1, LONGEST_SERIES]),
        )
        numbers = np.empty(len(board.leaves), np.int64)
        node_kernels.add_leaves(self.nodes, board.leaves, numbers)
        for table in board.branches:
            children, numbers = np.ascontiguousarray(numbers[table]), np.empty(len(table), np.int64)
            node_kernels.add_branches(self.nodes, children, numbers)
        self.first_root = int(numbers[-1])
        self._populations, self._populated = np.zeros(0, np.int64), 0
        self._weights = np.zeros(0, np.int64)

    @property
    def used_bytes(self) -> int:
        nodes, words = self.nodes.used.tolist()
        return int(_NODE_BYTES * nodes + 8 * words)

    @property
    def has_room(self) -> bool:
        return self._room_wanted() == (len(self.nodes.fields), len(self.nodes.words))

    def grow(self, most_bytes: int) -> bool:
        """Make room; False if that would take too many bytes."""
        fields, slots, words, used = self.nodes
        node_room, word_room = self._room_wanted()
        word_room = min(word_room, (most_bytes - _NODE_BYTES * node_room) // 8, _MOST_WORDS)
        if word_room < used[node_kernels.WORDS_USED] + 2 * SPARE_WORDS:
            return False
        if node_room > len(fields):
            old_slots, slots = slots, np.zeros(2 * node_room, np.uint64)
            node_kernels.rehash(old_slots, slots)
        self.nodes = Nodes(_grown(fields, node_room), slots, _grown(words, word_room), used)
        return True

    def population(self, node: int) -> int:
        """Or `TOO_MANY`."""
        self._populations = _grown(self._populations, len(self.nodes.fields))
        node_kernels.count_cells(self.nodes, self._populations, self._populated)
        self._populated = int(self.nodes.used[NODES_USED])
        return int(self._populations[node])

    def weights(self) -> Ints:
        """A zero for each node, which its user must leave as zero."""
        if len(self._weights) < len(self.nodes.fields):
            self._weights = np.zeros(len(self.nodes.fields), np.int64)
        return self._weights

    def board(self, root: int, level: int) -> Levels:
        fields, _, words, _ = self.nodes
        numbers, branches = np.array([0, root]), []
        for _level in range(LEAF_LEVEL, level):
            numbers, table = np.unique(fields[numbers, :4], return_inverse=True)
            branches.append(table.reshape(-1, 4))
        return Levels(words[fields[numbers, :1] + np.arange(LEAF_WORDS)], branches[::-1])

    def _room_wanted(self) -> tuple[int, int]:
        """For nodes and for words. Twice what a kernel keeps spare lets the root be padded too."""
        fields, _, words, used = self.nodes
        nodes_used, words_used = used.tolist()
        return (
            len(fields) if nodes_used + 2 * SPARE_NODES <= len(fields) else 2 * len(fields),
            len(words) if words_used + 2 * SPARE_WORDS <= len(words) else 2 * len(words),
        )


def _grown(array: NDArray[Number], length: int) -> NDArray[Number]:
    if len(array) >= length:
        return array
    grown = np.zeros((length, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown
