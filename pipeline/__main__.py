"""The program's start. It imports little until Ctrl-C is taken care of."""

import gc
import os
import signal
import sys
from types import FrameType

_INTERRUPTED = 130


def main() -> None:
    signal.signal(signal.SIGINT, _interrupt)
    from pipeline import cli
    from pipeline.base import threads

    threads.tune()
    cli.terminal.prepare_streams()
    code = cli.run()
    if code == 0:
        gc.freeze()  # Otherwise Python would look for cycles among all objects before it ends.
        sys.exit()
    cli.terminal.flush_streams()
    _leave(code)


def _interrupt(_: int, frame: FrameType | None) -> None:
    """Libraries turn an exception during their import into pages of others, or swallow it."""
    while frame:
        if frame.f_globals.get("__name__") == "importlib._bootstrap":
            _leave(_INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt


def _leave(code: int) -> None:
    """Threads of a failed or interrupted command may be deep in a library call. All they can touch
    is staging, so there is no reason to wait for them.
    """
    if code == _INTERRUPTED:
        os.write(2, b"note: interrupted; what was stored stays\n")
    os._exit(code)


if __name__ == "__main__":
    main()
