"""Deciding the fate of each run of a stored batch, and reading only the boards that this takes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pipeline.base.errors import PipelineError
from pipeline.base.progress import notices, stop_if_cancelled
from pipeline.life.census.ash import LONGEST_PERIOD, MOST_CELLS
from pipeline.life.census.fates import Board, Census, census_if_settled, census_of_cycle
from pipeline.life.census.growth import find_growth
from pipeline.life.runs import boards, run
from pipeline.life.series import settled_step
from pipeline.life.setup import Setup
from pipeline.life.worlds import PLANE
from pipeline.stages.life import batches
from pipeline.store.kinds.run_tables import LIFE_CELLS
from pipeline.store.schema import Record
from pipeline.store.stored_file import DamagedFile
from pipeline.store.views import View

# A pattern file's run is tried whatever its counts say, if it is this small: it may be too short
# for a period to have shown.
_SMALL_STEPS, _SMALL_CELLS, _SMALL_PERIOD = 10_000, 2000, 256
_STEPS_AFTER_JUMP = 2048  # Three periods of a switch engine take 1,152.


class Fate(NamedTuple):
    fate: str
    census: Census = Census()


def fates_of(view: View, batch: str, runs: list[Record]) -> Iterator[Fate]:
    """For rows of `life_runs` in the order of their ids, with `final` and their milestones."""
    reader = _BoardReader(view, batch, runs)
    for row in runs:
        stop_if_cancelled()
        try:
            yield _fate(row, reader)
        except DamagedFile:
            raise
        except PipelineError as error:  # Stepping again has outgrown this machine.
            notices.warning(f"{row['run']} has no census: {error}")
            yield Fate("open" if row["outcome"] == "unresolved" else "settled")


def _fate(row: Record, reader: "_BoardReader") -> Fate:
    if row["outcome"] == "extinct":
        return Fate("extinct", Census(Counter()))
    if row["outcome"] != "unresolved":
        if row["final"] > MOST_CELLS:
            return Fate("settled")
        moves = row["outcome"] == "moving"
        return Fate("settled", census_of_cycle(reader.last_board(row), row["period"], moves))
    if _has_jumped(row):
        return _fate_after_jump(row, reader)
    if longest := _longest_period_to_try(row):
        board = reader.last_board(row)
        if census := census_if_settled(board.points, board.rule, longest):
            return Fate("settled", census)
    return Fate("growing" if row["gain"] else "open")


def _fate_after_jump(row: Record, reader: "_BoardReader") -> Fate:
    """The counts before the last step are unknown, so those after it are looked at."""
    _, world, _ = batches.setting_of(row)
    if world.finite:
        return Fate("open")
    setup = reader.last_setup(row)
    live = run(setup, _STEPS_AFTER_JUMP, label=row["run"]).live
    if find_growth(live):
        return Fate("growing")
    if not _may_be_ash(row) or settled_step(live) is None:
        return Fate("open")
    census = census_if_settled(setup.cells.points(), setup.rule, LONGEST_PERIOD)
    return Fate("settled", census) if census else Fate("open")


def _may_be_ash(row: Record) -> bool:
    return row["topology"] == PLANE.topology and not row["stuck"] and row["final"] <= MOST_CELLS


def _has_jumped(row: Record) -> bool:
    return row["peak"] is None


def _longest_period_to_try(row: Record) -> int:
    """For a board that has not recurred; 0 if no proof is to be tried."""
    if not _may_be_ash(row):
        return 0
    if row["settled_step"] is not None and not row["gain"]:
        return LONGEST_PERIOD
    is_small = row["steps"] <= _SMALL_STEPS and row["final"] <= _SMALL_CELLS
    return _SMALL_PERIOD if is_small and row["seed"] is None else 0


def _first_step_needed(row: Record) -> int | None:
    """The kept board from which the census of a run starts, if it takes a listed one."""
    if row["outcome"] == "unresolved":
        is_needed = not _has_jumped(row) and _longest_period_to_try(row) > 0
    else:
        is_needed = row["outcome"] != "extinct" and row["final"] <= MOST_CELLS
    step, cells = (0, row["initial"]) if row["cells"] == "none" else (row["steps"], row["final"])
    return step if is_needed and 0 < cells <= MOST_CELLS else None


class _BoardReader:
    """Last boards, asked for in the order of the runs. One pass over `life_cells` gives most."""

    def __init__(self, view: View, batch: str, runs: list[Record]) -> None:
        self._view, self._batch = view, batch
        steps = {row["run"]: _first_step_needed(row) for row in runs}
        self._steps = {run: step for run, step in steps.items() if step is not None}
        self._listed = batches.listed_boards(view.file(LIFE_CELLS, batch), self._steps)

    def last_board(self, row: Record) -> Board:
        setting = batches.setting_of(row)
        if row["run"] not in self._steps:
            return Board(self.last_setup(row).cells.points(), *setting)
        board = Board(next(points for run, points in self._listed if run == row["run"]), *setting)
        if self._steps[row["run"]] == row["steps"]:
            return board
        return Board(_stepped_to_end(board.setup, row).cells.points(), *setting)

    def last_setup(self, row: Record) -> Setup:
        if row["cells"] != "none":
            return batches.stored_setup(self._view, self._batch, row, row["steps"])
        return _stepped_to_end(batches.stored_setup(self._view, self._batch, row), row)


def _stepped_to_end(start: Setup, row: Record) -> Setup:
    """The last board; or, of a run that recurs, an earlier one in the same phase."""
    step = row["steps"]
    if row["period"]:
        step = row["cycle_start"] + (step - row["cycle_start"]) % row["period"]
    [cells] = boards(start, [step])
    return replace(start, cells=cells)
