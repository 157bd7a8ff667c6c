"""Life 1.06: a line `x y` for each live cell."""

import re
from array import array

import numpy as np

from pipeline.base.errors import fault
from pipeline.life.cells import from_points
from pipeline.life.formats.lines import NUMBER, numbered
from pipeline.life.pattern import Pattern

_CELL = re.compile(rf"{NUMBER}[\s,]+{NUMBER}")


def recognises(text: str) -> bool:
    return bool(re.match(r"\s*#Life\s*1\.06", text))


def parse(text: str, name: str) -> Pattern:
    rule, rule_line, points = Pattern.rule, None, array("q")
    for number, indented in numbered(text):
        line = indented.lstrip()
        if cell := _CELL.fullmatch(line):
            points.extend(map(int, cell.groups()))
        elif line.startswith(("#R", "#r")):
            rule, rule_line = line[2:].strip(), number
        elif not line.startswith("#"):
            raise fault(name, number, "a cell is two whole numbers of up to 18 digits, x and y")
    return Pattern(name, from_points(np.array(points, np.int64)), rule, rule_line, anchored=True)
