"""Tower of Hanoi state graphs and Game of Life runs as Parquet tables, measured exactly.

Each name below is imported when it is first used, which keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pipeline.base.defaults import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from pipeline.base.errors import PipelineError as PipelineError
    from pipeline.graph.metrics.hints import Hints as Hints
    from pipeline.graph.stages.measure import measure as measure
    from pipeline.hanoi.puzzles.interop import edges as edges
    from pipeline.hanoi.puzzles.interop import to_igraph as to_igraph
    from pipeline.hanoi.puzzles.interop import to_networkx as to_networkx
    from pipeline.hanoi.stages.check import check as check
    from pipeline.hanoi.stages.check import check_files as check_files
    from pipeline.hanoi.stages.generate import generate as generate
    from pipeline.hanoi.stages.grade import grade as grade
    from pipeline.hanoi.stages.problems import problems as problems
    from pipeline.hanoi.stages.search import search as search
    from pipeline.hanoi.stages.sequence import sequence as sequence
    from pipeline.hanoi.stages.solve import solve as solve
    from pipeline.life.stages.arrays import boards as boards
    from pipeline.life.stages.arrays import evolve as evolve
    from pipeline.life.stages.basins import basins as basins
    from pipeline.life.stages.census import census as census
    from pipeline.life.stages.identify import identify as identify
    from pipeline.life.stages.simulate import simulate as simulate
    from pipeline.stages.analyze import analyze as analyze
    from pipeline.stages.export import export as export
    from pipeline.stages.read import read as read
    from pipeline.stages.read import scan as scan
    from pipeline.stages.remove import remove as remove
    from pipeline.stages.report import report as report
    from pipeline.stages.show import show as show
    from pipeline.stages.study.run import study as study
    from pipeline.stages.verify import verify as verify

_HOMES = {
    "PipelineError": "base.errors",
    "Hints": "graph.metrics.hints",
    "measure": "graph.stages.measure",
    "edges": "hanoi.puzzles.interop",
    "to_igraph": "hanoi.puzzles.interop",
    "to_networkx": "hanoi.puzzles.interop",
    "check": "hanoi.stages.check",
    "check_files": "hanoi.stages.check",
    "generate": "hanoi.stages.generate",
    "grade": "hanoi.stages.grade",
    "problems": "hanoi.stages.problems",
    "search": "hanoi.stages.search",
    "sequence": "hanoi.stages.sequence",
    "solve": "hanoi.stages.solve",
    "boards": "life.stages.arrays",
    "evolve": "life.stages.arrays",
    "basins": "life.stages.basins",
    "census": "life.stages.census",
    "identify": "life.stages.identify",
    "simulate": "life.stages.simulate",
    "analyze": "stages.analyze",
    "export": "stages.export",
    "read": "stages.read",
    "scan": "stages.read",
    "remove": "stages.remove",
    "report": "stages.report",
    "show": "stages.show",
    "study": "stages.study.run",
    "verify": "stages.verify",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
    return getattr(import_module(f"pipeline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
