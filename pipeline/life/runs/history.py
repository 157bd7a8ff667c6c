"""What a run gives, and what a longer run can take over from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.base.arrays import Ints, spans
from pipeline.life.boards.cells import LiveCells
from pipeline.life.boards.worlds import World
from pipeline.life.engines.interface import LOG_BORN, LOG_LIVE
from pipeline.life.runs.counts import Counts
from pipeline.life.runs.endings import Ending
from pipeline.life.runs.log import BLOCK_STEPS, Log
from pipeline.life.runs.series import Summary, summarize


class Counted(NamedTuple):
    """Some rows of counts. Births and deaths need every step counted, and are 0 at step 0."""

    steps: Ints
    live: Ints
    births: Ints | None = None
    deaths: Ints | None = None


@dataclass(frozen=True, eq=False)
class History:
    """A finished run.

    Its `log` reaches to the last step. In a run that jumped it reaches to an early recurrence, if
    there is one, since that decides the summary.
    """

    world: World
    steps: int
    counts: Counts
    ending: Ending
    last: LiveCells
    border_step: int | None
    log: Log | None
    sparse: Ints | None = None  # The live count at each counted step, unless all are.

    @property
    def counted(self) -> Ints:
        """The steps for which `live`, `births` and `deaths` have an entry."""
        return self.counts.steps(self.steps)

    @property
    def live(self) -> Ints:
        return self._rows(0, self.steps + 1).live

    @property
    def births(self) -> Ints | None:
        return self._rows(0, self.steps + 1).births

    @property
    def deaths(self) -> Ints | None:
        return self._rows(0, self.steps + 1).deaths

    @property
    def final(self) -> int:
        return self.last.population

    @property
    def every_live(self) -> Ints | None:
        """The live count at every step, unless the run jumped."""
        return (
            self.log.column(LOG_LIVE, 0, self.steps + 1)
            if self.log and self.log.last >= self.steps
            else None
        )

    def pieces(self) -> Iterator[Counted]:
        """All rows of counts, without holding them."""
        cuts = spans(self.steps + 1, BLOCK_STEPS) if self.sparse is None else [(0, 0)]
        return (self._rows(*cut) for cut in cuts)

    def summary(self) -> Summary:
        if self.log:
            summary = summarize(self.log.column(LOG_LIVE), self.ending, self.world)
            return summary._replace(final=self.final)
        return Summary(int(self.live[0]), self.final, settled_step=self.ending.extinct_step)

    def _rows(self, start: int, stop: int) -> Counted:
        """Those of some steps; or all, if they are sparse."""
        if self.sparse is not None:
            return Counted(self.counted, self.sparse)
        assert self.log
        before = self.log.column(LOG_LIVE, max(start - 1, 0), stop)
        live, births = before[start - stop :], self.log.column(LOG_BORN, start, stop)
        deaths = births - np.diff(live, prepend=before[0])
        return Counted(np.arange(start, stop), live, births, deaths)
