"""Life 1.05: blocks of `*` and `.`, each placed by a `#P x y` line."""

import re

import numpy as np

from pipeline.base.errors import fault
from pipeline.life.cells import from_points
from pipeline.life.formats.lines import NUMBER, cells_of, expect_only, numbered
from pipeline.life.pattern import Pattern

_BLOCK = re.compile(r"^[ \t]*#P\b.*\n\s*[.*]+[ \t]*$", re.MULTILINE)
_POSITION = re.compile(rf"#P(?:\s*{NUMBER}\s+{NUMBER})?")


def recognises(text: str) -> bool:
    # Old collections have RLE under a Life 1.05 line, and blocks without one.
    titled = text.lstrip().startswith("#Life") and not re.search(r"(?m)^[ \t]*x *=", text)
    return titled or bool(_BLOCK.search(text))


def parse(text: str, name: str) -> Pattern:
    rule, rule_line = Pattern.rule, None
    rows, corners, x, y = [], [], 0, 0
    for number, indented in numbered(text):
        line = indented.lstrip()
        if line.startswith("#P"):
            if not (position := _POSITION.fullmatch(line)):
                raise fault(name, number, "a block starts with #P and two whole numbers")
            x, y = (int(position[1]), int(position[2])) if position[1] else (x, y)
        elif line.startswith(("#R", "#r")):
            rule, rule_line = line[2:].strip(), number
        elif not line.startswith("#"):
            expect_only(".*O", indented, name, number, "a Life 1.05 block has * and .")
            rows.append(line)
            corners.append((x, y))
            y += 1
    in_rows = cells_of(rows, "*O", name)
    points = np.array(corners, np.int64).reshape(-1, 2)[in_rows[:, 1]] + in_rows * (1, 0)
    return Pattern(name, from_points(points), rule, rule_line, anchored=True)
