"""From whatever names or holds patterns (files, folders, archives, text, arrays) to patterns."""

import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from pipeline.base import progress
from pipeline.base.errors import PipelineError, fault
from pipeline.base.files import files_under, is_zip, member_bytes, open_zip
from pipeline.base.progress import notices
from pipeline.base.text import (
    PathLike,
    counted,
    display_name,
    in_bytes,
    inflated,
    read_bytes,
    text_of,
    uncompressed_name,
)
from pipeline.base.validation import as_range
from pipeline.life.basins import places
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.pattern import Pattern
from pipeline.life.formats import MOST_BYTES, apgcode, parse_patterns
from pipeline.life.formats.sections import opens_pattern

Array = np.ndarray[Any, Any]
Source = PathLike | Array
Sources = Source | Iterable[Source]

# What else comes with a downloaded collection. In a folder or an archive these are passed over;
# any other file is read, since formats go by content.
_NOT_PATTERNS = re.compile(
    r"^(_?readme|licen[cs]e|copying)"
    r"|\.(md|html?|pdf|png|gif|jpg|svg|ini|db|lua|py|pl|rule|table|tree|colors|icons)$",
    re.IGNORECASE,
)
_MOST_FAILURES = 3  # In one archive. Each may have cost the time to unpack `MOST_BYTES`.
_MOST_DESCRIBED = 5  # Of more files than this, only those with something left out get a notice.


@dataclass(frozen=True)
class Found:
    """A pattern, the `stem` of its runs' ids, and its `source` in the tables."""

    pattern: Pattern
    stem: str
    source: str


class _Origin(NamedTuple):
    name: str  # For messages.
    stem: str
    source: str


class _InFolder(NamedTuple):
    """A file that was not named itself."""

    path: Path


Listed = Source | _InFolder


def list_sources(given: Sources) -> list[Listed]:
    """What is given, with each folder replaced by the files under it, in a fixed order."""
    is_single = isinstance(given, str | os.PathLike) or _is_board(given)
    items: Any = [given] if is_single else given
    listed: list[Listed] = []
    for item in items:
        listed += _files_in(item) if not _is_board(item) and _is_folder(item) else [item]
    return listed


def read_sources(listed: list[Listed]) -> Iterator[Found | PipelineError]:
    """Each pattern, or an error in its place. Notices say how the files were read."""
    reader = _Reader()
    with progress.task("reading patterns", len(listed)) as task:
        for item in listed:
            try:
                yield from reader.read(item)
            except PipelineError as error:
                yield error
            task.advance()
    reader.describe()


def from_array(array: Array, name: str = "the array") -> Pattern:
    """A matrix of 0 and 1, a row for each y. Like a grid, it runs in a box of its size."""
    if array.ndim != 2 or not array.size:
        raise fault(name, None, f"a board has rows and columns, not the shape {array.shape}")
    if array.dtype.kind not in "biuf":
        raise fault(name, None, f"a board holds 0 and 1, not values of type {array.dtype}")
    array = np.asarray(array)
    picture = array != 0
    if (is_stray := picture & (array != 1)).any():
        y, x = np.unravel_index(is_stray.argmax(), array.shape)
        problem = f"[{y}, {x}] is {array[y, x]}, and a board holds 0 and 1; pass `array > 0`"
        raise fault(name, None, problem)
    height, width = array.shape
    return Pattern(name, Bitmap.from_picture(picture), size=(width, height), boxed=True)


