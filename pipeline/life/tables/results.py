"""All that is stored about Life as frames, and what follows from it."""

from dataclasses import dataclass

import polars as pl

from pipeline.life.basins.portrait import Attractors
from pipeline.life.basins.published import compare, is_published
from pipeline.life.basins.space import Space
from pipeline.life.census.identity import emitter_in_words
from pipeline.life.tables.batches import locate
from pipeline.life.tables.runs import (
    LIFE_MEASURES,
    LIFE_OBJECTS,
    LIFE_RUNS,
    LIFE_SOURCES,
    LIFE_STEPS,
    LIFE_SUMMARY,
)
from pipeline.life.tables.spaces import LIFE_ATTRACTORS
from pipeline.life.tables.stored import StoredBatch, StoredRun
from pipeline.store import frames
from pipeline.store.schema import Record, Table
from pipeline.store.views import Snapshot

QUANTILES = {"low": 0.1, "median": 0.5, "high": 0.9}

_MOST_POINTS = 600  # In one curve: about as many as it is wide in pixels.
_FACTORS = ("rule", "world", "soup", "symmetry", "stuck", "density")
GROUPINGS = (*_FACTORS, "steps")  # All that `varied` may give.
_MOST_LENGTHS = 8  # More different numbers of steps than this were not chosen, but came about.
_AVERAGED = ("activity", "entropy", "live")
_SIDES = [pl.col(side).cast(pl.String).fill_null("∞") for side in ("width", "height")]
# The columns `world` and `soup`, from those of life_runs and life_sources.
_WORLD = (
    pl.when(pl.col("topology").is_in(["box", "torus"]))
    .then(pl.format("{}×{} {}", *_SIDES, "topology"))
    .otherwise("topology")
    .alias("world")
)
_SOUP = pl.format("{}×{}", "soup_width", "soup_height").alias("soup")


