"""`pipeline remove`."""

from typing import Annotated

from typer import Argument, Option

import pipeline
from pipeline.cli import output
from pipeline.cli.options import DEFAULT_DATA, Data, Json


def remove(
    glob: Annotated[
        str,
        Argument(
            metavar="GLOB", help="Matches graphs (cyclic-p3-n07), searches, variants or runs."
        ),
    ],
    data: Data = DEFAULT_DATA,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would go.")] = False,
    json: Json = False,
) -> None:
    """Delete graphs or runs, with all derived from them.

    Example: pipeline remove 'cyclic-p3-*'
    """
    result = pipeline.remove(glob, data=data, dry_run=dry_run)
    if json:
        output.as_json(result)
    else:
        for name in dict.fromkeys(name for names in vars(result).values() for name in names):
            output.say(f"{'Would remove' if dry_run else 'Removed'} {name}")
