"""Cells that are held on at every step: how they are asked for, and how they are spelled."""

import re
from collections.abc import Iterable

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.life.worlds import World

Point = tuple[int, int]
Stuck = str | Iterable[str | Point]


def parse_stuck(given: Stuck) -> tuple[str | Point, ...]:
    """Read `corners`, `none`, `X,Y` and pairs of numbers."""
    found: list[str | Point] = []
    for item in [given] if isinstance(given, str) else given:
        text = item if isinstance(item, str) else "{},{}".format(*item)
        for word in re.sub(r"\s*,\s*", ",", text.lower()).split() or [text]:
            match = re.fullmatch(r"(-?\d{1,18}),(-?\d{1,18})", word, re.ASCII)
            if not match and word not in ("corners", "none"):
                raise PipelineError(f"{option('stuck')} takes corners or X,Y, not {excerpt(text)}")
            found.append((int(match[1]), int(match[2])) if match else word)
    return tuple(found)


def stuck_cells(given: Iterable[str | Point], world: World) -> tuple[Point, ...]:
    points: set[Point] = set()
    for item in given:
        if not isinstance(item, str):
            points.add(item)
        elif item == "none":
            continue
        elif world.finite:
            points.update(_corners(world))
        else:
            raise PipelineError(
                f"an infinite world has no corners to stick; add {option('topology', 'box')}"
            )
    for x, y in points:
        if not world.holds(x, y):
            raise PipelineError(
                f"the stuck cell {x},{y} is outside the {world.width}x{world.height} world, whose "
                "cells count from 0,0"
            )
    return tuple(sorted(points))


def stuck_text(points: tuple[Point, ...], world: World) -> str | None:
    """Sorted cells as the option takes them; None if there are none."""
    if world.finite and points == _corners(world):
        return "corners"
    return " ".join(f"{x},{y}" for x, y in points) or None


def _corners(world: World) -> tuple[Point, ...]:
    return tuple(sorted({(x, y) for x in (0, world.width - 1) for y in (0, world.height - 1)}))
