"""Splitting a group into as many parts as can each go on alone.

An *island* is a set of cells that touch, in one phase or from one phase to the next. So a spark
belongs to the island that threw it. Islands affect each other only by preventing births: a dead
cell next to several of them may be born if some are taken away. A *part* is a set of islands that
causes no such birth. The blocks of a bi-block are parts; the tables of a table on table are not.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints
from pipeline.life.ash.orbits import Orbit, table_of
from pipeline.life.boards.neighbourhoods import ARRANGEMENTS, CENTRE
from pipeline.life.boards.rules import Rule

# The live neighbours of a cell that stays dead: for each island, the bits of its cells.
Crowd = frozenset[tuple[int, int]]

_MOST_TRIES = 2000  # Of ways to join islands. After that, the best so far is taken.


def split_into_parts(orbit: Orbit) -> list[Ints]:
    """The cells of each part, in the orbit's first phase."""
    island_of, crowds = _islands(orbit)
    part_of = _most_parts(set(island_of), crowds, orbit.rule)
    parts = np.array([part_of[island] for island in island_of])
    return [orbit.phases[0][parts == part] for part in sorted(set(part_of.values()))]


def _islands(orbit: Orbit) -> tuple[list[int], set[Crowd]]:
    """The island of each cell of the first phase, and every crowd of several islands."""
    first = [(x, y) for x, y in orbit.phases[0].tolist()]
    labels = {cell: label for label, cell in enumerate(first)}
    parents, crowds = list(range(len(first))), set()
    offsets, lives = _neighbours(orbit.rule), orbit.rule.table

    def root(label: int) -> int:
        while parents[label] != label:
            parents[label] = parents[parents[label]]
            label = parents[label]
        return label

    for _ in range(orbit.period):
        progress.stop_if_cancelled()
        around: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        for (x, y), label in labels.items():
            island = root(label)
            for dx, dy, bit in offsets:
                around[x - dx, y - dy][bit] = island
        labels = {}
        for cell, crowd in around.items():
            bits, members = sum(crowd), set(crowd.values())
            if lives[bits] or bits & CENTRE:
                island = root(members.pop())
                for member in members:
                    parents[root(member)] = island
                if lives[bits]:
                    labels[cell] = island
            elif len(members) > 1:
                crowds.add(frozenset((member, bit) for bit, member in crowd.items()))
    for label, (x, y) in enumerate(first):
        parents[root(label)] = root(labels[x + orbit.dx, y + orbit.dy])
    island_of = [root(label) for label in range(len(first))]
    crowds = {frozenset(_bits_by(island_of, crowd).items()) for crowd in crowds}
    return island_of, {crowd for crowd in crowds if len(crowd) > 1}


@lru_cache(16)
def _neighbours(rule: Rule) -> list[tuple[int, int, int]]:
    """The dx, dy and bit of the cell itself, and of each neighbour that can make a difference."""
    table = table_of(rule)
    places = [(i % 3 - 1, i // 3 - 1, 256 >> i) for i in range(9)]
    return [
        (dx, dy, bit)
        for dx, dy, bit in places
        if bit == CENTRE or (table != table[ARRANGEMENTS ^ bit]).any()
    ]


def _most_parts(islands: set[int], crowds: set[Crowd], rule: Rule) -> dict[int, int]:
    """The part of each island, by a depth-first search.

    A part that causes a birth must be joined to one of the others in that crowd. Nearly always
    there is just one other.
    """
    ordered = sorted(sorted(crowd) for crowd in crowds)
    best = dict.fromkeys(islands, 0)
    pending, tries = [{island: island for island in islands}], 0
    while pending and tries < _MOST_TRIES + len(islands):
        progress.stop_if_cancelled()
        part_of, tries = pending.pop(), tries + 1
        if len(set(part_of.values())) <= len(set(best.values())):
            continue
        faults = [
            (part, [other for other in bits_of if other != part])
            for bits_of in (_bits_by(part_of, crowd) for crowd in ordered)
            for part, bits in bits_of.items()
            if rule.table[bits]
        ]
        if not faults:
            best = part_of
            continue
        part, others = min(faults, key=lambda fault: len(fault[1]))
        for other in others:
            pending.append({i: other if p == part else p for i, p in part_of.items()})
    return best


def _bits_by(
    owner_of: list[int] | dict[int, int], crowd: Iterable[tuple[int, int]]
) -> dict[int, int]:
    """The bits of a crowd, added up by the island or part that owns them."""
    bits_of: dict[int, int] = defaultdict(int)
    for member, bits in crowd:
        bits_of[owner_of[member]] |= bits
    return bits_of
