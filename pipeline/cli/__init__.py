"""The command line: options in, one stage called, a summary out.

Stages are imported inside the commands, so that `--help` loads none of the heavy libraries.
"""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import pipeline
from pipeline.base.arguments import as_flag, spelled
from pipeline.base.errors import PipelineError
from pipeline.cli import terminal
from pipeline.cli.commands import command_of

_GROUPS = {
    "Tower of Hanoi": ["generate", "search", "solve", "sequence"],
    "Tests of planning": ["problems", "grade"],
    "Game of Life": ["identify", "simulate", "predecessors", "census", "basins"],
    "Results": ["study", "analyze", "report", "show", "export"],
    "Any graph": ["measure", "explore"],
    "Upkeep": ["verify", "remove"],
}
COMMANDS = [name for names in _GROUPS.values() for name in names]


def _function(name: str) -> Any:
    return getattr(import_module(f"pipeline.cli.{name}"), name)


def command_named(name: str) -> Any:
    return command_of(_function(name))


class _Program(TyperGroup):
    """Builds only the command that is asked for."""

    def list_commands(self, ctx: Any) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # For a mistyped name, Typer suggests the nearest of those that it holds.
        for name in [cmd_name] if cmd_name in COMMANDS else COMMANDS:
            self.add_command(command_named(name))
        return super().get_command(ctx, cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in _GROUPS.items():
            rows = [(f"{name:<9}", _function(name).__doc__.splitlines()[0]) for name in names]
            with formatter.section(heading):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_Program,
    help="Hanoi, Life, puzzles and networks as Parquet tables, measured exactly.",
    epilog="Example: pipeline generate --n 1..10 && pipeline analyze && pipeline report",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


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
            # On Windows, Typer would expand the `$` of a pattern and the `*` of `remove`.
            app(arguments, prog_name="pipeline", windows_expand_args=False)
    except SystemExit as done:
        return int(done.code or 0)
    except PipelineError as error:
        return terminal.fail(str(error), 2)
    except MemoryError:
        return terminal.fail("out of memory; what had finished is stored. Try a smaller size", 2)
    except OSError as error:
        return terminal.fail(str(error), 1)
    return 0
