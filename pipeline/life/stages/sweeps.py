"""The rules, densities, symmetries and seeds of one command, of which every combination is run."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, islice, product

from pipeline.base import defaults
from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt, fault
from pipeline.base.text import PathLike, display_name, read_text
from pipeline.base.validation import Numbers, parse_numbers
from pipeline.life.boards.rules import parse_rule
from pipeline.life.boards.setup import Options
from pipeline.life.boards.soups import parse_symmetry
from pipeline.life.boards.worlds import Stuck, parse_size

MOST_SEEDS = 1_000_000
MOST_DENSITIES = 10_000
MOST_RUNS = 10_000_000

Densities = float | str | Iterable[float | str]
Texts = str | Iterable[str]

_MOST_RULE_FILE_BYTES = 20_000_000
_DECIMAL = r"[-+]?(?:\d{1,30}(?:\.(?!\.)\d{0,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,3})?"
_DENSITIES = re.compile(rf"({_DECIMAL})(?:\s*\.\.\s*({_DECIMAL})\s*:\s*({_DECIMAL}))?", re.ASCII)


@dataclass(frozen=True)
class Soups:
    width: int
    height: int
    seeds: list[int]
    densities: list[float]
    symmetries: list[str]

    @classmethod
    def parse(
        cls,
        size: str | tuple[int, int],
        seeds: Numbers | None,
        density: Densities | None,
        symmetry: Texts | None,
    ) -> "Soups":
        width, height = parse_size(size, "soup")
        seeds = defaults.SEEDS if seeds is None else seeds
        numbers = parse_numbers(seeds, "seeds", range(1 << 63), MOST_SEEDS)
        words = (
            word for text in _listed(symmetry) or [defaults.SYMMETRY] for word in text.split(",")
        )
        symmetries = [*dict.fromkeys(parse_symmetry(word, width, height) for word in words)]
        densities = parse_densities(defaults.DENSITY if density is None else density)
        return cls(width, height, numbers, densities, symmetries)

    def __len__(self) -> int:
        return len(self.symmetries) * len(self.densities) * len(self.seeds)

    def __iter__(self) -> Iterator[tuple[str, float, int]]:
        return product(self.symmetries, self.densities, self.seeds)


def parse_densities(given: Densities) -> list[float]:
    """The distinct densities in ascending order.

    A range is stepped in decimal, so that each member is the very number that could be typed.

    >>> parse_densities("0.1..0.5:0.2,0.35")
    [0.1, 0.3, 0.35, 0.5]
    """
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    spelled = (_densities_in(item) if isinstance(item, str) else [item] for item in items)
    densities = [float(each) for each in islice(chain.from_iterable(spelled), MOST_DENSITIES + 1)]
    for density in densities:
        if not 0 <= density <= 1:
            raise PipelineError(f"{option('density')} must be from 0 to 1, not {density}")
    if not 1 <= len(densities) <= MOST_DENSITIES:
        raise PipelineError(f"{option('density')} takes from 1 to {MOST_DENSITIES:,} values")
    return sorted({abs(density) for density in densities})  # -0.0 would be stored as such.


def options_by_rule(
    rule: Texts | None,
    rules: PathLike | None,
    topology: str | None,
    size: str | tuple[int, int] | None,
    stuck: Stuck,
    errors: list[str],
) -> list[Options]:
    """The options under each distinct rule. A bad line of the file is added to `errors`."""
    plain = Options.parse(None, topology, size, stuck)

    def under(text: str) -> Options:
        return replace(Options.parse(text, topology, size), stuck=plain.stuck)

    found = [under(text) for text in _listed(rule)]
    if rules is None:
        return [*dict.fromkeys(found)] or [plain]
    faults = []
    for number, text in _rule_lines(rules):
        try:
            found.append(under(text))
        except PipelineError as error:
            faults.append(fault(display_name(rules), number, str(error)))
    if not found:
        raise faults[0] if faults else fault(display_name(rules), None, "it lists no rule")
    errors += map(str, faults)
    return [*dict.fromkeys(found)]


def _rule_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """A rule a line, perhaps as a spreadsheet saves one column. `#` starts a comment."""
    try:
        lines = read_text(path, _MOST_RULE_FILE_BYTES).split("\n")
    except PipelineError as error:
        if not _is_rule(display_name(path)):
            raise
        raise PipelineError(f"{error}; a rule itself goes with {option('rule')}") from None
    texts = (line.partition("#")[0].strip().rstrip(",;").strip('"') for line in lines)
    filled = [(number, text) for number, text in enumerate(texts, 1) if text]
    has_header = bool(filled) and filled[0][1].lower() in ("rule", "rules")
    return iter(filled[1:] if has_header else filled)


def _is_rule(text: str) -> bool:
    try:
        parse_rule(text.partition(":")[0])
    except PipelineError:
        return False
    return True


def _densities_in(text: str) -> Iterator[float]:
    for part in text.split(","):
        if not (match := _DENSITIES.fullmatch(part.strip())):
            raise PipelineError(
                f"{option('density')}: cannot read {excerpt(part)}; write 0.3, 0.1,0.3 or "
                "0.1..0.9:0.2"
            )
        first, last, stride = map(Decimal, (match[1], match[2] or match[1], match[3] or "1"))
        if last < first or stride <= 0:
            raise PipelineError(
                f"{option('density')}: {excerpt(part)} must rise, by a step above 0"
            )
        count = min(int((last - first) / stride) + 1, MOST_DENSITIES + 1)
        yield from (float(first + index * stride) for index in range(count))


def _listed(given: Texts | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())
