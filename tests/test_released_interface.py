"""Whatever a program could rely on in a release is still there.

`fixtures/released-interface.json` is what `interface()` gave at the last release. More may come,
but nothing in it may go or change.
"""

import dataclasses
import inspect
import json

from conftest import PATTERNS, ROOT, saved

import pipeline
from pipeline.cli import COMMANDS, command_named

RELEASED = ROOT / "tests" / "fixtures" / "released-interface.json"
LINES = [
    "generate --n 2",
    "search --n 2 --count",
    "simulate glider.lif",
    "basins --size 2x2",
    "analyze",
    "sequence length",
    "report",
    "show",
    "export --n 2 --out graph.dot",
    "measure edges.csv",
    "solve --n 2",
    "solve --n 2 --check moves.txt",
    "remove cyclic",
    "search --n 2 --length-only",
    "problems --n 2 --count 2 --out problems.jsonl",
    "grade answers.jsonl --n 2",
    "census --soups 3",
    "identify glider.lif",
    "measure edges.csv edges.txt",
    "study",
]


def parameters(function):
    """Each parameter's default, and its position if it has one."""
    return {
        name: {
            "position": None if each.kind is each.KEYWORD_ONLY else position,
            "default": "required" if each.default is each.empty else repr(each.default),
        }
        for position, (name, each) in enumerate(inspect.signature(function).parameters.items())
    }


def flags(command):
    words = (word for each in command.params for word in (*each.opts, *each.secondary_opts))
    return {word: {} for word in words if word.startswith("-")}


def keys(value):
    """The keys of some JSON at every depth. A list stands for its items."""
    if isinstance(value, list):
        return {key: inner for item in value for key, inner in keys(item).items()}
    return {key: keys(item) for key, item in value.items()} if isinstance(value, dict) else {}


def attributes(result):
    fields = [field.name for field in dataclasses.fields(result)]
    return {name: {} for name in (*fields, *dir(result)) if not name.startswith("_")}


def results():
    return {
        "generate": pipeline.generate(2),
        "search": pipeline.search(2),
        "simulate": pipeline.simulate("glider.lif"),
        "basins": pipeline.basins("2x2"),
        "analyze": pipeline.analyze(),
        "sequence": pipeline.sequence("length"),
        "report": pipeline.report(),
        "show": pipeline.show(),
        "measure": pipeline.measure("edges.csv"),
        "solve": pipeline.solve(2),
        "check": pipeline.check("moves.txt", 2),
        "verify": pipeline.verify(),
        "grade": pipeline.grade("answers.jsonl", n=2),
        "census": pipeline.census(3),
        "identify": pipeline.identify("glider.lif"),
        "study": pipeline.study(),
    }


def interface(cli):
    saved("glider.lif", (PATTERNS / "glider.lif").read_bytes())
    saved("edges.csv", "source,target\na,b\nb,a\n")
    saved("moves.txt", "1 2\n1 2\n")
    saved("edges.txt", "1 2\n")
    saved("answers.jsonl", '{"response": "1 2"}\n')
    saved("params.yaml", "hanoi: {n: 1}\n")
    printed = {line: keys(cli(line, "--json").json) for line in LINES}
    for size in cli("show --json").json["tables"]:
        printed[f"show {size['table']}"] = keys(cli("show --json", size["table"]).json)
    returned = {name: attributes(result) for name, result in results().items()}
    saved("data/local/life_runs/notes.txt", "mine")
    printed["verify"] = keys(json.loads(cli("verify --json").out))
    public = {name: getattr(pipeline, name) for name in pipeline.__all__}
    return {
        "functions": {name: parameters(f) for name, f in public.items() if name != "PipelineError"},
        "results": returned,
        "commands": {name: flags(command_named(name)) for name in COMMANDS},
        "json": printed,
    }


def differences(released, current, path=""):
    if not isinstance(released, dict):
        return [] if released == current else [f"{path} is {current}, not {released}"]
    found = [f"{path}/{key} is gone" for key in released if key not in current]
    for key in released.keys() & current.keys():
        found += differences(released[key], current[key], f"{path}/{key}")
    return found


def test_the_released_interface_is_whole(cli):
    released, current = json.loads(RELEASED.read_text()), interface(cli)
    assert differences(released, current) == []
    for name, old in released["functions"].items():
        added = [each for key, each in current["functions"][name].items() if key not in old]
        assert all(each["default"] != "required" for each in added), name
    assert issubclass(pipeline.PipelineError, ValueError)
