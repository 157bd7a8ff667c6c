"""What well-known objects are called, and what is known of a run in plain words."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pipeline.base.text import counted, listed

FATES = ("extinct", "settled", "growing", "open")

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

NAMES = {
    "xs4_33": "block",
    "xs4_252": "tub",
    "xs5_253": "boat",
    "xs6_696": "beehive",
    "xs6_356": "ship",
    "xs6_25a4": "barge",
    "xs6_39c": "aircraft carrier",
    "xs6_bd": "snake",
    "xs7_2596": "loaf",
    "xs7_25ac": "long boat",
    "xs7_178c": "eater 1",
    "xs7_3lo": "long snake",
    "xs8_6996": "pond",
    "xs8_69ic": "mango",
    "xs8_25ak8": "long barge",
    "xs8_35ac": "long ship",
    "xs8_3pm": "shillelagh",
    "xs8_178k8": "tub with tail",
    "xs8_312ko": "canoe",
    "xs9_31ego": "integral sign",
    "xs9_4aar": "hat",
    "xs9_25ako": "very long boat",
    "xs10_35ako": "very long ship",
    "xs10_g8o652z01": "boat-tie",
    "xs12_g8o653z11": "ship-tie",
    "xs12_raar": "table on table",
    "xs14_g88m952z121": "half-bakery",
    "xs14_69bqic": "paperclip",
    "xs14_g88b96z123": "big S",
    "xs16_g88m996z1221": "bi-pond",
    "xp2_7": "blinker",
    "xp2_7e": "toad",
    "xp2_318c": "beacon",
    "xp2_2a54": "clock",
    "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401": "pulsar",
    "xp8_gk2gb3z11": "figure eight",
    "xp15_4r4z4r4": "pentadecathlon",
    "xq4_153": "glider",
    "xq4_6frc": "lightweight spaceship",
    "xq4_27dee6": "middleweight spaceship",
    "xq4_27deee6": "heavyweight spaceship",
}

# The commonest objects of B3/S23 in C1, as percentages of the 1.77×10¹⁴ that Catagolue had counted.
# From `census.txt` in github.com/ericbinnendyk/catagolue-backups.
CATAGOLUE_PERCENT = {
    "xs4_33": 30.888,
    "xp2_7": 28.685,
    "xs6_696": 16.369,
    "xq4_153": 8.782,
    "xs7_2596": 4.829,
    "xs5_253": 4.465,
    "xs6_356": 3.076,
    "xs4_252": 0.972,
    "xs8_6996": 0.946,
    "xs7_25ac": 0.313,
    "xp2_7e": 0.219,
    "xs12_g8o653z11": 0.159,
}


class Object(NamedTuple):
    """`cells` is the least population of any phase; None if the apgcode does not determine it."""

    apgcode: str
    kind: str
    name: str | None
    period: int
    cells: int | None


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
        return _growth(run)
    if run.get("fate") == "growing":
        return "seems to grow for ever"
    if settled is not None:
        doubt = ", but is not proved to stay so" if run.get("fate") == "open" else ""
        return f"has a periodic count from step {settled}{doubt}"
    return "is not seen to settle"


def speed_of(dx: int, dy: int, period: int) -> str | None:
    """In lowest terms, where c is a cell a step; None at rest.

    >>> speed_of(0, -2, 4), speed_of(1, 1, 4), speed_of(2, 0, 7), speed_of(-1, 2, 6)
    ('c/2 orthogonal', 'c/4 diagonal', '2c/7 orthogonal', '(2,1)c/6 oblique')
    """
    if not dx and not dy:
        return None
    shared = math.gcd(dx, dy, period)
    less, more = sorted((abs(dx) // shared, abs(dy) // shared))
    fraction = "c" if period == shared else f"c/{period // shared}"
    if 0 < less < more:
        return f"({more},{less}){fraction} oblique"
    return f"{more if more > 1 else ''}{fraction} {'diagonal' if less else 'orthogonal'}"


def describe_pattern(pattern: Mapping[str, Any]) -> str:
    """The rest of a sentence that starts with its name, from a record of `identify`."""
    kind, start, objects = pattern["kind"], pattern["from_step"], pattern["objects"] or []
    if kind == "dies":
        return f"dies out at step {start:,}" if start else "is empty"
    if kind == "unknown":
        growth = f"; it {_growth(pattern)}" if pattern["gain"] else ""
        steps = counted(pattern["steps"], "step")
        return f"is not identified within the limits, after {steps}{growth}"
    if not pattern["proved"]:
        return f"{describe_emitter(pattern)} (evidence, not proof)"
    total = sum(each["count"] for each in objects)
    whole = _periodic(pattern["period"], pattern["speed"]) if pattern["period"] else "ash"
    if start != 0:
        is_nameless = not objects or (total == 1 and not objects[0]["name"])
        return (
            f"settles at step {start:,} into {whole if is_nameless else describe_objects(objects)}"
        )
    if total > 1:
        together = f"; together they are {whole}" if pattern["period"] else ""
        return f"is a collection of {describe_objects(objects)}{together}"
    return f"is {whole}" + (f", the {pattern['name']}" if pattern["name"] else "")


def describe_emitter(pattern: Mapping[str, Any]) -> str:
    speed = f" {pattern['speed']}" if pattern["speed"] else ""
    what = f"seems to be a period {pattern['period']:,}{speed} {pattern['kind']}"
    match pattern["emitted"]:
        case []:
            return f"{what} whose trail is all of one piece"
        case [one]:
            plural, count = _PLURALS.get(_label(one), f"{_label(one)}s"), one["count"]
            return f"{what} of {plural}" + (f", {count:,} in each period" if count > 1 else "")
    return f"{what} that leaves {describe_objects(pattern['emitted'])} in each period"


def _periodic(period: int, speed: str | None) -> str:
    if speed:
        return f"a {speed} spaceship of period {period:,}"
    return f"a period {period:,} oscillator" if period > 1 else "a still life"


def _growth(row: Mapping[str, Any]) -> str:
    every = "every step" if row["gain_period"] == 1 else f"every {row['gain_period']} steps"
    return f"seems to grow for ever, by {counted(row['gain'], 'cell')} {every}"


def _label(row: Mapping[str, Any]) -> str:
    """Its name. Without one it goes by what it does, or if its speed is not given by its code."""
    if row["name"] or "speed" not in row:
        return str(row["name"] or row["apgcode"])
    if row["speed"]:
        return f"{row['speed']} spaceship"
    return f"p{row['period']} oscillator" if row["period"] > 1 else "unnamed still life"


def describe_objects(objects: Iterable[Mapping[str, Any]]) -> str:
    """From rows with `apgcode`, `name` and `count`, the commonest first.

    >>> describe_objects([{"apgcode": "xs7_2596", "name": "loaf", "count": 2},
    ...                   {"apgcode": "xs10_32qr", "name": None, "count": 1}])
    '2 loaves and an xs10_32qr'
    """
    counts = Counter[str]()
    for row in objects:
        counts[_label(row)] += row["count"]
    rows = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    shown = rows if len(rows) <= _MOST_NAMED else rows[: _MOST_NAMED - 1]
    phrases = [_some(count, label) for label, count in shown]
    if others := sum(count for _, count in rows[len(shown) :]):
        phrases.append(counted(others, "other object"))
    return listed(phrases)


def _some(count: int, label: str) -> str:
    if count == 1:
        return f"an {label}" if label[0] in "aeioux" else f"a {label}"
    is_code, label = "_" in label, re.sub(r"^(\S*\dc\S*) (\w+)", r"\2 \1", label)  # Not "3 2c/5".
    return f"{count:,} of {label}" if is_code else counted(count, label, _PLURALS.get(label, ""))
