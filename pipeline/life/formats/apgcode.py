"""Catagolue's names for objects, such as `xq4_153`, which spell out the object's cells.

After the prefix (`xs` and a still life's population, `xp` or `xq` and the period of an oscillator
or ship) comes extended Wechsler format. The cells are cut into strips five rows tall, with `z`
between strips. Each of `0`-`9` and `a`-`v` is a column of a strip, its lowest bit on top. `w` is
two empty columns, `x` three, and `y` with a digit in base 36 is four more than that digit.
"""

import re

import numpy as np

from pipeline.base.arrays import Flags
from pipeline.base.errors import PipelineError, excerpt, in_file
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.pattern import Pattern
from pipeline.life.formats.lines import Passage

NAME = "apgcode"
CODE = re.compile(r"x([spq])([0-9]{1,9})_([0-9a-z]+)")
# The address of an object's page at Catagolue has the rule after the code.
WITH_RULE = re.compile(rf"\b{CODE.pattern}(?:/[bgr][0-9s][\w-]*)?\b")

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_CODES = np.frombuffer(_DIGITS.encode(), np.uint8)
_GAPS = ["", "0", "w", "x", *(f"y{digit}" for digit in _DIGITS)]  # By their number of columns.
_GAP_WIDTHS = {gap: width for width, gap in enumerate(_GAPS)}
_EMPTY_COLUMNS = re.compile(f"0{{2,{len(_GAPS) - 1}}}")


def parse(passage: Passage) -> Pattern:
    code, slash, rule = passage.text.partition("/")
    with in_file(passage.name, passage.line):
        cells = decode(code)
    return (
        Pattern(passage.name, cells, rule, passage.line) if slash else Pattern(passage.name, cells)
    )


def decode(code: str) -> Bitmap:
    """The cells of a whole apgcode, with the first strip's first cell at (0, 0).

    >>> decode("xq4_153").points().tolist()
    [[0, 0], [1, 0], [2, 0], [2, 1], [1, 2]]
    """
    if not (match := CODE.fullmatch(code)):
        raise PipelineError(f"{excerpt(code)} is not an apgcode that spells cells, as xq4_153 does")
    points, x, top = [], 0, 0
    for item in re.findall("y?.", match[3]):
        if item == "z":
            x, top = 0, top + 5
        elif item in _GAP_WIDTHS:
            x += _GAP_WIDTHS[item]
        elif item == "y":
            raise PipelineError(f"the apgcode {excerpt(code)} is cut short after a y")
        else:
            points += [(x, top + row) for row in range(5) if int(item, 32) >> row & 1]
            x += 1
    if match[1] == "s" and int(match[2]) != len(points):
        raise PipelineError(
            f"the apgcode {excerpt(code)} promises {int(match[2])} cells and spells {len(points)}"
        )
    return Bitmap.from_points(points)


def encode(picture: Flags) -> str:
    """The part after `_` for one phase in one orientation, given without empty margins."""
    height, width = picture.shape
    strips = np.concatenate([picture, np.zeros((-height % 5, width), bool)]).reshape(-1, 5, width)
    columns = _CODES[np.packbits(strips, axis=1, bitorder="little")[:, 0]]
    text = b"z".join(strip.tobytes().rstrip(b"0") for strip in columns).decode()
    return _EMPTY_COLUMNS.sub(lambda gap: _GAPS[len(gap[0])], text)
