"""Faults around any command get one clear line, and CSV is the same everywhere."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import assert_refused, command, saved

import pipeline


def test_csv_is_utf_8_in_any_locale_and_cannot_act_on_a_terminal():
    pipeline.simulate(saved("żuk\x1b[2J\x9b.rle", "3o!"), steps=1)
    line = command("show life_runs --columns source --csv")
    printed = subprocess.check_output(line, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert printed.decode() == "source\nżuk\\x1b[2J\\x9b.rle\n"
    assert b"\x1b" not in (pipeline.report().index.parent / "tables/runs.csv").read_bytes()


@pytest.mark.parametrize("module", ["typer.core", "numpy._core", "numba.core"])
def test_ctrl_c_during_an_import(module):
    script = f"""
import signal, sys
def hook(event, details):
    if event == "import" and details[0] == "{module}":
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(hook)
from pipeline.__main__ import main
main()
"""
    line = [sys.executable, "-c", script, "simulate", "--soup", "4x4"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "note: interrupted; what was stored stays\n")


@pytest.mark.parametrize("line", ["generate --n 1 --data", "show --data", "report --out"])
@pytest.mark.parametrize("path", ["link", "link/below"])
def test_a_dangling_link_is_no_folder(cli, line, path):
    Path("link").symlink_to("gone")
    assert_refused(cli(line, path), "link is a link that leads nowhere", line.split()[-1])


@pytest.mark.parametrize(
    "call",
    [
        lambda: pipeline.simulate(soup=itertools.count()),
        lambda: pipeline.evolve([None]),
        lambda: pipeline.measure("a\0b"),
    ],
)
def test_odd_arguments_are_refused(call):
    with pytest.raises(pipeline.PipelineError):
        call()
