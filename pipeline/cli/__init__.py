"""The command line: options in, one stage called, a summary out.

Stages are imported inside the commands, so that `--help` loads none of the heavy libraries.
"""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import pipeline
from pipeline.base.arguments import as_flag, spelled
from pipeline.base.errors import PipelineError
from pipeline.cli import (
    analyze,
    basins,
    census,
    export,
    generate,
    grade,
    identify,
    measure,
    problems,
    remove,
    report,
    search,
    sequence,
    show,
    simulate,
    solve,
    study,
    terminal,
    verify,
)
from pipeline.cli.options import Command

_GROUPS: dict[str, list[Any]] = {
    "Tower of Hanoi": [generate.generate, search.search, solve.solve, sequence.sequence],
    "Tests of planning": [problems.problems, grade.grade],
    "Game of Life": [identify.identify, simulate.simulate, census.census, basins.basins],
    "Results": [study.study, analyze.analyze, report.report, show.show, export.export],
    "Any graph": [measure.measure],
    "Upkeep": [verify.verify, remove.remove],
}


class _Program(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, functions in _GROUPS.items():
            commands = (self.commands[function.__name__] for function in functions)
            with formatter.section(heading):
                formatter.write_dl([(f"{c.name:<9}", c.get_short_help_str(80)) for c in commands])


app = typer.Typer(
    cls=_Program,
    help="Tower of Hanoi state graphs and Game of Life runs as Parquet tables, measured exactly.",
    epilog="Example: pipeline generate --n 1..10 && pipeline analyze && pipeline report",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _commands in _GROUPS.values():
    for _command in _commands:
        app.command(cls=Command)(_command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"hanoi-life-pipeline {pipeline.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def run(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit code."""
    try:
        with spelled(as_flag), terminal.attended():
            app(arguments, prog_name="pipeline")
    except SystemExit as done:
        return int(done.code or 0)
    except PipelineError as error:
        return terminal.fail(str(error), 2)
    except MemoryError:
        return terminal.fail("out of memory; what had finished is stored. Try a smaller size", 2)
    except OSError as error:
        return terminal.fail(str(error), 1)
    return 0
