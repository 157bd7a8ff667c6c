"""The words for pegs, discs and moves, which all notations share."""

import re

from pipeline.hanoi.grading.readings import Mention, Surroundings

PEG_WORD = r"(?:peg|rod|tower|pole|post|stack|pillar|column|needle|spindle|stick|pin|position)"
DISC_WORD = r"(?:dis[ck]|ring|plate)"
SIZE_WORD = (
    r"(?:(?:second|third|next)[- ])?(?:small|larg|big|bigg|medium|top|bottom|mid|red|blue|green)"
)
DISC_NUMBER = re.compile(
    rf"\b(?:{DISC_WORD}[\s_:=#-]*(?:(?:no\.?|number|id|of size|size)[\s:=#]*)?\(?|d_?)"
    rf"(\d{{1,9}})\b\)?|\b(\d{{1,9}})(?:st|nd|rd|th) {DISC_WORD}\b"
)
NAMED_PEG = re.compile(
    rf"\b(?:(?!from|to\b|onto|on\b|off|of\b)[a-z]+ (?={PEG_WORD} [a-i0-9]\b))?"
    rf"{PEG_WORD}[\s_#-]*(?=\w\b)|(?:\b|_){PEG_WORD}(?:\b|_)"
)
FILLER = re.compile(
    r"\b(?:mov(?:e[sd]?|ing)|take|put|place[sd]?|transfer(?:red)?|shift(?:ed)?|pick up|lift|goes"
    r"|the|then|and|now|we|you|is|was|back|over|directly|again|finally|lastly|let s|please)\b"
    r"|(?:^\W*|(?<=[.;] ))(?:first|next|second|third|last|after that|so|start by)(?=,| mov| we)"
)
WORD_CODES = {"from": "f", "off": "f", "->": "t", "to": "t", "onto": "t", "on": "t", "into": "t"}
_SEVERAL = re.compile(
    rf"\b{DISC_WORD}s\b|\b(?:sub-?)?(?:tower|stack|pile)s? (?:of|from|to)\b|\bn ?- ?1"
)
_KEYS = {
    "disc": r"dis[ck]\w*(?: \w+| ?#)?|ring|size",
    "from": r"from.*|source.*|src.*|origin|start.*",
    "to": r"to(?:[\W_].*|peg|rod|tower)?|target.*|dest.*|dst.*|end.*",
}


def role_of(name: str) -> str | None:
    """What a column or key of this name holds: `disc`, `from` or `to`."""
    return next((role for role, key in _KEYS.items() if re.fullmatch(key, name.strip())), None)


def peg_name(text: str) -> str | None:
    """The name in `peg A`, `A` or `left rod`, if that is all there is."""
    words = re.findall(r"\w+", NAMED_PEG.sub(" ", re.sub(r"\(.*?\)|\bthe\b", "", text)))
    return words[0] if len(words) == 1 else None


def is_name(word: str, context: Surroundings) -> bool:
    return len(word) == 1 or word in context.names


def speaks_of_several_discs(line: str) -> bool:
    return bool(_SEVERAL.search(line))


def from_cells(disc: str | None, source: str | None, target: str) -> Mention | None:
    """A move from a table's cells or an object's values. An absent column is None."""
    digits = re.search(r"\d{1,9}", disc or "")
    number = int(digits[0]) if digits else None
    old_peg, new_peg = peg_name(source or ""), peg_name(target)
    names_a_disc = old_peg or (source is None and number is not None)
    return Mention(number, old_peg, new_peg) if names_a_disc and new_peg else None


def triple(first: str, second: str, third: str) -> Mention | None:
    if first.isdecimal() and len(first) < 10:
        return Mention(int(first), second, third)
    if third.isdecimal() and len(third) < 10:
        return Mention(int(third), first, second) if not second.isdecimal() else None
    return None
