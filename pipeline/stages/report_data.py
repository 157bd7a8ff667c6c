"""What the report needs from a snapshot, with the long tables thinned."""

from functools import partial

import polars as pl

from pipeline.hanoi.variants import from_name
from pipeline.life.cells import MOST_CELLS, LiveCells
from pipeline.life.counts import ALL
from pipeline.render.hanoi_part import HanoiData, Histogram
from pipeline.render.life_part import LifeData, to_feature
from pipeline.render.life_runs import Featured
from pipeline.render.run_names import SOUP, WORLD, run_names
from pipeline.stages.life import batches, milestones
from pipeline.store import frames
from pipeline.store.histograms import distance_summary
from pipeline.store.kinds.diameters import HANOI_DIAMETERS
from pipeline.store.kinds.graphs import (
    HANOI_DISTANCES,
    HANOI_ECCENTRICITIES,
    HANOI_METRICS,
    HANOI_TRANSFERS,
    GraphKey,
)
from pipeline.store.kinds.run_index import locate
from pipeline.store.kinds.run_tables import (
    LIFE_MILESTONES,
    LIFE_OBJECTS,
    LIFE_SOURCES,
    LIFE_STEPS,
)
from pipeline.store.kinds.searches import HANOI_FARTHEST, HANOI_LAYERS, HANOI_SEARCHES, SearchKey
from pipeline.store.schema import Record, Table
from pipeline.store.views import Snapshot

_MOST_POINTS = 600  # In one curve: about as many as it is wide in pixels.
_MOST_BARS = 1100
_MOST_CLOSING_CELLS = 1 << 22  # In a last board that is stored as rows, to be drawn.


def hanoi_data(snapshot: Snapshot) -> HanoiData:
    summaries = [distance_summary(snapshot, name) for name in snapshot.names(HANOI_ECCENTRICITIES)]
    for row in summaries:  # It outgrows 64 bits.
        row["wiener_index"] = None if row["wiener_index"] is None else str(row["wiener_index"])
    tables = (HANOI_METRICS, HANOI_TRANSFERS, HANOI_SEARCHES, HANOI_DIAMETERS)
    metrics, transfers, searches, diameters = (frames.whole(snapshot, table) for table in tables)
    return HanoiData(
        metrics,
        transfers,
        searches,
        diameters,
        distances=pl.DataFrame(summaries, infer_schema_length=None),
        layers=lambda row: _histogram(snapshot, HANOI_LAYERS, _search(row).name),
        farthest=lambda row: _farthest(snapshot, _search(row).name),
        pairs=lambda row: _histogram(snapshot, HANOI_DISTANCES, _graph(row).name),
    )


def _graph(row: Record) -> GraphKey:
    return GraphKey(from_name(row["variant"], row["pegs"]), row["n"])


def _search(row: Record) -> SearchKey:
    return SearchKey(_graph(row), row["from_peg"])


def _histogram(snapshot: Snapshot, table: Table, name: str) -> Histogram:
    """Of a table that counts something at each distance."""
    distance, count = table.key_names[-1], table.values[0].name
    rows = frames.lazy(snapshot, table, [name])
    stretch = 1 + frames.count(rows) // _MOST_BARS
    highest = rows.group_by(pl.col(distance) // stretch * stretch).agg(pl.col(count).max())
    bars = highest.sort(distance).collect(engine="streaming")
    return Histogram((bars[distance].to_numpy(), bars[count].to_numpy()), stretch)


def _farthest(snapshot: Snapshot, name: str) -> str | None:
    if not snapshot.exists(HANOI_FARTHEST, name):
        return None
    placements = frames.lazy(snapshot, HANOI_FARTHEST, [name]).select(pl.col("placement").min())
    return str(placements.collect().item())


def life_data(snapshot: Snapshot, runs: pl.DataFrame, summary: pl.DataFrame) -> LifeData:
    """From the rows of `life_runs` and `life_summary`."""
    runs = runs.join(summary, on="run", maintain_order="left").with_columns(WORLD)
    sources = frames.whole(snapshot, LIFE_SOURCES).with_columns(SOUP)
    members = sources.join(runs.drop("source", "seed", "density"), on="run", maintain_order="left")
    soups = sources.unique("run", keep="first").select("run", "soup", "symmetry")
    runs = runs.join(soups, on="run", how="left", maintain_order="left")
    chosen = to_feature(runs).to_dicts()
    batch_of = locate(snapshot, [row["run"] for row in chosen])
    featured = [
        _featured(snapshot, batch_of[row["run"]], row, name)
        for row, name in zip(chosen, run_names(chosen, runs), strict=True)
    ]
    return LifeData(runs, members, _census(snapshot, runs), featured)


def _census(snapshot: Snapshot, runs: pl.DataFrame) -> pl.DataFrame:
    objects = frames.lazy(snapshot, LIFE_OBJECTS).join(runs.lazy().select("run", "rule"), on="run")
    sorts = objects.group_by("rule", "apgcode", "kind", "name", "period", "cells")
    tallies = sorts.agg(pl.col("count").sum(), runs=pl.len().cast(pl.Int64))
    return tallies.collect(engine="streaming")


def _featured(snapshot: Snapshot, batch: str, row: Record, name: str) -> Featured:
    def own(table: Table) -> pl.LazyFrame:
        return frames.lazy(snapshot, table, [batch]).filter(run=row["run"])

    steps = own(LIFE_STEPS)
    stretch = 1 if frames.count(steps) <= _MOST_POINTS else 1 + row["steps"] // _MOST_POINTS
    stretches = steps.group_by(stretch=pl.col("step") // stretch).agg(
        pl.col("step").min(),
        pl.col("births", "deaths").mean(),
        least=pl.col("live").min(),
        most=pl.col("live").max(),
    )
    if row["fate"] == "growing":
        row = row | _gain(snapshot, batch, row)
    return Featured(
        name,
        row,
        own(LIFE_OBJECTS).collect().to_dicts(),
        batches.stored_setup(snapshot, batch, row),
        stretches.sort("step").collect(engine="streaming"),
        stretch,
        partial(_last_board, snapshot, batch, row),
    )


def _gain(snapshot: Snapshot, batch: str, row: Record) -> Record:
    if row["counts"] == ALL.text:
        [(_, live)] = batches.counts_by_run(snapshot.file(LIFE_STEPS, batch), run=row["run"])
        found = milestones.of_counts(row, live)
        return {"gain": found.gain, "gain_period": found.gain_period}
    kept = frames.lazy(snapshot, LIFE_MILESTONES, [batch]).filter(run=row["run"])
    return kept.select("gain", "gain_period").collect().row(0, named=True)


def _last_board(snapshot: Snapshot, batch: str, row: Record) -> LiveCells | None:
    if row["cells"] == "none" or _MOST_CLOSING_CELLS < row["final"] <= MOST_CELLS:
        return None
    return batches.stored_setup(snapshot, batch, row, row["steps"]).cells
