"""Spaces: the graphs of all boards of small Life worlds."""

import shlex
from collections.abc import Iterator

from pipeline.life.basins.space import Space
from pipeline.store.columns import to_numpy
from pipeline.store.kinds import Kind
from pipeline.store.schema import File, Record, Table, large, optional, small, text
from pipeline.store.views import View

_SPACE = text("space", "The world, stuck cells and rule, as in `torus-4x4-b3s23`.")

LIFE_SPACES = Table(
    "life_spaces",
    "The graph of all boards of a small world. A board's number has bit `y * width + x` set for "
    "each live cell.",
    (_SPACE,),
    (
        text("rule", "In its canonical spelling."),
        text("topology", "`torus` or `box`."),
        small("width", "Cells in a row."),
        small("height", "Cells in a column."),
        optional(text("stuck", "Cells that live on every board: `corners`, or `X,Y X,Y …`.")),
        large("states", "Number of boards."),
        large("gardens_of_eden", "Boards that no board steps to."),
        large("attractors", "Number of cycles, fixed boards included."),
        large("longest_period", "Boards on the longest cycle."),
        large("longest_transient", "The most steps that a board takes to reach a cycle."),
        large("transient_start", "The least board that takes so many."),
    ),
    named_by=Space,
    since=2,
)

LIFE_ATTRACTORS = Table(
    "life_attractors",
    "The cycles of a space. Those that its symmetries turn into each other share a row.",
    (_SPACE, large("board", "The least board on any of these cycles.")),
    (
        large("period", "Boards on one cycle."),
        large("copies", "Number of these cycles."),
        large("basin", "Boards that end on one of them, its own included."),
        large("depth", "The most steps that one of those takes to reach it."),
    ),
    owner=LIFE_SPACES,
    since=2,
)

LIFE_DEPTHS = Table(
    "life_depths",
    "How many boards of a space take each number of steps to reach a cycle.",
    (_SPACE, large("depth", "Steps; 0 on a cycle.")),
    (large("states", "Number of boards at that depth."),),
    owner=LIFE_SPACES,
    since=2,
)

LIFE_EDGES = Table(
    "life_edges",
    "The successor of every board of a space. Written only with `--edges`.",
    (_SPACE, large("src", "A board's number.")),
    (large("dst", "The number of the board one step later."),),
    owner=LIFE_SPACES,
    derived=True,
    since=2,
)


class _Spaces(Kind):
    plural = "spaces"
    tables = (LIFE_SPACES, LIFE_ATTRACTORS, LIFE_DEPTHS, LIFE_EDGES)

    def rows_due(self, table: Table, name: str) -> int | None:
        return {LIFE_SPACES: 1, LIFE_EDGES: Space.named(name).states}.get(table)

    def rebuild(self, view: View, table: Table, name: str) -> str:
        space = Space.named(name)
        words = ["basins", "--size", f"{space.width}x{space.height}"]
        words += ["--topology", space.topology, "--rule", space.rule.name]
        if space.stuck_text:
            words += ["--stuck", space.stuck_text]
        if view.exists(LIFE_EDGES, name):
            words.append("--edges")
        return shlex.join(words)

    def disagreements(self, view: View, sound: set[File]) -> Iterator[tuple[File, str]]:
        """The basins, and the depths too, must add up to all boards and agree with the summary."""
        for name in view.names(LIFE_SPACES):
            if (LIFE_SPACES, name) not in sound:
                continue
            [summary] = view.file(LIFE_SPACES, name).records()
            due = summary | {"states": Space.named(name).states}
            totals = {
                LIFE_SPACES: _summary_totals,
                LIFE_ATTRACTORS: _attractor_totals,
                LIFE_DEPTHS: _depth_totals,
            }
            for table, add_up in totals.items():
                found = add_up(view, name) if (table, name) in sound else {}
                for column, total in found.items():
                    if total != due[column]:
                        what = "boards" if column == "states" else f"as `{column}`"
                        yield (table, name), f"it gives {total:,} {what}, not {due[column]:,}"
                        break


def _summary_totals(view: View, name: str) -> Record:
    return {"states": view.file(LIFE_SPACES, name).records()[0]["states"]}


def _attractor_totals(view: View, name: str) -> Record:
    states = attractors = period = depth = 0
    for batch in view.file(LIFE_ATTRACTORS, name).batches():
        copies, basins, periods, depths = (
            to_numpy(batch[column]) for column in ("copies", "basin", "period", "depth")
        )
        states, attractors = states + int(copies @ basins), attractors + int(copies.sum())
        period, depth = int(periods.max(initial=period)), int(depths.max(initial=depth))
    return {
        "states": states,
        "attractors": attractors,
        "longest_period": period,
        "longest_transient": depth,
    }


def _depth_totals(view: View, name: str) -> Record:
    file = view.file(LIFE_DEPTHS, name)
    states = sum(int(to_numpy(batch["states"]).sum()) for batch in file.batches())
    return {"states": states, "longest_transient": file.rows - 1}


SPACES = _Spaces()
