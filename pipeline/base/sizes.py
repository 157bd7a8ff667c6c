"""Sizes and durations as people type and say them: `200MB`, `1.5 GB`, `12 minutes`."""

import re
from decimal import ROUND_CEILING, Context, Decimal

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt

_PREFIXES = ("", "k", "M", "G", "T", "P", "E")
_SIZE = re.compile(r"(\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})\s*(?:([kMGTPE])(i)?)?B?", re.ASCII | re.I)


def parse_bytes(given: int | str, name: str) -> int:
    """In bytes, which is also what a bare number is."""
    size = 0
    if match := _SIZE.fullmatch(str(given).strip()):
        number, prefix, binary = match.groups(default="")
        power = [each.lower() for each in _PREFIXES].index(prefix.lower())
        size = int(Decimal(number) * (1024 if binary else 1000) ** power)
    if not size:
        raise PipelineError(
            f"{option(name)} must be a size such as 200MB or 1.5GB, not {excerpt(str(given))}"
        )
    return size


def at_least(size: int) -> str:
    """The way to type a round size that is no smaller.

    >>> at_least(1_215_709), at_least(999_001)
    ('1.3MB', '1MB')
    """
    rounded = Context(prec=2, rounding=ROUND_CEILING).create_decimal(size)
    power = min(rounded.adjusted() // 3, len(_PREFIXES) - 1)
    return f"{rounded.scaleb(-3 * power).normalize():f}{_PREFIXES[power]}B"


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
