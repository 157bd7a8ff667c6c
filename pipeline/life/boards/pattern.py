"""What a pattern file holds."""

from dataclasses import dataclass

from pipeline.base import defaults
from pipeline.life.boards.bitmap import Box
from pipeline.life.boards.cells import LiveCells


@dataclass(frozen=True, eq=False)
class Pattern:
    name: str  # For messages.
    cells: LiveCells
    rule: str = defaults.RULE  # As written, perhaps with a bounded grid. An option may override it.
    rule_line: int | None = None
    size: tuple[int, int] = (0, 0)  # As declared; the cells may well disagree.
    anchored: bool = False  # The file gave a position, in Golly's coordinates.
    boxed: bool = False  # A grid, which runs in a box of its size.
    stuck: str = ""  # As the option takes them, in the coordinates of the file's own world.
    caption_rule: str | None = None  # Named only by the text above it, which may mean another.

    @property
    def frame(self) -> Box:
        """The rectangle of the pattern: as declared, if its cells keep to that."""
        left, top, width, height = self.cells.bounds
        if self.anchored:
            return self.cells.bounds
        if left + width <= self.size[0] and top + height <= self.size[1]:
            return Box(0, 0, *self.size)
        return Box(0, 0, left + width, top + height)
