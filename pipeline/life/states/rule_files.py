"""Golly's .rule files, with a @TABLE or a @TREE, and the same made of a Python function."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from numbers import Integral
from typing import NamedTuple

import numpy as np

from pipeline.base.arguments import option
from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError, excerpt, fault, in_file
from pipeline.life.boards.any_rule import Colour
from pipeline.life.options import RuleFunction
from pipeline.life.states.rules import (
    MAX_STATES,
    NE,
    NW,
    SE,
    SW,
    TREE_ORDERS,
    C,
    E,
    N,
    Offset,
    S,
    TreeRule,
    W,
)
from pipeline.life.states.trees import Choices, TreeBuilder

MAX_TRANSITIONS = 100_000  # In a table, with one for each value of the variables that are bound.
MAX_FUNCTION_STATES = 9

# The neighbours in the order of a table's lines, and the symmetries besides none and permute.
_NEIGHBOURHOODS: dict[str, tuple[tuple[Offset, ...], str]] = {
    "vonNeumann": ((N, E, S, W), "rotate4 rotate4reflect reflect_horizontal"),
    "Moore": (
        (N, NE, E, SE, S, SW, W, NW),
        "rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal",
    ),
    "hexagonal": ((N, E, SE, S, W, NW), "rotate2 rotate3 rotate6 rotate6reflect"),
    "oneDimensional": ((W, E), "reflect"),
}
_SETTING = re.compile(r"(n_states|neighbou?rhood|symmetries|num_\w+)\s*[:=]\s*(\S*).*", re.I)
_VARIABLE = re.compile(r"var\s+([^\s={]+)[\s={]*([^{}]*)\}?[\s,;]*")
_GOLLYS_BACKGROUND = (48, 48, 48)
_GOLLYS_GRADIENT = (255, 0, 0), (255, 255, 0)


class _RuleLine(NamedTuple):
    number: int
    text: str  # Without its comment.


class _Transition(NamedTuple):
    line: int
    entries: list[str]
    sets: dict[str, list[int]]  # The states that each entry stands for.

    @property
    def bound(self) -> list[str]:
        """The variables that occur twice, with the one that changes fastest last."""
        repeated = (each for each in self.sets if self.entries.count(each) > 1)
        return sorted((each for each in repeated if len(self.sets[each]) > 1), reverse=True)


@lru_cache(maxsize=64)
def parse_rule_file(text: str, source: str, first_line: int = 1) -> TreeRule:
    """`source` names the file in messages.

    The rule's definition is the file without comments and icons.
    """
    name, sections = _sections(text, source, first_line)
    kind = next((each for each in sections if each in ("@TABLE", "@TREE")), None)
    if kind is None:
        raise fault(source, None, "a rule file needs a @TABLE or a @TREE")
    reader = _read_table if kind == "@TABLE" else _read_tree
    nodes, offsets = reader(sections[kind], source)
    kept = [f"@RULE {name}"]
    for title in filter(sections.get, (kind, "@COLORS")):
        kept += [title, *(line.text for line in sections[title])]
    colours = _colours(sections.get("@COLORS", []), nodes.shape[1], source)
    return TreeRule(name, nodes, offsets, "\n".join(kept) + "\n", colours)


def rule_of_function(function: RuleFunction, symbols: str | int | None) -> TreeRule:
    """The function is called once for each state and each way to count eight neighbours."""
    states = len(symbols) if isinstance(symbols, str) else symbols or 0
    if not 2 <= states <= MAX_FUNCTION_STATES:
        raise PipelineError(
            f"a rule that is a function needs {option('states')}: their number, from 2 to "
            f"{MAX_FUNCTION_STATES}, or a grid's symbols for them"
        )
    name = re.sub(r"\W", "", getattr(function, "__name__", ""), flags=re.ASCII) or "function"

    def add(seen: tuple[int, ...], asked: int, state: int) -> tuple[int, ...]:
        return tuple(sorted((*seen, state))) if asked < 8 else (*seen, state)

    def end(seen: tuple[int, ...]) -> int:
        *neighbours, state = seen
        counts = tuple(map(neighbours.count, range(states)))
        new = function(state, counts)
        if not isinstance(new, Integral | np.bool_) or not 0 <= int(new) < states:
            raise PipelineError(
                f"{name}({state}, {counts}) gives {excerpt(str(new))}, and the states are 0 to "
                f"{states - 1}"
            )
        return int(new)

    diagram = TreeBuilder(states)
    rows = diagram.rows(diagram.grown(9, tuple[int, ...](), add, end)).tolist()
    head = [f"@RULE {name}", "@TREE", f"num_states={states}", "num_neighbors=8"]
    lines = [*head, f"num_nodes={len(rows)}", *(" ".join(map(str, row)) for row in rows)]
    return parse_rule_file("\n".join(lines), name)


def _sections(text: str, source: str, first_line: int) -> tuple[str, dict[str, list[_RuleLine]]]:
    """The rule's name, and the lines of each section."""
    name, sections, lines = "", dict[str, list[_RuleLine]](), list[_RuleLine]()
    for number, whole in enumerate(text.split("\n"), first_line):
        line = whole.partition("#")[0].strip()
        if not name and line:
            if not (title := re.fullmatch(r"@RULE\s+([^\s:]+).*", line)):
                raise fault(source, number, "a rule file starts with @RULE and the rule's name")
            name = title[1]
        elif line.startswith("@"):
            lines = []
            sections.setdefault(line.split()[0], lines)
        elif line:
            lines.append(_RuleLine(number, line))
    return name, sections


