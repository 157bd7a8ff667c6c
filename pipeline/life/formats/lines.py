"""What the readers of line-based formats share."""

import re
from collections.abc import Iterator

import numpy as np

from pipeline.base.arrays import offsets_of
from pipeline.base.errors import excerpt, fault
from pipeline.base.progress import checkpoint
from pipeline.life.cells import Cells, require_room

NUMBER = r"([-+]?[0-9]{1,18})"  # Eighteen digits keep a coordinate within `cells.FARTHEST`.


def numbered(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number, and without trailing blanks."""
    number, position = 1, 0
    for match in re.finditer(r"^[^\S\n]*\S.*", text, re.MULTILINE):
        checkpoint()
        number, position = number + text.count("\n", position, match.start()), match.start()
        yield number, match[0].rstrip()


def share(text: str, characters: str) -> float:
    """What part of the start of a text, blanks aside, is made of these characters."""
    sample = "".join(text.lstrip()[:20_000].split())
    return sum(map(sample.count, characters)) / max(1, len(sample))


def expect_only(allowed: str, line: str, name: str, number: int, what: str) -> None:
    """Refuse a line that, after any indent, has a character that is not allowed."""
    indent = len(line) - len(line.lstrip())
    if stray := re.compile(f"[^{re.escape(allowed)}]").search(line, indent):
        raise fault(name, number, f"unexpected {excerpt(stray[0])}; {what}", stray.start() + 1)


def cells_of(rows: list[str], live: str, name: str) -> Cells:
    """The cells of rows of ASCII text, which may be ragged."""
    joined = "".join(rows)
    require_room(sum(map(joined.count, live)), name)
    is_live = np.zeros(256, bool)
    is_live[list(live.encode())] = True
    found = np.flatnonzero(is_live[np.frombuffer(joined.encode(), np.uint8)])
    starts = offsets_of(np.array([len(row) for row in rows], np.int64))
    y = np.repeat(np.arange(len(rows)), np.diff(np.searchsorted(found, starts)))
    return np.stack([found - starts[y], y], axis=1)
