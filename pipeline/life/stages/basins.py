"""`basins`: the graph of all boards of a small world."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from numbers import Integral
from typing import Any

from pipeline.base import defaults
from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.limits import Estimate
from pipeline.base.notebook import Displayed
from pipeline.base.text import PathLike
from pipeline.base.threads import cores
from pipeline.base.validation import parse_choice, parse_numbers
from pipeline.execution.execute import Plan, Settings, execute
from pipeline.life.basins.places import Place, place_of
from pipeline.life.basins.portrait import MOST_FREE_CELLS
from pipeline.life.basins.space import MOST_SPACE_CELLS, Space
from pipeline.life.boards.rules import Rule, parse_rule
from pipeline.life.boards.setup import Options, set_up
from pipeline.life.boards.worlds import Stuck, parse_size, parse_stuck, stuck_cells
from pipeline.life.formats.sources import Source, list_sources, read_sources
from pipeline.life.stages.basins_job import SMALLER, SpaceJob
from pipeline.life.tables.spaces import LIFE_EDGES, LIFE_SPACES, SPACES
from pipeline.registry import DataFolder
from pipeline.store.folder import Store

Size = str | tuple[int, int]
Board = int | Source


@dataclass(frozen=True)
class Mapped(Displayed):
    """`spaces` holds the rows of `life_spaces` that were asked for, new or not."""

    spaces: list[dict[str, Any]]
    boards: list[Place]  # For each space, those that were asked about.
    written: list[str]
    skipped: list[str]
    estimate: Estimate
    due: list[str]  # In a dry run these are not `written`.


@checked
def basins(
    size: Iterable[Size] | Size | int,
    *,
    topology: str | Iterable[str] = defaults.SPACE_TOPOLOGY,
    rule: str | Iterable[str] | None = None,
    stuck: Stuck = (),
    edges: bool = False,
    board: Board | Iterable[Board] = (),
    data: PathLike = defaults.DATA,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> Mapped:
    """Write `life_spaces`, `life_attractors` and `life_depths`. Stored spaces are skipped.

    Every combination of size, topology and rule is a space.

    Args:
        size: `"5x4"` or `(5, 4)`; `4` or `"2..5"` for squares; `"3..12x1"` for rows; or a list.
        topology: `"torus"`, `"box"`, or both.
        rule: One or several, as `simulate` takes them; by default B3/S23.
        stuck: Cells that live on every board: `"corners"`, `"X,Y"` or pairs of numbers.
        edges: Write `life_edges` too, which has every board's successor.
        board: Boards to find in each space: numbers, or patterns as `simulate` takes them.
        data: The folder of tables.
        jobs: Threads to use on each machine; by default all cores.
        scheduler: The address of a Dask scheduler to run on.
        force: Compute stored spaces again.
        dry_run: Only estimate.

    >>> found = pipeline.basins("4x4", board=7)
    >>> found.spaces[0]["attractors"], found.spaces[0]["gardens_of_eden"]
    (345, 47657)
    >>> found.boards[0].address, found.boards[0].period
    ('torus-4x4-b3s23:7', 2)
    """
    spaces = _requested(size, topology, rule, stuck)
    places = list(_places(spaces, board))
    store = DataFolder(data)
    store.prepare()
    asked = [_job(store, space, edges, force) for space in spaces]
    largest = max(asked, key=lambda job: job.estimate().memory_bytes).space
    advice = f"leave out {option('edges', True)}, or use a smaller world" if edges else SMALLER
    plan = Plan("basins", SPACES.tables, asked, f"the graph of {largest.name}", advice)
    executed = execute(plan, Settings(store, jobs, scheduler, force, dry_run))
    names, due = [space.name for space in spaces], [job.space.name for job in executed.due]
    skipped = [job.space.name for job in asked if job.space.name not in due]
    if dry_run:
        seconds = sum(job.seconds_by_trial() for job in asked if job.coordinates) / (
            jobs or cores()
        )
        estimate = replace(executed.estimate, seconds=seconds or None)
        return Mapped([], places, [], skipped, estimate, due)
    stored = store.snapshot(LIFE_SPACES, names=names)
    rows = [row for name in names for row in stored.file(LIFE_SPACES, name).records()]
    return Mapped(rows, places, due, skipped, executed.estimate, due)


def _job(store: Store, space: Space, edges: bool, force: bool) -> SpaceJob:
    has_portrait = not force and store.is_finished(LIFE_SPACES, space.name)
    # Stored edges go with a portrait that is replaced, so they are written again.
    restores_edges = not has_portrait and store.exists(LIFE_EDGES, space.name)
    return SpaceJob(space, edges or restores_edges, has_portrait)


def _requested(
    size: Iterable[Size] | Size | int,
    topology: str | Iterable[str],
    rule: str | Iterable[str] | None,
    stuck: Stuck,
) -> list[Space]:
    size = str(size) if isinstance(size, int) else size
    sizes = [sides for each in _several(size, "size") for sides in _sizes(each)]
    topologies = [
        parse_choice(each, "topology", ("torus", "box")) for each in _several(topology, "topology")
    ]
    rules = [_rule(each) for each in _several(defaults.RULE if rule is None else rule, "rule")]
    held, spaces = parse_stuck(stuck), []
    for each_topology, (width, height), each_rule in product(topologies, sizes, rules):
        plain = Space(each_topology, width, height, each_rule)
        space = replace(plain, stuck=plain.number(stuck_cells(held, plain.world)))
        if len(space.free_cells) > MOST_FREE_CELLS:
            raise PipelineError(
                f"{space.name} has 2^{len(space.free_cells)} boards, and the limit is "
                f"2^{MOST_FREE_CELLS}; use a smaller {option('size')}"
            )
        spaces.append(space)
    return list(dict.fromkeys(spaces))


def _several(given: Any, name: str) -> list[Any]:
    """`checked` leaves a tuple only where it is one value."""
    items = [given] if isinstance(given, str | tuple) else list(given)
    if not items:
        raise PipelineError(f"give at least one {option(name)}")
    return items


def _sizes(given: Size) -> list[tuple[int, int]]:
    if isinstance(given, str) and ".." in given:
        widths, _, height = given.lower().partition("x")
        sides = parse_numbers(widths, "size", range(1, MOST_SPACE_CELLS + 1), MOST_SPACE_CELLS)
        return [parse_size(f"{side}x{height or side}", "size") for side in sides]
    return [parse_size(given, "size")]


def _rule(given: str) -> Rule:
    if ":" in given:
        raise PipelineError(
            f"give the world with {option('size')} and {option('topology')}, and not in the rule "
            f"{excerpt(given)}"
        )
    return parse_rule(given)


def _places(spaces: list[Space], given: Any) -> Iterator[Place]:
    """A pattern lies where `simulate` would put it in the same world."""
    is_single = isinstance(given, int | str | os.PathLike) or getattr(given, "ndim", 1) != 1
    for item in [given] if is_single else given:
        if isinstance(item, Integral | str) and re.fullmatch(r"-?[0-9]{1,30}", str(item)):
            for space in spaces:
                space.require_board(int(item))
                yield place_of(space, int(item), str(item))
            continue
        for found in read_sources(list_sources([item])):
            if isinstance(found, PipelineError):
                raise found
            for space in spaces:
                options = Options(space.rule, space.world, stuck=("none",))
                points = set_up(found.pattern, options).cells.points().tolist()
                yield place_of(space, space.number(points) | space.stuck, found.source)
