"""Long work says how far it is, and learns here whether it should stop.

Nothing is printed: the command line draws whatever is in `running`.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event

notices = logging.getLogger("pipeline")

running: list["Task"] = []
stop_signals: ContextVar[tuple[Event, ...]] = ContextVar("stop_signals", default=())


class Cancelled(BaseException):
    """Raised inside work whose result nobody waits for any more."""


def stop_if_cancelled() -> None:
    """Long work calls this often, which is what makes Ctrl-C prompt."""
    if any(signal.is_set() for signal in stop_signals.get()):
        raise Cancelled


@dataclass(eq=False)
class Task:
    label: str
    total: int | None
    done: int = 0
    note: str = ""
    left: float | None = None  # Seconds, if it knows better than its pace so far tells.

    def advance(self, amount: int = 1, note: str = "") -> None:
        self.done += amount
        self.note = note
        stop_if_cancelled()


@contextmanager
def task(label: str, total: int | None = None) -> Iterator[Task]:
    """Be listed in `running` for the length of the block."""
    current = Task(label, total)
    running.append(current)
    try:
        yield current
    finally:
        running.remove(current)
