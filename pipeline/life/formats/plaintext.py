"""LifeWiki's .cells: `!` comments, then rows of `O` and `.`, which may be ragged or empty."""

import re
from itertools import pairwise

from pipeline.base.arrays import Flags
from pipeline.life.boards.pattern import Pattern
from pipeline.life.formats import grid, run_lengths
from pipeline.life.formats.lines import Line, Passage, expect_only, stuck_in

NAME = ".cells"
LIVE = "O*o"

_TITLE = re.compile(r"\s*!\s*Name\b", re.IGNORECASE)
_RULE = re.compile(r"\s*!\s*Rule\s*[:=]\s*(\S+)", re.IGNORECASE)


def is_comment(line: Line) -> bool:
    return line.text.lstrip().startswith("!")


def is_titled(lines: list[Line]) -> bool:
    return any(_TITLE.match(line.text) for line in lines)


def split(lines: list[Line]) -> list[list[Line]]:
    """Cut lines into patterns. After rows, another starts at `!Name`, or at a comment that stands
    apart from them.

    An empty line is a row of dead cells, except between full rectangles without any comment: a
    writer who spells out the dead cells at the ends of rows would have spelled that row too.
    """
    if not any(map(is_comment, lines)):
        blocks = grid.blocks_of(lines)
        return blocks if all(map(_is_spelled_out, blocks)) else [lines]
    last_row = max((line.number for line in lines if not is_comment(line)), default=0)
    patterns, has_rows = [[lines[0]]], not is_comment(lines[0])
    for above, line in pairwise(lines):
        stands_apart = is_comment(line) and line.number > above.number + 1
        if has_rows and line.number < last_row and (stands_apart or _TITLE.match(line.text)):
            patterns.append([])
            has_rows = False
        patterns[-1].append(line)
        has_rows |= not is_comment(line)
    return patterns


def parse(passage: Passage) -> Pattern:
    name, rule, rule_line = passage.name, Pattern.rule, None
    rows: list[str] = []
    comments, empty, above = [], 0, passage.line - 1
    for line in passage.lines():
        empty, above = empty + line.number - above - 1, line.number
        if is_comment(line):
            comments.append(line)
            empty = empty if rows else 0
            if match := _RULE.fullmatch(line.text):
                rule, rule_line = match[1], line.number
        else:
            expect_only("." + LIVE, line, name, "a .cells file has O and .")
            rows += [""] * empty + [line.text.lstrip()]
            empty = 0
    cells = run_lengths.from_rows(rows, LIVE, name)
    size = max(map(len, rows), default=0), len(rows)
    return Pattern(name, cells, rule, rule_line, size, stuck=stuck_in(comments))


def write(picture: Flags, title: str, comments: list[str]) -> str:
    head = "".join(f"!{comment}\n" for comment in [f"Name: {title}", *comments])
    return head + grid.write(picture, "O")


def _is_spelled_out(block: list[Line]) -> bool:
    rows = [line.text.strip() for line in block]
    is_rectangle = len(rows) > 1 and len(set(map(len, rows))) == 1
    return is_rectangle and any(row.endswith(".") for row in rows)
