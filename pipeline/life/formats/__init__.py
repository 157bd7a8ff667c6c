"""Pattern files, told apart by content. A format is a module with `recognises` and `parse`."""

from pipeline.base.errors import fault
from pipeline.base.text import PathLike, display_name, read_text
from pipeline.life.formats import grid, life105, life106, macrocell, plaintext, rle
from pipeline.life.pattern import Pattern

MOST_BYTES = 256_000_000

# The first to recognise a text reads it. Formats with a telling header come first.
FORMATS = (macrocell, life106, life105, rle, plaintext, grid)


def read_pattern(path: PathLike) -> Pattern:
    """Read a pattern file, gzipped or not, or standard input for `-`."""
    return parse_pattern(read_text(path, MOST_BYTES), display_name(path))


def parse_pattern(text: str, name: str = "pattern") -> Pattern:
    """Read a pattern from text with `\\n` line ends; `name` is for messages."""
    text = text.replace("\xa0", " ")
    if not text.strip():
        raise fault(name, None, "the file is empty")
    for module in FORMATS:
        if module.recognises(text):
            pattern: Pattern = module.parse(text, name)
            return pattern
    raise fault(
        name,
        text[: len(text) - len(text.lstrip())].count("\n") + 1,
        "this is not a grid, RLE, .cells, Life 1.05, Life 1.06 or macrocell file",
    )
