"""A text as lines of moves, and as the passages that those lines form."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pipeline.base.progress import stop_if_cancelled
from pipeline.hanoi.grading.line import read_line
from pipeline.hanoi.grading.readings import LineKind, Mention, Reading, Surroundings
from pipeline.hanoi.grading.tidying import numbering, tidy
from pipeline.hanoi.grading.vocabulary import from_cells, role_of, speaks_of_several_discs

_SPANNING = re.compile(r"[\[{][^\[\]{}\n]{0,80}\n[^\[\]{}]{0,200}[\]}]")
_SPARE_PEG = re.compile(r"\b(aux|spare|helper|temp|via|buffer|intermediate|mid)", re.I)
_SLOT = re.compile(r"(?<![A-Za-z0-9À-ž])(?:[A-Z]|[0-9]{1,9})(?![A-Za-z0-9À-ž'’])")


class MoveLine(NamedTuple):
    number: int | None  # In the file.
    text: str  # As written.
    step: int | None  # The number that it gives itself.
    reading: Reading


@dataclass
class MovePassage:
    """Lines of moves with no prose between them."""

    lines: list[MoveLine] = field(default_factory=list)
    after_comment: bool = False  # Whether no more than a comment parts it from the one before.

    @property
    def mentions(self) -> list[Mention]:
        return [move for line in self.lines for move in line.reading.moves]


def read_lines(text: str, context: Surroundings) -> list[MoveLine]:
    """Every line that is not blank, with what it says."""
    text = _SPANNING.sub(_on_one_line, text)
    lines: list[MoveLine] = []
    columns = None
    names_roles = bool(_SPARE_PEG.search(text[:10_000]))
    for number, raw in enumerate(text.split("\n"), 1):
        stop_if_cancelled()
        line = _tidy(raw)
        header = _header(line)
        # Where pegs are called so, `source target` is a move.
        if header and not (names_roles and {*re.findall(r"\w+", line)} <= context.names):
            columns, step, reading = header, None, Reading(LineKind.STATE)
        elif columns and (row := _row(line, columns)):
            step, reading = None, row
        elif raw.lstrip().startswith(("```", "~~~", "sep=")) and len(raw.split()) == 1:
            step, reading = None, Reading(LineKind.PROSE)
        else:
            step, rest = numbering(line)
            reading = read_line(rest, context)
            if step is not None and reading.kind is LineKind.BLANK:
                reading = Reading(LineKind.STATE)
            if heading := re.fullmatch(r"#+ (?:step|move) (\d{1,9})\W*", line):
                step = int(heading[1])
            elif (
                step is None
                and reading.moves
                and lines
                and lines[-1].reading.kind is LineKind.STATE
            ):
                step = lines[-1].step
        if reading.kind is not LineKind.BLANK:
            lines.append(MoveLine(number, raw.strip(), step, reading))
    if not columns:
        lines = _without_counter(lines, context)
    lines = _with_counts(_without_drawings(lines))
    return _without_announcements(lines if columns else _by_template(lines))


def passages(lines: list[MoveLine], with_asides: bool) -> list[MovePassage]:
    """Cut at prose, and where the notation changes to or from `[disc, from, to]`."""
    found: list[MovePassage] = []
    is_open = after_comment = False
    for line in lines:
        kind, moves, bracketed, further = line.reading
        if kind is LineKind.MOVES or (with_asides and kind is LineKind.ASIDE):
            last = found[-1].lines[-1] if is_open else None
            if last is None or _starts_anew(last, line):
                found.append(MovePassage(after_comment=after_comment and not is_open))
            if with_asides and further:
                line = line._replace(reading=Reading(kind, moves + further, bracketed))
            found[-1].lines.append(line)
            is_open = after_comment = True
        elif kind is LineKind.PROSE or kind is LineKind.ASIDE or line.text.startswith("#"):
            is_open, after_comment = False, after_comment and line.text.startswith("# ")
    return found


def count_in(line: MoveLine) -> int | None:
    """The number, if the line holds nothing else."""
    return int(line.text) if re.fullmatch(r"[0-9]{1,20}", line.text) else None


def _starts_anew(last: MoveLine, line: MoveLine) -> bool:
    if last.reading.bracketed != line.reading.bracketed:
        return True
    if line.reading.bracketed and re.search(r"\[\s*[\[({]", line.text):
        return True
    return line.step == 1 and (last.step or 0) > 1 and line.text.lower().startswith(("1.", "step"))


_tidy = lru_cache(maxsize=4096)(tidy)


def _on_one_line(group: re.Match[str]) -> str:
    """Pretty-printed JSON gives each value a line. The lines below keep their numbers."""
    is_one_move = group[0].count(",") <= 3 and (
        group[0].startswith("{") or re.fullmatch(r"\[(\s*\"?\w\"?\s*,?){2,3}\s*\]", group[0])
    )
    return group[0].replace("\n", " ") + "\n" * group[0].count("\n") if is_one_move else group[0]


class _Columns(NamedTuple):
    separator: str | None  # None for blanks.
    width: int
    disc: int | None
    source: int | None
    target: int | None


def _cells(line: str, separator: str | None) -> list[str]:
    return [cell.strip() for cell in line.strip(" ").removeprefix("|").split(separator)]


@lru_cache(maxsize=4096)
def _header(line: str) -> _Columns | None:
    """Where the columns are, if the line names them."""
    if len(line) > 200 or re.search(r"\d|[\[({=:]|\b(from|to) [a-z]\b", line):
        return None
    separator = next((mark for mark in "|\t;," if mark in line), None)
    cells = _cells(line, separator)
    roles = [role_of(cell) for cell in cells]
    pegs = [role for role in roles if role in ("from", "to")]
    others = [cell for cell, role in zip(cells, roles, strict=True) if not role]
    is_plain = all(re.fullmatch(r"step|move|#|no\.?", cell) for cell in others)
    if sorted(pegs) == ["from", "to"]:
        is_header = separator is not None or is_plain  # `Move from left to right` is a move.
    else:
        is_terse = separator is not None and " " not in "".join(cells)
        is_header = len(pegs) == 1 and all(cells) and is_plain and is_terse
    if not is_header:
        return None
    places = (roles.index(role) if role in roles else None for role in ("disc", "from", "to"))
    return _Columns(separator, len(cells), *places)


def _row(line: str, columns: _Columns) -> Reading | None:
    cells = _cells(line, columns.separator)
    is_markdown = columns.separator == "|" and line.lstrip().startswith("|")
    places = columns.disc, columns.source, columns.target
    needed = max(place or 0 for place in places)
    if len(cells) <= needed or (len(cells) != columns.width and not is_markdown):
        return None
    disc, source, target = (None if place is None else cells[place] for place in places)
    pegs = (source or "") + (target or "")
    if not re.search(r"\w", pegs):
        return Reading(LineKind.STATE if re.search(r"\w", line) else LineKind.BLANK)
    move = from_cells(disc, source, target or "")
    if move and (columns.separator or move.disc is not None or len(pegs) == 2):
        return Reading(LineKind.MOVES, (move,))
    is_terse = all(" " not in cell for cell in cells)
    return Reading(LineKind.BROKEN) if is_markdown or (columns.separator and is_terse) else None


def _without_counter(lines: list[MoveLine], context: Surroundings) -> list[MoveLine]:
    """Read again lines such as `4 3 A C`, whose bare first numbers count them."""
    starts = [re.match(r"([0-9]{1,9})[\s,;]+(\w+\W+\w.*)", line.text) for line in lines]
    steps = [int(start[1]) for start in starts if start]
    if len(steps) < 3 or steps[0] > 1 or steps != list(range(steps[0], steps[0] + len(steps))):
        return lines
    again = [
        line._replace(step=int(start[1]), reading=read_line(_tidy(start[2]), context))
        if start
        else line
        for line, start in zip(lines, starts, strict=True)
    ]
    readable = all(line.reading.moves for line, start in zip(again, starts, strict=True) if start)
    # Three moves may well be of discs 1, 2 and 3.
    names_discs = len(steps) == 3 and all(len(line.reading.moves) < 2 for line in lines)
    return again if readable and not names_discs else lines


def _without_drawings(lines: list[MoveLine]) -> list[MoveLine]:
    """Where each sentence is followed by bare numbers, those show the discs and are no moves."""
    meant = [
        k for k, line in enumerate(lines) if line.reading.kind in (LineKind.MOVES, LineKind.BROKEN)
    ]
    bare = {k for k in meant if not re.search(r"[A-Za-z]{3}|[>→\[(]", lines[k].text)}
    if not bare:
        return lines
    worded = [k for k in meant if k not in bare]
    alternate = sum(a not in bare and b in bare for a, b in pairwise(meant))
    if len(worded) < 3 or alternate < len(worded) - 1:
        return lines
    return [
        line._replace(reading=Reading(LineKind.STATE)) if k in bare else line
        for k, line in enumerate(lines)
    ]


def _with_counts(lines: list[MoveLine]) -> list[MoveLine]:
    """A lone number before or after the moves is their count, or the number of discs.

    One such as `31` could also be a move. It becomes an aside, to be taken if the list needs it.
    """
    listed = [
        k for k, line in enumerate(lines) if line.reading.kind in (LineKind.MOVES, LineKind.BROKEN)
    ]
    if len(listed) < 2:
        return lines
    worded = [k for k in listed if count_in(lines[k]) is None]
    total = sum(len(lines[k].reading.moves) for k in listed)
    ends = [k for k in {*listed[:2], *listed[-1:]} if not worded or not worded[0] < k < worded[-1]]
    for k in ends:
        count, moves = count_in(lines[k]), lines[k].reading.moves
        if count is None or (not worded and k not in (listed[0], listed[-1])):
            continue
        is_count = count == total - len(moves)
        if moves and (is_count or worded or not {*str(count)} <= _digits(lines, listed, k)):
            lines[k] = lines[k]._replace(reading=Reading(LineKind.ASIDE, moves))
        elif not moves and (is_count or k != listed[-1] or (count + 1).bit_count() == 1):
            lines[k] = lines[k]._replace(reading=Reading(LineKind.STATE))
    return lines


def _digits(lines: list[MoveLine], listed: list[int], without: int) -> set[str]:
    """The digits that may be pegs: those that other lines use, and any below the greatest."""
    used = {digit for k in listed[:1000] if k != without for digit in lines[k].text}
    return used | {digit for digit in "123456789" if digit <= max(used | {"3"})}


def _by_template(lines: list[MoveLine]) -> list[MoveLine]:
    """A program in another language prints one sentence again and again, with new pegs in it."""
    unread = [
        line
        for line in lines
        if line.reading.kind in (LineKind.PROSE, LineKind.BROKEN, LineKind.ASIDE)
    ]
    if len(unread) < 3 or any(line.reading.kind is LineKind.MOVES for line in lines):
        return lines
    [(template, count)] = Counter(_SLOT.sub("§", line.text) for line in unread).most_common(1)
    if count < 3 or 2 * count < len(unread) or speaks_of_several_discs(template.lower()):
        return lines
    fitting = [line for line in unread if _SLOT.sub("§", line.text) == template]
    slots = list(_varying(list(zip(*(_SLOT.findall(line.text) for line in fitting), strict=True))))
    if len(slots) == 3 and not slots[0][0].isdecimal():
        slots = [slots[2], *slots[:2]]
    if len(slots) not in (2, 3) or (len(slots) == 3 and not "".join(slots[0]).isdecimal()):
        return lines
    moves = {
        line.number: Mention(int(disc[0]) if disc else None, a.lower(), b.lower())
        for line, (*disc, a, b) in zip(fitting, zip(*slots, strict=True), strict=True)
    }
    return [
        line._replace(reading=Reading(LineKind.MOVES, (moves[line.number],)))
        if line.number in moves
        else line
        for line in lines
    ]


def _varying(slots: list[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """The slots that are neither constant nor the line's number."""
    for place, values in enumerate(slots):
        counts = any(
            values == tuple(str(k + start) for k in range(len(values))) for start in (0, 1)
        )
        if len(set(values)) > 1 and not (counts and place == 0 and len(slots) > 2):
            yield values


def _without_announcements(lines: list[MoveLine]) -> list[MoveLine]:
    """A heading such as `Step 2: move disc 3 from A to C` may stand right above that very move."""
    last = None
    for place, line in enumerate(lines):
        if not line.reading.moves:
            continue
        echo = None
        if last is not None and _says_the_same(lines[last], line):
            echo = place if line.reading.kind is LineKind.ASIDE else last
            lines[echo] = lines[echo]._replace(reading=Reading(LineKind.STATE))
        last = last if echo == place else place
    return lines


def _says_the_same(first: MoveLine, second: MoveLine) -> bool:
    """Whether two lines give one move in different words. A program's repeat is no such thing."""
    a, b = first.reading.moves[0], second.reading.moves[0]
    if a.target != b.target or a.source not in (None, b.source) or len(first.reading.moves) > 1:
        return False
    same_disc = a.disc == b.disc or (None in (a.disc, b.disc) and a.source is not None)
    same_notation = first.reading.bracketed == second.reading.bracketed
    in_words = bool(re.search(r"[A-Za-z]{4}", first.text))
    return same_disc and same_notation and in_words and _wording(first) != _wording(second)


def _wording(line: MoveLine) -> str:
    return re.sub(r"\d+", "", line.text)
