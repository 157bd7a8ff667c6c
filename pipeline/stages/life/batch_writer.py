"""Staging the files of one batch of runs."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from pipeline.base.arrays import Ints
from pipeline.life.cells import MOST_CELLS, LiveCells
from pipeline.life.counts import ALL
from pipeline.life.formats import macrocell
from pipeline.life.runs import History
from pipeline.life.setup import Setup
from pipeline.stages.life.milestones import Milestones
from pipeline.store import columns
from pipeline.store.kinds.run_index import batch_name
from pipeline.store.kinds.run_tables import (
    LIFE_CELLS,
    LIFE_MACROCELLS,
    LIFE_MILESTONES,
    LIFE_RUNS,
    LIFE_STEPS,
)
from pipeline.store.kinds.runs import stage_sources
from pipeline.store.schema import Record, Rows
from pipeline.store.writer import Staged, Writer, by_column, write

_ROWS_PER_PIECE = 1 << 16  # The rows of small runs go to a file many at a time.


class BatchWriter:
    """Runs come in the order of their ids, each followed by its boards."""

    def __init__(self, staging: Path) -> None:
        self._staging = staging
        self._steps_file = Writer(staging, LIFE_STEPS)
        self._cells_file = Writer(staging, LIFE_CELLS)
        self._macrocells_file = Writer(staging, LIFE_MACROCELLS)
        self._runs: list[Record] = []
        self._sources: list[Record] = []
        self._milestones: list[Record] = []
        self._histories: dict[str, History] = {}
        self._boards: list[tuple[str, int, Ints]] = []
        self._waiting_steps = self._waiting_cells = 0

    def add_run(self, row: Record, source: Record, history: History, seen: Milestones) -> None:
        self._runs.append(row)
        self._sources.append(source)
        if history.counts != ALL:
            self._milestones.append({"run": row["run"], **seen._asdict()})
        self._histories[row["run"]] = history
        self._waiting_steps += len(history.live if history.opening is None else history.opening)
        self._waiting_steps += min(history.final, _ROWS_PER_PIECE)  # Its last board waits too.
        if self._waiting_steps >= _ROWS_PER_PIECE:
            self._write_steps()

    def add_boards(self, run: str, setup: Setup, boards: Iterable[tuple[int, LiveCells]]) -> None:
        for step, cells in boards:
            if cells.population > MOST_CELLS:
                text = macrocell.write(cells, setup.rule, setup.world, [])
                self._macrocells_file.add({"run": [run], "step": [step], "macrocell": [text]})
                continue
            for points in cells.pieces():
                self._boards.append((run, step, points))
                self._waiting_cells += len(points) + 1
                if self._waiting_cells >= _ROWS_PER_PIECE:
                    self._write_cells()

    def finish(self) -> list[Staged]:
        """No files, if no run was added."""
        self._write_steps()
        self._write_cells()
        name = batch_name(row["run"] for row in self._runs)
        files = [
            self._steps_file.finish(name),
            self._cells_file.finish(name),
            self._macrocells_file.finish(name),
            write(self._staging, LIFE_MILESTONES, name, by_column(self._milestones)),
            stage_sources(self._staging, name, self._sources),
            write(self._staging, LIFE_RUNS, name, by_column(self._runs)),
        ]
        return files if self._runs else []

    def _write_steps(self) -> None:
        if self._histories:
            self._steps_file.add(_step_rows(self._histories))
        self._histories, self._waiting_steps = {}, 0

    def _write_cells(self) -> None:
        if self._boards:
            runs, steps, points = zip(*self._boards, strict=True)
            sizes, (x, y) = [len(each) for each in points], np.concatenate(points).T
            run, step = columns.repeated_text(runs, sizes), np.repeat(steps, sizes)
            self._cells_file.add({"run": run, "step": step, "y": y, "x": x})
        self._boards, self._waiting_cells = [], 0


def _step_rows(histories: dict[str, History]) -> Rows:
    """The runs of one command all have the same `counts`."""

    def joined(name: str) -> Ints:
        return np.concatenate([getattr(history, name) for history in histories.values()])

    def changes(name: str) -> pa.Array:
        if next(iter(histories.values())).counts != ALL:
            return pa.nulls(len(steps), pa.int64())
        return columns.numbers(joined(name), pa.int64(), valid=steps > 0)

    steps = joined("counted")
    lengths = [len(history.live) for history in histories.values()]
    return {
        "run": columns.repeated_text(list(histories), lengths),
        "step": steps,
        "live": joined("live"),
        "births": changes("births"),
        "deaths": changes("deaths"),
    }
