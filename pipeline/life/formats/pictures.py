"""Finding grids and .cells patterns, which have no header, among lines of other text.

The danger is to take a damaged row for a caption. So a line that is anything like a row counts as
one, and is then refused by its format's reader.
"""

import re
from collections import Counter
from itertools import groupby
from types import ModuleType

from pipeline.life.formats import grid, plaintext
from pipeline.life.formats.lines import Line

_MARKS, _DIGITS, _LETTERS = "#.", "01", "." + plaintext.LIVE
_HEADING = re.compile(r"\s*#+ \w")
_FIELD_END = re.compile(r"[,;|\t]")


def find(lines: list[Line], name: str) -> list[tuple[ModuleType, list[Line]]]:
    """The format and the lines of each picture."""
    alphabet = _alphabet(lines)
    module = plaintext if alphabet == _LETTERS else grid
    return [(module, each) for each in _pictures(lines, alphabet, name)]


def find_titled(lines: list[Line], name: str) -> list[tuple[ModuleType, list[Line]]]:
    """Only the .cells patterns that have a `!Name` line."""
    if not plaintext.is_titled(lines):
        return []
    pictures = _pictures(lines, _LETTERS, name)
    return [(plaintext, each) for each in pictures if plaintext.is_titled(each)]


def _alphabet(lines: list[Line]) -> str:
    """The characters that most of the rows are written in."""
    if lines and plaintext.is_comment(lines[0]) and not lines[0].text.lstrip().startswith("!["):
        return _LETTERS
    votes = Counter({_MARKS: 0, _LETTERS: 0, _DIGITS: 0})
    for line in lines[:1000]:
        row = grid.cells_in(line.text[:1000])
        votes.update(
            {each: sum(map(row.count, each)) for each in votes if _share(row, each) > 0.75}
        )
    return max(votes, key=votes.__getitem__)


def _pictures(lines: list[Line], alphabet: str, name: str) -> list[list[Line]]:
    flags = [_is_row(line, alphabet) for line in lines]
    for i in range(len(lines) - 1):
        above, below = lines[i], lines[i + 1]
        if below.number == above.number + 1 and flags[i] != flags[i + 1]:
            row, other = (above, below) if flags[i] else (below, above)
            if _is_damaged_row(other, row, alphabet):
                flags[i] = flags[i + 1] = True
    pictures = []
    for are_rows, group in groupby(zip(flags, lines, strict=True), lambda pair: pair[0]):
        if are_rows:
            rows = [line for _, line in group]
            pictures += plaintext.split(rows) if alphabet == _LETTERS else grid.split(rows, name)
    if all(flags):
        return pictures
    return [picture for picture in pictures if _stands_out(picture, alphabet)]


def _is_row(line: Line, alphabet: str) -> bool:
    """Whether a line is mostly cells, or is a comment or label that belongs to them."""
    if alphabet == _LETTERS:
        return plaintext.is_comment(line) or _share("".join(line.text.split()), alphabet) >= 0.5
    row = grid.cells_in(line.text)
    if not row or _share(row, alphabet) >= 0.5:
        return True
    return alphabet == _DIGITS and grid.is_numbering(re.findall(r'[^ \t,;|"]+', line.text))


def _is_damaged_row(line: Line, row: Line, alphabet: str) -> bool:
    """Whether a line that touches a row has that row's shape, or holds a row among other words."""
    if plaintext.is_comment(row) or _HEADING.match(line.text):
        return False
    cells, width = grid.cells_in(line.text), len(grid.cells_in(row.text))
    foreign = set(cells) - set(alphabet)
    if len(cells) == width and (all(map(str.isdigit, foreign)) or _is_one_symbol(foreign)):
        return True
    fields, row_fields = (_FIELD_END.split(each.text.strip()) for each in (line, row))
    cell_fields = sum(grid.cells_in(field) in set(alphabet) for field in fields)
    if len(fields) > 1 and len(fields) == len(row_fields):  # Above the rows, it may name columns.
        return line.number > row.number or cell_fields > 0
    if cell_fields > 1 or (len(cells) == 1 and not cells.isdigit()):
        return True
    cell = rf"[{alphabet}][{grid.SEPARATORS}]{{0,2}}"
    holds_row = rf"(?<![\w{alphabet}])(?:{cell}){{{width}}}"
    return width >= 3 and bool(re.search(holds_row, line.text))


def _is_one_symbol(characters: set[str]) -> bool:
    """Other than those of which fences and ruled lines are made."""
    return len(characters) == 1 and not characters & set("`~-=_")


def _stands_out(picture: list[Line], alphabet: str) -> bool:
    """Whether rows among other text are a picture, and not just `...`, `***` or a number."""
    rows = [line.text.strip() for line in picture if not plaintext.is_comment(line)]
    if len(rows) != 1 or len(picture) > 1:
        return bool(rows)
    [row] = rows
    has_both = "." in row and bool(set(row) & set("#*"))
    return len(row) >= 3 and _share(row, alphabet) == 1 and ("O" in row or has_both)


def _share(text: str, alphabet: str) -> float:
    return sum(map(text.count, alphabet)) / max(1, len(text))
