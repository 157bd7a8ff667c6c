"""A full rectangle of `#` and `.`, as in the light puzzle, or of `1` and `0`."""

import re

from pipeline.base.arrays import Flags
from pipeline.base.errors import fault
from pipeline.life.formats.lines import cells_of, expect_only, numbered, share
from pipeline.life.pattern import Pattern

_SEPARATORS = ' \t,;|"'
_DROP_SEPARATORS = str.maketrans("", "", _SEPARATORS)
_TO_LAYOUT = str.maketrans("#.01", "xxxx", ' "')
_FLOAT_TAIL = re.compile(r"(?<=[01])(?<![\w.][01])(\.0+([eE]\+0+)?|[eE]\+0+)(?![\w.])")


def recognises(text: str) -> bool:
    return share(text, "#.01" + _SEPARATORS) >= 0.5


def parse(text: str, name: str) -> Pattern:
    if _FLOAT_TAIL.search(text, 0, 1000):  # pandas and numpy write 1.0 and 1.000e+00.
        text = _FLOAT_TAIL.sub("", text)
    live, dead = "#." if share(text, "#.") >= share(text, "01") else "10"
    rows: list[str] = []
    layouts = set()
    for number, line in numbered(text):
        expect_only(live + dead + _SEPARATORS, line, name, number, f"a grid has {live} and {dead}")
        if not (row := line.strip().translate(_DROP_SEPARATORS)):
            continue
        if re.search("[,;|]", line) and (wide := re.search(r"[#.01]{2}", line)):
            raise fault(name, number, "a field holds more than one cell", wide.start() + 1)
        if rows and len(row) != len(rows[0]):
            message = f"this row has {len(row)} cells, and the first has {len(rows[0])}"
            raise fault(name, number, message, min(len(row), len(rows[0])) + 1)
        # Empty fields may stand around the grid. Elsewhere they would shift its cells.
        if re.search(r"[,;|]|\S\t", line):
            layouts.add(line.translate(_TO_LAYOUT).rstrip(_SEPARATORS))
        if len(layouts) > 1:
            raise fault(name, number, f"some fields are empty; write {dead} for a dead cell")
        rows.append(row)
    if not rows:
        raise fault(name, None, "the grid has no cells")
    return Pattern(name, cells_of(rows, live, name), size=(len(rows[0]), len(rows)), boxed=True)


def write(picture: Flags, live: str = "#") -> str:
    table = (b"." + live.encode()).ljust(256)
    return "".join(row.tobytes().translate(table).decode() + "\n" for row in picture)
