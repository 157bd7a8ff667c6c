"""What a file says of itself in its last bytes: its label and its seal.

The label names the file and counts its rows. It is read ten times as fast as a Parquet footer is
parsed, which is what lets a command look over thousands of files.

The seal is a checksum of the whole file. Page checksums leave page headers and the footer
unguarded, and checking them means decoding the file. The seal is checked at the speed of the disk.
"""

import json
import zlib
from typing import NamedTuple

import pyarrow as pa

from pipeline.base.arrays import spans
from pipeline.base.progress import stop_if_cancelled

LABEL_KEY = "pipeline.label"
TAIL = 1024  # The label and the seal lie within so many bytes of the end.
_LABEL_PREFIX = b"label-of-file:"
_decode = json.JSONDecoder().raw_decode


class Label(NamedTuple):
    table: str
    name: str
    version: int
    rows: int
    first: str | None  # The first and last value of the first column, if that is text.
    last: str | None
    has: list[str]  # Which of the table's `on_request` columns are true or non-null in every row.

    def encode(self) -> bytes:
        return _LABEL_PREFIX + json.dumps(self, separators=(",", ":")).encode()


def find_label(tail: bytes) -> Label | None:
    """The label in the end of a file. Files of format 1 have none."""
    _, found, rest = tail.rpartition(_LABEL_PREFIX)
    try:
        return Label._make(_decode(rest.decode("latin-1"))[0]) if found else None
    except (ValueError, TypeError):
        return None


SEAL_KEY = "pipeline.seal"
SEAL_DIGITS = 8
_SEAL_PREFIX = b"crc32-of-file:"
BLANK_SEAL = _SEAL_PREFIX + b"0" * SEAL_DIGITS


def find_seal(source: pa.NativeFile) -> int | None:
    """Where the seal's digits start; None if the file has no seal."""
    size = source.size()
    footer = int.from_bytes(source.read_at(4, max(size - 8, 0)), "little")
    start = max(size - 8 - min(footer, 1 << 16), 0)
    found = source.read_at(size - start, start).rfind(_SEAL_PREFIX)
    return None if found < 0 else start + found + len(_SEAL_PREFIX)


def checksum(source: pa.NativeFile, position: int) -> bytes:
    """CRC-32 of all but the digits at `position`."""
    crc, after = 0, min(position + SEAL_DIGITS, source.size())
    for start, stop in spans(position, 1 << 22):
        stop_if_cancelled()
        crc = zlib.crc32(source.read_at(stop - start, start), crc)
    return b"%08x" % zlib.crc32(source.read_at(source.size() - after, after), crc)


def make_seal(source: pa.NativeFile) -> tuple[int, bytes]:
    """The position and the digits that complete a file's blank seal."""
    position = find_seal(source)
    assert position is not None
    return position, checksum(source, position)
