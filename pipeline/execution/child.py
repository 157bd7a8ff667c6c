"""A child process for jobs that spend their time in Python, where threads would only take turns.

`multiprocessing` would import the user's script again in each child, and its children outlive a
killed parent. This one does neither: it ends when its standard input does.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import QueueHandler
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from pipeline.base import threads
from pipeline.base.progress import notices

R = TypeVar("R")


class Child:
    def __init__(self) -> None:
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )

    def call(self, function: Callable[[], R]) -> R:
        try:
            pickle.dump(function, self._process.stdin)
            self._process.stdin.flush()
            while isinstance(reply := pickle.load(self._process.stdout), logging.LogRecord):
                notices.log(reply.levelno, reply.getMessage())
        except (OSError, EOFError, pickle.UnpicklingError):
            raise OSError("a worker process died; what had finished is stored") from None
        if isinstance(reply, Exception):
            raise reply
        return reply  # type: ignore[no-any-return]

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()


def _serve() -> None:
    calls: SimpleQueue[Callable[[], object]] = SimpleQueue()
    replies: SimpleQueue[Any] = SimpleQueue()  # Notices, and each call's result or error.
    notices.addHandler(QueueHandler(replies))
    notices.setLevel(logging.INFO)

    def listen() -> None:
        calls.put(pickle.load(sys.stdin.buffer))

    def answer() -> None:
        pickle.dump(replies.get(), sys.stdout.buffer)
        sys.stdout.buffer.flush()

    for errand in (listen, answer):
        Thread(target=_while_parent_lives, args=[errand], daemon=True).start()
    while True:
        try:
            replies.put(calls.get()())
        except Exception as error:
            replies.put(error)


def _while_parent_lives(errand: Callable[[], None]) -> None:
    try:
        while True:
            errand()
    finally:
        os._exit(0)


if __name__ == "__main__":
    threads.tune()
    _serve()
