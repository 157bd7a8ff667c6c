"""The part of the report in which a few runs each get a name, a player and a chart."""

from dataclasses import dataclass, replace
from itertools import permutations

import polars as pl

from pipeline.base.errors import reason_of
from pipeline.base.progress import notices
from pipeline.base.text import counted, listed
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.pattern import MAX_LISTED_CELLS
from pipeline.life.boards.rules import rule_title
from pipeline.life.boards.setup import Setup
from pipeline.life.report import board_pictures
from pipeline.life.report.camera import stride_for
from pipeline.life.report.colours import colours_of
from pipeline.life.report.count_charts import CountChart, by_state, live_counts, turnover
from pipeline.life.report.descriptions import describe_emitter, describe_run
from pipeline.life.report.film import (
    MAX_PLAYED_STEPS,
    MAX_TYPED_STEPS,
    Film,
    Player,
    closing_frame,
    shoot,
)
from pipeline.life.report.measures import per_step
from pipeline.life.report.names import world_name
from pipeline.life.tables.results import RunResults
from pipeline.life.tables.stored import StoredRun
from pipeline.render import charts
from pipeline.render.document import Document, Finding, Heading, Picture, Pictures, Text
from pipeline.store.schema import Record
from pipeline.store.stored_file import DamagedFile

_MAX_CLOSING_CELLS = 1 << 22  # In a last board that is stored as rows, to be drawn.
_MAX_ROWS = 500  # The last step of a space-time picture.
_DENSE = 1000  # Live cells. A GIF with more is drawn smaller, as it compresses badly.


@dataclass(frozen=True)
class Featured:
    name: str
    row: Record  # It joins life_runs and life_summary.
    stored: StoredRun
    setup: Setup
    objects: list[Record]  # Its rows of life_objects.
    stretches: pl.DataFrame
    stretch: int  # How many steps each stands for; 1 if every stored count is there.
    measures: pl.DataFrame | None  # In the same stretches.
    emitter: Record | None
    counts: pl.DataFrame  # The first of its stored steps, each with its `live` cells.
    by_state: pl.DataFrame | None  # In the same stretches, if it has more than two states.

    @classmethod
    def of(cls, results: RunResults, row: Record, name: str) -> "Featured":
        stored = results.stored(row["run"])
        if row["fate"] == "growing" and not row["gain"]:  # Format 2 did not store it.
            row = row | stored.summary(stored.live())._asdict()
        charted = *results.stretches(stored), results.measures(stored)
        emitter = results.emitter(stored) if row["fate"] == "growing" else None
        setup, objects = stored.setup(), results.objects(stored)
        first = results.first_counts(stored, MAX_TYPED_STEPS)
        states = results.state_curves(stored) if setup.rule.states > 2 else None
        return cls(name, row, stored, setup, objects, *charted, emitter, first, states)

    @property
    def is_log(self) -> bool:
        """Whether its steps are drawn on a log scale."""
        return bool(self.row["counts"] == "log" and self.row["steps"] > 100)

    @property
    def curve(self) -> charts.Curve:
        return self.stretches["step"].to_numpy(), self.stretches["most"].to_numpy()


def add_runs(report: Document, featured: list[Featured], outlived: dict[str, str]) -> None:
    """`outlived` says, for the id of the longest-lived run, among which runs it is that."""
    for run in featured:
        try:
            _add_run(report, run, outlived.get(run.row["run"]))
        except DamagedFile:
            raise
        except Exception as error:  # It must not cost the reader all the others.
            report.left_out.append(f"{run.name} could not be drawn: {reason_of(error)}.")
            notices.warning(report.left_out[-1])
    pairs = [pair for pair in permutations(featured, 2) if _differ_by_stuck(*pair)]
    if pairs:
        report.add(
            Heading("What stuck cells change"),
            _stuck_finding(*pairs[0]),
            Pictures([_compared(*pair) for pair in pairs]),
        )


