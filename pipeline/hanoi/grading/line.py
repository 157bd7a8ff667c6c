"""One line of a move list, in whichever notation fits it."""

import re
from functools import lru_cache

from pipeline.hanoi.grading.bare import read_bare
from pipeline.hanoi.grading.bracketed import read_bracketed
from pipeline.hanoi.grading.readings import LineKind, Mention, Reading, Surroundings
from pipeline.hanoi.grading.vocabulary import PEG_WORD, WORD_CODES
from pipeline.hanoi.grading.worded import read_worded

_PLAN = re.compile(
    r"\W*(?:step\W*)?(?:[\d.]+\s*:)?\s*\(?\s*move[\w-]*[\s(]+(?:dis[ck]|d)[_-]?(\d{1,9})"
    r"[\s,]+([\w-]+)[\s,]+([\w-]+)\s*\)?\s*(?:[\[(][\d.]+[\])])?\s*(?:;.*)?"
)
_POSITION = re.compile(
    rf"\W*(?:(?:current |new |initial |final )?(?:state|status|result|pegs|towers|rods)\b.*[\[(|:]"
    rf"|(?:{PEG_WORD}\s*)?(?:[a-z]|source|aux\w*|target|dest\w*|left|middle|right)\s*[:=|]\s*"
    rf"(?:[\[(]|empty|-*\s*$|\d)|{PEG_WORD}\s*\w+\s*[:=]\s*(?:[\[(]|empty|-*\s*$|[\d\s,]+$))"
)


@lru_cache(maxsize=4096)
def read_line(line: str, context: Surroundings) -> Reading:
    """What a tidied line says, once any numbering is off it."""
    if not re.search(r"\w|\.\.\.|…", line):
        return Reading(LineKind.BLANK)
    if not re.search(r"\w", line):
        return Reading(LineKind.BROKEN)  # An ellipsis stands for moves that are not there.
    line, *comment = re.split(r"(?<!dis[ck] )(?<!peg )(?<!move )#|//|^\s*[;%]", line, maxsplit=1)
    if comment and not re.search(r"\w", line):
        moves = read_worded(comment[0], context).moves
        return Reading(LineKind.ASIDE, moves) if moves else Reading(LineKind.STATE)
    plan = _PLAN.fullmatch(line)
    if plan and not WORD_CODES.keys() & {plan[2], plan[3]}:
        return Reading(
            LineKind.MOVES, (Mention(int(plan[1]), _support(plan[2]), _support(plan[3])),)
        )
    if _POSITION.match(line) and not re.search(r"\bfrom\b|\w -> \w", line):
        return Reading(LineKind.STATE)
    worded = read_worded(line, context)
    if worded.kind is LineKind.MOVES:
        return worded
    return read_bracketed(line, context) or read_bare(line, context) or worded


def _support(name: str) -> str:
    """In a PDDL plan a disc lies on a peg, or on another disc, which is written `§2`."""
    disc = re.fullmatch(r"(?:dis[ck]|d)[_-]?(\d{1,9})", name)
    return f"§{disc[1]}" if disc else re.sub(rf"^(?:{PEG_WORD}|[prt](?=\d))[_-]?(?=\w)", "", name)
