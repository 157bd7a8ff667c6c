"""What Windows does otherwise, through stand-ins."""

import os
from pathlib import Path

import polars as pl
import pytest
from conftest import contents

import pipeline
from pipeline.registry import DataFolder, table_named
from pipeline.store import journal


def test_polars_gets_a_file_from_its_start():
    pipeline.generate(10, variant="classic")
    file = DataFolder("data/local").file(table_named("hanoi_states"), "p3-n10")
    handle = file.content()
    os.lseek(handle.fileno(), 0, os.SEEK_END)  # As Arrow's `read_at` leaves it there.
    handle = file.content()
    assert (handle.tell(), len(pl.read_parquet(handle))) == (0, 3**10)


@pytest.fixture
def held(monkeypatch):
    """Paths that another program has open: they can be neither moved, replaced nor deleted."""
    paths = set()

    def refusing(function):
        def guarded(*names, **options):
            if paths & {Path(name).resolve() for name in names}:
                raise PermissionError(13, "The file is being used by another process")
            return function(*names, **options)

        return guarded

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr(journal, "_SECONDS_TO_LET_GO", 0)
    return paths


@pytest.mark.parametrize("line", ["remove cyclic", "generate --n 2 --variant cyclic --force"])
def test_a_held_file_stops_one_commit_before_it_begins(cli, held, line):
    pipeline.generate(2, variant="cyclic")
    pipeline.analyze()
    before = contents("data/local")
    held.add(Path("data/local/hanoi_transfers/cyclic-p3-n02.parquet").resolve())
    refused = cli(line)
    assert (refused.code, refused.err.count("error:")) == (1, 1)
    assert "hanoi_transfers/cyclic-p3-n02.parquet open; close it" in refused.err
    assert contents("data/local") == before
    assert cli("simulate --soup 4x4").code == cli("verify").code == 0
    held.clear()
    assert cli(line).code == cli("verify").code == 0
