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


def holds(path: Path) -> bool | None:
    """Whether a Parquet file matches its seal; None if it has none."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        found = data.rfind(_PREFIX, max(footer, 0))
        if found < 0:
            return None
        position = found + len(_PREFIX)
        return data[position : position + 8] == _checksum(data, position)


def _checksum(data: mmap.mmap, position: int) -> bytes:
    """CRC-32 of all but the eight digits at `position`."""
    crc = 0
    for start, stop in spans(position, 1 << 24):
        checkpoint()
        crc = zlib.crc32(data[start:stop], crc)
    return b"%08x" % zlib.crc32(data[position + 8 :], crc)