@dataclass(frozen=True)
class RunResults:
    snapshot: Snapshot
    runs: pl.DataFrame  # life_runs and life_summary, with `world`, and its soup's columns.
    members: pl.DataFrame  # The same, with a row for each row of life_sources.

    @classmethod
    def of(cls, snapshot: Snapshot) -> "RunResults":
        runs, summary, sources = (
            frames.whole(snapshot, t) for t in (LIFE_RUNS, LIFE_SUMMARY, LIFE_SOURCES)
        )
        runs = runs.join(summary, on="run", maintain_order="left").with_columns(_WORLD)
        sources = sources.with_columns(_SOUP)
        members = sources.join(
            runs.drop("source", "seed", "density"), on="run", maintain_order="left"
        )
        soups = sources.unique("run", keep="first").select("run", "soup", "symmetry")
        return cls(snapshot, runs.join(soups, on="run", how="left", maintain_order="left"), members)

    def census(self) -> pl.DataFrame:
        """A row for each rule and sort of object: how many there are, and in how many `runs`."""
        rules = self.runs.lazy().select("run", "rule")
        objects = frames.lazy(self.snapshot, LIFE_OBJECTS).join(rules, on="run")
        sorts = objects.group_by("rule", "apgcode", "kind", "name", "period", "cells")
        tallies = sorts.agg(pl.col("count").sum(), runs=pl.len().cast(pl.Int64))
        return tallies.collect(engine="streaming")

    def stored(self, run: str) -> StoredRun:
        return StoredBatch(self.snapshot, locate(self.snapshot, [run])[run]).run(run)

    def objects(self, stored: StoredRun) -> list[Record]:
        return self._own(LIFE_OBJECTS, stored).collect().to_dicts()

    def emitter(self, stored: StoredRun) -> str | None:
        """Of a run that is growing, the gun, puffer or rake that it seems to be."""
        return emitter_in_words(stored.setup(), stored.row.steps)

    def stretches(self, stored: StoredRun) -> tuple[pl.DataFrame, int]:
        """A run's counts, thinned for a chart, and for how many steps each row stands.

        A row has its first `step`, its `least` and `most` live cells, and its mean `births` and
        `deaths`.
        """
        stretch = _stretch(stored)
        stretches = self._own(LIFE_STEPS, stored).group_by(stretch=pl.col("step") // stretch)
        thinned = stretches.agg(
            pl.col("step").min(),
            pl.col("births", "deaths").mean(),
            least=pl.col("live").min(),
            most=pl.col("live").max(),
        )
        return thinned.sort("step").collect(engine="streaming"), stretch

    def measures(self, stored: StoredRun) -> pl.DataFrame | None:
        """If a run has `life_measures`, their means and that of `live` in the same stretches."""
        if not self.snapshot.exists(LIFE_MEASURES, stored.batch.name):
            return None
        rows = self._own(LIFE_MEASURES, stored).join(self._own(LIFE_STEPS, stored), on="step")
        stretches = rows.sort("step").group_by(stretch=pl.col("step") // _stretch(stored))
        measures = [column.name for column in LIFE_MEASURES.values]
        means = stretches.agg(pl.col("step").min(), pl.col("live", *measures).mean()).collect()
        return means.sort("step") if len(means) else None

    def activity_by(self, members: pl.DataFrame, factors: list[str]) -> pl.DataFrame:
        """For each group of measured runs, the least active first: the means of `activity`,
        `entropy` and `live` at the last step, and their standard errors."""
        runs = members.lazy().select("run", *factors, step="steps", live="final")
        measures = frames.lazy(self.snapshot, LIFE_MEASURES).select("run", "step", *_AVERAGED[:2])
        ends = measures.join(runs, on=["run", "step"]).drop_nulls("activity")
        averages: dict[str, pl.Expr] = {}
        for name in _AVERAGED:
            values = pl.col(name).sort()  # So that the sum is the same on any number of threads.
            averages |= {name: values.mean(), f"{name}_error": values.std() / pl.len().sqrt()}
        groups = ends.collect(engine="streaming").group_by(factors)
        ranked = groups.agg(runs=pl.len().cast(pl.Int64), **averages)
        return ranked.sort("activity", "entropy", *factors)

    def _own(self, table: Table, stored: StoredRun) -> pl.LazyFrame:
        return frames.lazy(self.snapshot, table, [stored.batch.name]).filter(run=stored.row.run)


def _stretch(stored: StoredRun) -> int:
    return 1 if stored.row.counted_steps <= _MOST_POINTS else 1 + stored.row.steps // _MOST_POINTS


def varied(members: pl.DataFrame) -> list[str]:
    """The columns in which the members of a sweep were made to differ."""
    factors = [name for name in _FACTORS if members[name].n_unique() > 1]
    is_repeated = members.select("source", "seed", *factors).n_unique() < len(members)
    if is_repeated and 1 < members["steps"].n_unique() <= _MOST_LENGTHS:
        factors.insert(len(factors) - ("density" in factors), "steps")
    return factors


def group_spreads(members: pl.DataFrame, factors: list[str], final: str) -> pl.DataFrame:
    """For each group of runs, the quantiles of the column `final` and of `lifespan`."""

    def quantile(column: str, share: float) -> pl.Expr:
        rank = ((pl.len() - 1) * share).round().cast(pl.Int64)
        return pl.col(column).sort(nulls_last=True).get(rank)

    spreads = {
        f"{column}_{name}": quantile(column, share)
        for column in (final, "lifespan")
        for name, share in QUANTILES.items()
    }
    groups = members.group_by(factors).agg(
        runs=pl.len().cast(pl.Int64),
        **spreads,
        unsettled=pl.col("lifespan").null_count().cast(pl.Int64),
        most_steps=pl.col("steps").max(),
    )
    return groups.sort(factors)


def beside_published(snapshot: Snapshot, spaces: list[Space]) -> pl.DataFrame:
    """A row for each value of these stored spaces that the reference table has."""
    rows = []
    for space in filter(is_published, spaces):
        stored = frames.lazy(snapshot, LIFE_ATTRACTORS, [space.name]).drop("space").collect()
        attractors = Attractors(**{column.name: column.to_numpy() for column in stored})
        for each in compare(space, attractors):
            verdict = "agrees" if each.ours == each.published else "differs"
            rows.append({"space": space.name, **each._asdict(), "verdict": verdict})
    return pl.DataFrame(sorted(rows, key=lambda row: row["oeis"]))