class _Reader:
    """Reads sources, and keeps what is to be said of those that held nothing but patterns."""

    def __init__(self) -> None:
        self._clean: list[tuple[str, Counter[str]]] = []

    def read(self, item: Listed) -> Iterator[Found | PipelineError]:
        if isinstance(item, np.ndarray):
            boards = item if item.ndim == 3 and len(item) else [item]
            for number, board in enumerate(boards, 1):
                mark = f"#{number}" if len(boards) > 1 else ""
                yield Found(from_array(board, f"the array{mark}"), "array", f"array{mark}")
        elif isinstance(item, str) and places.is_address(item):
            yield Found(places.pattern_at(item), item.replace(":", "-"), item)
        elif isinstance(item, str) and _is_pattern_text(item):
            code = apgcode.CODE.search(item) if opens_pattern(item) else None
            origin = _Origin(*[code[0]] * 3) if code else _Origin("the text", "pattern", "text")
            yield from self._text(text_of(item.encode(errors="replace"), origin.name), origin)
        elif isinstance(item, _InFolder):
            yield from self._file(item.path, is_named=False)
        else:
            yield from self._file(item, is_named=True)

    def describe(self) -> None:
        if len(self._clean) > _MOST_DESCRIBED:
            total = sum((formats for _, formats in self._clean), Counter[str]())
            notices.info(f"read {len(self._clean):,} files as {_in_words(total)}")
        else:
            for name, formats in self._clean:
                notices.info(f"{name}: read as {_in_words(formats)}")

    def _file(self, path: PathLike, is_named: bool) -> Iterator[Found | PipelineError]:
        source = "stdin" if os.fspath(path) == "-" else display_name(Path(path).name)
        origin = _Origin(display_name(path), uncompressed_name(source).stem, source)
        data = inflated(read_bytes(path, MOST_BYTES), MOST_BYTES, origin.name)
        if is_zip(data):
            yield from self._archive(data, origin, is_named)
        else:
            text = text_of(data, origin.name)
            del data
            yield from self._text(text, origin)

    def _archive(
        self, data: bytes, whole: _Origin, is_named: bool
    ) -> Iterator[Found | PipelineError]:
        archive, members = _open_archive(data, whole.name)
        if not members and is_named:
            raise fault(whole.name, None, "the archive holds no pattern files")
        room, failures = MOST_BYTES, 0  # Over all members, which may be gzipped in turn.
        for member in members:
            inside = member.filename
            stem = uncompressed_name(_file_name(member)).stem
            origin = _Origin(f"{whole.name}/{inside}", stem, f"{whole.source}/{inside}")
            try:
                data = inflated(member_bytes(archive, member, origin.name), MOST_BYTES, origin.name)
            except PipelineError as error:
                yield error
                if (failures := failures + 1) == _MOST_FAILURES:
                    problem = f"gave up after {failures} files that cannot be unpacked"
                    raise fault(whole.name, None, problem) from None
                continue
            room -= len(data)
            _require_room(room, whole.name)
            try:
                if is_zip(data):
                    raise fault(origin.name, None, "an archive inside an archive is not read")
                yield from self._text(text_of(data, origin.name), origin)
            except PipelineError as error:
                yield error

    def _text(self, text: str, origin: _Origin) -> Iterator[Found | PipelineError]:
        parsed = parse_patterns(text, origin.name)
        if parsed.formats and parsed.left_out:
            lines = f"line{'s' if len(parsed.left_out) > 1 else ''} {_shortened(parsed.left_out)}"
            formats = _in_words(parsed.formats)
            notices.warning(f"{origin.name}: read as {formats}; left out the text on {lines}")
        elif parsed.formats:
            self._clean.append((origin.name, parsed.formats))
        for number, pattern in enumerate(parsed.patterns, 1):
            source = f"{origin.source}#{number}" if len(parsed.patterns) > 1 else origin.source
            yield Found(pattern, origin.stem, source) if isinstance(pattern, Pattern) else pattern


def _is_board(item: object) -> bool:
    """An array, unless it is one of paths."""
    if not isinstance(item, np.ndarray):
        return False
    are_paths = item.ndim == 1 and all(isinstance(each, str | os.PathLike) for each in item)
    return not (are_paths and item.size)


def _is_folder(path: PathLike) -> bool:
    return os.path.isdir(path)  # noqa: PTH112, as `Path.is_dir` raises on a name too long for a file


def _is_pattern_text(text: str) -> bool:
    return not os.path.lexists(text) and ("\n" in text or opens_pattern(text))


def _require_room(room: int, name: str) -> None:
    if room < 0:
        raise fault(name, None, f"unpacks to more than the limit of {in_bytes(MOST_BYTES)}")


def _in_words(formats: Counter[str]) -> str:
    """`RLE`, or `3 patterns (2 RLE, 1 grid)`."""
    if formats.total() == 1:
        return next(iter(formats))
    kinds = ", ".join(f"{count:,} {name}" for name, count in formats.most_common())
    return f"{formats.total():,} patterns ({kinds if len(formats) > 1 else next(iter(formats))})"


def _shortened(lines: list[int]) -> str:
    stretches = as_range(lines).split(",")
    return ", ".join(stretches if len(stretches) <= 6 else [*stretches[:4], "…", stretches[-1]])


def _files_in(folder: PathLike) -> list[_InFolder]:
    files, _ = files_under(folder)
    patterns = [_InFolder(file) for file in files if not _NOT_PATTERNS.search(file.name)]
    if not patterns:
        raise PipelineError(f"{display_name(folder)}: the folder holds no pattern files")
    _note_others(len(files) - len(patterns), display_name(folder))
    return patterns


def _open_archive(data: bytes, name: str) -> tuple[zipfile.ZipFile, list[zipfile.ZipInfo]]:
    """A zip archive, and its members that may be patterns."""
    archive, files = open_zip(data, name)
    members = [file for file in files if not _NOT_PATTERNS.search(_file_name(file))]
    _note_others(len(files) - len(members), name)
    _require_room(MOST_BYTES - sum(member.file_size for member in members), name)
    return archive, members


def _file_name(member: zipfile.ZipInfo) -> str:
    return PurePosixPath(member.filename).name


def _note_others(count: int, name: str) -> None:
    if count:
        others = counted(count, "note, script or picture", "notes, scripts or pictures")
        notices.info(f"{name}: passed over {others}")
