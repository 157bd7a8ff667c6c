"""The jobs of `search`: a search from a tower, and a true diameter."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from pipeline.base.arguments import option
from pipeline.base.checkpoint import saved_identity
from pipeline.base.errors import PipelineError
from pipeline.base.limits import Estimate, require_memory
from pipeline.base.text import in_bytes
from pipeline.base.validation import at_least
from pipeline.execution.jobs import Context, Job, Output
from pipeline.graph.metrics.digraph import MOST_NODES
from pipeline.hanoi.puzzles.states import placements
from pipeline.hanoi.search import planning
from pipeline.hanoi.search.diameter import core_seconds_for_diameter, diameter, memory_for_diameter
from pipeline.hanoi.search.from_tower import Search, search_in_parts
from pipeline.hanoi.search.parts import Cut, Ledger
from pipeline.hanoi.search.planning import Room, SearchPlan
from pipeline.hanoi.solve.many_pegs import memory_to_solve
from pipeline.hanoi.solve.solver import Puzzle, solve
from pipeline.hanoi.tables.graphs import GraphKey, transfer_row
from pipeline.hanoi.tables.searches import (
    HANOI_DIAMETERS,
    HANOI_FARTHEST,
    HANOI_LAYERS,
    HANOI_SEARCHES,
    SearchKey,
    is_searched,
)
from pipeline.store import checkpoints
from pipeline.store.schema import File
from pipeline.store.views import View
from pipeline.store.writer import Writer, by_column, write

PROGRAM_BYTES = 300_000_000  # Python, the libraries, the compiler and a table being written
_WORTH_A_TRIAL = 1 << 26  # States
_SECONDS_PER_STATE = 1e-8  # Of a search that is over before a trial would be


@dataclass(frozen=True)
class Budget:
    """What the jobs of one command may use."""

    room: Room
    cap: int | None  # What the user allows; `room` also heeds what is free.
    timed: bool  # Whether estimates are to have a time, which takes a trial.

    def refuse_over_cap(self, size: int, what: str, alternative: str) -> None:
        if self.cap is not None and size > self.cap:
            raise PipelineError(
                f"{what} needs {in_bytes(size)}, more than {option('memory')} allows; give "
                f"{option('memory', at_least(size))}, or {alternative}"
            )

    def must_be_alone(self, size: int) -> bool:
        """Whether one such job on each core would pass the cap."""
        return self.cap is not None and not self.room.shared and size * self.room.cores > self.cap


@dataclass(frozen=True)
class SearchJob(Job):
    key: SearchKey
    counting: bool
    budget: Budget
    root: Path

    @property
    def runs_alone(self) -> bool:
        return self.budget.must_be_alone(max(self._plan.memory, self._memory_to_count))

    @property
    def coordinates(self) -> bool:
        return not self._plan.is_whole

    @property
    def checkpoint(self) -> File:
        return HANOI_SEARCHES, self.key.name

    def is_done(self, view: View) -> bool:
        if not is_searched(view, self.key.name):
            return False
        return not self.counting or view.file(HANOI_SEARCHES, self.key.name).has(
            "optimal_solutions"
        )

    def estimate(self) -> Estimate:
        plan, graph, budget = self._plan, self.key.graph, self.budget
        is_large = graph.states > _WORTH_A_TRIAL
        depths = graph.variant.pegs << graph.n // 2  # A guess will do where they take little room.
        if is_large or graph.variant.pegs <= 3:
            depths = 1 + planning.expected_depth(graph.variant, graph.n, self.key.from_peg)
        seconds = None
        if budget.timed:
            seconds = plan.core_seconds() if is_large else graph.states * _SECONDS_PER_STATE
            if self.counting and graph.variant.pegs > 3:
                seconds *= 1 + len(set(self._twins.values()))
            seconds /= budget.room.cores if graph.variant.pegs > 3 else plan.at_once
        memory = PROGRAM_BYTES + max(plan.memory, self._memory_to_count)
        return Estimate(memory, plan.disk_bytes + depths // 20 + 100_000, depths, seconds)

    def run(self, context: Context) -> Iterator[Output]:
        key, staging = self.key, context.staging
        found, pegs = self._found(context), key.graph.variant.pegs
        layers = Writer(staging, HANOI_LAYERS, key.columns)
        depths = reached = 0
        for sizes in found.layers():
            layers.add({"depth": np.arange(depths, depths + len(sizes)), "states": sizes})
            depths, reached = depths + len(sizes), reached + int(sizes.sum())
        lengths = {peg: found.transfer(peg) for peg in self._twins}
        states = found.farthest()
        farthest = {"state": states, "placement": placements(states, pegs, key.graph.n)}
        del found  # Counting needs the memory.
        counts = self._counts(lengths) if self.counting else {}
        whole = {"reached": reached, "eccentricity": depths - 1}
        rows = [
            transfer_row(key.from_peg, peg, lengths[peg], counts.get(twin)) | whole
            for peg, twin in self._twins.items()
        ]
        yield Output(
            [
                layers.finish(key.name),
                write(staging, HANOI_FARTHEST, key.name, [farthest], key.columns),
                write(staging, HANOI_SEARCHES, key.name, by_column(rows), key.graph.columns),
            ]
        )

    def _found(self, context: Context) -> Search | Ledger:
        plan, cut = self._plan, self._plan.cut
        if context.checkpoint is None:
            return Search(cut.variant, cut.n, cut.start)
        require_memory(plan.ledger_bytes, f"coordinating n = {cut.n}", "use a larger machine")
        return search_in_parts(plan, context.checkpoint, context.workers)

    @cached_property
    def _plan(self) -> SearchPlan:
        """An unfinished search keeps the cut with which it began."""
        graph, start, room = self.key.graph, self.key.from_peg, self.budget.room
        saved = saved_identity(checkpoints.folder_of(self.root, *self.checkpoint))
        cuts = (Cut(graph.variant, graph.n, start, discs) for discs in range(1, graph.n))
        if saved and (cut := next((cut for cut in cuts if cut.identity == saved), None)):
            plan, what = planning.fitted(cut, room), f"going on with {self.key.name}"
            alternative = f"start again after `remove {self.key.name}`"
        else:
            plan = planning.choose(graph.variant, graph.n, start, room)
            what, alternative = f"searching n = {graph.n}", "use fewer discs"
        self.budget.refuse_over_cap(plan.memory, what, alternative)
        return plan

    @cached_property
    def _memory_to_count(self) -> int:
        variant, n = self.key.graph.variant, self.key.graph.n
        if not self.counting or variant.pegs <= 3:
            return 0
        start, memory = (self.key.from_peg,) * n, self.budget.room.memory
        size = max(memory_to_solve(variant, start, (peg,) * n, memory) for peg in self._twins)
        what, alternative = f"counting for n = {n}", f"leave out {option('count', True)}"
        self.budget.refuse_over_cap(size, what, alternative)
        return size

    @cached_property
    def _twins(self) -> dict[int, int]:
        """For each other peg, the least one that a symmetry exchanges with it."""
        variant, start = self.key.graph.variant, self.key.from_peg
        fixing = variant.symmetries[variant.symmetries[:, start - 1] == start - 1]
        least = (fixing.min(axis=0) + 1).tolist()
        return {peg: twin for peg, twin in enumerate(least, 1) if peg != start}

    def _counts(self, lengths: dict[int, int | None]) -> dict[int, int]:
        """The optimal solutions to each of the least twins."""
        graph, counts = self.key.graph, dict.fromkeys(self._twins.values(), 0)
        for peg in counts:
            if lengths[peg] is not None:
                puzzle = Puzzle.parse(graph.variant, graph.n, self.key.from_peg, peg)
                counts[peg] = solve(puzzle, memory=self.budget.cap).count()
        return counts


@dataclass(frozen=True)
class DiameterJob(Job):
    key: GraphKey
    budget: Budget

    @property
    def runs_alone(self) -> bool:
        return self.budget.must_be_alone(self._memory)

    def is_done(self, view: View) -> bool:
        return view.is_finished(HANOI_DIAMETERS, self.key.name)

    def estimate(self) -> Estimate:
        graph, seconds = self.key, None
        memory = PROGRAM_BYTES + self._memory
        if self.budget.timed:
            seconds = core_seconds_for_diameter(graph.variant, graph.n) / self.budget.room.cores
        return Estimate(memory, 10_000, 1, seconds)

    def run(self, context: Context) -> Iterator[Output]:
        graph = self.key
        found = diameter(graph.variant, graph.n) or (None, None, None)
        row = dict(zip(("diameter", "diameter_src", "diameter_dst"), found, strict=True))
        staged = write(
            context.staging, HANOI_DIAMETERS, graph.name, by_column([row]), graph.columns
        )
        yield Output([staged])

    @cached_property
    def _memory(self) -> int:
        graph, what = self.key, f"the diameter for n = {self.key.n}"
        alternative = f"leave out {option('diameter', True)}"
        if graph.states > MOST_NODES:
            raise PipelineError(
                f"{what} is of {graph.states:,} states, and the limit is {MOST_NODES:,}; use fewer "
                f"discs, or {alternative}"
            )
        size = memory_for_diameter(graph.variant, graph.n, self.budget.room.cores)
        self.budget.refuse_over_cap(size, what, alternative)
        return size
