"""Run-length encoding, with Golly's extensions: `#CXRLE Pos=`, and states `A`, `B`, … ."""

import re
from dataclasses import replace

from pipeline.base.arguments import option
from pipeline.base.errors import excerpt, fault
from pipeline.base.progress import notices
from pipeline.life.boards.any_rule import AnyRule
from pipeline.life.boards.bitmap import EMPTY, Bitmap
from pipeline.life.boards.pattern import LiveCells, Pattern
from pipeline.life.boards.rules import has_two_states, keeps_history
from pipeline.life.boards.worlds import World
from pipeline.life.formats import run_lengths
from pipeline.life.formats.lines import (
    LINE_START,
    NUMBER,
    Line,
    Passage,
    PatternReading,
    blanked,
    rule_in,
    stuck_in,
)

NAME = "RLE"

# A header opens a pattern at the start of a line. After other words it must lead on to a rule or
# to data, since prose also speaks of `x = 3, y = 4`.
_SIZE = r"[xX] *+= *+(-?[0-9]{1,30})[ \t,;]*+[yY] *+= *+(-?[0-9]{1,30})"
HEADER = rf"{LINE_START}[xX][ \t]*+=|\b{_SIZE}(?=[\s,;]*+(?:(?i:rule) *+=|[0-9bo]*+[$!]))"
# Data without a header opens one where it fills a line, or follows a colon, quote or bracket.
BARE_DATA = (
    rf"(?:{LINE_START}|(?<=[:`\"'\]>(]) *+)(?=[0-9b$]*+o)(?=[bo]*+[0-9$])"
    r"[0-9bo$]++(?=[0-9bo$ \t]*+(?:[!`]|$))"
)

_ALL_BARE = re.compile(
    r"\s*+(?:#(?!Life\b|MCell).*+\s*+)*+(?=[^!]*[bo])(?=[o\s]*+[0-9$!b])([0-9bo$\s]++)(?:!|\Z)"
)
_HEADER_START = re.compile(r"[ \t]*x[ \t]*=", re.IGNORECASE)
_HEADER = re.compile(r"\s*x\s*=\s*(-?[0-9]{1,30})[\s,;]*y\s*=\s*(-?[0-9]{1,30})(.*)", re.IGNORECASE)
_DATA_IN_HEADER = re.compile(
    r"(?<![=\s])\s++(?=[0-9b]*+o[0-9bo]*+(?:\s|$)|[0-9bo.A-Xp-z]*+[$!])"
    r"|(?<=[,;])(?=[0-9]*+[bo][0-9bo]*+[$!])"
)
_RULE = re.compile(r"\brule\b\s*=?\s*(.*?)[\s,;]*(?:,\s*[a-z]+\s*=.*)?$", re.IGNORECASE)
_RULE_LINE = re.compile(rf"{LINE_START}#r(?:ule\b[ \t:=]*|(?![a-z]{{2}}))(.*\S)", re.MULTILINE)
_OTHER_KEYS = re.compile(r"[\s,;]*+(?:[a-z]++\s*+=\s*+[\w.-]*+[\s,;]*+)*+")
_POSITION = re.compile(rf"Pos\s*=\s*{NUMBER}\s*,\s*{NUMBER}(?![0-9])")
_COMMENT = re.compile(rf"{LINE_START}#.*", re.MULTILINE)
_HIGH_STATE = re.compile("[B-X]|[p-y]A")
_LONGEST_HEADER = 1000
_LIVE = {False: "oAxyz", True: "oACExyz"}  # Without and with history.
_DEAD = {False: "b.", True: "b.BD"}


def bare_start(text: str) -> int | None:
    """Where the data starts, if the text has only comments before it, and no header."""
    match = _ALL_BARE.match(text)
    return match.start(1) if match else None


def end_of(text: str, start: int) -> int:
    """Where a pattern ends: after its `!`, or else at a closing quote or the next header."""
    first_line_end = _line_end(text, start, min(len(text), start + _LONGEST_HEADER))
    if closing := re.search("!|(?=`)", text[start:first_line_end]):
        return start + closing.end()
    # Plain searches, a stretch at a time, are many times faster on large data than a regex.
    at = first_line_end
    while at < len(text):
        stop = min(len(text), at + 4096)
        marks = [mark for sign in "!#=`[" if (mark := text.find(sign, at, stop)) >= 0]
        if not marks:
            at = stop
            continue
        mark = min(marks)
        line_start = max(start, text.rfind("\n", start, mark) + 1)
        if text[mark] == "!":
            return mark + 1
        if text[mark] == "`" or text.startswith("[/", mark):
            return mark
        if line_start > start and _HEADER_START.match(text, line_start):
            return _before_comments(text, start, line_start - 1)
        at = _line_end(text, mark, len(text))
    return len(text)


