"""All that is stored about Life as frames, and what follows from it."""

from dataclasses import dataclass

import polars as pl

from pipeline.life.basins.portrait import Attractors
from pipeline.life.basins.published import compare, is_published
from pipeline.life.basins.space import Space
from pipeline.life.tables.batches import locate
from pipeline.life.tables.runs import (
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

    def stretches(self, stored: StoredRun) -> tuple[pl.DataFrame, int]:
        """A run's counts, thinned for a chart, and for how many steps each row stands.

        A row has its first `step`, its `least` and `most` live cells, and its mean `births` and
        `deaths`.
        """
        row = stored.row
        stretch = 1 if row.counted_steps <= _MOST_POINTS else 1 + row.steps // _MOST_POINTS
        stretches = self._own(LIFE_STEPS, stored).group_by(stretch=pl.col("step") // stretch)
        thinned = stretches.agg(
            pl.col("step").min(),
            pl.col("births", "deaths").mean(),
            least=pl.col("live").min(),
            most=pl.col("live").max(),
        )
        return thinned.sort("step").collect(engine="streaming"), stretch

    def _own(self, table: Table, stored: StoredRun) -> pl.LazyFrame:
        return frames.lazy(self.snapshot, table, [stored.batch.name]).filter(run=stored.row.run)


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
