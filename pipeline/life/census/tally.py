"""What many soups leave: a census in Catagolue's sense.

`settle_soup` is the general path, and defines every result. The arena gives the same for nearly
every soup, many times as fast.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from pipeline.life.boards.rules import LIFE, SLUG, Rule, rule_of_slug
from pipeline.life.boards.setup import Setup
from pipeline.life.boards.soups import CATAGOLUE_SYMMETRIES, catagolue_soup
from pipeline.life.census.fates import Fate, fate_of
from pipeline.life.census.group_kernels import FIRST_SEEDS
from pipeline.life.census.objects import Object
from pipeline.life.engines import AUTO
from pipeline.life.runs.running import run
from pipeline.life.runs.trajectory import Trajectory

LAST_STEP = 50_000  # Of one soup.
_MOST_LIVE = 10_000  # Of a soup without symmetry.

ROOT = r"\w{0,48}"
LONG_LIVED = "long-lived"
MOST_FINDS = {"growing": 1000, "open": 1000, LONG_LIVED: 10}


@dataclass(frozen=True)
class Soups:
    """Catagolue's soups of one root, numbered from 0."""

    rule: Rule
    symmetry: str
    root: str

    pattern: ClassVar = re.compile(
        rf"({SLUG})-([cd][1248](?:_[+x]?[124]?)?)-({ROOT})(?:-([0-9a-f]+))?", re.ASCII
    )

    @classmethod
    def named(cls, name: str) -> "Soups":
        match = cls.pattern.fullmatch(name)
        assert match
        rule, symmetry, root, capitals = match.groups("0")
        letters = (c.upper() if int(capitals, 16) >> i & 1 else c for i, c in enumerate(root))
        return cls(rule_of_slug(rule), symmetry.capitalize(), "".join(letters))

    @property
    def name(self) -> str:
        """The id of their census. Some file systems ignore case, so a number marks the capitals.

        >>> Soups.named("b36s23-d2_+1-k_abc-14").root
        'k_AbC'
        """
        capitals = sum(letter.isupper() << i for i, letter in enumerate(self.root))
        name = f"{self.rule.slug}-{self.symmetry}-{self.root}".lower()
        return f"{name}-{capitals:x}" if capitals else name

    @property
    def columns(self) -> dict[str, str]:
        return {"census": self.name}

    @property
    def max_live(self) -> int:
        """A soup is stopped once it has more cells. Each image of its first part gets a share."""
        return _MOST_LIVE << len(CATAGOLUE_SYMMETRIES[self.symmetry])

    def seed(self, soup: int) -> str:
        return f"{self.root}{soup}"

    def address(self, seed: str) -> str:
        """As `simulate`, `identify` and `export` take it."""
        return f"{self.symmetry}:{seed}" + ("" if self.rule == LIFE else f":{self.rule}")


class Find(NamedTuple):
    """A soup that is kept. `step` is when it settled, or else when it was stopped."""

    soup: int
    why: str
    step: int


class Settled(NamedTuple):
    fate: Fate
    find: Find
    has_exploded: bool


@dataclass
class Tally:
    """Of some soups. It does not depend on the order in which they are added."""

    fates: Counter[str] = field(default_factory=Counter)
    counts: Counter[Object] = field(default_factory=Counter)
    first_soups: dict[Object, list[int]] = field(default_factory=dict)
    finds: list[Find] = field(default_factory=list)

    def count(self, found: Object, count: int, soups: Iterable[int]) -> None:
        self.counts[found] += count
        self.first_soups[found] = sorted({*self.first_soups.get(found, ()), *soups})[:FIRST_SEEDS]

    def keep(self, finds: list[Find]) -> None:
        """The longest-lived, and the first of the others."""
        ranked = sorted(self.finds + finds, key=lambda f: (-f.step * (f.why == LONG_LIVED), f.soup))
        self.finds = [
            find
            for why, most in MOST_FINDS.items()
            for find in [f for f in ranked if f.why == why][:most]
        ]

    def note(self, soup: Settled) -> None:
        self.fates[soup.fate.name] += 1
        for found, count in (soup.fate.census.objects or {}).items():
            self.count(found, count, [soup.find.soup])
        self.keep([soup.find])

    def add(self, other: "Tally") -> None:
        self.fates += other.fates
        for found, count in other.counts.items():
            self.count(found, count, other.first_soups[found])
        self.keep(other.finds)

    @property
    def age_to_beat(self) -> int:
        """No soup that settles before this step is among the longest-lived."""
        steps = [find.step for find in self.finds if find.why == LONG_LIVED]
        return steps[-1] if len(steps) == MOST_FINDS[LONG_LIVED] else 0


def settle_soup(soups: Soups, soup: int, engine: str = AUTO) -> Settled:
    """What `simulate` and `analyze` make of it."""
    setup = Setup(catagolue_soup(soups.symmetry, soups.seed(soup)).cells, soups.rule)
    history = run(
        setup, LAST_STEP, until_settled=True, label=None, engine=engine, max_live=soups.max_live
    )
    summary = history.summary()
    trajectory = Trajectory(setup, ending=history.ending, earlier=history)
    fate = fate_of(trajectory, history.steps, summary, is_soup=True)
    if fate.name in MOST_FINDS:
        return Settled(fate, Find(soup, fate.name, history.steps), history.final > soups.max_live)
    return Settled(fate, Find(soup, LONG_LIVED, summary.settled_step or 0), False)