def _add_run(report: Document, run: Featured, outlived: str | None) -> None:
    row = run.row
    fate = describe_run(row, run.objects)
    peak = (
        ""
        if row["peak"] is None
        else f", with a peak of {row['peak']:,} at step {row['peak_step']:,}"
    )
    course = (
        f"It goes from {counted(row['initial'], 'live cell')} to {row['final']:,} in "
        f"{counted(row['steps'], 'step')}{peak}."
    )
    if outlived:
        claim = f"Of {outlived}, {run.name} lives longest: {counted(row['settled_step'], 'step')}."
        finding = Finding(claim, f"It {fate}. {course}", 65)
    elif run.emitter:
        finding = Finding(
            f"{run.name} {describe_emitter(run.emitter)}.", f"It {fate}. {course}", 45
        )
    else:
        finding = Finding(f"{run.name} {fate}.", course, 45 if row["fate"] == "growing" else 10)
    if clipped := run.stored.row.clipped_step(run.setup):
        border = f"The border of {world_name(row)} changes the run at step {clipped:,}."
        finding = replace(finding, detail=f"{finding.detail} {border}")
    notes = [f"The rule is {rule_title(row['rule'])}, and the world {world_name(row)}."]
    if row["fate"] == "growing":
        notes.append("A steady gain of cells is evidence of growth, and no proof.")
    notes.append(f"Its id is {row['run']}.")
    report.add(Heading(run.name), finding, Text(" ".join(notes)))
    report.add(_space_time(report, run) if run.setup.world.height == 1 else _player(report, run))
    if run.by_state is not None:
        report.add(Pictures([_states(run, run.by_state)]))
    if run.measures is not None:
        report.add(per_step(row["run"], run.name, run.measures, run.stretch, run.is_log))


def _space_time(report: Document, run: Featured) -> Pictures:
    row = run.row
    last = min(row["steps"], _MAX_ROWS)
    if last < row["steps"]:
        report.left_out.append(
            f"The picture of {run.name} stops at step {last:,} of {row['steps']:,}; "
            "pipeline export draws any steps."
        )
    history = Picture(
        f"{row['run']}.png",
        board_pictures.space_time(run.stored.trajectory(), range(last + 1), 2 * _MAX_ROWS),
        f"A space-time picture of {run.name}",
        f"The row at steps 0 to {last:,}, each below the one before.",
    )
    chart = turnover(run.stretches, [(0, row["initial"])], run.is_log)
    return Pictures([history, _counts(run, chart)])


def _counts(run: Featured, chart: CountChart) -> Picture:
    alt = f"The live cells of {run.name}, step by step"
    return Picture(f"{run.row['run']}.svg", chart.svg, alt, _chart_caption(run))


def _states(run: Featured, curves: pl.DataFrame) -> Picture:
    means = f", as the means of every {run.stretch:,} steps" if run.stretch > 1 else ""
    return Picture(
        f"{run.row['run']}-states.svg",
        by_state(curves, colours_of(run.setup.rule), run.is_log),
        f"The cells of {run.name} in each state, step by step",
        f"The live cells by state{means}, stacked from state 1 upwards.",
    )


def _player(report: Document, run: Featured) -> Player:
    row, film = run.row, _film(run)
    frames, played = film.frames, [f for f in film.frames if f.step <= film.last_played]
    if film.last_played < row["steps"]:
        report.left_out.append(
            f"The player of {run.name} stops at step {film.last_played:,} of {row['steps']:,}; "
            "pipeline export draws any step."
        )
    chart = turnover(run.stretches, [(frame.step, frame.live) for frame in frames], run.is_log)
    thinning = stride_for(len(played) - 1, board_pictures.MAX_FRAMES, row["period"])
    animated = [*played[:-1:thinning], played[-1]]
    is_dense = sum(frame.live for frame in animated) > _DENSE * len(animated)
    side = board_pictures.SIDE // 2 if is_dense else board_pictures.SIDE
    stills = _stills(frames, row["period"])
    return Player(
        film.for_player(chart) | {"last": str(row["steps"])},
        run.counts,
        f"figures/{row['run']}.js",
        _film_caption(film, row),
        _counts(run, chart),
        Picture(
            f"{row['run']}.png",
            board_pictures.strip(stills, 300),
            f"Stills of {run.name}",
            f"Step{'s' if len(stills) > 1 else ''} {listed([f'{f.step:,}' for f in stills])}."
            + _view_notes(film, row),
        ),
        Picture(
            f"{row['run']}.gif",
            board_pictures.gif(animated, side),
            f"An animation of {run.name}",
            f"Steps 0 to {film.last_played:,}, in {counted(len(animated), 'frame')}.",
        ),
    )


def _film(run: Featured) -> Film:
    row = run.row
    landmarks = [row[name] for name in ("peak_step", "settled_step", "cycle_start")]
    opening = run.stretches.filter(pl.col("step") <= MAX_PLAYED_STEPS)
    typical = opening.select(pl.col("least").mean()).item()
    film = shoot(run.setup, row["steps"], int(typical), row["period"], filter(None, landmarks))
    is_slow_to_read = _MAX_CLOSING_CELLS < row["final"] <= MAX_LISTED_CELLS
    if film.last_played == row["steps"] or row["cells"] == "none" or is_slow_to_read:
        return film
    last = closing_frame(run.setup, run.stored.board(row["steps"]), row["steps"])
    return replace(film, frames=[*film.frames, last])


