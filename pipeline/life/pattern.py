"""What a pattern file holds."""

from dataclasses import dataclass

from pipeline.life.cells import Cells, bounds


@dataclass(frozen=True, eq=False)
class Pattern:
    name: str  # For messages.
    cells: Cells
    rule: str = "B3/S23"  # As written, perhaps with a bounded grid. An option may yet override it.
    rule_line: int | None = None
    size: tuple[int, int] = (0, 0)  # As declared; the cells may well disagree.
    anchored: bool = False  # The file gave a position, in Golly's coordinates.
    boxed: bool = False  # A grid, which runs in a box of its size.

    @property
    def frame(self) -> tuple[int, int, int, int]:
        """Left, top, width and height of the pattern: as declared, if its cells keep to that."""
        left, top, width, height = bounds(self.cells)
        if self.anchored:
            return left, top, width, height
        if left + width <= self.size[0] and top + height <= self.size[1]:
            return 0, 0, *self.size
        return 0, 0, left + width, top + height
