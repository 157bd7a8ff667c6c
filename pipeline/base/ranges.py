"""Sets of whole numbers as people type them: `7`, `1..10`, `1,3,5..7`."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from operator import index

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.validation import require_within

Numbers = int | str | Iterable[int]

_PART = re.compile(r"(\d{1,19})(?:\s*\.\.\s*(\d{1,19}))?", re.ASCII)


def parse_numbers(given: Numbers, name: str, allowed: range, most: int) -> list[int]:
    """The distinct numbers in ascending order. A huge range is refused without being listed."""
    if isinstance(given, str):
        parts = [_parse_part(part.strip(), name) for part in given.split(",")]
        given = chain.from_iterable(parts)
    elif not isinstance(given, Iterable):
        given = [given]
    numbers = [index(number) for number in islice(given, most + 1)]
    for number in numbers:
        require_within(number, name, allowed)
    if not 1 <= len(numbers) <= most:
        raise PipelineError(f"{option(name)} takes from 1 to {most:,} values")
    return sorted(set(numbers))


def as_range(numbers: Iterable[int]) -> str:
    """The way to type these numbers."""
    present = set(numbers)
    firsts = sorted(number for number in present if number - 1 not in present)
    lasts = sorted(number for number in present if number + 1 not in present)
    stretches = zip(firsts, lasts, strict=True)
    return ",".join(f"{first}..{last}" if last > first else str(first) for first, last in stretches)


def _parse_part(part: str, name: str) -> range:
    match = _PART.fullmatch(part)
    if not match:
        raise PipelineError(
            f"{option(name)}: cannot read {excerpt(part)}; write 7, 1..10 or 1,3,5..7"
        )
    first, last = int(match[1]), int(match[2] or match[1])
    if last < first:
        raise PipelineError(f"{option(name)}: {part} runs backwards; write {last}..{first}")
    return range(first, last + 1)
