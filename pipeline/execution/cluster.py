"""Calls on an existing Dask cluster whose workers share the data folder."""

import logging
import os
import sys
import time
import warnings
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from logging.handlers import BufferingHandler
from pathlib import Path
from threading import Event, Thread
from typing import Any, TypeVar

import pyarrow

from pipeline.base import progress
from pipeline.base.arguments import option
from pipeline.base.defaults import VERSION
from pipeline.base.errors import PipelineError
from pipeline.base.limits import require_memory
from pipeline.execution.workers import Workers, portable

R = TypeVar("R")

_CONNECT_SECONDS = 10
_GRACE_SECONDS = 10  # How long a cluster may be without workers, while one is restarted.
_KEPT = "what had finished is stored, and the same command goes on from there"
_TLS_SETTINGS = ", ".join(
    f"DASK_DISTRIBUTED__COMM__TLS__{name}" for name in ("CA_FILE", "CLIENT__CERT", "CLIENT__KEY")
)


class Cluster(Workers):
    """Each worker has shown that it can do the work. A dead one's calls go to the others."""

    def __init__(self, address: str, staging: Path, threads: int | None) -> None:
        super().__init__()
        self._address, self._staging, self._threads = address, staging, threads
        self._remote: dict[Future[Any], Any] = {}  # Dask cancels a call that nobody holds on to.
        with ExitStack() as opened:
            opened.enter_context(_quiet_dask())
            self._client = _connect(address)
            opened.callback(self._disconnect)
            self._size = sum(self._ask(self._client.nthreads).values())
            self._polled = self._staffed = time.monotonic()
            if not self._size:
                raise PipelineError(
                    f"the scheduler at {address} has no workers; start `dask worker`"
                )
            self._refuse_unfit()
            self._cleanup = opened.pop_all()

    @property
    def size(self) -> int:
        return max(self._size, 1)

    def submit(self, call: Callable[[], R], memory: int = 0) -> Future[R]:
        task = partial(
            portable(partial(_on_worker, call, self._staging, _versions(), memory), self._threads)
        )
        future: Future[R] = Future()
        self._remote[future] = self._ask(self._client.submit, task, key=os.urandom(12).hex())
        self._remote[future].add_done_callback(partial(self._settle, future))
        return future

    def wait(self, running: Collection[Future[R]]) -> set[Future[R]]:
        if (now := time.monotonic()) > self._polled + 1:
            self._polled, self._size = now, sum(self._ask(self._client.nthreads).values())
            if self._size:
                self._staffed = now
            elif now > self._staffed + _GRACE_SECONDS:
                raise OSError(f"the cluster at {self._address} has no workers left; {_KEPT}")
        return super().wait(running)

    def _settle(self, future: Future[R], remote: Any) -> None:
        from distributed import KilledWorker

        try:
            result, told = remote.result()
        except KilledWorker:
            future.set_exception(OSError(f"each worker that took one job has died; {_KEPT}"))
        except BaseException as error:
            future.set_exception(error if remote.status == "error" else self._lost())
        else:
            for level, message in told:
                progress.notices.log(level, message)
            future.set_result(result)
        del self._remote[future]

    def _ask(self, method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """A call that needs the scheduler."""
        if self._client.status != "running":
            raise self._lost()
        try:
            return method(*args, **kwargs)
        except (OSError, RuntimeError):
            raise self._lost() from None

    def _lost(self) -> OSError:
        return OSError(f"lost the scheduler at {self._address}; {_KEPT}")

    def _disconnect(self) -> None:
        with suppress(Exception):  # A dead scheduler cannot answer.
            self._client.close(timeout=2)

    def _refuse_unfit(self) -> None:
        """Python comes first: with another version, not even the check could be sent."""
        versions = self._ask(self._client.get_versions)
        peers = {f"the worker {name}": each for name, each in versions["workers"].items()}
        for peer, each in ({"the scheduler": versions["scheduler"]} | peers).items():
            if (theirs := ".".join(each["host"]["python"].split(".")[:2])) != _python():
                raise PipelineError(
                    f"{peer} runs Python {theirs} and this command {_python()}; Dask needs the "
                    "same version everywhere"
                )
        # The scheduler unpickles every task, so it needs this package as the workers do.
        if not self._ask(self._client.run_on_scheduler, find_spec, "pipeline"):
            raise PipelineError(
                f"the scheduler at {self._address} lacks hanoi-life-pipeline; install it there"
            )
        faults = self._ask(self._client.run, _fault, self._staging, _versions(), on_error="return")
        for worker, fault in faults.items():
            if isinstance(fault, BaseException):
                fault = f"cannot run this version of hanoi-life-pipeline ({fault})"
            if fault:
                raise PipelineError(f"the worker {worker} {fault}")


def _connect(address: str) -> Any:
    try:
        from distributed import Client, Security
    except ImportError:
        raise PipelineError(
            f"{option('scheduler')} needs Dask: pip install '.[cluster]' in a clone"
        ) from None
    try:
        is_tls = address.startswith(("tls:", "wss:"))
        if is_tls and not Security().get_connection_args("client")["ssl_context"]:
            raise PipelineError(f"{address} needs certificates; name them in {_TLS_SETTINGS}")
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except PipelineError:
        raise
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        reason = str(error).partition("\n")[0]
        raise PipelineError(f"cannot reach a Dask scheduler at {address}: {reason}") from None


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs pages of tracebacks about faults that get one line of ours."""
    with suppress(ImportError):
        import distributed  # noqa: F401  (importing it sets the levels)
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _python() -> str:
    return f"{sys.version_info.major}.{sys.version_info.minor}"


def _versions() -> str:
    """What decides whether a job can run, and the bytes that it writes."""
    return f"hanoi-life-pipeline {VERSION} with pyarrow {pyarrow.__version__} on Python {_python()}"


def _fault(staging: Path, versions: str) -> str | None:
    if _versions() != versions:
        return f"has another version: {_versions()}, and not {versions}"
    if not os.access(staging, os.W_OK):  # Its name is new, so a look-alike folder cannot pass.
        return f"cannot see or write {staging.parents[1]}; share that folder under the same path"
    return None


def _on_worker(
    call: Callable[[], R], staging: Path, versions: str, memory: int
) -> tuple[R, list[tuple[int, str]]]:
    """The call's result, and the notices that it gave."""
    if fault := _fault(staging, versions):  # It may have joined after the first check.
        raise PipelineError(f"a worker {fault}")
    require_memory(memory, "a job on a worker", "use larger workers or a smaller size")
    told = BufferingHandler(sys.maxsize)
    progress.notices.addHandler(told)
    progress.notices.setLevel(logging.INFO)
    try:
        with _stopping_when_abandoned():
            return call(), [(record.levelno, record.getMessage()) for record in told.buffer]
    except progress.Cancelled:
        raise OSError("the command that wanted this job has ended") from None
    finally:
        progress.notices.removeHandler(told)


@contextmanager
def _stopping_when_abandoned() -> Iterator[None]:
    """Dask lets a cancelled task run on. This ends it at its next `stop_if_cancelled()`."""
    from distributed import get_worker

    worker, stop = get_worker(), Event()
    task = worker.state.tasks.get(worker.get_current_task())

    def watch() -> None:
        while not stop.wait(0.2):
            if task is None or task.state == "cancelled" or "clos" in worker.status.name:
                stop.set()

    Thread(target=watch, daemon=True).start()
    token = progress.stop_signals.set((stop,))
    try:
        yield
    finally:
        progress.stop_signals.reset(token)
        stop.set()
