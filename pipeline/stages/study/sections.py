"""The sections that a study file may have, and the stages that run them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pipeline.graph.tables import FILES
from pipeline.hanoi.stages import analyze as hanoi
from pipeline.hanoi.tables.graphs import GRAPHS, HANOI_METRICS, STATES
from pipeline.hanoi.tables.rules import RULES
from pipeline.hanoi.tables.searches import DIAMETERS, LENGTHS, SEARCHES
from pipeline.life.tables.censuses import CENSUSES
from pipeline.life.tables.results import GROUPINGS, RunResults
from pipeline.life.tables.runs import ANALYZED, SIMULATED
from pipeline.life.tables.spaces import SPACES
from pipeline.store import frames
from pipeline.store.schema import Record, Table
from pipeline.store.views import Snapshot

MOST_LISTED = 100  # An entry with more members than this is summed up in the metrics and plots.


@dataclass(frozen=True)
class Stage:
    """A stage of dvc.yaml. It alone writes its tables, and it reads those of the stages `after`."""

    name: str
    purpose: str
    tables: Sequence[Table]
    after: tuple[str, ...] = ()
    analysis: Mapping[str, Any] | None = None  # The options of an `analyze` with which it ends.


_HANOI = (*STATES.tables, *RULES.tables, *GRAPHS.tables)
STAGES = (
    Stage("generate", "Hanoi states and edges", [t for t in _HANOI if t not in hanoi.ANALYZED]),
    Stage(
        "search",
        "Hanoi searches from a tower",
        (*SEARCHES.tables, *LENGTHS.tables, *DIAMETERS.tables),
    ),
    Stage("simulate", "Life runs", SIMULATED),
    Stage("census", "What Catagolue's soups leave", CENSUSES.tables),
    Stage("basins", "All boards of small Life worlds", SPACES.tables),
    Stage("measure", "Your own graphs", FILES.tables),
    Stage(
        "analyze_hanoi",
        "Diameters and distances",
        hanoi.ANALYZED,
        after=("generate",),
        analysis={"only": "hanoi", "radius": True},
    ),
    Stage("analyze_life", "What the runs end as", ANALYZED, ("simulate",), {"only": "life"}),
)


@dataclass(frozen=True)
class Section:
    """A public function, and which of its numbers a study compares.

    `rows` takes them from the function's result, and `complete` adds those that are known only
    once all is analyzed. Rows that agree in their `labels` are one member of an entry. They are
    a line in the `plot`, whose axes are the first two `numbers`, and the last row is its metric.
    """

    function: str
    stage: str
    plot: str
    labels: tuple[str, ...]
    numbers: tuple[str, ...]
    rows: Callable[[Any], list[Record]]
    complete: Callable[[Snapshot, list[Record]], list[Record]] = lambda _, rows: rows
    defaults: Mapping[str, Any] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()  # The options that may name files.


def _graphs(generated: Any) -> list[Record]:
    return [{"graph": name} for name in sorted(generated.written + generated.skipped)]


def _with_metrics(snapshot: Snapshot, rows: list[Record]) -> list[Record]:
    return frames.whole(snapshot, HANOI_METRICS, [row["graph"] for row in rows]).to_dicts()


def _runs(simulated: Any) -> list[Record]:
    """A run's id holds a hash, so it is labelled by what a user would tell it by."""
    rows, seen = [], Counter[tuple[Any, ...]]()
    for run in simulated.runs:
        labels = {"pattern": run.run.rpartition("-")[0], "rule": run.rule}
        labels |= {"density": run.density, "seed": run.seed}
        seen[key := tuple(labels.values())] += 1
        rows.append(labels | {"copy": seen[key], "run": run.run})
        rows[-1] |= {"step": run.steps, "live": run.final}
    return rows


def _with_earlier_steps(snapshot: Snapshot, rows: list[Record]) -> list[Record]:
    if len(rows) > MOST_LISTED:
        return rows
    results = RunResults.of(snapshot)
    return rows + [
        row | {"step": step, "live": live}
        for row in rows
        for step, live in results.stretches(results.stored(row["run"]))[0]["step", "most"].rows()
        if step < row["step"]
    ]


def _censuses(censused: Any) -> list[Record]:
    rows = []
    for row in censused.censuses:
        counts = [each["count"] for each in censused.tallies if each["census"] == row["census"]]
        rows.append(row | {"sorts": len(counts), "objects": sum(counts)})
    return rows


_GENERATING = Section(
    "generate",
    "generate",
    "diameters",
    ("variant",),
    ("n", "diameter", "nodes", "arcs"),
    _graphs,
    _with_metrics,
    inputs=("puzzle",),
)
SECTIONS = {
    "hanoi": _GENERATING,
    "survey": replace(_GENERATING, plot="survey", defaults={"variant": "all"}),
    "search": Section(
        "search",
        "search",
        "lengths",
        ("variant", "to_peg"),
        ("n", "length"),
        lambda searched: searched.searches,
        aliases={"from": "from_peg"},
        inputs=("puzzle",),
    ),
    "distances": Section(
        "analyze",
        "analyze_hanoi",
        "distances",
        ("variant", "pegs"),
        ("n", "mean_distance"),
        lambda analyzed: analyzed.distances,
        defaults={"only": "hanoi", "radius": True, "distances": True},
    ),
    "life": Section(
        "simulate",
        "simulate",
        "live_cells",
        ("pattern", "rule", "density", "seed", "copy"),
        ("step", "live"),
        _runs,
        _with_earlier_steps,
        aliases={"file": "paths", "continue": "continue_"},
        inputs=("paths", "rules"),
    ),
    "measures": Section(
        "analyze",
        "analyze_life",
        "activity",
        GROUPINGS,
        ("entropy", "activity", "live", "runs"),
        lambda analyzed: [dict.fromkeys(GROUPINGS) | group for group in analyzed.activity],
        defaults={"only": "life", "per_step": True},
    ),
    "census": Section(
        "census",
        "census",
        "sorts_of_object",
        ("rule", "symmetry"),
        ("soups", "sorts", "objects", "settled"),
        _censuses,
    ),
    "basins": Section(
        "basins",
        "basins",
        "attractors",
        ("topology", "rule"),
        ("states", "attractors", "gardens_of_eden", "longest_period"),
        lambda mapped: mapped.spaces,
        aliases={"n": "size"},
        inputs=("board",),
    ),
    "graphs": Section(
        "measure",
        "measure",
        "graphs",
        ("source",),
        ("nodes", "diameter", "arcs", "mean_distance"),
        lambda measured: measured.graphs,
        aliases={"file": "graph"},
        inputs=("graph",),
    ),
}
