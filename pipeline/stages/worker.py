"""A child process for jobs that spend their time in Python, where threads would only take turns.

`multiprocessing` would import the user's script again in each child, and its children outlive a
killed parent. This one does neither: it ends when its standard input does.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from pipeline.base.threads import limit_cores

R = TypeVar("R")


class Worker:
    def __init__(self, threads: int) -> None:
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )

    def call(self, function: Callable[[], R]) -> R:
        try:
            pickle.dump(function, self._process.stdin)
            self._process.stdin.flush()
            result, error = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise OSError("a worker process died; what had finished is stored") from None
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()


def _serve(threads: int) -> None:
    calls: SimpleQueue[Callable[[], object]] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    Thread(target=listen, daemon=True).start()
    while True:
        reply: tuple[object, Exception | None]
        try:
            with limit_cores(threads):
                reply = calls.get()(), None
        except Exception as error:
            reply = None, error
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
