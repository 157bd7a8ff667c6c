"""Every example in the manual and in `--help` runs, and prints what the manual says it prints."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import yaml
from conftest import ROOT, saved

from pipeline.cli import COMMANDS
from pipeline.life.boards.rules import LIFE, parse_rule

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SAVED = r"(?:Save this as `(\S+)`:\n\n)?"

# test_study.py runs DVC, and test_cluster.py runs the manual's lines about a cluster.
ELSEWHERE = re.compile(r"^(dvc|cd|git|dask|openssl|export|mkdir|python3|pip) |--scheduler")


@pytest.fixture
def shell(cli, monkeypatch):
    """Run a line as if at the top of a clone, and give its output."""
    for inputs in ("data/patterns", "data/networks"):
        shutil.copytree(ROOT / inputs, inputs)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def run(line):
        program, *words = shlex.split(line, comments=True)
        if program == "pipeline" and not {"|", ">", "&&"} & set(words):
            code, out, err = cli("", *words)  # In this process, which is quicker.
        else:
            if program == "make":  # Only see that the target exists, as it would run these tests.
                line = shlex.join(["make", "--dry-run", "-C", str(ROOT), *words])
            done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True)
            code, out, err = done.returncode, done.stdout.decode(), done.stderr
        assert code == 0, (line, err)
        return out

    return run


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, shell):
    names = {}
    blocks = re.findall(rf"{SAVED}^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    for file, language, code in blocks:
        if file:
            saved(file, code)
        elif language == "yaml":
            assert yaml.safe_load(code)
        elif language == "python":
            exec(code, names)
        elif language == "sql":
            assert duckdb.connect().sql(code).fetchall()
        elif language == "console":
            for line, printed in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", code, re.M):
                assert shell(line) == printed
        elif language == "sh":
            for line in code.splitlines():
                if not ELSEWHERE.search(line):
                    shell(line)
        else:  # These come from `--help` and from docstrings, whose examples run in other tests.
            assert language in ("text", "pycon") and page.parent.name == "reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https://)([^)"]+)', page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.is_file(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [heading.replace(" ", "-").replace(",", "") for heading in headings], (
                link
            )


def test_the_example_in_each_help(cli, shell):
    saved("roads.csv", "source,target,km\na,b,1\nb,c,2\n")
    for command in ["", *COMMANDS]:
        example = re.search(r"Example: (.+?)(\n\n|\Z)", cli(f"{command} --help").out, re.S)[1]
        assert f"pipeline {command}" in example
        shell(" ".join(example.split()))


def test_the_generated_pages_are_current():
    files = runpy.run_path(ROOT / "docs" / "update.py")["current_files"]()
    assert [path for path, text in files.items() if path.read_text() != text] == [], "`make docs`"


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_example_of_a_map_rule_is_life():
    rule = re.search(r"MAP\S{86}", (ROOT / "docs/reference/rules.md").read_text())[0]
    assert parse_rule(rule).table == LIFE.table
