"""Every name that the manual shows exists. A name leaves the manual only with an upgrade step."""

import dataclasses
import inspect
import re

import pytest
from conftest import ROOT

import pipeline
from pipeline.cli import COMMANDS, command_named

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PUBLIC = {name: getattr(pipeline, name) for name in pipeline.__all__}
OTHER_PROGRAMS = re.compile(r"^(dask|dvc|git|openssl|pip|python -m|make) .*", re.M)


def flags(name):
    parameters = command_named(name).params
    return {word for each in parameters for word in (*each.opts, *each.secondary_opts)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_flags(page):
    text = OTHER_PROGRAMS.sub("", page.read_text())
    known = {"--help", "--version", "--install-completion", "--nthreads", "--temp"}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text)) <= known.union(*map(flags, COMMANDS))
    for name, words in re.findall(rf"(?:`|pipeline )({'|'.join(COMMANDS)}) ([^`|&\n]*)", text):
        assert set(re.findall(r"--[a-z][a-z-]*", words)) <= flags(name) | known, (name, words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_functions_and_their_parameters(page):
    text = page.read_text()
    assert set(re.findall(r"\bpipeline\.([A-Za-z_]+)\(", text)) <= set(PUBLIC)
    for name, arguments in re.findall(r"`(\w+)\(([^`]*)\)`", text):
        if name in PUBLIC:
            parameters = inspect.signature(PUBLIC[name]).parameters
            assert set(re.findall(r"(\w+)=", arguments)) <= set(parameters), name


def test_every_function_is_annotated_in_the_typed_program():
    program = (ROOT / "tests" / "typed_program.py").read_text()
    functions = {name for name, each in PUBLIC.items() if inspect.isfunction(each)}
    assert set(re.findall(r"pipeline\.([a-z_]+)\(", program)) == functions


def test_every_class_in_a_result_is_public():
    for result in filter(dataclasses.is_dataclass, PUBLIC.values()):
        for field in dataclasses.fields(result):
            assert set(re.findall(r"pipeline[\w.]*\.(\w+)", str(field.type))) <= set(PUBLIC)
