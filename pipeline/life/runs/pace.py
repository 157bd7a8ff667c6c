"""A run's progress: its step and its rate. Whoever shows a task works out the time left."""

from time import monotonic

from pipeline.base import progress

_WINDOW = 0.5  # Seconds over which the rate is taken, at least.
_STEADY = 5.0  # Seconds without a doubling of the rate, after which it is trusted.


class Pace:
    """Reports to a task whose total is the run's last step.

    A run that `jumps` may take each stride in the time of the one before, though it is twice as
    long. Its task has no total, and so no time left, while the rate keeps doubling.
    """

    def __init__(self, task: progress.Task, jumps: bool = False) -> None:
        self._task, self._last = task, task.total or 0
        self._jumps = jumps
        self._noted_at, self._noted_step = monotonic(), task.done
        self._doubled_at, self._doubled_to = self._noted_at, 0.0
        if jumps:
            task.total = None

    def reach(self, step: int) -> None:
        task, now = self._task, monotonic()
        task.done = step = min(step, self._last)
        if now - self._noted_at > _WINDOW and step > self._noted_step:
            rate = (step - self._noted_step) / (now - self._noted_at)
            task.note = f"step {step:,} at {rate:,.{0 if rate > 10 else 1}f} a second"
            self._noted_at, self._noted_step = now, step
            if rate >= 2 * self._doubled_to:
                self._doubled_at, self._doubled_to = now, rate
            if self._jumps:
                task.total = self._last if now - self._doubled_at > _STEADY else None
