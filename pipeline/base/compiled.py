"""How hot loops are compiled and cached.

Kernels release the GIL, allocate nothing and check no bounds: their callers validate, own the
arrays, and keep each call short so that Ctrl-C is prompt.
"""

import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, compiler, serialize

from pipeline.base import instructions
from pipeline.base.progress import notices
from pipeline.base.text import replacing

F = TypeVar("F", bound=Callable[..., Any])

# Without the runtime (`_nrt`) there is no reference counting, which would dominate small helpers.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls. Its helpers must be in the same file."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """Compile a function that only kernels call, into its callers."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


class _Cache(caching.NullCache):  # type: ignore[misc]
    """Machine code on disk, keyed by source text and guarded by a digest.

    numba's own cache raises when its folder is read-only, loads damaged code, and spends longer
    setting up the compiler on a hit than a small job takes. Here any fault is just a miss.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            stored = self._path(signature, context.codegen()).read_bytes()
            if stored[:32] == hashlib.sha256(stored[32:]).digest():
                return compiler.CompileResult._rebuild(context, *pickle.loads(stored[32:]))
        _announce()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        code = serialize.dumps(result._reduce())
        with suppress(Exception), replacing(self._path(signature, result.codegen)) as scratch:
            scratch.write_bytes(hashlib.sha256(code).digest() + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        files = (inspect.getfile(self.function), instructions.__file__, __file__)
        sources = [Path(file).read_bytes() for file in files]
        key = repr((sources, signature, codegen.magic_tuple(), numba.__version__, sys.version))
        digest = hashlib.sha256(key.encode()).hexdigest()[:24]
        return _cache_folder() / f"{self.function.__name__}-{digest}"


def _cache_folder() -> Path:
    names = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA")
    chosen = next(filter(None, map(os.environ.get, names)), None)
    return Path(chosen or Path.home() / ".cache") / "hanoi-life-pipeline"


@cache
def _announce() -> None:
    notices.info("compiling for this machine; later runs start at once")
