"""Reading the runs of a stored batch."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa

from pipeline.base.arrays import Ints, stretch_starts
from pipeline.life.bitmap import Bitmap
from pipeline.life.cells import LiveCells
from pipeline.life.formats import macrocell
from pipeline.life.rules import Rule, parse_rule
from pipeline.life.setup import Setup
from pipeline.life.stuck import Point, parse_stuck, stuck_cells
from pipeline.life.worlds import World, from_columns
from pipeline.store import columns
from pipeline.store.folder import Store
from pipeline.store.kinds.run_index import find_run
from pipeline.store.kinds.run_tables import LIFE_CELLS, LIFE_MACROCELLS, LIFE_RUNS, RUN_TABLES
from pipeline.store.schema import Record
from pipeline.store.stored_file import StoredFile
from pipeline.store.views import Snapshot, View


def open_run(store: Store, prefix: str) -> tuple[Snapshot, str, Record]:
    """For the one run whose id starts like this: a snapshot of its batch, that name, its row."""
    while True:  # Another command may move the run to a new batch just now.
        store.prepare()
        run, batch = find_run(store, prefix)
        snapshot = store.snapshot(*RUN_TABLES, names=[batch])
        if snapshot.exists(LIFE_RUNS, batch):
            rows = snapshot.file(LIFE_RUNS, batch).records()
            return snapshot, batch, next(row for row in rows if row["run"] == run)


def stored_setup(view: View, batch: str, row: Record, step: int = 0) -> Setup:
    """A row of `life_runs` with its cells at a kept step, ready to be stepped on."""
    [cells] = stored_boards(view, batch, row["run"], [step])
    return Setup(cells, *setting_of(row))


def setting_of(row: Record) -> tuple[Rule, World, tuple[Point, ...]]:
    """The rule, world and stuck cells of a row of `life_runs`."""
    return _setting(row["rule"], row["topology"], row["width"], row["height"], row["stuck"])


def stored_boards(view: View, batch: str, run: str, steps: list[int]) -> Iterator[LiveCells]:
    """The live cells of one run at some kept steps, which must ascend."""
    texts = {
        row["step"]: row["macrocell"]
        for piece in view.file(LIFE_MACROCELLS, batch).batches(first_key=run)
        for row in piece.to_pylist()
        if row["run"] == run
    }
    pieces = (each for each in board_pieces(view.file(LIFE_CELLS, batch), run) if each[0] == run)
    piece = None
    for step in steps:
        parts = []
        while step not in texts and (piece := piece or next(pieces, None)) and piece[1] <= step:
            if piece[1] == step:
                parts.append(Bitmap.from_points(piece[2]))
            piece = None
        yield macrocell.cells_from(texts[step]) if step in texts else Bitmap.union(parts)


def board_pieces(file: StoredFile, run: str | None = None) -> Iterator[tuple[str, int, Ints]]:
    """The run, step and points of each board in a file of `life_cells`, cut where a row group ends.

    Given a run, only from the row groups that may hold it.
    """
    for piece in file.batches(coded=["run"], first_key=run):
        points = np.stack([columns.to_numpy(piece[axis]) for axis in "xy"], axis=1)
        for name, step, start, stop in _boards_in(piece):
            yield name, step, points[start:stop]


def listed_boards(file: StoredFile, steps: dict[str, int]) -> Iterator[tuple[str, Ints]]:
    """For some runs, in the order of the file, the points of one board of each."""
    pieces = (each for each in board_pieces(file) if steps.get(each[0]) == each[1])
    for run, parts in groupby(pieces, lambda piece: piece[0]):
        yield run, _joined([points for _, _, points in parts])


def board_sizes(file: StoredFile) -> dict[str, dict[int, int]]:
    """For each run in a file of `life_cells`, the number of rows at each step that has any."""
    sizes: dict[str, dict[int, int]] = defaultdict(dict)
    for piece in file.batches(["run", "step"], coded=["run"]):
        for run, step, start, stop in _boards_in(piece):
            sizes[run][step] = sizes[run].get(step, 0) + stop - start
    return sizes


def counts_by_run(
    file: StoredFile, column: str = "live", run: str | None = None
) -> Iterator[tuple[str, Ints]]:
    """Each run in a file of `life_steps`, or just one, and a column of it. A null is any number."""

    def pieces() -> Iterator[tuple[str, Ints]]:
        for piece in file.batches(["run", column], coded=["run"], first_key=run):
            names = piece["run"].dictionary.to_pylist()
            codes, values = columns.to_numpy(piece["run"].indices), columns.to_numpy(piece[column])
            starts = stretch_starts(codes).tolist()
            for start, stop in pairwise([*starts, len(codes)]):
                yield names[codes[start]], values[start:stop]

    for name, parts in groupby(pieces(), lambda piece: piece[0]):
        if run in (None, name):
            yield name, _joined([values for _, values in parts])


@lru_cache(256)
def _setting(
    rule: str, topology: str, width: int | None, height: int | None, stuck: str | None
) -> tuple[Rule, World, tuple[Point, ...]]:
    world = from_columns(topology, width, height)
    return parse_rule(rule), world, stuck_cells(parse_stuck(stuck or ()), world)


def _boards_in(piece: pa.RecordBatch) -> Iterator[tuple[str, int, int, int]]:
    """The run and step of each board in some rows of `life_cells`, and its range of rows."""
    names = piece["run"].dictionary.to_pylist()
    codes, steps = columns.to_numpy(piece["run"].indices), columns.to_numpy(piece["step"])
    starts = stretch_starts(codes, steps)
    runs = (names[code] for code in codes[starts].tolist())
    stops = [*starts[1:].tolist(), len(codes)]
    return zip(runs, steps[starts].tolist(), starts.tolist(), stops, strict=True)


def _joined(parts: list[Ints]) -> Ints:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
