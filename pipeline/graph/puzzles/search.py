"""Breadth-first search of a graph whose states are found as it goes."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from pipeline.base import progress
from pipeline.base.arguments import option
from pipeline.base.arrays import Floats, Ints
from pipeline.base.errors import PipelineError
from pipeline.base.limits import free_memory
from pipeline.base.text import counted
from pipeline.graph.metrics.digraph import MAX_NODES

_SECONDS_BETWEEN_LOOKS = 0.05


class Arcs(NamedTuple):
    """Each move that can be made. `move` counts into `names`; `cost` is None if none has one."""

    src: Ints
    move: Ints
    dst: Ints
    cost: Floats | None
    names: Sequence[str]


class StateSet(Protocol):
    """The states of a puzzle that are found so far. They are numbered in turn, from the start."""

    count: int
    expanded: int  # Every move has been made from the first so many.
    ends: list[int]  # So many states lie within each depth whose layer is whole.
    arc_count: int  # It stays 0 if the arcs are not kept.
    spare_bytes: int  # For each state, so much memory must be free for the tables to grow.

    def expand(self, most: int, until: float) -> None:
        """Expand states in turn, until more than `most` are found or the clock shows `until`."""

    def goals(self) -> Ints: ...

    def labels(self) -> list[str]: ...

    def arcs(self) -> Arcs: ...

    def symmetries(self) -> list[Ints]:
        """Automorphisms of the whole graph that follow from the puzzle's form."""


@dataclass(frozen=True)
class Layers:
    """How many states lie at each depth. Each layer is whole, even if more follow."""

    sizes: list[int]
    complete: bool
    goal_depth: int | None


def memory_to_store(states: int, arcs: int) -> int:
    """About how many bytes it takes to label, measure and write a graph."""
    return 600 * states + 80 * arcs


def search(space: StateSet, max_states: int | None, expected: int | None = None) -> Layers:
    """Find the layers that hold at most `max_states` together. It stops before memory runs out."""
    most, reserve = sys.maxsize if max_states is None else max_states, free_memory() // 3
    with progress.task("states", expected) as task:
        while True:
            space.expand(most, time.monotonic() + _SECONDS_BETWEEN_LOOKS)
            if not space.expanded < space.count <= most:
                break
            task.advance(space.expanded - task.done, f"{space.count:,} found")
            _require_room(space, reserve)
    ends = np.unique([end for end in space.ends if end <= most])
    depth = int(np.searchsorted(ends, space.goals().min(initial=space.count), "right"))
    sizes = np.diff(ends, prepend=0).tolist()
    return Layers(sizes, space.count <= most, depth if depth < len(sizes) else None)


def _require_room(space: StateSet, reserve: int) -> None:
    needed = reserve + space.spare_bytes * space.count
    needed += memory_to_store(space.count, space.arc_count) if space.arc_count else 0
    if needed > free_memory() or space.count > MAX_NODES:
        further = f"{option('layers_only', True)} goes further, and " if space.arc_count else ""
        raise PipelineError(
            f"no end is in sight after {counted(space.count, 'state')}, and memory holds no more; "
            f"{further}{option('max_states', space.count // 2)} gives the first layers"
        ).because("too-large")
