"""`export`: one graph or one run as a file, in the format that its ending names."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.limits import require_memory
from pipeline.base.text import PathLike, replacing
from pipeline.hanoi import handover
from pipeline.hanoi.states import count_states
from pipeline.hanoi.variants import Moves, Variant, choose_one
from pipeline.life.cells import Cells, bounds, to_picture
from pipeline.life.formats import grid, plaintext, rle
from pipeline.life.runs import boards
from pipeline.life.setup import Setup
from pipeline.stages import batches
from pipeline.stages.keeping import Keep
from pipeline.store import reader
from pipeline.store.folder import DEFAULT_DATA, Store
from pipeline.store.ownership import refuse_if_owned
from pipeline.store.tables import LIFE_RUNS

_GRAPH_FILES: dict[str, Callable[[Variant, int, Path], None]] = {
    "graphml": handover.write_graphml,
    "gexf": handover.write_gexf,
    "dot": handover.write_dot,
    "csv": handover.write_csv,
}
_GRAPH_PICTURES = ("svg", "png")
_RUN_FILES = ("rle", "cells", "txt", "png", "gif")
_MOST_CHARACTERS = 256_000_000


def export(
    out: PathLike,
    *,
    n: int | None = None,
    pegs: int = 3,
    variant: str | None = None,
    moves: Moves | None = None,
    labels: str | None = None,
    run: str | None = None,
    step: int | None = None,
    data: PathLike = DEFAULT_DATA,
) -> Path:
    """Write the graph of `n` discs, which need not be stored, or a stored `run` at `step`.

    `step` is the last one unless given; a GIF runs from 0 to there.
    """
    path = Path(out)
    kind = path.suffix.lower().removeprefix(".")
    refuse_if_owned([path], "choose another --out")
    if labels is not None and (n is None or kind not in _GRAPH_PICTURES):
        raise PipelineError("--labels is for a graph as .svg or .png")
    if n is not None and run is None and step is None:
        _require_kind(kind, (*_GRAPH_FILES, *_GRAPH_PICTURES), "a graph")
        _export_graph(choose_one(pegs, variant, moves), n, labels, kind, path)
    elif run is not None and (n, pegs, variant, moves) == (None, 3, None, None):
        _require_kind(kind, _RUN_FILES, "a run")
        _export_run(Store(data), run, step, kind, path)
    else:
        raise PipelineError("give --n (with --pegs, --variant or --moves), or --run (with --step)")
    return path


def _require_kind(kind: str, known: tuple[str, ...], what: str) -> None:
    if kind not in known:
        endings = ", ".join(f".{ending}" for ending in known)
        raise PipelineError(f"{what} is written as {endings}; --out ends in {excerpt('.' + kind)}")


def _export_graph(variant: Variant, n: int, labels: str | None, kind: str, path: Path) -> None:
    count_states(variant.pegs, n)
    with replacing(path) as scratch:
        if kind in _GRAPH_FILES:
            _GRAPH_FILES[kind](variant, n, scratch)
        else:
            from pipeline.report import graph_figures

            scratch.write_bytes(graph_figures.single_picture(variant, n, labels, kind))


def _export_run(store: Store, prefix: str, step: int | None, kind: str, path: Path) -> None:
    with store.reading():
        batch_of = batches.locate_runs(store)
        run = batches.find_run(batch_of, prefix)
        rows = reader.records(LIFE_RUNS, store.path(LIFE_RUNS, batch_of[run]))
        row = next(row for row in rows if row["run"] == run)
        step = row["steps"] if step is None else step
        if not 0 <= step <= row["steps"]:
            raise PipelineError(f"--step must be from 0 to {row['steps']:,} for {run}, not {step}")
        kept = Keep.parse(row["cells"]).steps(row["steps"])
        nearest = 0 if kind == "gif" else int(kept[kept <= step][-1])
        setup = batches.stored_setup(store, batch_of[run], row, nearest)
    if kind == "gif":
        from pipeline.report import board_pictures

        content = board_pictures.animation(setup, step)
    else:
        [cells] = boards(setup, [step - nearest])
        content = _board_file(setup, cells, row, step, kind)
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _board_file(setup: Setup, cells: Cells, row: dict[str, Any], step: int, kind: str) -> bytes:
    title = f"{row['run']} at step {step}"
    if kind == "png":
        from pipeline.report import board_pictures

        return board_pictures.still(setup, cells, step)
    if kind == "rle":
        stuck = [f"Golly does not hold cells on; stuck here: {row['stuck']}"] * bool(row["stuck"])
        return rle.write(cells, setup.rule, setup.world, [title, *stuck]).encode()
    world = setup.world
    left, top, width, height = (0, 0, world.width, world.height) if world.finite else bounds(cells)
    if width * height > _MOST_CHARACTERS:
        raise PipelineError(f"the board is {width:,}x{height:,}, too large as .{kind}; use .rle")
    require_memory(4 * width * height, f"a .{kind} file of {width:,}x{height:,}", "use .rle")
    picture = to_picture(cells, left, top, width or 1, height or 1)
    return (grid.write(picture) if kind == "txt" else plaintext.write(picture, title)).encode()
