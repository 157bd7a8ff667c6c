"""Each `pipeline` command in the README, as it is typed there and in that order."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import ROOT, Row, pipeline

_README = ROOT / "README.md"


def _commands() -> Iterator[str]:
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", _README.read_text(), re.M | re.S):
        if language == "console":
            yield from re.findall(r"^\$ (.*)", code, re.M)
        elif language == "sh":
            for line in code.splitlines():
                yield from line.split(" && ")


def readme(folder: Path) -> Iterator[Row]:
    for inputs in ("data/patterns", "data/networks"):
        shutil.copytree(ROOT / inputs, folder / inputs)
    os.chdir(folder)  # Each case has a process of its own.
    for line in _commands():
        program, *words = shlex.split(line.partition(" | ")[0], comments=True)
        if program == "printf":  # It makes the next command's input.
            subprocess.run(line, shell=True, check=True)
        elif program == "pipeline":
            done = pipeline(*words)
            yield Row(f"`{shlex.join(words)}`", done.seconds, memory=done.memory)


CASES = [readme]
