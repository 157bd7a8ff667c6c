"""The part of the report about fates, and the objects that runs leave."""

import shlex
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from pipeline.base.arrays import Flags
from pipeline.base.defaults import DATA
from pipeline.base.text import counted, listed
from pipeline.life.boards.rules import rule_title
from pipeline.life.fates.names import FATES
from pipeline.life.formats import apgcode
from pipeline.life.report.names import opening_for
from pipeline.render.document import Document, Finding, Gallery, Heading, Sheet, Text, Tile
from pipeline.render.drawing import icon_svg
from pipeline.render.palette import INK, PAPER, RULE
from pipeline.store.schema import Record

_KINDS = {"still": "still life", "ship": "spaceship"}
_MIN_CELLS = 7  # Across an icon, so that small objects are all drawn to one scale.
_MAX_RULED = 40  # Cells across, up to which the grid shows.
_MAX_RULES = 4  # That get a gallery.
_MAX_COMMON, _COMMON_PERCENT, _MAX_RARE = 12, 0.1, 12
_LONGEST_CODE = 40  # In a file's name, or below a picture.


def add_fates(report: Document, runs: pl.DataFrame) -> None:
    known = runs.drop_nulls("fate")
    if len(known) < len(runs):
        report.left_out.append(
            f"{counted(len(runs) - len(known), 'run has', 'runs have')} no fate or objects yet; "
            "pipeline analyze finds them."
        )
    if len(known) < 2:
        return
    tallies = {fate: (pl.col("fate") == fate).sum().cast(pl.Int64) for fate in FATES}
    totals = known.select(**tallies).row(0, named=True)
    told = listed([f"{count:,} {fate}" for fate, count in totals.items() if count])
    report.add(Heading("Fates"), Text(f"The fates of {len(known):,} runs: {told}."))
    by_setting = known.group_by("rule", "world").agg(runs=pl.len().cast(pl.Int64), **tallies)
    if len(by_setting) > 1:
        rows = by_setting.sort("rule", "world")
        report.add(Sheet("fate_counts", "Under each rule, in each world.", rows, keys=2))


def add_census(report: Document, census: pl.DataFrame, data: Path) -> None:
    """`census` comes from `RunResults.census`, of the folder `data`."""
    census = with_percent(census, "rule")
    by_rule = census.partition_by("rule")
    finding = commonest_finding(by_rule[0], census["rule"][0], "the settled runs")
    report.add(Heading("The census of what is left"), finding)
    folder = "" if data == Path(DATA).absolute() else f" --data {shlex.quote(_from_here(data))}"

    def origin(row: Record) -> tuple[str, str]:
        more = f" and {row['runs'] - len(row['sources']):,} more" * (
            row["runs"] > len(row["sources"])
        )
        return ", ".join(row["sources"]) + more, export_command(row["run"], row["run"]) + folder

    for rows in by_rule[:_MAX_RULES]:
        add_galleries(report, rows, f"under {rule_title(rows['rule'][0])}", origin)
    if len(by_rule) > _MAX_RULES:
        report.left_out.append(f"Objects are drawn for {_MAX_RULES} of {len(by_rule):,} rules.")
    rows = census.select(
        *("apgcode", "rule", "name", "kind", "period", "cells", "count", "percent", "runs"),
        first_run="run",
        sources=pl.col("sources").list.join(", "),
    )
    shown = tuple(rows.columns[:-1])
    report.add(Sheet("census", "Every sort of object.", rows, shown, keys=2))


def _from_here(path: Path) -> str:
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else str(path)


def export_command(run: str, stem: str) -> str:
    return f"pipeline export --run {shlex.quote(run)} --step 0 --out {stem}.rle"


