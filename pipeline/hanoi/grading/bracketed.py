"""Moves as lists, tuples or objects."""

import re

from pipeline.hanoi.grading.readings import LineKind, Mention, Reading, Surroundings
from pipeline.hanoi.grading.vocabulary import (
    DISC_NUMBER,
    FILLER,
    NAMED_PEG,
    from_cells,
    is_name,
    role_of,
    triple,
)

_GROUP = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")


def read_bracketed(line: str, context: Surroundings) -> Reading | None:
    """Read `[1, 0, 2]`, `(A, C)` or `{"from": "A", "to": "C"}`, alone or in a list."""
    groups = list(_GROUP.finditer(line))
    if not groups:
        return None
    if _is_position([group[1] for group in groups], context):
        return Reading(LineKind.STATE)
    moves: list[Mention] = []
    start = end = 0
    for group in groups:
        move, gap = _group(group[1], context), line[end : group.start()]
        if moves and re.search(r"[^\s,;]", re.sub(r"\bmove\b", "", gap)):
            if re.fullmatch(r"[\s,;]*(?:\.\.\.|…|[\w\[,\s]{1,12})[\s,;]*", gap) and "," in gap:
                return Reading(LineKind.BROKEN)
            if re.search(r"\][^\[]*\[\s*$", gap) and move:  # A second list on the line.
                return Reading(LineKind.BROKEN)
            break
        if move is None and moves:
            return (
                Reading(LineKind.BROKEN)
                if "," in gap
                else Reading(LineKind.MOVES, tuple(moves), True)
            )
        if move and moves and (move.disc is None) != (moves[0].disc is None):
            return Reading(LineKind.BROKEN)
        if move:
            start = start if moves else group.start()
            moves.append(move)
        elif re.fullmatch(r"[\s\d,]*\d[\s\d,]*", group[1]) and not re.search(r"[a-z]", line):
            return Reading(
                LineKind.BROKEN if len(groups) == 1 or "[]" not in line else LineKind.STATE
            )
        end = group.end()
    if not moves:
        return None
    lead = line[:start]
    in_list = bool(re.search(r"[\[({]\s*$", lead)) or len(moves) > 1
    if in_list and any(re.fullmatch(r"[\s\d,]*", g[1]) for g in groups if g.end() <= start):
        return Reading(LineKind.BROKEN if "[]" not in lead else LineKind.STATE)
    plain = in_list or not re.search(r"\w", FILLER.sub("", lead))
    return Reading(
        LineKind.MOVES if plain else LineKind.ASIDE, tuple(moves), moves[0].disc is not None
    )


def _is_position(groups: list[str], context: Surroundings) -> bool:
    """Whether the groups hold each disc once, a group for each peg: `[[3, 2], [], [1]]`."""
    numbers = sorted(re.findall(r"\w+", " ".join(groups[: context.pegs])))
    discs = [sorted(str(first + k) for k in range(context.discs)) for first in (0, 1)]
    return len(groups) >= context.pegs and numbers in discs


def _group(text: str, context: Surroundings) -> Mention | None:
    keyed = {role_of(key): value for key, value in re.findall(r"(\w+)\s*[:=]([^,;]*)", text)}
    if "from" in keyed and "to" in keyed:
        return from_cells(keyed.get("disc"), keyed["from"], keyed["to"])
    words = re.findall(r"\w+", NAMED_PEG.sub(" ", DISC_NUMBER.sub(r"\1\2", text)))
    words = words[1:] if words[:1] == ["move"] else words
    if re.search(r"[-+*/.](?!>)", text) or not all(is_name(w, context) for w in words[-2:]):
        return None
    if len(words) == 2:
        return Mention(None, *words)
    return triple(*words) if len(words) == 3 else None
