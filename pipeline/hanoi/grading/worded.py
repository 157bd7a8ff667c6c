"""Moves in words or with arrows. A line is cut into tokens, and matched by their codes."""

import re

from pipeline.hanoi.grading.readings import LineKind, Mention, Reading, Surroundings
from pipeline.hanoi.grading.vocabulary import (
    DISC_NUMBER,
    DISC_WORD,
    FILLER,
    NAMED_PEG,
    SIZE_WORD,
    WORD_CODES,
    speaks_of_several_discs,
)

_ANY_DISC = re.compile(
    rf"\b(?:(?:a|one|1|first|last|second|third|middle|remaining) )?"
    rf"(?:{SIZE_WORD}[\w-]* )*{DISC_WORD}\b"
    rf"|\b{SIZE_WORD}(?:e?st|er|e|most)?(?: one)?(?= from\b)|\bit\b"
)
_TOKEN = re.compile(r"§\d*|->|\w+|\.\.\.|[^\w\s]")
# Over a line's codes: d is a disc, n a number, p a peg's name, w another word, and , a separator.
_WORDED = re.compile(
    r"(?:(?P<disc>d|n(?=,?(?:f|[np]t[np])))[,]?)?"
    r"(?:f,?(?P<a>[npw])d?,?t,?(?P<b>[npw])|(?P<c>[npw])d?t(?P<e>[npw])(?!t)"
    r"|t(?P<g>[npw])(?:,?f(?P<h>[npw]))?)(?:,?(?P<after>d)(?=,*$))?"
)


def read_worded(line: str, context: Surroundings) -> Reading:
    """Read `Move disc 1 from A to C`, `A->C` and `disc 1 to C`, one or several."""
    text = _stripped(line)
    tokens = [token for token in _TOKEN.findall(text) if token not in "()"]
    codes = "".join(_code(token, context) for token in tokens)
    moves: list[Mention] = []
    further: list[Mention] = []
    end, plain = 0, True
    for found in _WORDED.finditer(codes):
        move = _worded_move(found, tokens, codes)
        if not move or _is_of_several_discs(tokens[max(0, found.start() - 6) : found.end()]):
            continue
        gap = codes[end : found.start()] if not further else "w"
        follows = not gap.strip(",[]")
        if moves and plain and not follows:
            if "w" not in gap and "[" not in gap:
                return Reading(LineKind.BROKEN)
            further.append(move)
            continue
        plain &= follows
        moves.append(move)
        end = found.end()
    rest = codes[end:].strip(",]")
    if not moves:
        meant = "w" not in codes and re.search("[np]", codes) and re.search("[dft]", codes)
        titled = line.rstrip().endswith(":") or re.search(SIZE_WORD, line)
        return Reading(LineKind.BROKEN if meant and not titled else LineKind.PROSE)
    names_disc = "d" in codes[:end]
    if plain and rest and not re.search(r"[w\[]", rest) and not re.search(r"\w ?[:=]", text[-40:]):
        return Reading(LineKind.BROKEN)
    if not (plain or names_disc or "->" in line or len(moves) > 2):
        return Reading(LineKind.PROSE)
    is_title = line.rstrip().endswith(":") and moves[0].disc is None
    kind = LineKind.MOVES if plain and not is_title else LineKind.ASIDE
    return Reading(kind, tuple(moves), further=tuple(further))


def _stripped(line: str) -> str:
    """The line without remarks and filler, and with `§3` for disc 3 or `§` for any disc."""
    text = DISC_NUMBER.sub(lambda found: f" §{found[1] or found[2]} ", line)
    text = re.sub(r"\b(from|to) (?:the )?[a-z]{3,}(?: [a-z]+)? \( ?([a-z]) ?\)", r"\1 \2", text)
    text = re.sub(r"\((?! ?§\d+ ?\))(?![^()]*(?:->| to ))[^()]*\)", " ", text)  # Remarks.
    text = re.sub(r"(?<=\w) ?\([^()]*(?:->| to )[^()]*\)", " ", text) if " from " in text else text
    text = _ANY_DISC.sub(" § ", re.sub(r"\bon top of\b|\bonto top of\b", "onto", text))
    text = FILLER.sub(
        " ", NAMED_PEG.sub(" ", re.sub(r"\b(from|off) (the top )?of\b", "from", text))
    )
    text = re.sub(r"(§\d*)(?:[\s,]+§(?!\d))+", r"\1", re.sub(r"§[\s,]+(?=§\d)", "", text))
    return re.sub(r"(?<=\w) +§ +(?=(?:on|onto|to)\b)", " ", text)  # Take it from A, put it on B.


def _is_of_several_discs(tokens: list[str]) -> bool:
    """Whether the clause that ends in these tokens moves a whole stack."""
    return speaks_of_several_discs(re.split(r" [:.] ", " ".join(tokens))[-1])


def _code(token: str, context: Surroundings) -> str:
    if token.startswith("§"):
        return "d"
    if token in WORD_CODES:
        return WORD_CODES[token]
    if token.isdecimal():
        return "n" if len(token) < 10 else "w"
    if token in context.names or (len(token) == 1 and token.isalpha()):
        return "p"
    if token in "[]{}":
        return "[" if token in "[{" else "]"
    if token in ("?", "...", "…"):
        return "?"
    return "w" if re.match(r"\w", token) else ","


def _worded_move(found: re.Match[str], tokens: list[str], codes: str) -> Mention | None:
    def token(*groups: str) -> str | None:
        return next((tokens[found.start(group)] for group in groups if found[group]), None)

    number = (token("disc", "after") or "").removeprefix("§")
    disc = int(number) if number else None
    source, target = token("a", "c", "h"), token("b", "e", "g")
    if source is None and (disc is None or found["g"] == "w"):
        return None
    has_arrow = "->" in tokens[found.start() : found.end()]
    if "w" in found[0] and not found["disc"]:  # Any word may be a peg where the line is one move.
        alone = not (codes[: found.start()] + codes[found.end() :]).strip(",")
        if not alone or not (has_arrow or found["a"]):
            return None
    if found["c"] == "w" and not has_arrow and found["e"] != "w":
        return None
    return Mention(disc, source, target or "")
