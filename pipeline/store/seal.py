"""A checksum of a whole Parquet file, kept in its own footer.

Page checksums leave page headers and the footer unguarded, and checking them means decoding the
file. The seal covers every byte and is checked at the speed of the disk.
"""

import mmap
import os
import zlib
from pathlib import Path

from pipeline.base.arrays import spans
from pipeline.base.progress import checkpoint

KEY = "pipeline.seal"
_PREFIX = b"crc32-of-file:"
BLANK = _PREFIX + b"0" * 8


def apply(path: Path) -> None:
    """Fill in the blank seal of a finished file, and flush the file to disk."""
    with path.open("r+b") as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            position = data.rfind(BLANK) + len(_PREFIX)
            checksum = _checksum(data, position)
        file.seek(position)
        file.write(checksum)
        file.flush()
        os.fsync(file.fileno())


def is_present(path: Path) -> bool:
    """Whether a Parquet file has a seal. Only the footer is read."""
    with _mapped(path) as data:
        return _position(data) is not None


def is_broken(path: Path) -> bool:
    """Whether a Parquet file has a seal that it does not match. Every byte is read."""
    with _mapped(path) as data:
        position = _position(data)
        return position is not None and data[position : position + 8] != _checksum(data, position)


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _position(data: mmap.mmap) -> int | None:
    """Where in the footer the seal's digits start."""
    footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    found = data.rfind(_PREFIX, max(footer, 0))
    return None if found < 0 else found + len(_PREFIX)


def _checksum(data: mmap.mmap, position: int) -> bytes:
    """CRC-32 of all but the eight digits at `position`."""
    crc = 0
    for start, stop in spans(position, 1 << 24):
        checkpoint()
        crc = zlib.crc32(data[start:stop], crc)
    return b"%08x" % zlib.crc32(data[position + 8 :], crc)
