"""One line of a move list, in whichever notation fits it."""

import re
from functools import lru_cache

from pipeline.hanoi.notation.bare import read_bare
from pipeline.hanoi.notation.bracketed import read_bracketed
from pipeline.hanoi.notation.readings import Context, Kind, Mention, Reading
from pipeline.hanoi.notation.vocabulary import PEG_WORD, WORD_CODES
from pipeline.hanoi.notation.worded import read_worded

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
def read_line(line: str, context: Context) -> Reading:
    """What a tidied line says, once any numbering is off it."""
    if not re.search(r"\w|\.\.\.|…", line):
        return Reading(Kind.BLANK)
    if not re.search(r"\w", line):
        return Reading(Kind.BROKEN)  # An ellipsis stands for moves that are not there.
    line, *comment = re.split(r"(?<!dis[ck] )(?<!peg )(?<!move )#|//|^\s*[;%]", line, maxsplit=1)
    if comment and not re.search(r"\w", line):
        moves = read_worded(comment[0], context).moves
        return Reading(Kind.ASIDE, moves) if moves else Reading(Kind.STATE)
    plan = _PLAN.fullmatch(line)
    if plan and not WORD_CODES.keys() & {plan[2], plan[3]}:
        return Reading(Kind.MOVES, (Mention(int(plan[1]), _support(plan[2]), _support(plan[3])),))
    if _POSITION.match(line) and not re.search(r"\bfrom\b|\w -> \w", line):
        return Reading(Kind.STATE)
    worded = read_worded(line, context)
    if worded.kind is Kind.MOVES:
        return worded
    return read_bracketed(line, context) or read_bare(line, context) or worded


def _support(name: str) -> str:
    """In a PDDL plan a disc lies on a peg, or on another disc, which is written `§2`."""
    disc = re.fullmatch(r"(?:dis[ck]|d)[_-]?(\d{1,9})", name)
    return f"§{disc[1]}" if disc else re.sub(rf"^(?:{PEG_WORD}|[prt](?=\d))[_-]?(?=\w)", "", name)
