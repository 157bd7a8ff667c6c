import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from pipeline import cli as command_line

ROOT = Path(__file__).parents[1]
PATTERNS = ROOT / "data" / "patterns"
SMALL_GRID = ".#.#.#\n...##.\n#....#\n..#...\n#.#..#\n####..\n"
RING_OF_A_FILES_SIZE = """\
from pathlib import Path

start, size = 0, int(Path("size").read_text())
moves = lambda k: [("up", (k + 1) % size)]
"""


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Run a command in this process. Words with blanks in them go in further arguments."""

    def run(line, *more):
        capsys.readouterr()
        code = command_line.run([*line.split(), *map(str, more)])
        return Result(code, *capsys.readouterr())

    return run


def command(line, *more):
    return [sys.executable, "-m", "pipeline", *line.split(), *map(str, more)]


def spawn(line, *more, **options):
    """Run a command in a process of its own."""
    done = subprocess.run(
        command(line, *more), capture_output=True, text=True, timeout=300, **options
    )
    return Result(done.returncode, done.stdout, done.stderr)


@contextmanager
def running(words, **options):
    """A process that ends with the block. Popen alone would wait for it after a failed check."""
    with subprocess.Popen(words, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def assert_refused(result, *words):
    errors = [line for line in result.err.splitlines() if not line.startswith("note:")]
    assert (result.code, len(errors)) == (2, 1), result
    assert all(word in errors[0] for word in words), errors[0]


def contents(folder):
    """Every file's bytes by relative path, lock files aside."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def saved(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found
