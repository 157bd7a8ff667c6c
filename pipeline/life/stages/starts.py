"""From patterns, soups or a stored run to the starts that a `simulate` command asks for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.base.progress import stop_if_cancelled
from pipeline.life.boards.bitmap import EMPTY
from pipeline.life.boards.pattern import Pattern
from pipeline.life.boards.setup import Options, Setup, set_up
from pipeline.life.boards.soups import soup
from pipeline.life.formats.sources import Listed, read_sources
from pipeline.life.stages.sweeps import MOST_RUNS, Soups
from pipeline.life.tables.runs import LIFE_SOURCES
from pipeline.life.tables.stored import StoredRun
from pipeline.store.schema import Record

_HOPELESS = 100  # If so many soups in a row fail from the first on, the options are at fault.


@dataclass(frozen=True)
class Start:
    """A setup, the stem of its run's id, and the columns of `life_sources` that say where from."""

    setup: Setup
    stem: str
    source: str | None = None
    seed: int | None = None
    density: float | None = None
    soup_width: int | None = None
    soup_height: int | None = None
    symmetry: str | None = None

    def source_row(self, run: str) -> Record:
        return {"run": run} | {name: getattr(self, name) for name in LIFE_SOURCES.key_names[1:]}

    @property
    def label(self) -> str:
        """For a message."""
        if self.seed is None:
            return f"{self.source} under {self.setup.rule}"
        return _soup_label(self.seed, self.density, self.symmetry, self.setup.rule)


@dataclass(frozen=True)
class Starts:
    """They may be too many to list, so what is known of them beforehand comes with them."""

    each: Iterable[Start]
    populations: Counter[int]  # How many start with so many cells; for soups, as is expected.

    @classmethod
    def of(cls, starts: list[Start]) -> "Starts":
        return cls(starts, Counter(start.setup.cells.population for start in starts))

    @property
    def count(self) -> int:
        return self.populations.total()


def from_patterns(listed: list[Listed], sweep: list[Options], errors: list[str]) -> Starts:
    """Each pattern under each of the options. What cannot be run is added to `errors`."""
    starts: list[Start] = []
    for found in read_sources(listed):
        if isinstance(found, PipelineError):
            errors.append(str(found))
            continue
        _require_few(len(starts) + len(sweep))
        faults = []
        for options in sweep:
            stop_if_cancelled()
            try:
                starts.append(Start(set_up(found.pattern, options), found.stem, found.source))
            except PipelineError as error:
                faults.append(str(error))
        errors += dict.fromkeys(faults)
    return Starts.of(starts)


def from_soups(soups: Soups, sweep: list[Options], errors: list[str]) -> Starts:
    """Soups are made as they are needed. Those that cannot be run are then added to `errors`."""
    _require_few(len(soups) * len(sweep))
    sweep = _usable(soups, sweep, errors)
    each_density = len(soups) * len(sweep) // len(soups.densities)
    populations = Counter[int]()
    for density in soups.densities:
        populations[round(density * soups.width * soups.height)] += each_density
    made = _soup_starts(soups, sweep, errors)
    first = next(made)  # So that a size that is refused is refused before any work.
    return Starts(chain([first], made), populations)


def from_stored(stored: StoredRun) -> Starts:
    """The start of a stored run."""
    row = stored.row
    sources = [each for each in stored.batch.file(LIFE_SOURCES).records() if each["run"] == row.run]
    own = row.source, row.seed, row.density
    source = min(sources, key=lambda each: (each["source"], each["seed"], each["density"]) != own)
    stem = source.pop("run").rpartition("-")[0]
    return Starts.of([Start(stored.setup(), stem, **source)])


def _usable(soups: Soups, sweep: list[Options], errors: list[str]) -> list[Options]:
    """Without the options under which no soup of this size could run, not even an empty one."""
    size = soups.width, soups.height
    seeds = f"seed {soups.seeds[0]}" if len(soups.seeds) == 1 else "every seed"
    usable, faults = [], []
    for options in sweep:
        try:
            set_up(Pattern(f"the {size[0]}x{size[1]} soup with {seeds}", EMPTY, size=size), options)
            usable.append(options)
        except PipelineError as error:
            faults.append(error)
    if not usable:
        raise faults[0]
    errors += map(str, faults)
    return usable


def _soup_starts(soups: Soups, sweep: list[Options], errors: list[str]) -> Iterator[Start]:
    """Raises the first fault, if there are only faults."""
    width, height = soups.width, soups.height
    faults: list[str] | None = []  # Until a soup succeeds.
    for symmetry, density, seed in soups:
        pattern = soup(width, height, seed, density, symmetry)
        for options in sweep:
            try:
                setup = set_up(pattern, options)
            except PipelineError as error:
                cause = str(error).removeprefix(f"{pattern.name}: ")
                errors.append(f"{_soup_label(seed, density, symmetry, options.rule)}: {cause}")
                stop_if_cancelled()
                if faults is not None:
                    faults.append(errors[-1])
            else:
                faults = None
                yield Start(setup, "soup", None, seed, density, width, height, symmetry)
        if faults and len(faults) >= _HOPELESS * len(sweep):
            break
    if faults:
        raise PipelineError(faults[0])


def _soup_label(seed: int, density: float | None, symmetry: str | None, rule: object) -> str:
    details = [f"density {density}", symmetry if symmetry != "C1" else None, rule]
    return f"the soup with seed {seed} ({', '.join(str(each) for each in details if each)})"


def _require_few(runs: int) -> None:
    if runs > MOST_RUNS:
        raise PipelineError(
            f"these options make {runs:,} runs, and the limit is {MOST_RUNS:,}; give fewer "
            f"{option('seeds')} or rules to each command"
        )
