"""`identify`: what each pattern is. No data folder is used."""

from dataclasses import dataclass

from pipeline.base import progress
from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError, Refusal
from pipeline.base.notebook import Displayed
from pipeline.base.threads import Pool, check_jobs, limit_cores
from pipeline.base.validation import require_within
from pipeline.life.ash.proof import EFFORTS
from pipeline.life.boards.setup import Options
from pipeline.life.boards.worlds import Stuck
from pipeline.life.census.identity import identity_of, record_of
from pipeline.life.formats import parse_reading
from pipeline.life.formats.sources import FileReading, Log, Sources, list_sources
from pipeline.life.stages.starts import Start, from_patterns
from pipeline.store.schema import Record


@dataclass(frozen=True)
class Identified(Displayed):
    """`patterns` has a record for each, in the order given; docs/patterns.md lists its fields.

    `errors` has a message and `refused` a record for each file that could not be used, and
    `readings` a record for the others.
    """

    patterns: list[Record]
    errors: list[str]
    refused: list[Refusal]
    readings: list[FileReading]


@checked
def identify(
    paths: Sources,
    *,
    rule: str | None = None,
    topology: str | None = None,
    size: str | tuple[int, int] | None = None,
    stuck: Stuck = (),
    effort: int = 1,
    format: str | None = None,
    live: str | None = None,
    dead: str | None = None,
    jobs: int | None = None,
) -> Identified:
    """Say of each pattern whether it is a still life, oscillator, ship, gun, puffer or rake.

    Args:
        paths: Files, folders, apgcodes, soups, text or arrays, as `simulate` takes them.
        rule: As in `"B36/S23"`; by default the file's, or Conway's.
        topology: `"box"`, `"torus"` or `"plane"`. By default the world that the file names, and
            otherwise the plane, also for grids and arrays.
        size: The width and height of the box or torus. By default the pattern's.
        stuck: Cells to hold on: `"corners"`, `"none"`, or (x, y) pairs. By default the file's.
        effort: Multiplies every limit on the steps, cells and periods that are looked at.
        format: The files' format, such as `"coordinates"`. By default that is detected.
        live: The symbol of a grid's live cells; for pictures, `"dark"` or `"light"`.
        dead: The symbol of a grid's dead cells, or `"blank"`.
        jobs: Threads to use; by default all cores.

    >>> [glider] = pipeline.identify("bo$2bo$3o!").patterns
    >>> glider["kind"], glider["speed"], glider["apgcode"], glider["max_rule"]
    ('ship', 'c/4 diagonal', 'xq4_153', 'B3678/S0235678')
    """
    require_within(effort, "effort", EFFORTS)
    check_jobs(jobs)
    options, log = Options.parse(rule, topology, size, stuck), Log()
    if not (listed := list_sources(paths)):
        raise PipelineError(f"give at least one pattern in {option('paths')}")
    told = parse_reading(format, live, dead)
    starts = from_patterns(listed, told, [options], log, boxes_grids=False)
    patterns = []
    with limit_cores(jobs), Pool() as pool, progress.task("identify", starts.count) as task:
        for found in pool.map(lambda start: _attempt(start, effort), starts.each):
            if isinstance(found, Refusal):
                log.refused.append(found)
            else:
                patterns.append(found)
            task.advance()
    return Identified(patterns, [each.message for each in log.refused], log.refused, log.readings)


def _attempt(start: Start, effort: int) -> Record | Refusal:
    try:
        return {"source": start.source} | record_of(start.setup, identity_of(start.setup, effort))
    except PipelineError as error:
        return Refusal(str(start.source), "too-large", f"{start.label}: {error}")
