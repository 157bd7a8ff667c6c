"""Moves as mere numbers and letters."""

import re

from pipeline.hanoi.grading.readings import LineKind, Mention, Reading, Surroundings
from pipeline.hanoi.grading.vocabulary import DISC_NUMBER, NAMED_PEG, WORD_CODES, is_name, triple

_ENGLISH = frozenset(("ok", "so", "no", "or", "hi", "is", "it", "go", "if", "we", "py", "js", "sh"))


def read_bare(line: str, context: Surroundings) -> Reading | None:
    """Read `1 3`, `13`, `AC`, `2 A C` and `2C`, one or several, with no word to explain them."""
    label, _, listed = line.rpartition(":" if "=" not in line else "=")
    if (
        re.fullmatch(r"[\w\s]*(?:moves|answer|solution|sequence)(?: is| are)?\s*", label)
        and "," in listed
    ):
        line = listed
    text = NAMED_PEG.sub(" ", re.sub(r"\bmove\b", " ", DISC_NUMBER.sub(r" \1\2 ", line)))
    words = re.findall(r"\w+", text)
    short = [is_name(w, context) or len(w) == 2 or re.fullmatch(r"\d+[a-z]{0,2}", w) for w in words]
    if not words or not all(short) or WORD_CODES.keys() & {*words} or line.rstrip().endswith(":"):
        return None
    if re.match(r"\W*[a-z]{3,} ?:", line):
        return None
    if any(len(word) == 2 and word in _ENGLISH for word in words) or "=" in line:
        return None
    pieces = [piece for word in words for piece in _pieces(word, context)]
    moves: list[Mention | None] = []
    if re.search(r"[?…]|\.\.\.|\d\.\d|[(\[,] ?-\d|[(\[][^)\]]*$", line):
        return Reading(LineKind.BROKEN)
    if len(pieces) == 3 and all(is_name(piece, context) for piece in pieces[1:]):
        moves = [triple(*pieces)]
    elif _alternates(pieces, 2):
        moves = [
            Mention(int(d), None, peg) for d, peg in zip(pieces[::2], pieces[1::2], strict=True)
        ]
    elif _alternates(pieces, 3):
        moves = [triple(*pieces[k : k + 3]) for k in range(0, len(pieces), 3)]
    else:
        pegs = [peg for word in words for peg in ([word] if word in context.names else word)]
        if len(pegs) % 2 == 0 and all(len(w) <= 2 or w in context.names for w in words):
            moves = [Mention(None, a, b) for a, b in zip(pegs[::2], pegs[1::2], strict=True)]
    if not moves or None in moves:
        return Reading(
            LineKind.PROSE if len(words) == 1 and words[0] in context.names else LineKind.BROKEN
        )
    return Reading(LineKind.MOVES, tuple(move for move in moves if move))


def _pieces(word: str, context: Surroundings) -> list[str]:
    """`12ac` as a number and two pegs."""
    return [word] if word in context.names else re.findall(r"\d+|\D", word)


def _alternates(pieces: list[str], period: int) -> bool:
    """Whether each so many pieces are one number and then names."""
    numbers = [piece.isdecimal() and len(piece) < 10 for piece in pieces]
    return numbers == [True, *[False] * (period - 1)] * (len(pieces) // period)
