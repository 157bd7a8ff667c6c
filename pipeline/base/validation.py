"""The checks that many options share, so that all are refused in the same words."""

from collections.abc import Collection

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.text import listed


def parse_choice(given: str, name: str, choices: Collection[str]) -> str:
    """The one of `choices` that is meant, in whatever case it was typed."""
    for choice in choices:
        if given.strip().lower() == choice.lower():
            return choice
    raise PipelineError(f"{option(name)} takes {listed(list(choices), 'or')}, not {excerpt(given)}")


def require_within(number: int, name: str, allowed: range) -> None:
    if number not in allowed:
        raise PipelineError(
            f"{option(name)} must be from {allowed[0]:,} to {allowed[-1]:,}, not {number}"
        )


def refuse_any(reason: str, **options: object) -> None:
    """Refuse the first of these options that was given."""
    if given := _given(options):
        raise PipelineError(f"{given[0]} {reason}")


def refuse_together(**options: object) -> None:
    """Refuse if more than one of these options was given."""
    if len(given := _given(options)) > 1:
        raise PipelineError(f"give {given[0]} or {given[1]}, not both")


def _given(options: dict[str, object]) -> list[str]:
    """An option that was left out is None, or False if it is a switch."""
    names = (name for name, value in options.items() if value is not None and value is not False)
    return [option(name) for name in names]