def add_galleries(
    report: Document, tallies: pl.DataFrame, where: str, origin: Callable[[Record], tuple[str, str]]
) -> None:
    """The commonest objects, and the rarest. Of those, `origin` gives the sources in words, and
    the command that exports the first."""
    drawable = tallies.filter(pl.col("apgcode").str.starts_with("x"))
    common = drawable.head(_MAX_COMMON).filter(
        pl.col("percent") >= _COMMON_PERCENT, pl.col("count") > 1
    )
    others = drawable.slice(len(common))
    rare = others.sort("count", -pl.col("period"), -pl.col("cells"), "apgcode").head(_MAX_RARE)
    if len(common):
        tiles = [_tile(row) for row in common.to_dicts()]
        report.add(Gallery(f"The commonest objects {where}.", tiles))
    if len(rare):
        tiles = [_tile(row, *origin(row)) for row in rare.to_dicts()]
        caption = "each with its sources, and the command that exports the first."
        report.add(Gallery(f"The rarest {where}, {caption}", tiles))
    if undrawn := len(tallies) - len(common) - len(rare):
        report.left_out.append(f"{counted(undrawn, 'sort')} of object {where} have no picture.")


def with_percent(tallies: pl.DataFrame, group: str) -> pl.DataFrame:
    """The largest group first, and in each the commonest object; with kinds in words."""
    total = pl.col("count").sum().over(group)
    return tallies.sort(-total, group, -pl.col("count"), "apgcode").with_columns(
        kind=pl.col("kind").replace(_KINDS),
        percent=(100 * pl.col("count") / total).round_sig_figs(3),
    )


def commonest_finding(rows: pl.DataFrame, rule: str, makers: str) -> Finding:
    """`makers` says what has left the objects."""
    most, total = rows["count"][0], rows["count"].sum()
    names = [row["name"] or row["apgcode"] for row in rows.filter(count=most).head(4).to_dicts()]
    if (ties := len(rows.filter(count=most))) == 1:
        claim = f"the commonest object left by {makers} is the {names[0]}."
    elif ties <= 3:
        claim = f"the commonest objects left by {makers} are the {listed(names)}."
    else:
        claim = f"{ties:,} sorts of object left by {makers} are equally common."
    detail = (
        f"They leave {counted(int(total), 'object')} of {counted(len(rows), 'sort')}; "
        f"{'that one makes' if ties == 1 else 'each of those makes'} up {rows['percent'][0]:g}%."
    )
    return Finding(f"{opening_for(rule)}, {claim}", detail, 62 if total >= 1000 else 30)


def _tile(row: Record, sources: str = "", command: str = "") -> Tile:
    cells = apgcode.decode(row["apgcode"])
    period = f", period {row['period']:,}" if row["period"] > 1 else ""
    code = row["apgcode"]
    short = code[:_LONGEST_CODE] + "…" if len(code) > _LONGEST_CODE else code
    name = code if short == code else f"{short[:-1]}-{zlib.crc32(code.encode()):08x}"
    return Tile(
        f"object-{name}.svg",
        cells_icon(cells.picture(cells.bounds)),
        f"{row['count']:,} × {row['name'] or short}",
        row["kind"] + period + (f"; from {sources}" if sources else ""),
        command,
    )


def cells_icon(picture: Flags) -> bytes:
    """The cells of a matrix on their grid."""
    height, width = picture.shape
    side = max(width, height, _MIN_CELLS)
    left, top = (side - width) / 2, (side - height) / 2
    cells = "".join(f"M{x} {y}h1v1h-1z" for y, x in np.argwhere(picture).tolist())
    lines = [f"M0 {y}h{width}" for y in range(height + 1)]
    lines += [f"M{x} 0v{height}" for x in range(width + 1)]
    grid = f'<path d="{"".join(lines)}" stroke="{PAPER}" stroke-width=".1"/>'
    return icon_svg(
        f"{-left:g} {-top:g} {side} {side}",
        f'<rect width="{width}" height="{height}" fill="{RULE}"/>',
        f'<path d="{cells}" fill="{INK}"/>',
        grid if side <= _MAX_RULED else "",
    )
