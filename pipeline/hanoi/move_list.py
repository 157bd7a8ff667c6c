"""Move lists as people write them."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.base.errors import excerpt, fault
from pipeline.base.progress import checkpoint


class Written(NamedTuple):
    """A move in a list. It need not say which disc it means."""

    line: int | None
    disc: int | None
    from_peg: int
    to_peg: int


_NUMBERING = re.compile(r"^\s*(?:(?:move|step)\s*)?\d+\s*[.):]\s+(?=.*\w\W*\w)")
_DISC = re.compile(r"\b(?:dis[ck]|ring)\s*(\d{1,9})|\bmove\s+(\d{1,9})(?=\s+from)")
_FILLER = re.compile(
    r"\b(?:moves?d?|take|the|top|dis[ck]|ring|from|to|onto|on|then)\b|\b(?:peg|rod|tower|pole|post)"
)
_LETTERS = str.maketrans("abcdefghi", "123456789")
_COLUMNS = {"disc": "dis[ck]", "from": "from.*|source|src", "to": "to.*|target|dest.*|dst"}


def parse_moves(text: str, name: str) -> list[Written]:
    """Read `1 3`, `A->C`, `13`, `Move disc 1 from A to C`, a table with `from` and `to` columns,
    or the text or JSON that `solve` prints. A line may hold several moves, or start with a number.
    """
    if text.lstrip().startswith("{") and '"moves"' in text:
        return _from_json(text, name)
    moves: list[Written] = []
    columns: dict[str, int] = {}
    for number, raw in enumerate(text.split("\n"), 1):
        checkpoint()
        line = re.split(r"#|//", raw.lower(), maxsplit=1)[0]
        if not re.search(r"\w", line) or (not moves and line.startswith("sep=")):
            continue
        if not moves and not columns and (columns := _header(line)):
            continue
        try:
            found = _in_columns(line, columns) if columns else list(_in_words(line))
        except (ValueError, IndexError):
            message = f"cannot read {excerpt(raw.strip())} as a move; write it like 1 3 or A->C"
            raise fault(name, number, message) from None
        moves += [Written(number, *move) for move in found]
    return moves


def _from_json(text: str, name: str) -> list[Written]:
    try:
        return [
            Written(None, int(d), int(a), int(b)) for d, a, b in json.loads(text)["moves"] or []
        ]
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        message = 'JSON must hold "moves": [[disc, from, to], …]'
        raise fault(name, getattr(error, "lineno", None), message) from None


def _fields(line: str) -> list[str]:
    parts = re.split(r"[,;\t|]", line) if re.search(r"[,;\t|]", line) else line.split()
    return [part.strip(' "\xa0') for part in parts]


def _header(line: str) -> dict[str, int]:
    """Where the columns are, if the line names them."""
    columns = {
        role: place
        for role, pattern in _COLUMNS.items()
        for place, field in enumerate(_fields(line))
        if re.fullmatch(pattern, field)
    }
    names_pegs = re.search(r"\d|\b[a-i]\b", line)
    return columns if "from" in columns and "to" in columns and not names_pegs else {}


def _in_columns(line: str, columns: dict[str, int]) -> list[tuple[int | None, int, int]]:
    fields = _fields(line)
    disc = int(fields[columns["disc"]]) if "disc" in columns else None
    return [(disc, _peg(fields[columns["from"]]), _peg(fields[columns["to"]]))]


def _in_words(line: str) -> Iterator[tuple[int | None, int, int]]:
    line = _NUMBERING.sub("", line)
    discs = [int(a or b) for a, b in _DISC.findall(line)]
    line = _FILLER.sub(" ", _DISC.sub(" ", line))
    for group in re.findall(r"[(\[{]([^()\[\]{}]+)[)\]}]", line) or [line]:
        words = re.findall(r"\w+", group)
        if len(words) == 3 and not discs and len(words[1]) == 1:
            yield int(words[0]), _peg(words[1]), _peg(words[2])
            continue
        pegs = [_peg(peg) for word in words for peg in (word if len(word) == 2 else [word])]
        if not pegs:
            raise ValueError(group)
        for a, b in zip(pegs[::2], pegs[1::2], strict=True):
            yield discs.pop(0) if discs else None, a, b


def _peg(word: str) -> int:
    if len(word) != 1:
        raise ValueError(word)
    return int(word.translate(_LETTERS))