def _settings(
    lines: list[_RuleLine], names: tuple[str, ...], source: str
) -> tuple[list[_RuleLine], list[_RuleLine]]:
    """The value of each of the settings that open a section, and the lines after them."""
    found = {}
    for line in lines[: len(names)]:
        if match := _SETTING.fullmatch(line.text):
            found[match[1].lower().replace("bour", "bor")] = _RuleLine(line.number, match[2])
    if missing := [name for name in names if name not in found]:
        number = next((n for n, text in lines if not _SETTING.fullmatch(text)), None)
        raise fault(source, number, f"{missing[0]} must be given before the rule itself")
    return [found[name] for name in names], lines[len(names) :]


def _number(word: str, allowed: range, what: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", word) or int(word) not in allowed:
        raise PipelineError(f"{what} is from {allowed[0]} to {allowed[-1]}, not {excerpt(word)}")
    return int(word)


def _states(setting: _RuleLine, source: str) -> int:
    with in_file(source, setting.number):
        return _number(setting.text, range(2, MAX_STATES + 1), "the number of states")


def _read_tree(lines: list[_RuleLine], source: str) -> tuple[Ints, tuple[Offset, ...]]:
    names = "num_states", "num_neighbors", "num_nodes"
    (first, neighbours, count), lines = _settings(lines, names, source)
    states = _states(first, source)
    if neighbours.text not in ("4", "8"):
        raise fault(source, neighbours.number, "num_neighbors is 4 or 8")
    if count.text != str(len(lines)) or not lines:
        raise fault(source, count.number, f"num_nodes is not the {len(lines):,} nodes that follow")
    offsets, levels, rows = TREE_ORDERS[int(neighbours.text)], list[int](), []
    for number, text in lines:
        if not re.fullmatch(rf"[1-9](?:\s+[0-9]{{1,9}}){{{states}}}", text):
            raise fault(source, number, f"a node is its level and {states} numbers")
        level, *children = map(int, text.split())
        if level == 1 and max(children) >= states:
            raise fault(source, number, f"a state is from 0 to {states - 1}, not {max(children)}")
        if level > 1 and any(n >= len(levels) or levels[n] != level - 1 for n in children):
            raise fault(source, number, "a child is not an earlier node of the level below")
        levels.append(level)
        rows.append(children)
    if levels[-1] != len(offsets):
        raise fault(source, lines[-1].number, f"the last node must be of level {len(offsets)}")
    return np.array(rows), offsets


def _read_table(lines: list[_RuleLine], source: str) -> tuple[Ints, tuple[Offset, ...]]:
    """Each line is laid over those after it, since the first that matches counts."""
    names = "n_states", "neighborhood", "symmetries"
    (first, shape, symmetry), lines = _settings(lines, names, source)
    states = _states(first, source)
    if shape.text not in _NEIGHBOURHOODS:
        raise fault(source, shape.number, f"the neighborhoods are {', '.join(_NEIGHBOURHOODS)}")
    ring, symmetries = _NEIGHBOURHOODS[shape.text]
    if symmetry.text not in (known := ["none", *symmetries.split(), "permute"]):
        raise fault(source, symmetry.number, f"the symmetries here are {', '.join(known)}")
    transitions = list(_transitions(lines, states, len(ring) + 2, source))
    orders, is_permuted = _orders(len(ring), symmetry.text), symmetry.text == "permute"
    diagram = TreeBuilder(states)
    root = diagram.grown(len(ring) + 1, 0, lambda _, asked, s: s * (asked == len(ring)), int)
    for transition in reversed(transitions):
        with in_file(source, transition.line):
            for centre, *around, result in reversed(list(_bindings(transition))):
                if is_permuted:
                    around.sort(key=sorted)
                images = frozenset((*(around[i] for i in order), centre) for order in orders)
                root = diagram.overlaid(root, images, is_permuted, min(result))
    return diagram.rows(root)[:, 1:], (*ring, C)


def _transitions(
    lines: list[_RuleLine], states: int, length: int, source: str
) -> Iterator[_Transition]:
    variables: dict[str, list[int]] = {}

    def members(word: str) -> list[int]:
        if word not in variables and not word.isdigit():
            raise PipelineError(f"{excerpt(word)} is not a state, or a variable defined above")
        return variables.get(word) or [_number(word, range(states), "a state")]

    total = 0
    for number, text in lines:
        with in_file(source, number):
            if match := _VARIABLE.fullmatch(text):
                words = re.findall(r"[^\s,]+", match[2]) or [""]
                variables[match[1]] = [*dict.fromkeys(s for word in words for s in members(word))]
                continue
            entries = re.findall(r"[^\s,;]+", text)
            if entries and entries[0].isdigit() and len(entries[0]) >= length and states <= 10:
                entries = list(entries[0])
            if len(entries) < length:
                raise PipelineError(f"a transition has {length} entries, not {len(entries)}")
            *given, result = entries = entries[:length]
            transition = _Transition(number, entries, {each: members(each) for each in entries})
            if len(transition.sets[result]) > 1 and result not in given:
                raise PipelineError(f"the new state {excerpt(result)} is not among the old ones")
            total += math.prod(len(transition.sets[each]) for each in transition.bound)
            if total > MAX_TRANSITIONS:
                raise PipelineError(
                    f"the table expands past the limit of {MAX_TRANSITIONS:,} transitions; a "
                    "variable that occurs twice in a line makes one for each of its values"
                ).because("too-large")
        yield transition


def _bindings(transition: _Transition) -> Iterator[Choices]:
    """The line with each value of its bound variables, in the order in which they count."""
    bound, sets = transition.bound, {name: frozenset(s) for name, s in transition.sets.items()}
    for values in product(*(transition.sets[name] for name in bound)):
        sets |= {name: frozenset([value]) for name, value in zip(bound, values, strict=True)}
        yield tuple(sets[entry] for entry in transition.entries)


def _orders(count: int, symmetry: str) -> list[list[int]]:
    """The images of a ring of neighbours under a symmetry's turns and reflections."""
    if symmetry == "reflect":
        return [[0, 1], [1, 0]]
    turns = int(symmetry[6]) if symmetry.startswith("rotate") else 1
    signs = (1, -1) if "reflect" in symmetry else (1,)
    starts = range(0, count, count // turns)
    return [
        [(start + sign * i) % count for i in range(count)] for start in starts for sign in signs
    ]


def _colours(lines: list[_RuleLine], states: int, source: str) -> tuple[Colour, ...]:
    """A colour for each state, with Golly's where the file gives none; or none at all."""
    if not lines:
        return ()
    colours = np.array([_GOLLYS_BACKGROUND, *np.linspace(*_GOLLYS_GRADIENT, states - 1)], np.int64)
    for number, text in lines:
        numbers = [int(each) for each in re.findall(r"\d{1,9}", re.split(r"[^\d\s,]", text)[0])]
        if max(numbers[1:6], default=0) > 255:
            raise fault(source, number, "red, green and blue are from 0 to 255")
        if len(numbers) >= 6:
            colours[1:] = np.linspace(numbers[:3], numbers[3:6], states - 1).clip(0, 255)
        elif len(numbers) >= 4 and numbers[0] < states:
            colours[numbers[0]] = numbers[1:4]
    return tuple((red, green, blue) for red, green, blue in colours.tolist())
