"""Two-state rules that depend on the number of live neighbours."""

import re
from dataclasses import dataclass
from functools import cache

from pipeline.base.errors import PipelineError, excerpt

# The suffix of each neighbourhood and its size. V leaves out the diagonals, H only NE and SW.
_NEIGHBOURS = {"": 8, "V": 4, "H": 6}
_NAMES = {"life": "b3/s23", "conway": "b3/s23", "conway'slife": "b3/s23"}
_SPELLINGS = [
    re.compile(pattern + r"(?P<neighbourhood>[vh]?)", re.ASCII)
    for pattern in (
        r"b(?P<birth>\d*)[/_]?(?:s(?P<survival>\d*))?",
        r"s(?P<survival>\d*)[/_]?(?:b(?P<birth>\d*))?",
        r"b(?P<birth>\d*)/(?P<survival>\d*)",
        r"s?(?P<survival>\d*)/b?(?P<birth>\d*)",
    )
]
_REFUSED = [
    (r"(b?\d*/s?\d*|s\d*/b\d*)/[cg]?\d+[vh]?|g\d+b\d*s\d*", "a Generations rule"),
    (r"map.+", "a non-totalistic rule"),
    (r"[bs/_]*\d[-\dceaiknjqrytwzbs/_]*", "a non-totalistic rule"),
    (r"r\d+,.*", "a Larger than Life rule"),
    (r"w\d+", "a one-dimensional rule"),
    (r"[a-z].*", "a named rule"),
]


@dataclass(frozen=True)
class Rule:
    """The neighbour counts at which a dead cell is born and a live one survives."""

    birth: frozenset[int]
    survival: frozenset[int]
    neighbourhood: str = ""

    def __str__(self) -> str:
        birth, survival = ("".join(map(str, sorted(s))) for s in (self.birth, self.survival))
        return f"B{birth}/S{survival}{self.neighbourhood}"


LIFE = Rule(frozenset({3}), frozenset({2, 3}))


@cache
def parse_rule(text: str) -> Rule:
    """Read `B3/S23`, `b3s23`, `S23/B3`, `23/3`, `Life` or `LifeHistory`; refuse other families."""
    plain = "".join(text.lower().split()).removesuffix("history")
    plain = _NAMES.get(plain, plain)
    match = next(filter(None, (spelling.fullmatch(plain) for spelling in _SPELLINGS)), None)
    if not match:
        for pattern, family in _REFUSED:
            if re.fullmatch(pattern, plain) and not plain.isdigit():
                raise PipelineError(
                    f"{excerpt(text, 60)} is {family}; only two-state B/S rules such as B3/S23 run"
                )
        raise PipelineError(f"cannot read the rule {excerpt(text)}; write it like B3/S23")
    birth, survival = (frozenset(map(int, match[half] or "")) for half in ("birth", "survival"))
    neighbourhood = match["neighbourhood"].upper()
    if max(birth | survival, default=0) > (most := _NEIGHBOURS[neighbourhood]):
        raise PipelineError(f"the rule {excerpt(text)} counts more than a cell's {most} neighbours")
    return Rule(birth, survival, neighbourhood)


def keeps_history(text: str) -> bool:
    """Whether a file with this rule marks trails in further states, of which the odd ones live."""
    return text.partition(":")[0].strip().lower().endswith("history")
