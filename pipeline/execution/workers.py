"""Where calls run: the interface, and the two ways of using this machine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent import futures
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import partial
from queue import SimpleQueue
from typing import Self, TypeVar

from pipeline.base import progress
from pipeline.base.arguments import Spelling, spelled, spelling
from pipeline.base.threads import Pool, cores, limit_cores
from pipeline.execution.child import Child

R = TypeVar("R")

_POLL_SECONDS = 0.25


class Workers(ABC):
    """Runs picklable calls. Leaving its `with` block cancels those that have not finished."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    @abstractmethod
    def size(self) -> int:
        """How many calls can run at once. On a cluster this changes as workers come and go."""

    @abstractmethod
    def submit(self, call: Callable[[], R], memory: int = 0) -> Future[R]:
        """Start a call. A worker on another machine refuses it unless `memory` bytes are free."""

    def wait(self, running: Collection[Future[R]]) -> set[Future[R]]:
        """Those that have finished; none if none does within a moment. Raises if none ever can."""
        progress.stop_if_cancelled()
        return futures.wait(running, _POLL_SECONDS, futures.FIRST_COMPLETED).done

    def as_finished(self, calls: Iterable[Callable[[], R]], memory: int = 0) -> Iterator[R]:
        """Results in no particular order. A call is taken only when there is room for it."""
        for results in self.in_rounds(calls, memory):
            yield from results

    def in_rounds(self, calls: Iterable[Callable[[], R]], memory: int = 0) -> Iterator[list[R]]:
        """Like `as_finished`, but yields at least every moment, if only an empty list."""
        waiting, running = iter(calls), set[Future[R]]()
        while True:
            while len(running) < self.room and (call := next(waiting, None)):
                running.add(self.submit(call, memory))
            if not running:
                return
            finished = self.wait(running)
            running -= finished
            yield [future.result() for future in finished]

    @property
    def room(self) -> int:
        """How many calls to have under way, so that no worker waits for its next one."""
        return 2 * self.size


class Threads(Workers):
    """Kernels and Parquet release the GIL, so threads serve most work."""

    def __init__(self, size: int | None = None) -> None:
        super().__init__()
        self._pool = self._cleanup.enter_context(Pool(size))

    @property
    def size(self) -> int:
        return self._pool.size

    def submit(self, call: Callable[[], R], memory: int = 0) -> Future[R]:
        return self._pool.submit(lambda function: function(), call)


class Processes(Threads):
    """For work that is mostly Python's, where threads would only take turns."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._threads_each = max(1, cores() // size)
        self._idle: SimpleQueue[Child] = SimpleQueue()
        for _ in range(size):
            self._idle.put(self._cleanup.enter_context(closing(Child())))

    def submit(self, call: Callable[[], R], memory: int = 0) -> Future[R]:
        return super().submit(partial(self._in_child, portable(call, self._threads_each)))

    def _in_child(self, call: Callable[[], R]) -> R:
        child = self._idle.get()
        try:
            return child.call(call)
        finally:
            self._idle.put(child)


def portable(call: Callable[[], R], threads: int | None) -> Callable[[], R]:
    """The call with the settings that another process would not inherit."""
    return partial(_with_settings, call, threads, spelling.get())


def _with_settings(call: Callable[[], R], threads: int | None, spell: Spelling) -> R:
    with spelled(spell), limit_cores(threads):
        return call()
