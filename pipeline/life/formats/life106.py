"""Life 1.06: a line `x y` for each live cell."""

import re
from array import array

from pipeline.base.errors import fault
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.pattern import Pattern
from pipeline.life.formats.lines import LINE_START, NUMBER, Passage

NAME = "Life 1.06"
TITLE = rf"{LINE_START}#Life\s*1\.06"

_CELL = re.compile(rf"{NUMBER}[\s,]+{NUMBER}")


def parse(passage: Passage) -> Pattern:
    name, rule, rule_line, points = passage.name, Pattern.rule, None, array("q")
    for number, indented in passage.lines():
        line = indented.lstrip()
        if cell := _CELL.fullmatch(line):
            points.extend(map(int, cell.groups()))
        elif line.startswith(("#R", "#r")):
            rule, rule_line = line[2:].strip(), number
        elif not line.startswith("#"):
            raise fault(name, number, "a cell is two whole numbers of up to 18 digits, x and y")
    return Pattern(name, Bitmap.from_points(points), rule, rule_line, anchored=True)
