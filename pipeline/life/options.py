"""The options of the commands about the Game of Life."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY
from typing import Annotated, Any, Protocol, runtime_checkable

from pipeline.base import defaults
from pipeline.base.options import Help, JobOptions, Jobs, Options, Texts
from pipeline.base.text import PathLike
from pipeline.base.validation import Numbers


@runtime_checkable
class AnyArray(Protocol):
    """A numpy array, described without importing numpy."""

    @property
    def strides(self) -> tuple[int, ...]: ...

    def __array__(self) -> Any: ...


Source = PathLike | AnyArray
Sources = Source | Iterable[Source]
Size = str | tuple[int, int]
Stuck = str | Iterable[str | tuple[int, int]]
RuleFunction = Callable[..., int]  # It takes a cell's state, and its neighbours' count by state.
Densities = float | str | Iterable[float | str]

_AS_FUNCTION = "Or a function of a cell's state and its neighbours' counts, with `states`."

Paths = Annotated[
    Sources,
    Help(
        "Pattern files, zip archives, folders of them, apgcodes, soups such as C1:k_abc17, or - "
        "for standard input.",
        "PATH",
        "Or the text of a pattern, or arrays of states.",
        repeats=True,
        argument=True,
    ),
]
Topology = Annotated[
    str | None,
    Help(
        "The world; by default a box for grids, and otherwise the file's or the plane.",
        "box|torus|plane",
    ),
]
Effort = Annotated[int, Help("Multiply the limits on steps, cells and periods by this.", "K")]


class PatternOptions(Options):
    """How patterns are read, and placed in their world."""

    _: KW_ONLY
    size: Annotated[
        Size | None,
        Help(
            "The size of the box or torus; by default the pattern's. If each row of a file has "
            "that many cells, each row is read as one board.",
            "WxH",
        ),
    ] = None
    stuck: Annotated[
        Stuck,
        Help(
            "Cells that are held on; by default the file's.",
            "corners|X,Y|none",
            'They are `"corners"`, `"none"`, or (x, y) pairs.',
            repeats=True,
        ),
    ] = ()
    format: Annotated[
        str | None,
        Help("The files' format, such as grid, rle or coordinates; by default detected.", "NAME"),
    ] = None
    live: Annotated[
        str | None,
        Help("A grid's symbol for a live cell, or a picture's shade.", "SYMBOL|dark|light"),
    ] = None
    dead: Annotated[str | None, Help("A grid's symbol for a dead cell.", "SYMBOL|blank")] = None
    states: Annotated[
        str | int | None,
        Help(
            "A grid's symbols for the states 0, 1, 2 and so on.",
            "SYMBOLS",
            "Or the number of states, for a rule that is a function.",
        ),
    ] = None
    columns: Annotated[
        str | None, Help("A table's columns of cells, such as stop for stop_0, stop_1, ….", "NAME")
    ] = None
    literal: Annotated[
        bool, Help("Run a rule with B0 as it is written, also for Golly's formats.")
    ] = False
    rule_dir: Annotated[
        PathLike | None, Help("Where NAME.rule is found, after the pattern's own folder.", "DIR")
    ] = None


class SetupOptions(PatternOptions):
    """How patterns are read and placed, under one rule."""

    _: KW_ONLY
    rule: Annotated[
        str | RuleFunction | None,
        Help("A rule such as B36/S23; by default the file's, or Conway's.", "RULE", _AS_FUNCTION),
    ] = None
    topology: Topology = None


class SimulateOptions(PatternOptions, JobOptions):
    """The options of `simulate`."""

    paths: Paths = ()
    _: KW_ONLY
    steps: Annotated[
        int | None,
        Help(
            f"How many steps to take; by default {defaults.STEPS}, or with `until_settled` up to "
            f"{defaults.STEPS_TO_SETTLE:,}.",
            "N",
        ),
    ] = None
    rule: Annotated[
        str | RuleFunction | Iterable[str | RuleFunction] | None,
        Help(
            "A rule such as B36/S23, B3/S23:T30,20, W0..255, 345/2/4, Wireworld or a .rule file; "
            "by default the file's.",
            "RULE",
            _AS_FUNCTION,
            repeats=True,
        ),
    ] = None
    rules: Annotated[PathLike | None, Help("A file with a rule on each line.", "FILE")] = None
    topology: Topology = None
    cells: Annotated[
        str, Help("Which steps to keep in life_cells.", "auto|all|last|none|every:K")
    ] = defaults.CELLS
    counts: Annotated[
        str | None,
        Help(
            "Which steps to keep in life_steps; by default all, or those of the continued run.",
            "all|log|last|every:K",
        ),
    ] = None
    engine: Annotated[str, Help("How to step. It never changes a result.", "auto|tiles|hash")] = (
        defaults.ENGINE
    )
    until_settled: Annotated[
        bool, Help("Stop each run once it has settled; `steps` is then the cap.")
    ] = False
    max_live: Annotated[int | None, Help("Stop each run once it has more live cells.", "N")] = None
    soup: Annotated[Size | None, Help("Run random boards of this size, and no files.", "WxH")] = (
        None
    )
    seeds: Annotated[Numbers | None, Help("Make a soup for each; by default 1.", "RANGE")] = None
    density: Annotated[
        Densities | None,
        Help(
            "The chance that a soup's cell lives: 0.3, 0.1,0.3 or 0.1..0.9:0.2; by default 0.5.",
            "P",
            repeats=True,
        ),
    ] = None
    symmetry: Annotated[
        Texts | None,
        Help("The soups' symmetry: C2, C4, D2, D4, D8, or by default C1.", "LIST", repeats=True),
    ] = None
    continue_: Annotated[
        str | None,
        Help("Take the stored run whose id starts like this on to step `steps`.", "RUN"),
    ] = None

    @property
    def last_step(self) -> int:
        usual = defaults.STEPS_TO_SETTLE if self.until_settled else defaults.STEPS
        return usual if self.steps is None else self.steps


class IdentifyOptions(SetupOptions):
    """The options of `identify`."""

    paths: Paths
    _: KW_ONLY
    topology: Annotated[
        str | None,
        Help("The world; by default the file's, or the plane, also for grids.", "box|torus|plane"),
    ] = None
    effort: Effort = 1
    jobs: Jobs = None


class PredecessorsOptions(SetupOptions):
    """The options of `predecessors`."""

    paths: Paths
    _: KW_ONLY
    steps: Annotated[int, Help("How many steps to go back.", "K")] = 1
    margin: Annotated[
        int | None,
        Help(
            "On the plane, how far a predecessor may reach beyond the pattern's rectangle; by "
            "default three more than `steps`.",
            "M",
        ),
    ] = None
    fewest: Annotated[bool, Help("Find a predecessor with the fewest live cells.")] = False
    count: Annotated[bool, Help("Count all predecessors.")] = False
    seconds: Annotated[float, Help("The time limit for each pattern.", "S")] = 60
    out: Annotated[
        PathLike | None, Help("Write what is found to this file, as `export` would.", "FILE")
    ] = None
    jobs: Jobs = None


class CensusOptions(JobOptions):
    """The options of `census`."""

    soups: Annotated[int, Help("How many soups to count, from number 0 on.", "N")]
    _: KW_ONLY
    root: Annotated[str, Help("A soup's seed is this, followed by its number.", "TEXT")] = (
        defaults.ROOT
    )
    rule: Annotated[Texts, Help("A rule without B0.", "B/S", repeats=True)] = defaults.RULE
    symmetry: Annotated[
        Texts, Help("A symmetry by Catagolue's name, such as C2_4.", "NAME", repeats=True)
    ] = defaults.SYMMETRY


class BasinsOptions(JobOptions):
    """The options of `basins`."""

    size: Annotated[
        Iterable[Size] | Size | int,
        Help("A size such as 5x4, or 2..5 for squares, or 3..12x1 for rows.", "WxH", repeats=True),
    ]
    _: KW_ONLY
    topology: Annotated[Texts, Help("The kind of world.", "torus|box", repeats=True)] = (
        defaults.SPACE_TOPOLOGY
    )
    rule: Annotated[Texts | None, Help("A rule; by default B3/S23.", "B/S", repeats=True)] = None
    stuck: Annotated[
        Stuck, Help("Cells that live on every board.", "corners|X,Y", repeats=True)
    ] = ()
    edges: Annotated[bool, Help("Write every board's successor to life_edges too.")] = False
    board: Annotated[
        int | Source | Iterable[int | Source],
        Help("Say where this board ends, given by number or pattern.", "NUMBER|PATH", repeats=True),
    ] = ()


class RunExportOptions(SetupOptions):
    """The options of `export` for a run."""

    _: KW_ONLY
    run: Annotated[
        Sources | None,
        Help(
            "A stored run's id or the start of it, a glob of ids, or anything that simulate takes.",
            "ID|GLOB|PATH",
            repeats=True,
        ),
    ] = None
    step: Annotated[
        Numbers | None,
        Help(
            "The steps to write; by default a run's last step, or step 0 of a pattern. Given one "
            "step, a .gif shows all steps up to it, and so does a .png of a world of one row.",
            "RANGE",
        ),
    ] = None
