"""`pipeline report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pipeline
from pipeline.base import defaults
from pipeline.cli import output, terminal
from pipeline.cli.options import DEFAULT_DATA, Data, Json

DEFAULT_OUT = Path(defaults.REPORT)
Out = Annotated[Path, Option(metavar="DIR", help="The report's folder.")]


def report(
    out: Out = DEFAULT_OUT,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Render what is stored as a page, with figures and CSV.

    Example: pipeline report --out reports/mine
    """
    result = pipeline.report(out=out, data=data)
    if json:
        output.as_json(result)
    else:
        output.say(f"Wrote {result.index}")
    if not any(count for name, count in vars(result).items() if name != "index"):
        terminal.tell(output.NOTHING_STORED.format(data))