def parse(passage: Passage) -> Pattern:
    pattern = Pattern(passage.name, EMPTY, stuck=stuck_in(passage.comments))
    position = None
    for number, indented in passage.comments:
        line = indented.lstrip()
        if line.startswith("#CXRLE") and "Pos" in line:
            if not (match := _POSITION.search(line)):
                raise fault(passage.name, number, "Pos takes two whole numbers of up to 18 digits")
            position = int(match[1]), int(match[2])
        elif rule := _RULE_LINE.match(line):
            pattern = replace(pattern, rule=rule_in(rule[1]), rule_line=number)
    start = 0
    if _HEADER_START.match(passage.text):
        header = passage.text[:_LONGEST_HEADER].partition("\n")[0]
        start = data.start() if (data := _DATA_IN_HEADER.search(header)) else len(header)
        pattern = _with_header(pattern, Line(passage.line, header[:start]))
    if "#r" in passage.text and (rules := list(_RULE_LINE.finditer(passage.text))):
        rule = rules[-1]  # As in Golly, the last before the `!` counts.
        pattern = replace(pattern, rule=rule_in(rule[1]), rule_line=passage.place(rule.start())[0])
    cells = _cells(passage, start, pattern)
    return replace(pattern, cells=cells.moved(*position or (0, 0)), anchored=position is not None)


def write(cells: LiveCells, rule: AnyRule, world: World, comments: list[str]) -> str:
    """Extended RLE, which Golly opens with this rule and world, and the cells in their places."""
    left, top, width, height = cells.bounds
    head = [
        f"#CXRLE Pos={left - world.width // 2},{top - world.height // 2}",
        *(f"#C {comment}" for comment in comments),
        f"x = {width}, y = {height}, rule = {rule_and_world(rule, world)}",
    ]
    encode = run_lengths.encode if rule.states == 2 else run_lengths.encode_states
    return "".join(["\n".join(head), "\n", *encode(cells.bitmap()), "!\n"])


def rule_and_world(rule: AnyRule, world: World) -> str:
    """As Golly writes them: `B3/S23`, or `B3/S23:T30,20`."""
    return f"{rule}:{world.suffix}" if world.suffix else str(rule)


def _with_header(pattern: Pattern, header: Line) -> Pattern:
    number, name = header.number, pattern.name
    if not (match := _HEADER.fullmatch(header.text.rstrip())):
        raise fault(name, number, "the header should read like x = 3, y = 3, rule = B3/S23")
    pattern, rest = replace(pattern, size=(max(0, int(match[1])), max(0, int(match[2])))), match[3]
    if "$" in rest or "!" in rest:
        raise fault(name, number, "the header runs into the cells; put a space or line end between")
    if (rule := _RULE.search(rest)) and rule[1]:
        return replace(pattern, rule=rule_in(rule[1]), rule_line=number)
    if not _OTHER_KEYS.fullmatch(rest):
        raise fault(name, number, f"cannot read {excerpt(rest)} in the header")
    return pattern


def _cells(passage: Passage, start: int, pattern: Pattern) -> Bitmap:
    """Decode what follows the header."""
    text = passage.text[start:]
    if "#" in text:
        text = _COMMENT.sub(blanked, text)
    is_closed = text.endswith("!")
    data = Passage(passage.name, text.removesuffix("!"), *passage.place(start))
    is_plain = not data.text.encode("ascii", "replace").translate(None, b"0123456789bo$ \n")
    if is_plain:
        cells = run_lengths.decode(data, "o", "b")
    elif not has_two_states(pattern.rule) or (
        passage.told.states and _HIGH_STATE.search(data.text)
    ):
        cells = _cells_with_states(data)
    else:
        cells = _cells_of_two_states(data, keeps_history(pattern.rule))
    if not is_closed:
        _check_unclosed(data, cells, pattern.size, passage.told)
    return cells


def _check_unclosed(
    data: Passage, cells: Bitmap, size: tuple[int, int] | None, told: PatternReading
) -> None:
    """People do lose the `!` when they copy a pattern, but then all its rows are there."""
    if size and cells.bounds.top + cells.bounds.height < size[1] and not told.format:
        reason = (
            f"the RLE is cut short: it has no closing !, and fewer than its {size[1]:,} rows; "
            f"{option('format', 'rle')} takes what is there"
        )
        raise data.fault_at(len(data.text.rstrip()), reason)
    notices.warning(f"{data.name}: the RLE has no closing !, so it may be cut short")


def _cells_of_two_states(data: Passage, history: bool) -> Bitmap:
    live, dead = _LIVE[history], _DEAD[history]
    if stray := re.search(rf"[^0-9$\s{live}{dead}]|[xy](?=[A-X])", data.text):
        reason = f"unexpected {excerpt(stray[0])}; RLE has counts, b, o, $ and !"
        if history and stray[0] == "F":
            reason = "LifeHistory's state 6 (F) kills its neighbours, which no B/S rule does"
        raise data.fault_at(stray.start(), reason)
    return run_lengths.decode(data, live, dead)


def _cells_with_states(data: Passage) -> Bitmap:
    if stray := re.search(r"[^0-9$\sbo.A-Xp-y]|[p-y](?![A-X])", data.text):
        reason = f"unexpected {excerpt(stray[0])}; RLE with states has counts, ., A to yO, $ and !"
        raise data.fault_at(stray.start(), reason)
    return run_lengths.decode(data, "o" + run_lengths.LETTERS, "b.", run_lengths.PREFIXES)


def _before_comments(text: str, start: int, end: int) -> int:
    """Move the end of a line up past comments, which belong to the next header."""
    while (newline := text.rfind("\n", start, end)) >= 0:
        if text[newline:end].lstrip()[:1] not in ("", "#"):
            break
        end = newline
    return end


def _line_end(text: str, start: int, stop: int) -> int:
    end = text.find("\n", start, stop)
    return stop if end < 0 else end
