"""`pipeline census`."""

from typing import Annotated, Any

from typer import Option

import pipeline
from pipeline.base import defaults
from pipeline.base.text import counted, listed
from pipeline.cli import output, terminal
from pipeline.cli.options import DEFAULT_DATA, Data, DryRun, Force, Jobs, Json, Scheduler, call

_COMMONEST, _RAREST, _FINDS = 12, 8, 3


def census(
    soups: Annotated[int, Option(metavar="N", help="How many soups, from number 0 on.")],
    root: Annotated[
        str, Option(metavar="TEXT", help="A seed is this, followed by the soup's number.")
    ] = defaults.ROOT,
    rule: Annotated[
        list[str] | None,
        Option(metavar="B/S", help=f"May be repeated. [default: {defaults.RULE}]"),
    ] = None,
    symmetry: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"Catagolue's, such as C2_4; may be repeated. [default: {defaults.SYMMETRY}]",
        ),
    ] = None,
    data: Data = DEFAULT_DATA,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Count the objects that Catagolue's random soups leave.

    Example: pipeline census --soups 100000 --rule B3/S23 --symmetry C1
    """
    result = call(pipeline.census, locals())
    if json:
        output.as_json(result)
    elif dry_run:
        output.estimate(result.estimate)
    for row in () if json else result.censuses:
        if row is not result.censuses[0]:
            output.say()
        own = (
            [r for r in rows if r["census"] == row["census"]]
            for rows in (result.tallies, result.finds)
        )
        _print_census(row, *own)
    terminal.end_with(result.errors)


def _print_census(row: dict[str, Any], tallies: list[Any], finds: list[Any]) -> None:
    from pipeline.life.census.descriptions import FATES
    from pipeline.life.census.tally import Soups

    address = Soups.named(row["census"]).address
    total = sum(each["count"] for each in tallies)
    fates = listed([f"{row[fate]:,} {fate}" for fate in FATES if row[fate]])
    output.say(f"{row['census']}: {counted(row['soups'], 'soup')}, {fates}.")
    output.say(f"They leave {counted(total, 'object')} of {counted(len(tallies), 'sort')}.")
    shown = [
        each | {"percent": float(f"{100 * each['count'] / total:.3g}")}
        for each in tallies[:_COMMONEST]
    ]
    if shown:
        output.say()
        output.table(shown, ("count", "percent", "name", "apgcode"))
    # Of those that are equally rare, ships and oscillators are the more interesting.
    rarest = sorted(tallies[_COMMONEST:], key=lambda each: (each["count"], -each["period"]))
    if rarest:
        output.say()
        output.say("The rarest, each with the first soup that leaves it:")
        rows = [each | {"soup": address(each["seeds"][0])} for each in rarest[:_RAREST]]
        output.table(rows, ("count", "soup", "name", "apgcode"))
    output.say()
    for why, heading in (("long-lived", "Longest-lived"), ("growing", "Growing"), ("open", "Open")):
        when = "settles" if why == "long-lived" else "stopped"
        kept = [find for find in finds if find["why"] == why][:_FINDS]
        if told := [f"{address(f['seed'])} ({when} at step {f['step']})" for f in kept]:
            output.say(f"{heading}: {', '.join(told)}")
