"""What a run's live counts say by themselves."""

from typing import NamedTuple

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.life.boards.worlds import World
from pipeline.life.runs import series_kernels
from pipeline.life.runs.endings import Ending

EVIDENCE = 20  # For how many steps the count must repeat itself, when the board itself has not.
BYTES_PER_STEP = 10  # To hold a series of counts, and to look for its periods.

_STEPS_PER_PIECE = 1 << 20


class Summary(NamedTuple):
    """See the columns of `life_summary` and `life_milestones`."""

    initial: int
    final: int
    peak: int | None = None
    peak_step: int | None = None
    settled_step: int | None = None
    gain: int | None = None
    gain_period: int | None = None

    @property
    def has_jumped(self) -> bool:
        """Whether the run went past steps whose counts are not known."""
        return self.peak is None


class Growth(NamedTuple):
    gain: int
    period: int


def summarize(live: Ints, ending: Ending, world: World) -> Summary:
    """From the count at every step, to the last or to one at which the board has recurred."""
    peak_step = int(live.argmax())
    settled = periodic_from(live, ending.period) if ending.period else settled_step(live)
    growth = None if ending.period or world.finite else find_growth(live)
    gain, period = growth or (None, None)
    return Summary(
        live.item(0), live.item(-1), live.item(peak_step), peak_step, settled, gain, period
    )


def settled_step(live: Ints, evidence: int = EVIDENCE) -> int | None:
    """The first step from which the count is periodic to the end, for three periods or more."""
    tail, _ = _periodic_tail(live, 0, evidence)
    return len(live) - tail if tail else None


def find_growth(live: Ints) -> Growth | None:
    """Evidence of growth without end: a count that gains a fixed number in each period.

    Its changes must have repeated, to the end, as `settled_step` asks of the count itself.
    """
    _, period = _periodic_tail(live, 1, EVIDENCE)
    if not period:
        return steady_growth(live)
    gain = int(live[-1] - live[-1 - period])
    return Growth(gain, period) if gain > 0 else None


def steady_growth(live: Ints) -> Growth | None:
    """The same, where each phase may have a gain of its own, of which this gives the least.

    So it is with a stream of ships that all swell and shrink together. The gains must have held
    for three periods, and for a quarter of the run.

    >>> steady_growth(np.array([step * (9, 12)[step % 2] // 2 for step in range(40)]))
    Growth(gain=9, period=2)
    """
    evidence = max(EVIDENCE, len(live) // 4)
    if not (period := series_kernels.steady_period(_read_only(live), evidence)):
        return None
    gain = int((live[-period:] - live[-2 * period : -period]).min())
    return Growth(gain, period) if gain > 0 else None


def periodic_from(live: Ints, period: int) -> int:
    """The first step from which each count equals the one a period later."""
    for stop in range(len(live) - period, 0, -_STEPS_PER_PIECE):
        start = max(stop - _STEPS_PER_PIECE, 0)
        differing = np.flatnonzero(live[start:stop] != live[start + period : stop + period])
        if len(differing):
            return start + int(differing[-1]) + 1
    return 0


def _periodic_tail(live: Ints, lag: int, evidence: int) -> tuple[int, int]:
    matched = np.empty(len(live) // 3 + 1, np.uint32)
    return series_kernels.periodic_tail(_read_only(live), lag, evidence, matched)


def _read_only(live: Ints) -> Ints:
    """As stored counts are. For an array that can be written, a kernel would be compiled again."""
    return np.broadcast_to(live, live.shape)
