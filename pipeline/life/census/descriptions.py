"""What is known of a run, in plain words."""

from collections.abc import Iterable, Mapping
from typing import Any

from pipeline.base.text import counted, listed

MOST_DESCRIBED = 20  # A command with more runs sums them up.
_MOST_NAMED = 12  # Sorts of object in one sentence.

_PLURALS = {
    "loaf": "loaves",
    "half-bakery": "half-bakeries",
    "mango": "mangoes",
    "tub with tail": "tubs with tails",
    "table on table": "tables on tables",
    "big S": "big S's",
}


def describe_run(run: Mapping[str, Any], objects: Iterable[Mapping[str, Any]] = ()) -> str:
    """The rest of a sentence that starts with the run's name.

    `run` has the columns of `life_runs` and `settled_step`. It may have `fate`, and `gain` and
    `gain_period`. `objects` are its rows of `life_objects`.
    """
    start, period, left = run["cycle_start"], run["period"], describe_objects(objects)
    if run["outcome"] == "extinct":
        return f"dies out at step {start}"
    if run["outcome"] != "unresolved":
        every = "every step" if period == 1 else f"every {period} steps"
        motion = {
            "still": "stands still",
            "oscillating": f"repeats {every}",
            "moving": f"moves by ({run['dx']}, {run['dy']}) {every}",
        }[run["outcome"]]
        return f"{motion} from step {start}" + (f", as {left}" if left else "")
    settled = run["settled_step"]
    if run.get("fate") == "settled":
        when = f"by step {run['steps']}" if settled is None else f"at step {settled}"
        return f"settles {when} into {left}"
    if run.get("gain"):
        every = "every step" if run["gain_period"] == 1 else f"every {run['gain_period']} steps"
        return f"seems to grow for ever, by {counted(run['gain'], 'cell')} {every}"
    if run.get("fate") == "growing":
        return "seems to grow for ever"
    if settled is not None:
        doubt = ", but is not proved to stay so" if run.get("fate") == "open" else ""
        return f"has a periodic count from step {settled}{doubt}"
    return "is not seen to settle"


def describe_objects(objects: Iterable[Mapping[str, Any]]) -> str:
    """From rows with `apgcode`, `name` and `count`, the commonest first.

    >>> describe_objects([{"apgcode": "xs7_2596", "name": "loaf", "count": 2},
    ...                   {"apgcode": "xs10_32qr", "name": None, "count": 1}])
    '2 loaves and an xs10_32qr'
    """
    rows = sorted(objects, key=lambda row: (-row["count"], row["name"] or row["apgcode"]))
    shown = rows if len(rows) <= _MOST_NAMED else rows[: _MOST_NAMED - 1]
    phrases = [_some(row["count"], row["name"], row["apgcode"]) for row in shown]
    if others := sum(row["count"] for row in rows[len(shown) :]):
        phrases.append(counted(others, "other object"))
    return listed(phrases)


def _some(count: int, name: str | None, apgcode: str) -> str:
    if count == 1:
        return f"a {name}" if name and name[0] not in "aeiou" else f"an {name or apgcode}"
    return counted(count, name, _PLURALS.get(name, "")) if name else f"{count:,} of {apgcode}"
