"""Life 1.06: a line `x y` for each live cell. Any list of coordinates is read the same way."""

import re
from array import array

from pipeline.base.errors import fault
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.pattern import Pattern
from pipeline.life.formats.lines import LINE_START, NUMBER, Passage, rule_in

NAME = "Life 1.06"
TITLE = rf"{LINE_START}#Life\s*1\.06"

_CELL = re.compile(rf"[(\[]*\s*{NUMBER}[\s,;]+{NUMBER}\s*[)\]]*,?")
_HEADER = re.compile(r'"?x"?[\s,;]+"?y"?', re.IGNORECASE)


def parse(passage: Passage) -> Pattern:
    name, rule, rule_line, points = passage.name, Pattern.rule, None, array("q")
    for number, indented in passage.lines():
        line = indented.lstrip()
        if cell := _CELL.fullmatch(line):
            points.extend(map(int, cell.groups()))
        elif line.startswith(("#R", "#r")):
            rule, rule_line = rule_in(line[2:]), number
        elif not line.startswith("#") and (points or not _HEADER.fullmatch(line)):
            raise fault(name, number, "a cell is two whole numbers of up to 18 digits, x and y")
    return Pattern(name, Bitmap.from_points(points), rule, rule_line, anchored=True)
