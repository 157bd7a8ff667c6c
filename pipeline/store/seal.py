"""A checksum of a whole Parquet file, kept in its own footer.

Page checksums leave page headers and the footer unguarded, and checking them means decoding the
file. The seal covers every byte and is checked at the speed of the disk.
"""

import zlib

import pyarrow as pa

from pipeline.base.arrays import spans
from pipeline.base.progress import stop_if_cancelled

KEY = "pipeline.seal"
DIGITS = 8
_PREFIX = b"crc32-of-file:"
BLANK = _PREFIX + b"0" * DIGITS


def locate(source: pa.NativeFile) -> int | None:
    """Where the seal's digits start; None if the file has no seal."""
    size = source.size()
    footer = int.from_bytes(source.read_at(4, max(size - 8, 0)), "little")
    start = max(size - 8 - min(footer, 1 << 16), 0)
    found = source.read_at(size - start, start).rfind(_PREFIX)
    return None if found < 0 else start + found + len(_PREFIX)


def checksum(source: pa.NativeFile, position: int) -> bytes:
    """CRC-32 of all but the digits at `position`."""
    crc, after = 0, min(position + DIGITS, source.size())
    for start, stop in spans(position, 1 << 22):
        stop_if_cancelled()
        crc = zlib.crc32(source.read_at(stop - start, start), crc)
    return b"%08x" % zlib.crc32(source.read_at(source.size() - after, after), crc)


def fill_in(source: pa.NativeFile) -> tuple[int, bytes]:
    """The position and the digits that complete a file's blank seal."""
    position = locate(source)
    assert position is not None
    return position, checksum(source, position)
