"""LifeWiki's .cells: `!` comments, then rows of `O` and `.`, which may be ragged or empty."""

from pipeline.base.arrays import Flags
from pipeline.life.formats import grid
from pipeline.life.formats.lines import cells_of, expect_only, numbered, share
from pipeline.life.pattern import Pattern

_LIVE = "O*o"


def recognises(text: str) -> bool:
    if text.lstrip().startswith("!"):
        return True
    return "#" not in text and any(c in text for c in _LIVE) and share(text, "." + _LIVE) >= 0.5


def parse(text: str, name: str) -> Pattern:
    rows: list[str] = []
    heights = []
    comments, top = 0, 1 + text[: len(text) - len(text.lstrip())].count("\n")
    for number, line in numbered(text):
        if line.lstrip().startswith("!"):
            comments, top = (comments + 1, top) if rows else (0, number + 1)
            continue
        expect_only("." + _LIVE, line, name, number, "a .cells file has O and .")
        rows.append(line.lstrip())
        heights.append(number - top - comments)  # An empty line is a row too.
    cells = cells_of(rows, _LIVE, name)
    if not rows:
        return Pattern(name, cells)
    cells[:, 1] = [heights[row] for row in cells[:, 1].tolist()]
    return Pattern(name, cells, size=(max(map(len, rows)), heights[-1] + 1))


def write(picture: Flags, title: str) -> str:
    return f"!Name: {title}\n" + grid.write(picture, "O")
