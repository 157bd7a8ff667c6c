"""A study file as a list of calls. All that can be checked without working is checked here."""

import difflib
import glob
import hashlib
import inspect
import json
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pipeline
from pipeline.base.arguments import conform, spelled
from pipeline.base.errors import PipelineError, excerpt, fault, in_file
from pipeline.base.files import SIDECAR, digest_of
from pipeline.base.text import listed
from pipeline.base.yaml_file import Keys, YamlFile
from pipeline.stages.study.sections import SECTIONS
from pipeline.stages.study.sections.declarations import Section, Stage

_ALSO = "also"  # It holds the options in which one more call differs from its entry's.
_HOLD_MAPPINGS = (_ALSO, "puzzle", "map")
_OF_THE_WHOLE_STUDY = ("data", "dry_run")
_HOW_TO_WORK = ("jobs", "scheduler", "force", "memory", "engine")  # They change no result.


@dataclass(frozen=True)
class Entry:
    """One call. Its `keys` lead to it in the file, and to its numbers in metrics.json."""

    file: YamlFile
    keys: Keys
    options: dict[str, Any]

    @property
    def name(self) -> str:
        return ".".join(map(str, self.keys))

    @property
    def section(self) -> Section:
        return SECTIONS[str(self.keys[0])]

    def inputs(self, without: Collection[str] = ()) -> list[Path]:
        """The files and folders that its options name or imply."""
        names = [name for name in self.section.inputs if name not in without]
        values = (item for name in names for item in _items(self.options.get(name)))
        named = [Path(item) for item in values if isinstance(item, str) and os.path.lexists(item)]
        given = {name: _items(self.options.get(name)) for name in names}
        return [*named, *self.section.implied_inputs(given)]

    @property
    def is_self_contained(self) -> bool:
        """Whether the same digest means the same result. A user's code may read anything."""
        return self.section.is_self_contained(self.options)

    @cached_property
    def digest(self) -> str:
        """A hash of the call: of its options, and of the content of the files that they name."""
        return self._digest(without=())

    @cached_property
    def recipe(self) -> str:
        """A hash of those options and files on which the content of each of its things depends."""
        return self._digest(without=(*self.section.choose, *_HOW_TO_WORK))

    def _digest(self, without: Collection[str]) -> str:
        options = {key: value for key, value in self.options.items() if key not in without}
        return short_hash([self.section.function, options, [*map(digest_of, self.inputs(without))]])

    def place(self, message: str) -> str:
        return str(fault(self.file.name, self.file.line(*self.keys), f"{self.name}: {message}"))

    def call(self, **shared: Any) -> Any:
        """The entry's own options come before those that the study gives to all."""
        function = getattr(pipeline, self.section.function)
        parameters = inspect.signature(function).parameters
        with spelled(_as_key), self.file.at(*self.keys), in_file(self.name):
            return function(**{k: v for k, v in shared.items() if k in parameters} | self.options)


def read_entries(file: YamlFile) -> list[Entry]:
    """Paths are taken from the current folder."""
    entries: list[Entry] = []
    for section, content in file.data.items():
        with file.at(section):
            _require_known(section, SECTIONS, "there is no section")
        if _names_entries(content):
            for name, options in content.items():
                entries += _entries(file, (section, name), options, {})
        elif content not in (None, {}):
            entries += _entries(file, (section,), content, {})
    named: dict[str, Entry] = {}
    for entry in entries:
        if (first := named.setdefault(entry.name, entry)) is not entry:
            line = file.line(*first.keys)
            raise PipelineError(
                entry.place(f"the entry on line {line} has this name too; rename one")
            )
    return entries


def entries_of(stage: Stage, entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.section.stage == stage.name]


def short_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _names_entries(content: Any) -> bool:
    return isinstance(content, dict) and any(
        isinstance(value, dict) for key, value in content.items() if key not in _HOLD_MAPPINGS
    )


def _entries(file: YamlFile, keys: Keys, given: Any, inherited: dict[str, Any]) -> Iterator[Entry]:
    section, name = SECTIONS[str(keys[0])], ".".join(map(str, keys))
    if not isinstance(given, dict):
        raise fault(file.name, file.line(*keys), f"{name} must hold options, as `{{key: value}}`")
    parameters = inspect.signature(getattr(pipeline, section.function)).parameters
    known = [*section.aliases, *(p for p in parameters if p not in _OF_THE_WHOLE_STUDY), _ALSO]
    own: dict[str, Any] = {}
    for key, value in given.items():
        with spelled(_as_key), file.at(*keys, key), in_file(name):
            option = section.aliases.get(key, key.replace("-", "_"))
            _require_known(option, known, f"{section.function} takes no")
            if option in own:
                raise PipelineError(f"`{key}` and another key here both mean `{option}`")
            if option != _ALSO:
                own[option] = _value(value, parameters[option], option in section.inputs)
    options = {k: v for k, v in {**section.defaults, **inherited, **own}.items() if v is not None}
    for parameter in parameters.values():
        if parameter.default is parameter.empty and parameter.name not in options:
            raise fault(file.name, file.line(*keys), f"{name} needs `{parameter.name}`")
    yield Entry(file, keys, options)
    if _ALSO in given:
        yield from _entries(file, (*keys, _ALSO), given[_ALSO], options)


def _require_known(word: str, known: Collection[str], refusal: str) -> None:
    if word not in known:
        nearest = difflib.get_close_matches(word.lower(), known, n=1)
        advice = f"did you mean `{nearest[0]}`?" if nearest else f"use {listed([*known], 'or')}"
        raise PipelineError(f"{refusal} {excerpt(word)}; {advice}")


def _value(value: Any, parameter: inspect.Parameter, names_files: bool) -> Any:
    if value is None:
        return None
    if names_files:
        items = [found for item in _items(value) for found in _expanded(item)]
        value = items if isinstance(value, list) or len(items) > 1 else items[0]
    conform(value, parameter)
    return value


def _expanded(item: Any) -> list[Any]:
    """What a shell would make of a path. Anything else, such as a pattern's text, stays."""
    if item == "-":
        raise PipelineError("a study cannot read standard input; name a file")
    if not isinstance(item, str) or os.path.lexists(item):
        return [item]
    pattern = os.path.expanduser(item)  # noqa: PTH111  (A Path would respell what is no path.)
    found = glob.glob(pattern, recursive=True)  # noqa: PTH207
    return sorted({name.removesuffix(SIDECAR) for name in found}) or [item]


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _as_key(name: str, value: object) -> str:
    """A parameter, perhaps with a value, as it is written in a study file."""
    import yaml  # Late, as where a file is read.

    if value is None:
        return f"`{name}`"
    plain = value if isinstance(value, int | float) else str(value)
    mapping = yaml.safe_dump({name: plain}, default_flow_style=True, allow_unicode=True, width=999)
    return f"`{mapping.strip()[1:-1]}`"
