"""Users' files come in, and users' text goes out, through here."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import unicodedata
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from pipeline.base.errors import PipelineError
from pipeline.base.progress import stop_if_cancelled

PathLike = str | os.PathLike[str]

# The encodings of text with and without zero bytes. Offered both kinds at once, charset-normalizer
# takes a short grid of ASCII for UTF-16. Of the narrow ones, the first that fits is taken.
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_NARROW = ["utf_8", "utf_16", "cp1252", "latin_1"]
_STRAY_ZEROS = 0.05  # Wide text has a greater share of them, even in Chinese.
_COMPRESSIONS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gzip": (b"\x1f\x8b", gzip.open),
    "bzip2": (b"BZh[1-9]1AY&SY", bz2.open),
    "xz": (b"\xfd7zXZ", lzma.open),
}


def read_text(path: PathLike, most_bytes: int) -> str:
    """The text of a file, or of standard input for `-`, with `\\n` line ends.

    Gzip, bzip2, xz, byte-order marks, UTF-16 and Windows-1252 are recognised by content. Reading
    stops with a refusal at `most_bytes`, however far the file would expand.
    """
    name = display_name(path)
    return text_of(inflated(read_bytes(path, most_bytes), most_bytes, name), name)


def read_bytes(path: PathLike, most_bytes: int) -> bytes:
    """The bytes of a file, or of standard input for `-`."""
    name = display_name(path)
    try:
        if os.fspath(path) == "-":
            return _read_capped(sys.stdin.buffer, most_bytes, name)
        with Path(path).open("rb") as file:
            return _read_capped(file, most_bytes, name)
    except OSError as error:
        raise PipelineError(f"{name}: {error.strerror or error}").because("unreadable") from None


def inflated(data: bytes, most_bytes: int, name: str) -> bytes:
    """The data itself, or what it expands to if it is compressed."""
    for kind, (mark, opener) in _COMPRESSIONS.items():
        if re.match(mark, data):
            try:
                return _read_capped(opener(io.BytesIO(data)), most_bytes, name)
            except (EOFError, OSError, zlib.error, lzma.LZMAError):
                message = f"{name}: the {kind} data is damaged or cut short"
                raise PipelineError(message).because("unreadable") from None
    return data


def uncompressed_name(name: str) -> Path:
    """Without an ending such as `.gz`, so that `stem` and `suffix` are those of the content."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", name))


def text_of(data: bytes, name: str) -> str:
    """Bytes as text with `\\n` line ends."""
    from charset_normalizer import from_bytes

    kinds = _WIDE if data.count(0) > _STRAY_ZEROS * len(data) else _NARROW
    found = from_bytes(data, cp_isolation=kinds, threshold=10, preemptive_behaviour=False)
    best = next((each for kind in _NARROW for each in found if each.encoding == kind), found.best())
    if best is None or "\0" in (text := str(best)):
        zero = f": it has a zero byte at offset {data.index(0):,}" if 0 in data else ""
        raise PipelineError(f"{name}: this is not a text file{zero}").because("unreadable")
    if "\r" in text:  # A lone CR ends a line too, and CR CR LF is CRLF that was converted twice.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def _read_capped(file: IO[bytes], most_bytes: int, name: str) -> bytes:
    data = io.BytesIO()
    while block := file.read(1 << 20):
        stop_if_cancelled()
        data.write(block)
        if data.tell() > most_bytes:
            message = f"{name}: holds more than the limit of {in_bytes(most_bytes)}"
            raise PipelineError(message).because("too-large")
    return data.getvalue()


def display_name(path: PathLike) -> str:
    """A path as valid Unicode, whatever bytes the file system holds."""
    name = os.fsencode(path).decode("utf-8", errors="replace")
    return "standard input" if name == "-" else name


def printable(text: str) -> str:
    """The text with control and direction characters spelled out, so that it cannot act."""
    if text.isprintable():
        return text
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in hidden else c for c in text)


def slug(name: str) -> str:
    """The start of a name in lower-case ASCII. Stored ids hold it, so it never changes."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", letters.lower())[:48].strip("-")


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 disc`, `1,024 discs`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def listed(items: list[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def in_bytes(size: int) -> str:
    """A size as people say it: `1.5 GB`."""
    units = ["bytes", "kB", "MB", "GB", "TB", "PB", "EB"]
    power = (len(str(size)) - 1) // 3
    if power >= len(units):
        return f"10^{len(str(size)) - 1} bytes"
    return f"{size / 1000**power:.{1 if power else 0}f} {units[power]}"


def in_time(seconds: float) -> str:
    """A duration as people say it: `12 minutes`."""
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 2 else "a second"
