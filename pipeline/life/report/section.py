"""The Life part of the report."""

import polars as pl

from pipeline.base.text import counted
from pipeline.life.report.fates import add_census, add_fates
from pipeline.life.report.names import run_names
from pipeline.life.report.runs import Featured, add_runs
from pipeline.life.report.sweeps import add_sweep
from pipeline.life.report.terms import LIFE_TERMS
from pipeline.life.tables.results import RunResults
from pipeline.render.document import Document, Heading, Sheet, Text

MAX_FEATURED = 8  # Up to so many runs each get figures. More are a batch, of which a few do.
_FEATURED_OF_BATCH = 4  # So many of a batch's files are shown. Soups fill what is left.
_MIN_GROUPED = 9
_STARTS = ("run", "source", "seed", "stuck")
_SETTINGS = ("rule", "world", "density", "symmetry")  # Shown if they differ.
_ENDS = ("period", "objects")
_MORE_STATES = " Under some rules a cell has more states, and it lives in any but state 0."
_IS_SOUP = pl.col("seed").is_not_null()


def to_feature(runs: pl.DataFrame) -> pl.DataFrame:
    """The runs that get figures. Of a batch, the longest-lived file and soup are always among them,
    and a soup that grows; light grids that were run with stuck cells come before other files.
    """
    is_grid = (pl.col("topology") == "box") & ~_IS_SOUP
    if len(runs) <= MAX_FEATURED:
        return runs.sort(~is_grid, _IS_SOUP, "source", "seed", "stuck", "steps", "run")
    ranked = by_lifespan(runs)
    has_stuck_twin = pl.col("stuck").is_not_null().any().over("source") & is_grid
    is_first = pl.int_range(pl.len()) == 0
    files = ranked.filter(~_IS_SOUP).sort(~is_first, ~has_stuck_twin, maintain_order=True)
    files = files.head(_FEATURED_OF_BATCH)
    is_growing = pl.col("fate").eq_missing("growing")
    is_first_to_grow = is_growing & (is_growing.cum_sum() == 1)
    soups = ranked.filter(_IS_SOUP).sort(~is_first, ~is_first_to_grow, maintain_order=True)
    least = 1 + soups.select(is_growing.any()).item()
    return pl.concat([files, soups.head(max(least, _FEATURED_OF_BATCH - len(files)))])


def by_lifespan(runs: pl.DataFrame) -> pl.DataFrame:
    return runs.sort(-pl.col("settled_step"), -pl.col("final"), "run", nulls_last=True)


def add_life(report: Document, data: RunResults) -> None:
    """Adds nothing if no run is stored."""
    if data.runs.is_empty():
        return
    runs = by_lifespan(data.runs)
    report.begin("Game of Life", "Life", [counted(len(runs), "Life run")], LIFE_TERMS)
    report.add(
        Text(
            "Each cell of a grid is alive or dead. At every step a rule decides, from its "
            "neighbours, which it is next." + _MORE_STATES * data.has_states
        ),
    )
    for noun, is_member in (("soup", _IS_SOUP), ("pattern", ~_IS_SOUP)):
        if len(members := data.members.filter(is_member)) >= _MIN_GROUPED:
            add_sweep(report, data, members, noun)
    chosen = to_feature(data.runs).to_dicts()
    names = run_names(chosen, data.runs)
    featured = [Featured.of(data, row, name) for row, name in zip(chosen, names, strict=True)]
    add_runs(report, featured, _longest_lived(runs))
    if len(featured) < len(runs):
        report.left_out.append(
            f"{len(featured)} of the {len(runs):,} runs have figures of their own; "
            "pipeline export draws any."
        )
    if repeats := len(runs) - len(distinct := data.distinct_runs):
        report.left_out.append(
            f"{counted(repeats, 'run begins', 'runs begin')} like another that goes further. "
            "Totals count each start once."
        )
    add_fates(report, distinct)
    if len(census := data.census()):
        add_census(report, census, data.snapshot.root)
    settings = [name for name in _SETTINGS if runs[name].drop_nulls().n_unique() > 1]
    verdict = "fate" if runs["fate"].count() else "outcome"
    columns = (*_STARTS, *settings, "steps", "final", "peak", "settled_step", verdict, *_ENDS)
    filled = tuple(name for name in columns if runs[name].count())
    caption = "Every run, the longest-lived first, and last those whose lifespan is not known."
    report.add(Heading("Every run"), Sheet("runs", caption, runs, filled, identifiers=("seed",)))


def _longest_lived(ranked: pl.DataFrame) -> dict[str, str]:
    """For the run that outlives all others whose lifespan is known, what those are in words."""
    known = ranked.drop_nulls("settled_step")
    if len(known) < 2 or known["settled_step"][0] == known["settled_step"][1]:
        return {}
    noun = "runs" if known["seed"].count() else "runs of patterns"
    return {known["run"][0]: f"the {len(known):,} {noun} whose lifespan is known"}