def _stills(frames: list[board_pictures.Frame], period: int | None) -> list[board_pictures.Frame]:
    """The first, the last, and one between that is in another phase if it can be."""
    between = frames[1:-1]
    others = [f for f in between if period and f.step % period] or between
    middle = [others[len(others) // 2]] if others else []
    return [frames[0], *middle, frames[-1]] if len(frames) > 1 else frames


def _film_caption(film: Film, row: Record) -> str:
    last = film.last_played
    if last == 0:
        caption = "Step 0." if row["steps"] == 0 else "Step 0; the board is too large to play."
    elif film.stride == 1:
        caption = f"Every step from 0 to {last:,}."
    else:
        caption = f"Steps 0 to {last:,}. It skips steps, and shows one in {film.stride:,}."
    if film.frames[-1].step > last:
        caption += f" Then it jumps to the last, {row['steps']:,}."
    elif last < row["steps"]:
        caption += f" The run goes on to step {row['steps']:,}."
    return caption + _view_notes(film, row)


def _view_notes(film: Film, row: Record) -> str:
    notes = []
    if film.views > 1:
        notes.append("The view follows the pattern.")
    if any(frame.outside for frame in film.frames):
        notes.append("Cells that fly far away leave it." if notes else "Some cells leave the view.")
    if (merge := max(frame.merge for frame in film.frames)) > 1:
        notes.append(f"A dot stands for up to {merge:,}×{merge:,} cells.")
        if film.frames[0].colours:
            notes.append("It has the colour of their least live state.")
    if row["stuck"]:
        notes.append("Stuck cells are boxed in orange.")
    return "".join(f" {note}" for note in notes)


def _chart_caption(run: Featured) -> str:
    if run.row["counts"] == "all":
        caption = "Live cells, and the births and deaths that change their number."
    else:
        caption = (
            f"Live cells at the steps that were counted ({run.row['counts']}), joined by lines."
        )
    if run.stretch > 1:
        caption += f" The band spans the least and most of every {run.stretch:,} steps"
        caption += "; births and deaths are their means." if run.row["counts"] == "all" else "."
    return caption


def _differ_by_stuck(plain: Featured, stuck: Featured) -> bool:
    a, b = plain.setup, stuck.setup
    if a.stuck or not b.stuck or (a.rule, a.world) != (b.rule, b.world):
        return False
    if not 0 <= b.cells.population - a.cells.population <= len(b.stuck):
        return False
    return a.cells.bitmap() | Bitmap.from_points(b.stuck) == b.cells


def _stuck_label(stuck: Featured) -> str:
    return "stuck corners" if stuck.row["stuck"] == "corners" else "stuck cells"


def _ends(plain: Featured, stuck: Featured) -> str:
    runs = {"plain": plain.row, _stuck_label(stuck): stuck.row}
    return listed([f"{r['final']:,} at step {r['steps']:,} ({name})" for name, r in runs.items()])


def _stuck_finding(plain: Featured, stuck: Featured) -> Finding:
    held, gain = counted(len(stuck.setup.stuck), "cell"), stuck.row["final"] - plain.row["final"]
    steps = counted(plain.row["steps"], "step")
    if plain.row["steps"] != stuck.row["steps"]:
        claim = f"{plain.name} was also run with {held} held on."
    elif gain:
        change = f"{abs(gain):,} {'more' if gain > 0 else 'fewer'}"
        claim = f"With {held} held on, {plain.name} has {change} alive after {steps}."
    else:
        claim = f"With {held} held on, {plain.name} has as many alive after {steps}."
    return Finding(claim, f"Its live cells number {_ends(plain, stuck)}.", 60)


def _compared(plain: Featured, stuck: Featured) -> Picture:
    stretch = max(plain.stretch, stuck.stretch)
    return Picture(
        f"stuck-{plain.row['run']}-{stuck.row['run'][-12:]}.svg",
        live_counts(plain.curve, stuck.curve, _stuck_label(stuck)),
        f"Live cells of {plain.name}, with and without stuck cells",
        f"Live cells of {plain.name}: {_ends(plain, stuck)}."
        + (f" The most of every {stretch:,} steps is drawn." if stretch > 1 else ""),
    )
