"""Rewrite the pages that follow from declarations in the code, and dvc.yaml."""

import ast
import dataclasses
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pipeline
from pipeline.cli import COMMANDS, command_named
from pipeline.graph import puzzles as explored
from pipeline.graph.options import NAMED_PUZZLES
from pipeline.hanoi import puzzles as hanoi
from pipeline.life.boards import rules
from pipeline.life.fates import names as objects
from pipeline.registry import TABLES
from pipeline.stages.study.setup import dvc_yaml
from pipeline.store.schema import Column

DOCS = Path(__file__).parent
INPUTS = ("data/patterns", "data/networks")
MARK = "<!-- `make docs` rewrites what follows, from the code. -->\n"


def tables() -> Iterator[str]:
    """A section for each table. A column that tables share is described once."""
    described: set[str] = set()
    for table in TABLES:
        new = [_column(each) for each in table.columns if _column(each) not in described]
        shared = [each for each in table.values if _column(each) in described]
        described.update(new)
        yield from ("", f"## {table.name}", "", table.description, "")
        above = f" As above: {_in_code(each.name for each in shared)}." if shared else ""
        yield f"Key: {_in_code(each.name for each in table.key)}.{above}"
        if new:
            yield from ("", "| Column | Type | Meaning |", "|---|---|---|", *new)


def _column(column: Column) -> str:
    kind = f"list of {column.type.value_type}" if column.type.num_fields else column.type
    return _row(f"`{column.name}`", f"{kind}{'?' if column.nullable else ''}", column.description)


def commands() -> Iterator[str]:
    """A section for each command, with all that its `--help` says."""
    for name in COMMANDS:
        command = command_named(name)
        words, _, example = command.help.partition("Example:")
        yield from ("", f"## {name}", "", words.strip(), "")
        yield from ("```text", " ".join(example.split()), "```", "")
        yield from ("| Option | Meaning |", "|---|---|")
        for each in command.params:
            if each.help:
                is_option = each.param_type_name == "option"
                flags = " / ".join([*each.opts, *each.secondary_opts]) if is_option else ""
                typed = f"{flags} {each.metavar or ''}".strip()
                meaning = re.sub(r"\[default: (.*)\]", r"The default is `\1`.", each.help)
                yield _row(f"`{typed}`", meaning + " It is required." * each.required)


def python() -> Iterator[str]:
    """The public functions, and then the public classes."""
    public = {name: getattr(pipeline, name) for name in pipeline.__all__}
    yield from ("", "## Functions")
    for name, each in public.items():
        if inspect.isfunction(each):
            yield from ("", f"### {name}", "", "```text", _signature(each), "```", "")
            yield _as_markdown(inspect.getdoc(each) or "")
    yield from ("", "## Classes")
    for name, each in public.items():
        if inspect.isclass(each):
            yield from ("", f"### {name}", "", _as_markdown(inspect.getdoc(each) or ""))
            if fields := _fields(each):
                yield from ("", f"Its fields are {_in_code(fields)}.")


def _signature(function: Any) -> str:
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    result = inspect.formatannotation(signature.return_annotation).strip("'")
    result = re.sub(r"\bpipeline[\w.]*\.|\[typing.*|(?<=polars\.)\w+\.frame\.", "", result)
    text = f"{function.__name__}{inspect.Signature(bare)} -> {result}"
    return textwrap.fill(text, 100, subsequent_indent="    ")


def _fields(kind: Any) -> list[str]:
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(getattr(kind, "_fields", ()))


def _as_markdown(docstring: str) -> str:
    """Its parameters or attributes become a list, and its examples a block."""
    words, prompt, examples = docstring.partition(">>>")
    words = re.sub(r"^(Args|Attributes):\n", "", words.strip(), flags=re.M)
    words = re.sub(r"^    (\w+): ", r"- `\1`: ", words, flags=re.M)
    words = re.sub(r"^ {4,}", "  ", words, flags=re.M)
    return words + (f"\n\n```pycon\n{prompt}{examples}\n```" if prompt else "")


def names() -> Iterator[str]:
    """The named rules, puzzles and objects."""
    yield from ("", "## Rules of Life", "", "| Name | Rule |", "|---|---|")
    yield from (_row(name, f"`{rule}`") for name, rule in rules.NAMED.items())
    yield from ("", "## Hanoi puzzles", "", "| Name | Puzzle | Its file |", "|---|---|---|")
    for file in sorted(Path(hanoi.__file__).with_name("named").glob("*.yaml")):
        lines = file.read_text().splitlines()
        comments = " ".join(line.lstrip("# ") for line in lines if line.startswith("#"))
        yield _row(f"`{file.stem}`", comments, _in_code(x for x in lines if not x.startswith("#")))
    yield from ("", "## Puzzles to explore", "", "| Name | Puzzle |", "|---|---|")
    for name in NAMED_PUZZLES:
        file = Path(explored.__file__).with_name("named") / f"{name.replace('-', '_')}.py"
        about = ast.get_docstring(ast.parse(file.read_text())) or ""
        yield _row(f"`{name}`", " ".join(about.split()))
    yield from ("", "## Objects of Life", "", "| Name | apgcode |", "|---|---|")
    yield from (_row(name, f"`{code}`") for code, name in objects.NAMES.items())


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _in_code(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def current_files() -> dict[Path, str]:
    """What each file should hold. A page keeps what stands above its mark."""
    pages = {
        "tables.md": tables,
        "reference/commands.md": commands,
        "reference/python.md": python,
        "reference/names.md": names,
    }
    files = {DOCS.with_name("dvc.yaml"): dvc_yaml(["pipeline", *INPUTS])}
    for name, lines in pages.items():
        head = (DOCS / name).read_text().partition(MARK)[0]
        files[DOCS / name] = head + MARK + "\n".join(lines()) + "\n"
    return files


if __name__ == "__main__":
    for path, text in current_files().items():
        path.write_text(text)
