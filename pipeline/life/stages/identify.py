"""`identify`: what each pattern is. No data folder is used."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.base import progress
from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, Refusal
from pipeline.base.options import takes
from pipeline.base.results import Displayed
from pipeline.base.threads import Pool, check_jobs, limit_cores
from pipeline.base.validation import require_within
from pipeline.life.ash.proof import EFFORTS
from pipeline.life.boards.growth import advising
from pipeline.life.boards.worlds import PLANE
from pipeline.life.fates.identity import identity_of, record_of
from pipeline.life.formats.sources import FileReading, SourceLog
from pipeline.life.options import IdentifyOptions
from pipeline.life.report.descriptions import describe_pattern, describe_world
from pipeline.life.stages.starts import Start, from_options, with_two_states
from pipeline.store.schema import Record

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class IdentifyResult(Displayed):
    """`patterns` has a record for each, in the order given. docs/reference/patterns.md lists
    its fields.

    `errors` has a message and `refused` a record for each file that could not be used, and
    `readings` a record for the others.
    """

    patterns: list[Record]
    errors: list[str]
    refused: list[Refusal]
    readings: list[FileReading]

    def frame(self) -> "pl.DataFrame":
        """A row for each pattern, without the lists of records in it."""
        import polars as pl  # Late, for it is slow to load.

        nested = ("objects", "emitted", "rule_ranges")
        rows = [{key: row[key] for key in row if key not in nested} for row in self.patterns]
        types = {"emits": pl.List(pl.String)} if rows else None
        return pl.DataFrame(rows, schema_overrides=types, infer_schema_length=None)


@takes(IdentifyOptions)
def identify(options: IdentifyOptions) -> IdentifyResult:
    """Say of each pattern whether it is a still life, oscillator, ship, gun, puffer or the like.

    >>> [glider] = pipeline.identify("bo$2bo$3o!").patterns
    >>> glider["kind"], glider["speed"], glider["apgcode"], glider["max_rule"]
    ('ship', 'c/4 diagonal', 'xq4_153', 'B3678/S0235678')
    """
    require_within(options.effort, "effort", EFFORTS)
    check_jobs(options.jobs)
    log = SourceLog()
    starts = from_options(options.paths, options, log, boxes_grids=False)
    starts = with_two_states(starts, log)
    patterns = []
    with limit_cores(options.jobs), Pool() as pool, progress.task("identify", len(starts)) as task:
        for found in pool.map(lambda start: _attempt(start, options.effort), starts):
            if isinstance(found, Refusal):
                log.refused.append(found)
            else:
                patterns.append(found)
            task.advance()
    return IdentifyResult(
        patterns, [each.message for each in log.refused], log.refused, log.readings
    )


def _attempt(start: Start, effort: int) -> Record | Refusal:
    advice = f"bound it with {option('size')}"
    if effort > 1:
        advice = f"give a smaller {option('effort')}"
    try:
        with advising(advice):
            record = record_of(start.setup, identity_of(start.setup, effort), effort)
    except PipelineError as error:
        return Refusal(str(start.source), "too-large", f"{start.label}: {error}")
    world = start.setup.world
    where = describe_world(record | {"width": world.width, "height": world.height})
    description = describe_pattern(record) + ("" if world == PLANE else f" ({where})")
    return {"source": start.source} | record | {"description": description}
