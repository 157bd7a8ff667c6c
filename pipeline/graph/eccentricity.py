"""Exact diameter and radius of a strongly connected graph, from bounds on eccentricities.

A node's eccentricity is its greatest distance to any node. Sweeping away from and towards one
*hub* h bounds everybody's, by the triangle inequality:

    max(d(x, h), ecc(h) - d(h, x))  <=  ecc(x)  <=  d(x, h) + ecc(h)

Hubs are chosen to close those bounds quickly, after Takes and Kosters, "Determining the Diameter
of Small World Networks" (2011), and Dragan, Habib and Viennot, "Revisiting Radius, Diameter, and
all Eccentricity Computation in Graphs through Certificates" (2018). The choice never depends on
the number of threads, so neither does the witness pair.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints, spans
from pipeline.base.threads import Pool
from pipeline.graph import bound_kernels as kernels
from pipeline.graph.digraph import MOST_NODES, Digraph
from pipeline.graph.hints import Hints
from pipeline.graph.sweeps import BUNDLE, Sweep, eccentricities, sweep

_UNBOUNDED = 2 * (MOST_NODES - 1)


class Diameter(NamedTuple):
    """The longest shortest path, and one pair of nodes that attains it."""

    length: int
    src: int
    dst: int


class _Hub(NamedTuple):
    node: int
    away: Sweep
    towards: Sweep

    def flipped(self) -> "_Hub":
        return _Hub(self.node, self.towards, self.away)


@dataclass
class _Side:
    """The nodes at which a path longer than the best one known could still start.

    Ends of such paths are the same thing in the reversed graph. Bounds are kept for each orbit, at
    its leader. `upper` bounds only the distance to the other side's open nodes, which is all that
    matters, and is what makes the level bound of iFUB (Crescenzi et al., 2013) a special case.
    """

    graph: Digraph
    open: Ints
    upper: Ints
    lower: Ints
    loosest: int = 0  # The open node with the highest bound, which is likely on the periphery.


class Eccentricities:
    """The bounds for one graph. Asking for the diameter first makes the radius cheaper."""

    def __init__(self, graph: Digraph, hints: Hints, pool: Pool) -> None:
        self._hints, self._pool = hints, pool
        self._orbit = hints.orbits(graph, pool)
        self._nodes = np.arange(graph.nodes, dtype=np.int32)
        self._leaders = self._nodes[self._orbit == self._nodes]
        self._starts = self._side(graph)
        self._ends = self._side(graph.reverse()) if graph.one_way_arcs() else self._starts
        self._best = Diameter(0, 0, 0)
        self._centre: _Hub | None = None
        self._swept = np.zeros(graph.nodes, bool)
        self.sweeps = 0

    def diameter(self) -> Diameter:
        with progress.task("diameter", len(self._nodes)) as task:
            self._bound_by_groups()
            hubs = [int(self._starts.graph.out_degrees.argmax())]
            side, other = self._starts, self._ends
            rounds = slow_rounds = 0
            while before := self._unsettled():
                if slow_rounds >= 3:
                    self._sweep_bundles()
                else:
                    outer, *_ = self._visit(hubs)
                    outer = outer if side is self._starts else outer.flipped()
                    inner = self._inner_hub(side, outer)
                    side, other = other, side
                    hubs = [side.loosest, *inner]
                    rounds += 1
                    # A bundle costs about a sweep for every two levels, and settles 64 orbits.
                    gain = (before - self._unsettled()) * len(self._leaders) / len(self._nodes)
                    slow = rounds > 4 and gain * self._best.length < 4 * BUNDLE
                    slow_rounds = slow_rounds + 1 if slow and self._best.length < BUNDLE else 0
                top = self._starts.upper[self._orbit[self._starts.loosest]]
                note = f"from {self._best.length:,} to {max(top, self._best.length):,}"
                task.advance(len(self._nodes) - self._unsettled() - task.done, note)
        return self._best

    def radius(self) -> int:
        """The least eccentricity. Each wrong guess at the centre exposes a node far from it."""
        with progress.task("radius") as task:
            while True:
                lower = self._starts.lower[self._leaders]
                least = self._centre.away.eccentricity if self._centre else _UNBOUNDED
                if lower.min() >= least:
                    return least
                task.advance(note=f"from {lower.min():,} to {min(least, len(self._nodes)):,}")
                [guess] = self._visit([int(self._leaders[lower.argmin()])])
                if guess.away.eccentricity > lower.min():
                    self._visit([guess.away.farthest])

    def _side(self, graph: Digraph) -> _Side:
        upper = np.full(graph.nodes, _UNBOUNDED, np.int32)
        return _Side(graph, self._nodes.copy(), upper, np.zeros(graph.nodes, np.int32))

    def _unsettled(self) -> int:
        return min(len(self._starts.open), len(self._ends.open))

    def _views(self, hub: _Hub) -> list[tuple[_Side, _Side, _Hub]]:
        """Each side, its opposite, and the hub as that side's graph sees it."""
        views = [(self._starts, self._ends, hub), (self._ends, self._starts, hub.flipped())]
        return views[:1] if self._starts is self._ends else views

    def _visit(self, nodes: list[int]) -> list[_Hub]:
        """Sweep both ways from some nodes and tighten all bounds."""
        graphs = list(dict.fromkeys([self._starts.graph, self._ends.graph]))
        tasks = [(graph, node) for node in nodes for graph in graphs]
        swept = dict(zip(tasks, self._pool.each(lambda task: sweep(*task), tasks), strict=True))
        self.sweeps += len(tasks)
        hubs = [_Hub(node, swept[graphs[0], node], swept[graphs[-1], node]) for node in nodes]
        for hub in hubs:
            self._swept[self._orbit[hub.node]] = True
            outward = Diameter(hub.away.eccentricity, hub.node, hub.away.farthest)
            inward = Diameter(hub.towards.eccentricity, hub.towards.farthest, hub.node)
            self._best = max(self._best, outward, inward, key=lambda found: found.length)
            if not self._centre or outward.length < self._centre.away.eccentricity:
                self._centre = hub
            for side, _, (_, away, towards) in self._views(hub):
                kernels.lift(
                    self._orbit, away.distance, towards.distance, away.eccentricity, side.lower
                )
        self._close(hubs)
        return hubs

    def _close(self, hubs: list[_Hub]) -> None:
        """Drop the nodes that cannot beat the best. The centre bounds more as fewer stay open."""
        for hub in hubs + [c for c in [self._centre] if c and all(c is not h for h in hubs)]:
            for side, other, (_, away, towards) in self._views(hub):
                beyond = kernels.farthest_of(other.open, away.distance)
                kernels.cap(side.open, self._orbit, towards.distance, beyond, side.upper)
                count, side.loosest = kernels.keep_open(
                    side.open, self._orbit, side.upper, self._best.length
                )
                side.open = side.open[:count]

    def _inner_hub(self, side: _Side, outer: _Hub) -> list[int]:
        """The most central node that may still bound an outer hub, and so all nodes around it."""
        node = kernels.most_central(
            self._orbit, outer.away.distance, side.lower, self._swept, self._best.length
        )
        return [node] if node >= 0 else []

    def _bound_by_groups(self) -> None:
        """ecc(x) <= max over groups G of min over hubs h of d(x, h) + farthest(h, G).

        That holds for any hubs, and is tight when every path between groups passes one.
        """
        if not (hinted := self._hints.entries(self._starts.graph)):
            return
        groups, entries = hinted
        reach = np.full((groups.max() + 1, len(groups)), _UNBOUNDED, np.int32)
        for start, stop in spans(len(entries), 2 if self._starts is self._ends else 1):
            for hub in self._visit(entries[start:stop]):
                farthest = np.zeros(len(reach), np.int32)
                kernels.farthest_by_group(groups, hub.away.distance, farthest)
                for bound, beyond in zip(reach, farthest, strict=True):
                    np.minimum(bound, hub.towards.distance + beyond, out=bound)
        kernels.cap(self._starts.open, self._orbit, reach.max(axis=0), 0, self._starts.upper)
        self._close([])

    def _sweep_bundles(self) -> None:
        """Settle many open nodes outright: those with most arcs, as each bounds its neighbours."""
        side, reverse = self._starts, self._ends.graph
        leaders = side.open[self._orbit[side.open] == side.open]
        degrees = reverse.offsets[leaders + 1] - reverse.offsets[leaders]
        chosen = leaders[np.argsort(-degrees, kind="stable")[: 4 * BUNDLE]]
        bundles = [chosen[start:stop] for start, stop in spans(len(chosen), BUNDLE)]
        exact = np.concatenate(self._pool.each(partial(eccentricities, reverse), bundles))
        self.sweeps += len(chosen)
        side.upper[chosen] = side.lower[chosen] = exact
        if exact.max() > self._best.length:
            self._visit([int(chosen[exact.argmax()])])  # For the other end of the pair.
        for _ in range(self._best.length - exact.min()):
            kernels.relax(side.graph.offsets, side.graph.targets, leaders, side.upper)
        self._close([])
