"""The tables of Life runs."""

import re
from dataclasses import dataclass, replace
from typing import ClassVar

from pipeline.store.schema import Record, Table, added, large, optional, real, small, text

_RUN = text("run", "The run's id: a slug of the file's stem, or `soup`, and 12 hex digits.")
_STEP = large("step", "Generation; 0 is the start, with stuck cells already lit.")
_SOURCE = optional(text("source", "The file's name; null for a soup."))
_SEED = optional(large("seed", "A soup's seed."))
_DENSITY = optional(real("density", "A soup's chance that a cell starts alive."))


@dataclass(frozen=True)
class BatchKey:
    """Runs are stored in batches, each named after the runs in it."""

    name: str

    pattern: ClassVar = re.compile(r"batch-[0-9a-f]{16}")

    @classmethod
    def named(cls, name: str) -> "BatchKey":
        return cls(name)

    @property
    def columns(self) -> Record:
        return {}


LIFE_RUNS = Table(
    "life_runs",
    "A row for each run: how it was set up and how it ends.",
    (_RUN,),
    (
        _SOURCE,
        text("rule", "The rule in canonical form, as in `B3/S23`."),
        text(
            "topology",
            "`box`, `torus`, `plane`, or Golly's spelling of another grid, as in `K40*,20`.",
        ),
        optional(large("width", "Width of the world; null where it is infinite.")),
        optional(large("height", "Height of the world; null where it is infinite.")),
        optional(text("stuck", "Cells held on: `corners`, or `X,Y` pairs with blanks between.")),
        large("steps", "Number of steps that were run."),
        _SEED,
        _DENSITY,
        text("cells", "The steps kept in `life_cells`: `all`, `last`, `none` or `every:K`."),
        text("outcome", "`extinct`, `still`, `oscillating`, `moving` or `unresolved`."),
        optional(large("cycle_start", "The first step whose whole board recurs.")),
        optional(large("period", "After how many steps it recurs.")),
        optional(large("dx", "How far right it has moved by then.")),
        optional(large("dy", "How far down it has moved by then.")),
        added(
            2,
            text("counts", "The steps in `life_steps`: `all`, `log`, `last` or `every:K`."),
            fill="all",
        ),
        added(
            2,
            optional(
                large("border_step", "In a box, the first step with a live cell on its edge.")
            ),
        ),
        added(
            4,
            optional(text("definition", "The text of the rule's file, unless `rule` says it all.")),
        ),
    ),
    named_by=BatchKey,
)


def _sources_of(runs: list[Record]) -> list[Record]:
    """Format 1 kept one source for each run, and not the size of a soup."""
    return [
        {name: run[name] for name in ("run", "source", "seed", "density")}
        | {"soup_width": None, "soup_height": None}
        | {"symmetry": None if run["seed"] is None else "C1"}
        for run in runs
    ]


def _no_rows(_: list[Record]) -> list[Record]:
    return []


LIFE_SOURCES = Table(
    "life_sources",
    "A row for each file or soup that was asked for. Several may share a run.",
    (
        _RUN,
        _SOURCE,
        _SEED,
        _DENSITY,
        optional(large("soup_width", "A soup's width; null if format 1 stored it.")),
        optional(large("soup_height", "A soup's height; null if format 1 stored it.")),
        optional(text("symmetry", "A soup's symmetry; `C1` is none.")),
    ),
    owner=LIFE_RUNS,
    since=2,
    backfill=_sources_of,
)

LIFE_STEPS = Table(
    "life_steps",
    "Counts for the steps that a run's `counts` names. Births and deaths need `all`.",
    (_RUN, _STEP),
    (
        large("live", "Live cells: those that are not in state 0."),
        optional(large("births", "Cells that came alive in this step; null at step 0.")),
        optional(large("deaths", "Cells that died in this step; null at step 0.")),
    ),
    owner=LIFE_RUNS,
)

LIFE_CELLS = Table(
    "life_cells",
    "A row for each live cell of each kept step. Step 0 is always kept.",
    (
        _RUN,
        _STEP,
        large("y", "Row, counted downwards."),
        large("x", "Column, counted rightwards."),
    ),
    (added(4, small("state", "The cell's state, from 1."), fill=1),),
    owner=LIFE_RUNS,
)

LIFE_STATE_COUNTS = Table(
    "life_state_counts",
    "For runs of more than two states, each row of `life_steps` by state.",
    (_RUN, _STEP, small("state", "Every state of the rule but 0.")),
    (large("cells", "How many cells are in it."),),
    owner=LIFE_RUNS,
    since=4,
    backfill=_no_rows,
)

