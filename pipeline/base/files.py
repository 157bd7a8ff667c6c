"""Where users ask for files, and writing one whole or not at all."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.base.text import PathLike, display_name


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if the block succeeds."""
    if path.is_dir():
        raise PipelineError(f"{display_name(path)} is a folder; name a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_durably(path: Path, content: bytes) -> None:
    """Replace a file, with the content on the disk before the name points to it."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def local_path(given: PathLike, name: str) -> Path:
    """The path that the parameter `name` gives. A URL would pass for a folder named `s3:`."""
    if re.match(r"[a-z][a-z0-9+.-]+:/", os.fspath(given), re.IGNORECASE):
        raise PipelineError(
            f"{option(name)} takes a path on this machine, not a URL: {display_name(given)}"
        )
    return Path(given)


def require_folder(given: PathLike, name: str) -> None:
    """Refuse a path that is no folder, and at which none can be made."""
    path = Path(given)
    existing = next((each for each in (path, *path.parents) if os.path.lexists(each)), None)
    if existing and not existing.is_dir():
        what = "a file" if existing.exists() else "a link that leads nowhere"
        raise PipelineError(f"{display_name(existing)} is {what}; {option(name)} takes a folder")
