"""What a longer run takes over from a stored run of the same start."""

from collections.abc import Iterator

from pipeline.base.progress import notices
from pipeline.life.cells import LiveCells
from pipeline.life.counts import ALL, Counts
from pipeline.life.runs import Ending, Stored
from pipeline.stages.life import batches
from pipeline.stages.life.retention import Keep
from pipeline.store.folder import Store
from pipeline.store.kinds.run_tables import LIFE_STEPS
from pipeline.store.label import find_label


class Earlier:
    """A stored run. It stays readable, whatever other commands do to it."""

    def __init__(self, store: Store, run: str) -> None:
        self._view, self._batch, self._row = batches.open_run(store, run)
        self._keep = Keep(self._row["cells"])

    def up_to(self, steps: int) -> Stored | None:
        """What is of use to a run of so many steps."""
        row, steps_file = self._row, self._view.file(LIFE_STEPS, self._batch)
        step = self.nearest_board(steps)
        if step == 0 and steps > 0 and row["steps"] > 0:
            notices.info(
                f"{row['run']} keeps no later board, so it is stepped again from its start"
            )
            return None
        if row["topology"] == "box" and not find_label(steps_file.stamp):  # It is of format 1.
            notices.info(f"{row['run']} has no border_step, so it is stepped again from its start")
            return None
        [(_, live)] = batches.counts_by_run(steps_file, "live", row["run"])
        births = None
        if row["counts"] == ALL.text:
            [(_, births)] = batches.counts_by_run(steps_file, "births", row["run"])
        [cells] = self.boards([step])
        ending = Ending(*(row[name] for name in Ending._fields))
        counted = Counts(row["counts"]).steps(row["steps"])
        return Stored(step, cells, counted, live, births, ending, row["border_step"])

    def nearest_board(self, step: int) -> int:
        """The latest step with a stored board that is not after this one."""
        return self._keep.nearest(step, self._row["steps"])

    def boards(self, steps: list[int]) -> Iterator[LiveCells]:
        return batches.stored_boards(self._view, self._batch, self._row["run"], steps)
