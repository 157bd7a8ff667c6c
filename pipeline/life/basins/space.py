"""A *space* is all the boards of one small world under one rule, with some cells stuck on.

A board's *number* has bit `y * width + x` set for each live cell.
"""

import base64
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from pipeline.base.errors import PipelineError, excerpt
from pipeline.life.boards.rules import LIFE, Rule, parse_rule
from pipeline.life.boards.worlds import TOPOLOGIES, World, stuck_text

MOST_SPACE_CELLS = 63  # So that a board's number is a signed 64-bit integer.
_NAME = re.compile(
    r"(torus|box)-([1-9]\d?)x([1-9]\d?)(?:-(corners)|-stuck(\d{1,19}))?"
    r"-(b[0-8a-z-]{1,140}|map(?:[0-9a-f]{2}){4,64})",
    re.ASCII,
)


@dataclass(frozen=True)
class Space:
    topology: str  # torus or box
    width: int
    height: int
    rule: Rule = LIFE
    stuck: int = 0  # The number of the board on which only the stuck cells live.

    pattern: ClassVar = _NAME

    def __post_init__(self) -> None:
        if self.cells > MOST_SPACE_CELLS:
            raise PipelineError(
                f"a world of {self.width}x{self.height} has {self.cells:,} cells, and boards have "
                f"numbers only up to {MOST_SPACE_CELLS} cells"
            )

    @classmethod
    def named(cls, name: str) -> "Space":
        """The space that has this `name`.

        >>> Space.named("box-4x3-corners-b36s23").states
        256
        """
        if match := _NAME.fullmatch(name):
            topology, width, height, corners, stuck, rule = match.groups()
            plain = cls(topology, int(width), int(height))
            mask = plain.corners if corners else int(stuck or 0)
            with suppress(PipelineError):
                space = cls(topology, plain.width, plain.height, _rule_from_slug(rule), mask)
                if space.name == name and not mask >> space.cells:
                    return space
        raise PipelineError(f"{excerpt(name, 60)} is not the id of a space, as torus-4x4-b3s23 is")

    @property
    def name(self) -> str:
        """Its id, which says all that there is to it, and is safe as the name of a file."""
        stuck = "-corners" if self.stuck == self.corners else f"-stuck{self.stuck}"
        world = f"{self.topology}-{self.width}x{self.height}"
        return f"{world}{stuck if self.stuck else ''}-{_slug(self.rule)}"

    @property
    def columns(self) -> dict[str, str]:
        return {"space": self.name}

    @property
    def world(self) -> World:
        return World(TOPOLOGIES[self.topology], self.width, self.height)

    @property
    def cells(self) -> int:
        return self.width * self.height

    @property
    def free_cells(self) -> list[int]:
        """The bits of the cells that are not stuck."""
        return [cell for cell in range(self.cells) if not self.stuck >> cell & 1]

    @property
    def states(self) -> int:
        """How many boards there are. The stuck cells live on each of them."""
        return 1 << len(self.free_cells)

    @property
    def corners(self) -> int:
        return self.number((x, y) for x in (0, self.width - 1) for y in (0, self.height - 1))

    @property
    def stuck_text(self) -> str | None:
        """As the option takes them."""
        return stuck_text(tuple(sorted(self.points(self.stuck))), self.world)

    def number(self, points: Iterable[Iterable[int]]) -> int:
        """The board on which these (x, y) live."""
        return sum({1 << (y * self.width + x) for x, y in points})

    def points(self, board: int) -> list[tuple[int, int]]:
        """The (x, y) that live on a board."""
        live = (cell for cell in range(self.cells) if board >> cell & 1)
        return [(cell % self.width, cell // self.width) for cell in live]

    def require_board(self, board: int) -> None:
        if not 0 <= board < 1 << self.cells:
            last = (1 << self.cells) - 1
            raise PipelineError(f"{self.name} has no board {board}; its last is {last}")
        if board & self.stuck != self.stuck:
            raise PipelineError(
                f"{self.name} has no board {board}, which lacks stuck cells; "
                f"with them it is {board | self.stuck}"
            )


def _slug(rule: Rule) -> str:
    """Base64 would not do: it has slashes, and some file systems ignore case."""
    if rule.name.startswith("MAP"):
        return "map" + base64.b64decode(rule.name[3:] + "==").hex()
    return rule.name.lower().replace("/", "")


def _rule_from_slug(slug: str) -> Rule:
    if slug.startswith("map"):
        return parse_rule("MAP" + base64.b64encode(bytes.fromhex(slug[3:])).decode())
    return parse_rule(slug)
