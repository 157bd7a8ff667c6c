"""Options that several commands share, and how options are read and spelled."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Option
from typer.core import TyperCommand

from pipeline.base import defaults
from pipeline.base.errors import PipelineError

R = TypeVar("R")

DEFAULT_DATA = Path(defaults.DATA)
_NAMES = (
    "classic, linear, cyclic, star, london, oxford, magnetic, bottleneck, stanford, rainbow, double"
)
VARIANT_LIST = f"A list of {_NAMES}; or all move sets."

Data = Annotated[Path, Option(metavar="DIR", help="The folder of tables.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Threads to use. [default: all cores]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster, as in tcp://HOST:8786.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Show the estimate and change nothing.")]
Force = Annotated[bool, Option("--force", help="Redo what is already stored.")]
Radius = Annotated[bool, Option("--radius", help="Compute the radius too.")]

Discs = Annotated[
    str, Option("--n", metavar="RANGE", help="Numbers of discs: 7, 1..10 or 1,3,5..7.")
]
Pegs = Annotated[int, Option(metavar="N", help="Number of pegs, 2 to 9.")]
Variant = Annotated[
    str | None,
    Option(metavar="NAME", help=f"One of {_NAMES}. [default: {defaults.VARIANT}]"),
]
Moves = Annotated[
    str | None, Option(metavar="LIST", help="Your own move set, as in 12,23,31 or '1>2 2>3'.")
]
Puzzle = Annotated[Path | None, Option(metavar="FILE", help="Your own puzzle, as a YAML file.")]


class Command(TyperCommand):
    """Refuses a repeated option that takes one value, of which Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for each in given:
            is_switch = getattr(each, "is_flag", False) and not each.secondary_opts
            if given.count(each) > 1 and not (each.multiple or is_switch or ctx.resilient_parsing):
                flags = " or ".join((*each.opts, *each.secondary_opts))
                raise PipelineError(f"{flags} is given {given.count(each)} times; give it once")
        return super().parse_args(ctx, args)


def call(function: Callable[..., R], given: Mapping[str, Any], **more: Any) -> R:
    """Call a public function with those of a command's `locals()` that it has parameters for.

    An option that is None was not given, and gets the function's own default.
    """
    names = inspect.signature(function).parameters
    return function(**{k: v for k, v in given.items() if k in names and v is not None}, **more)
