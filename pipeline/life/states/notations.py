"""Rules that their spelling defines: Generations, Larger than Life and HROT."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError, excerpt
from pipeline.life.boards.any_rule import AnyRule
from pipeline.life.boards.neighbourhoods import NEIGHBOURS
from pipeline.life.boards.rules import Rule, parse_rule
from pipeline.life.states.rules import MAX_STATES, TREE_ORDERS, CountingRule, Counts, TreeRule
from pipeline.life.states.trees import TreeBuilder

MAX_RANGE = 500
_MAX_GAUSSIAN_RANGE = 50

_HALF = r"(?:\d-?[aceijknqrtwyz]*)*"
_GENERATIONS = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (
        r"(?P<rule>map.*)/(?P<states>\d{1,9})(?P<suffix>)",
        rf"(?P<rule>[bs]?{_HALF}[/_][bs]?{_HALF})[/_][cg]?(?P<states>\d{{1,9}})(?P<suffix>[vh]?)",
        rf"g(?P<states>\d{{1,9}})/?(?P<rule>b{_HALF}/?s{_HALF})(?P<suffix>[vh]?)",
    )
]
_NUMBER = r"(\d{1,9})"
_COUNTS = r"\d{1,9}(?:-\d{1,9})?"
_LIST = rf"((?:{_COUNTS}(?:,{_COUNTS})*)?)"
_EVANS = re.compile(",".join([_NUMBER] * 5), re.ASCII)
_LARGER = re.compile(
    rf"R{_NUMBER},C{_NUMBER},M([01]),S{_NUMBER}\.\.{_NUMBER},B{_NUMBER}\.\.{_NUMBER},N(.+)",
    re.ASCII,
)
_CATAGOLUE = re.compile(
    rf"(?:G{_NUMBER})?R{_NUMBER}B{_NUMBER}T{_NUMBER}S{_NUMBER}T{_NUMBER}", re.ASCII
)
_HROT = re.compile(rf"R{_NUMBER},C{_NUMBER},S{_LIST},B{_LIST}(?:,N(.+))?", re.ASCII)
_HEX = re.compile(r"([@W])([0-9A-F]+)(?:,([0-9A-F]+))?H?")

# The weight of the neighbour at (x, y) in each named neighbourhood of range r.
_SHAPES: dict[str, Callable[[Any, Any, int], Any]] = {
    "M": lambda x, y, r: abs(x) <= r,
    "N": lambda x, y, r: abs(x) + abs(y) <= r,
    "C": lambda x, y, r: x * x + y * y <= r * r + r,
    "2": lambda x, y, r: x * x + y * y <= r * r,
    "B": lambda x, y, r: (x + y) % 2 == 1,
    "D": lambda x, y, r: (x + y) % 2 == 0,
    "+": lambda x, y, r: x * y == 0,
    "X": lambda x, y, r: abs(x) == abs(y),
    "*": lambda x, y, r: (x * y == 0) | (abs(x) == abs(y)),
    "#": lambda x, y, r: (abs(x) == 1) | (abs(y) == 1),
    "H": lambda x, y, r: abs(x - y) <= r,
    "A": lambda x, y, r: (x * y == 0) | (x == y),
    "3": lambda x, y, r: (x * y == 0) & (x + y < 0) | (x == y) & (x > 0),
    "G": lambda x, y, r: (r + 1 - abs(x)) * (r + 1 - abs(y)),
}


@lru_cache(maxsize=4096)
def parse_notation(text: str) -> AnyRule | None:
    """The rule, if the text is in one of these notations.

    >>> [str(parse_notation(text)) for text in ("B2/S345/C4", "g3b2s", "5,34,45,34,58")]
    ['345/2/4', '/2/3', 'R5,C0,M1,S34..58,B34..45,NM']
    """
    compact = "".join(text.split())
    for spelling in _GENERATIONS:
        if (match := spelling.fullmatch(compact)) and _is_whole(match["rule"]):
            return _generations(parse_rule(match["rule"] + match["suffix"]), int(match["states"]))
    try:
        return _larger_than_life(compact.upper())
    except PipelineError as error:
        raise PipelineError(f"the rule {excerpt(text, 60)} {error}").because(error.cause) from None


def _is_whole(rule: str) -> bool:
    """A MAP rule of two states may itself end in a slash and digits."""
    return rule[:3].lower() != "map" or len(rule.removesuffix("==")) - 3 in (6, 22, 86)


def _generations(life: Rule, states: int) -> AnyRule:
    if not 2 <= states <= MAX_STATES:
        raise PipelineError(f"a Generations rule has from 2 to {MAX_STATES} states, not {states}")
    if states == 2:
        return life
    if not (spelled := re.fullmatch(r"B(.*)/S(.*?)([VH]?)", life.name)):
        return _looked_up(f"{life}/{states}", life, states)
    birth, survival, suffix = spelled.groups()
    name = f"{survival}/{birth}/{states}{suffix}"
    if re.search("[a-z]", name):
        return _looked_up(name, life, states)
    weights = (NEIGHBOURS[suffix] >> np.arange(8, -1, -1) & 1).reshape(3, 3)
    born, survives = (_merged((int(n), int(n)) for n in half) for half in (birth, survival))
    return CountingRule(name, states, weights, born, survives)


def _looked_up(name: str, life: Rule, states: int) -> TreeRule:
    """A Generations rule for which it matters where the neighbours are."""
    offsets = TREE_ORDERS[8]

    def add(seen: tuple[int, int], asked: int, state: int) -> tuple[int, int]:
        x, y = offsets[asked]
        return seen[0] | (state == 1) << 4 - 3 * y - x, 0 if x or y else state

    def end(seen: tuple[int, int]) -> int:
        arrangement, state = seen
        if state <= 1 and life.table[arrangement]:
            return 1
        return state and (state + 1) % states

    diagram = TreeBuilder(states)
    return TreeRule(name, diagram.rows(diagram.grown(9, (0, 0), add, end))[:, 1:], offsets)


def _larger_than_life(text: str) -> CountingRule | None:
    if match := _EVANS.fullmatch(text):
        text = "R{0},C0,M1,S{3}..{4},B{1}..{2},NM".format(*match.groups())
    elif match := _CATAGOLUE.fullmatch(text):
        text = "R{1},C{0},M1,S{4}..{5},B{2}..{3},NM".format(*match.groups("0"))
    if match := _LARGER.fullmatch(text):
        reach, states, middle, s1, s2, b1, b2 = map(int, match.groups()[:-1])
        shape, states = match[8], states if states > 2 else 0
        name = f"R{reach},C{states},M{middle},S{s1}..{s2},B{b1}..{b2},N{shape}"
        return _counting(name, reach, states, shape, middle, ((b1, b2),), ((s1, s2),))
    if match := _HROT.fullmatch(text):
        reach, states, shape = int(match[1]), max(int(match[2]), 2), match[5] or "M"
        survival, birth = _counts_in(match[3]), _counts_in(match[4])
        name = f"R{reach},C{states},S{_spelled(survival)},B{_spelled(birth)}"
        return _counting(
            name + f",N{shape}" * (shape != "M"), reach, states, shape, 0, birth, survival
        )
    if re.match(r"R\d+,", text):
        raise PipelineError(
            "cannot be read; write it like R5,C0,M1,S34..58,B34..45,NM or R2,C2,S6-9,B7-8"
        )
    return None


def _counting(
    name: str, reach: int, states: int, shape: str, middle: int, birth: Counts, survival: Counts
) -> CountingRule:
    most = _MAX_GAUSSIAN_RANGE if shape == "G" else MAX_RANGE
    if not 1 <= reach <= most:
        raise PipelineError(f"needs a range from 1 to {most}")
    if states > MAX_STATES:
        raise PipelineError(f"has more than {MAX_STATES} states")
    states = max(states, 2)
    weights, state_weights = _weights(shape, reach, states)
    if shape[0] not in "GW":
        weights[reach, reach] = middle
    highest = int(weights.clip(0).sum()) * max(state_weights)
    for least, greatest in birth + survival:
        if not least <= greatest <= highest:
            raise PipelineError(f"has the counts {least} to {greatest}, and needs 0 to {highest}")
    return CountingRule(name, states, weights, birth, survival, state_weights)


def _weights(shape: str, reach: int, states: int) -> tuple[Ints, tuple[int, ...]]:
    """The weights of the places around a cell, and those of the states."""
    side = 2 * reach + 1
    if shape in _SHAPES:
        y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        return _SHAPES[shape](x, y, reach).astype(np.int64), (0, 1)
    if shape.endswith("L"):
        raise PipelineError("is on a triangular grid, which is not run here").because("unsupported")
    if not (match := _HEX.fullmatch(shape)):
        raise PipelineError(f"needs one of the neighbourhoods {' '.join(_SHAPES)} @ W")
    digits, by_state = np.array([int(digit, 16) for digit in match[2]]), match[3]
    if match[1] == "@":
        if 4 * len(digits) != side * side - 1 or by_state:
            raise PipelineError(f"needs {side * side // 4} hex digits after @")
        bits = (digits[:, None] >> np.arange(3, -1, -1) & 1).ravel()
        return np.insert(bits, len(bits) // 2, 0).reshape(side, side), (0, 1)
    if len(digits) not in (side * side, 2 * side * side) or (by_state and len(by_state) != states):
        raise PipelineError(
            f"needs one or two hex digits for each of {side * side} cells after W, and then "
            "none, or one for each state"
        )
    sign = 8 if len(digits) == side * side else 128
    signed = digits if sign == 8 else 16 * digits[::2] + digits[1::2]
    weights = np.where(signed & sign, sign - signed, signed).reshape(side, side)
    return weights, tuple(int(digit, 16) for digit in by_state or "01")


def _counts_in(text: str) -> Counts:
    ranges = [(int(a), int(b or a)) for a, b in re.findall(r"(\d+)(?:-(\d+))?", text)]
    if any(least > greatest for least, greatest in ranges):
        raise PipelineError("has a range of counts that falls")
    return _merged(ranges)


def _merged(ranges: Iterable[tuple[int, int]]) -> Counts:
    merged: list[tuple[int, int]] = []
    for least, greatest in sorted(ranges):
        if merged and least <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(merged[-1][1], greatest)
        else:
            merged.append((least, greatest))
    return tuple(merged)


def _spelled(counts: Counts) -> str:
    return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in counts)