LIFE_MACROCELLS = Table(
    "life_macrocells",
    "A row for each kept step with too many live cells for `life_cells`: over 200 million.",
    (_RUN, _STEP),
    (text("macrocell", "The board in Golly's macrocell format."),),
    owner=LIFE_RUNS,
    since=2,
    backfill=_no_rows,
)

_PEAK = optional(large("peak", "The highest live count; null if the run jumped over it."))
_PEAK_STEP = optional(large("peak_step", "The first step with that count."))
_SETTLED_STEP = optional(
    large("settled_step", "The first step from which the live count stays periodic.")
)
_GAIN = optional(large("gain", "If the count ends by growing steadily, its gain in one period."))
_GAIN_PERIOD = optional(large("gain_period", "The steps in that period."))

LIFE_MILESTONES = Table(
    "life_milestones",
    "What the live counts showed, for each run whose `counts` is not `all`.",
    (_RUN,),
    (
        _PEAK,
        _PEAK_STEP,
        _SETTLED_STEP,
        _GAIN,
        _GAIN_PERIOD,
    ),
    owner=LIFE_RUNS,
    since=2,
    backfill=_no_rows,
)

LIFE_SUMMARY = Table(
    "life_summary",
    "A row for each run, from its stored counts and last board.",
    (_RUN,),
    (
        large("initial", "Live cells at step 0."),
        large("final", "Live cells at the last step."),
        replace(_PEAK, nullable_since=2),
        replace(_PEAK_STEP, nullable_since=2),
        optional(large("extinct_step", "The first step from which no cell lives.")),
        _SETTLED_STEP,
        *(
            added(2, optional(column))
            for column in (
                text("fate", "`extinct`, `settled`, `growing` or `open`; null without a census."),
                large("objects", "How many objects a run that has settled or died out leaves."),
                real(
                    "heat", "If the board recurs, the mean number of cells that change in a step."
                ),
                real(
                    "volatility", "If it recurs in place, the share of its cells that ever change."
                ),
            )
        ),
        added(3, _GAIN),
        added(3, _GAIN_PERIOD),
    ),
    owner=LIFE_RUNS,
    derived=True,
    on_request=("fate",),
)

LIFE_OBJECTS = Table(
    "life_objects",
    "A row for each sort of object that a settled run leaves.",
    (_RUN, text("apgcode", "The object's code, as in Catagolue: `xs4_33` is the block.")),
    (
        text("kind", "`still`, `oscillator` or `ship`."),
        optional(text("name", "Null unless the object is well known.")),
        large("period", "After how many steps it recurs."),
        optional(large("cells", "Its least population; null for an oversized oscillator or ship.")),
        large("count", "How many there are."),
    ),
    owner=LIFE_SUMMARY,
    since=2,
    backfill=_no_rows,
)

LIFE_MEASURES = Table(
    "life_measures",
    "From `analyze --per-step`, a row for each of a run's rows in `life_steps`. A board of over 20 "
    "million cells has only its rectangle.",
    (_RUN, _STEP),
    (
        optional(large("left", "The least x of a live cell; null if none lives.")),
        optional(large("top", "The least y of a live cell; null if none lives.")),
        large("width", "Of the smallest rectangle around the live cells. It crosses no seam."),
        large("height", "Of that rectangle."),
        optional(real("centre_x", "The mean x of the live cells.")),
        optional(real("centre_y", "Their mean y.")),
        optional(
            real(
                "entropy",
                "In bits, of the 2×2 blocks that tile the world from its top left: from 0 to 4, "
                "or to 2 in a world of one row. "
                "Along an infinite side they tile that rectangle. Cells past an edge are dead.",
            )
        ),
        optional(
            real(
                "activity",
                "Of the cells that live now or two steps on, the share that do not at both times.",
            )
        ),
        added(
            4,
            optional(
                large(
                    "damage",
                    "How many cells differ from a twin run that starts with the middle cell "
                    "flipped; null once the twin is given up.",
                )
            ),
        ),
    ),
    owner=LIFE_RUNS,
    derived=True,
    since=3,
    on_request=("damage",),
)

# Each comes after its owner.
SIMULATED = (
    LIFE_RUNS,
    LIFE_SOURCES,
    LIFE_STEPS,
    LIFE_CELLS,
    LIFE_MACROCELLS,
    LIFE_MILESTONES,
    LIFE_STATE_COUNTS,
)
ANALYZED = (LIFE_SUMMARY, LIFE_OBJECTS, LIFE_MEASURES)
RUN_TABLES = SIMULATED + ANALYZED
