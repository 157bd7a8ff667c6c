"""Users' files: where they ask for one, those that come many together, and writing one whole."""

import hashlib
import io
import os
import re
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, fault
from pipeline.base.text import PathLike, display_name

MOST_MEMBERS = 100_000

_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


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


def files_under(top: PathLike) -> tuple[list[Path], int]:
    """The files in and below a folder, in a fixed order, and how many hidden entries are left out.

    A link that leads nowhere is listed, so that reading it tells the user.
    """
    files, hidden = [], 0
    for folder, below, names in os.walk(top):
        hidden += sum(map(_is_hidden, [*below, *names]))
        below[:] = sorted(name for name in below if not _is_hidden(name))
        paths = (Path(folder, name) for name in sorted(names) if not _is_hidden(name))
        files += [path for path in paths if path.is_file() or not path.exists()]
    return files, hidden


def digest_of(top: PathLike, files: Iterable[Path] | None = None) -> str:
    """Of a file's content, or of the names and contents of a folder's files, by default all.

    What cannot be read is left for its reader to refuse.
    """
    if files is None:
        files = files_under(top)[0] or [Path(top)]
    digest = hashlib.sha256()
    for file in files:
        digest.update(os.fsencode(file.relative_to(top).as_posix()))
        if os.access(file, os.R_OK) and file.is_file():
            with file.open("rb") as content:
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def is_zip(data: bytes) -> bool:
    return data.startswith(_ZIP_MARKS)


def open_zip(data: bytes, name: str) -> tuple[zipfile.ZipFile, list[zipfile.ZipInfo]]:
    """The archive, and its files as `files_under` would list them once unpacked."""
    if data.count(b"PK\x01\x02") > MOST_MEMBERS:  # Listing millions would take minutes.
        raise fault(name, None, f"holds more than the limit of {MOST_MEMBERS:,} files").because(
            "too-large"
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise fault(name, None, "the zip archive is damaged or cut short").because(
            "unreadable"
        ) from None
    if _OFFICE_MEMBERS & set(archive.namelist()):
        message = "this is an office document; save it as CSV or plain text"
        raise fault(name, None, message).because("unknown-format")
    paths = {member: PurePosixPath(member.filename) for member in archive.infolist()}
    files = [
        member
        for member, path in paths.items()
        if not member.filename.endswith("/") and not any(map(_is_hidden, path.parts))
    ]
    return archive, sorted(files, key=lambda each: (paths[each].parent.parts, paths[each].name))


def member_bytes(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    """Never more than the member's stated size, which the caller has held to its limit."""
    if member.flag_bits & 1:
        message = "this file has a password; unpack the archive first"
        raise fault(name, None, message).because("unreadable")
    # `zipfile` inflates the other methods without a bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        message = "this file is not packed by deflate; unpack the archive first"
        raise fault(name, None, message).because("unreadable")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _DAMAGE:
        raise fault(name, None, "the zip archive is damaged here").because("unreadable") from None


def _is_hidden(name: str) -> bool:
    return name != ".." and name.startswith((".", "__MACOSX", "__pycache__"))
