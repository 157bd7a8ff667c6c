"""Life 1.05: blocks of `*` and `.`, each placed by a `#P x y` line."""

import re
from itertools import chain

from pipeline.base.errors import fault
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.pattern import Pattern
from pipeline.life.formats import run_lengths
from pipeline.life.formats.lines import LINE_START, NUMBER, Passage, expect_only, rule_in

NAME = "Life 1.05"

# Old collections have RLE under a Life 1.05 line, and blocks without one.
TITLE = rf"{LINE_START}#Life\b(?!.*+(?:\s*+#(?!Life\b).*+)*+\s*+x *=)"
BLOCK = rf"{LINE_START}#P\b.*+\n\s*+[.*]++[ \t]*+$"

_POSITION = re.compile(rf"#P(?:\s*{NUMBER}\s+{NUMBER})?")


def parse(passage: Passage) -> Pattern:
    name, rule, rule_line = passage.name, Pattern.rule, None
    rows: list[str] = []
    blocks = [(0, 0, rows)]
    for line in chain(passage.comments, passage.lines()):
        text = line.text.lstrip()
        if text.startswith("#P"):
            if not (position := _POSITION.fullmatch(text)):
                raise fault(name, line.number, "a block starts with #P and two whole numbers")
            if position[1]:
                rows = []
                blocks.append((int(position[1]), int(position[2]), rows))
        elif text.startswith(("#R", "#r")):
            rule, rule_line = rule_in(text[2:]), line.number
        elif not text.startswith("#"):
            expect_only(".*O", line, name, "a Life 1.05 block has * and .")
            rows.append(text)
    cells = Bitmap.union(
        [run_lengths.from_rows(rows, "*O", name).moved(x, y) for x, y, rows in blocks]
    )
    return Pattern(name, cells, rule, rule_line, anchored=True)
