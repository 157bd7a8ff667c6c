"""What the report calls a world, a run and a group of runs."""

from collections.abc import Callable, Iterable

import polars as pl

from pipeline.base.text import counted
from pipeline.life.boards.rules import LIFE, rule_title
from pipeline.store.schema import Record


def world_name(row: Record) -> str:
    """Such as `the plane` or `the 8×8 torus`."""
    return f"the {'' if row['topology'] in ('plane', 'box', 'torus') else 'grid '}{row['world']}"


def under(rule: str) -> str:
    """The words that name a rule after a noun. Life's own needs none."""
    return "" if rule == LIFE.name else f" under {rule_title(rule)}"


def opening_for(rule: str) -> str:
    """The first words of a claim that holds under a rule."""
    return "In the Game of Life" if rule == LIFE.name else f"Under {rule_title(rule)}"


def _stuck_phrase(row: Record) -> str:
    if row["stuck"] == "corners":
        return "with stuck corners"
    cells = row["stuck"].split()
    return (
        f"with {' '.join(cells)} stuck" if len(cells) <= 3 else f"with {len(cells):,} stuck cells"
    )


_PHRASES: dict[str, Callable[[Record], str]] = {
    "soup": lambda row: f"of {row['soup']}",
    "density": lambda row: f"at density {row['density']}",
    "symmetry": lambda row: f"in symmetry {row['symmetry']}",
    "rule": lambda row: f"under {rule_title(row['rule'])}",
    "world": lambda row: f"{'in' if row['topology'] == 'box' else 'on'} {world_name(row)}",
    "stuck": _stuck_phrase,
    "steps": lambda row: f"for {counted(row['steps'], 'step')}",
}


def run_names(chosen: list[Record], runs: pl.DataFrame) -> list[str]:
    """A name for each of the `chosen`, which tells it from the other `runs`.

    Where words cannot tell two apart, the end of the id does.
    """
    names = [_run_name(row, runs) for row in chosen]
    return [
        name if names.count(name) == 1 else f"{name} ({row['run'][-12:]})"
        for name, row in zip(names, chosen, strict=True)
    ]


def _run_name(row: Record, runs: pl.DataFrame) -> str:
    """Its file or seed, and what sets it apart from the other runs of that file or seed."""
    peers = runs.filter(pl.col(name).eq_missing(row[name]) for name in ("source", "seed"))
    said = {name for name in _PHRASES if name != "steps" and peers[name].n_unique() > 1}
    said |= {"stuck"} if row["rule"] == LIFE.name else {"stuck", "rule"}
    alike = peers.filter(pl.col(name).eq_missing(row[name]) for name in said)
    if alike["steps"].n_unique() > 1:
        said.add("steps")
    phrases = [_PHRASES[name](row) for name in _PHRASES if name in said and row[name] is not None]
    return " ".join([row["source"] or f"Soup {row['seed']}", *phrases])


def group_name(row: Record, factors: Iterable[str]) -> str:
    """Such as `B36/S23, 16×16 torus`."""
    words = {
        "rule": rule_title(row.get("rule", "")),
        "soup": f"soups of {row.get('soup') or 'unknown size'}",
        "density": f"density {row.get('density')}",
        "stuck": f"stuck {row.get('stuck') or 'nowhere'}",
        "steps": f"{row.get('steps') or 0:,} steps",
    }
    return ", ".join(words.get(name) or str(row[name]) for name in factors)
