"""Pattern files, told apart by content.

A format is a module with a `NAME` and a function `parse`, from a passage to a pattern. `sections`
finds the passages in a text, and knows how each format opens.
"""

import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, replace

from pipeline.base.errors import PipelineError, fault
from pipeline.base.progress import stop_if_cancelled
from pipeline.life.boards.pattern import Pattern
from pipeline.life.formats.lines import Line
from pipeline.life.formats.sections import contents_of

MOST_BYTES = 256_000_000

_RULE_IN_WORDS = re.compile(
    r"\b(?!b3/?s23(?![\w-]|:[ptkcs][0-9]))b[0-8][\w-]*?/?s[0-8][\w-]*|\bb[0-8]+/s\b", re.I
)


@dataclass(frozen=True)
class Parsed:
    """What a text holds. An error stands in the place of each pattern that cannot be read."""

    patterns: list[Pattern | PipelineError]
    formats: Counter[str]
    left_out: list[int]  # The numbers of the lines of other text.


def parse_patterns(text: str, name: str = "pattern") -> Parsed:
    """Read every pattern in a text with `\\n` line ends; `name` is for messages."""
    contents = contents_of(text, name)
    if not contents.sections and not contents.left_out:
        raise fault(name, None, "the file is empty")
    if not contents.sections:
        formats = "a grid, RLE, .cells, Life 1.05, Life 1.06, MCell, macrocell or apgcode"
        raise fault(name, contents.left_out[0].number, f"this is not {formats} file")
    numbers = [line.number for line in contents.left_out]
    parsed = Parsed([], Counter(), numbers)
    above = 0
    for module, passage in contents.sections:
        stop_if_cancelled()
        caption = contents.left_out[above : (above := bisect(numbers, passage.line))]
        try:
            parsed.patterns.append(_with_caption(module.parse(passage), caption))
            parsed.formats[module.NAME] += 1
        except PipelineError as error:
            parsed.patterns.append(error)
    return parsed


def _with_caption(pattern: Pattern, caption: list[Line]) -> Pattern:
    """Note a rule that the text above names, if the pattern itself names none."""
    if pattern.rule_line is None:
        for line in caption:
            if rule := _RULE_IN_WORDS.search(line.text[:1000]):
                return replace(pattern, caption_rule=rule[0], rule_line=line.number)
    return pattern
