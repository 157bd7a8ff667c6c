"""Golly's macrocell: a quadtree with one node a line, children first.

Its leaves are 8×8 pictures, or with states 2×2 squares of numbers.
"""

import re

import numpy as np

from pipeline.base.arguments import option
from pipeline.base.errors import fault, in_file
from pipeline.base.progress import notices, stop_if_cancelled
from pipeline.life.boards.any_rule import AnyRule
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.pattern import FARTHEST, LiveCells, Pattern
from pipeline.life.boards.quadtree import LEAF_LEVEL, Quadtree
from pipeline.life.boards.rules import Rule, keeps_history
from pipeline.life.boards.worlds import World
from pipeline.life.formats import state_macrocell
from pipeline.life.formats.lines import LINE_START, Passage, stuck_in
from pipeline.life.formats.rle import rule_and_world
from pipeline.life.states.rules import MAX_STATES

NAME = "macrocell"
TITLE = rf"{LINE_START}\[M2\]"

_LEAF = re.compile(r"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")
_BRANCH = re.compile(r"([0-9]{1,9})" + r"\s+([0-9]{1,18})" * 4)
_HIGHEST_LEVEL = FARTHEST.bit_length()
_TO_CELLS = str.maketrans("01", ".*")
_ROWS = [f"{bits:08b}"[::-1].rstrip("0").translate(_TO_CELLS) for bits in range(256)]
_ROW_BITS = {row: bits for bits, row in enumerate(_ROWS)}


class _NodeReader:
    """A file's nodes, sorted into the tables of a `Quadtree` as they are read."""

    def __init__(self) -> None:
        self._leaves = [0]
        self._branches = [[[0, 0, 0, 0]] for _ in range(_HIGHEST_LEVEL)]  # From level 1.
        self._levels, self._rows = [0], [0]  # By a node's number in the file; 0 is empty.
        self._children: set[int] = set()

    def add_leaf(self, line: str) -> None:
        rows = bytes(_ROW_BITS[row.rstrip(".")] for row in line.split("$")[:8])
        self._levels.append(LEAF_LEVEL)
        self._rows.append(len(self._leaves))
        self._leaves.append(int.from_bytes(rows, "little"))

    def are_at(self, level: int, numbers: list[int]) -> bool:
        return all(not n or (n < len(self._levels) and self._levels[n] == level) for n in numbers)

    def add_branch(self, level: int, children: list[int]) -> None:
        """The children of a node of level 1 are states."""
        table = self._branches[level - 1]
        self._levels.append(level)
        self._rows.append(len(table))
        table.append([self._rows[child] for child in children] if level > 1 else children)
        self._children.update(children if level > 1 else ())

    @property
    def has_pictures(self) -> bool:
        return len(self._leaves) > 1

    @property
    def has_states(self) -> bool:
        return any(len(table) > 1 for table in self._branches[:LEAF_LEVEL])

    def has_strays(self) -> bool:
        """Whether some node is neither the last nor a child."""
        return len(self._children - {0}) < len(self._levels) - 2

    def cells(self) -> LiveCells:
        """Those of the tree whose root is the last node."""
        if self.has_states:
            return state_macrocell.cells_of([*map(np.array, self._branches[: self._levels[-1]])])
        leaves = np.array(self._leaves, np.uint64)
        if (level := self._levels[-1]) > LEAF_LEVEL:
            tables = self._branches[LEAF_LEVEL:level]
            return Quadtree.from_levels(leaves, [np.array(table) for table in tables])
        bits = np.unpackbits(leaves[-1:].view(np.uint8), bitorder="little").view(bool)
        return Quadtree.of(Bitmap.from_picture(bits.reshape(8, 8)).moved(-4, -3))


def parse(passage: Passage) -> Pattern:
    name, rule, rule_line, nodes, comments = passage.name, Pattern.rule, None, _NodeReader(), []
    for line in passage.lines():
        number, text = line.number, line.text.lstrip()
        if branch := _BRANCH.fullmatch(text):
            level, *children = map(int, branch.groups())
            if level <= LEAF_LEVEL and (nodes.has_pictures or not level):
                raise fault(name, number, "this node is smaller than the file's leaves")
            if level == 1 and max(children) >= MAX_STATES:
                raise fault(name, number, f"no state is above {MAX_STATES - 1}")
            if level > _HIGHEST_LEVEL:
                raise fault(name, number, f"a node is wider than the limit of 2^{_HIGHEST_LEVEL}")
            if level > 1 and not nodes.are_at(level - 1, children):
                raise fault(name, number, "a child is not an earlier node of half the size")
            nodes.add_branch(level, children)
        elif _LEAF.fullmatch(text) and not nodes.has_states:
            nodes.add_leaf(text)
        elif text.startswith("#R"):
            rule, rule_line = text[2:].strip(), number
        elif text.startswith(("#", "[M2]")):
            comments.append(line)
        else:
            raise fault(name, number, "this is neither an 8x8 leaf nor a node of five numbers")
    if any(line.text.startswith("#FRAMES") for line in comments):
        notices.warning(f"{name}: left out all but the last frame of the timeline")
    elif nodes.has_strays() and not passage.told.format:
        reason = "the macrocell seems cut short, as its last node does not hold all the others"
        raise fault(name, number, f"{reason}; {option('format', NAME)} takes that node alone")
    if nodes.has_states and keeps_history(rule) and not passage.told.states:
        message = "a macrocell with LifeHistory's states is not read; save it as RLE"
        raise fault(name, rule_line, message).because("unsupported")
    with in_file(name):
        cells = nodes.cells()
    return Pattern(name, cells, rule, rule_line, anchored=True, stuck=stuck_in(comments))


def cells_from(text: str) -> LiveCells:
    """The cells of what `write` gave for the plane."""
    return parse(Passage("a stored macrocell", text)).cells


def write(cells: LiveCells, rule: AnyRule, world: World, comments: list[str]) -> str:
    """The same cells give the same text, in whichever form they come."""
    if world.width or world.height:
        cells = cells.moved(-(world.width // 2), -(world.height // 2))
    lines = ["[M2] (hanoi-life-pipeline)", f"#R {rule_and_world(rule, world)}"]
    lines += [f"#C {comment}" for comment in comments]
    if not isinstance(rule, Rule):
        return "\n".join([*lines, *state_macrocell.node_lines(cells), ""])
    tree = Quadtree.of(cells)
    for rows in tree.leaves[1:].view(np.uint8).reshape(-1, 8).tolist():
        lines.append("$".join([_ROWS[row] for row in rows]).rstrip("$") + "$")
    before, below = 0, len(tree.leaves) - 1  # How many nodes precede the level below, and its own.
    for level, table in enumerate(tree.branches, LEAF_LEVEL + 1):
        stop_if_cancelled()
        children = np.where(table[1:], table[1:] + before, 0).tolist()
        lines += [f"{level} {nw} {ne} {sw} {se}" for nw, ne, sw, se in children]
        before, below = before + below, len(children)
    return "\n".join([*lines, ""])
