import gzip
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import assert_refused, contents, saved, spawn

import pipeline
from pipeline.base import limits
from pipeline.hanoi.solve import both_ends

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")


def capped(line, *more, gigabytes=1.5):
    import resource

    cap = int(gigabytes * 1e9)
    return spawn(
        line, *more, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("generate --n 35", ["PB of disk", "`search`"]),
        ("generate --n 1..10000000000", ["from 1 to 64"]),
        ("generate --n 64", ["64-bit"]),
        ("search --n 24 --pegs 4", ["GB of memory", "fewer discs"]),
        ("simulate --soup 100000x100000", ["live cells", "limit"]),
        ("simulate --soup 8x8 --seeds 1..10000000000", ["1,000,000"]),
        ("simulate --soup 8x8 --steps 1000000000", ["memory", "--steps"]),
        ("simulate --soup 2000x2000 --steps 10000000 --cells all", ["disk", "--cells last"]),
        ("simulate --soup 8x8 --rule B0/S:P1000000,1000000", ["memory"]),
        ("export --n 16 --out graph.graphml", ["memory"]),
        ("export --n 30 --out graph.csv", ["disk"]),
        ("export --n 12 --out graph.svg", ["20,000 states"]),
        ("solve --n 40", ["--length-only"]),
        pytest.param(
            "solve --n 30 --pegs 4 --variant star --length-only",
            ["the largest n that does"],
            marks=pytest.mark.slow,
        ),
        ("search --n 17 --pegs 4 --count", ["memory", "leave out --count"]),
    ],
)
def test_what_cannot_fit_is_refused(line, words):
    assert_refused(capped(line), *words)
    assert not [name for name in contents(".") if not name.endswith("empty.parquet")]


@pytest.mark.parametrize(
    ("line", "content", "words"),
    [
        ("simulate", "x = 1, y = 1\n99999999999o!", "99,999,999,999 live cells"),
        ("simulate", "x = 1, y = 1\n99999999o!", "of memory"),
        (
            "simulate",
            "[M2]\n*$\n" + "".join(f"{k + 3} {k} {k} {k} {k}\n" for k in range(1, 40)),
            "limit",
        ),
        ("simulate", gzip.compress(b"." * 10**7) * 1000, "limit"),
        ("measure", gzip.compress(b"1 2\n" * 10**6) * 1000, "limit"),
    ],
    ids=["rle", "rle within the limit", "macrocell", "gzip", "gzip of edges"],
)
def test_small_files_that_expand_hugely(line, content, words):
    assert_refused(capped(line, saved("small", content)), "small", words)


@pytest.mark.slow
def test_a_pattern_that_outgrows_memory_is_skipped():
    """A line of lone cells, far apart, each of which explodes."""
    saved("seeds.rle", "x = 1, y = 1, rule = B1/S012345678\n" + "o9999b" * 20_000 + "!")
    result = capped(
        "simulate --steps 5000 --cells none seeds.rle", saved("blinker.rle", "3o!"), gigabytes=1
    )
    assert result.code == 2
    assert "seeds.rle under B1/S012345678: the pattern, " in result.err
    assert pipeline.read("life_runs")["source"].to_list() == ["blinker.rle"]


def test_a_search_from_both_ends_stops_before_memory_runs_out(cli, monkeypatch):
    monkeypatch.setattr(both_ends, "memory_to_meet", lambda *_: 0)  # Far too low
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**7))
    assert_refused(cli("solve --n 19 --pegs 9"), "ends, after")


def test_discs_that_are_out_of_the_way_do_not_swell_the_estimate():
    assert pipeline.solve(30, pegs=4, start="11" + "2" * 28, goal="44" + "2" * 28).length == 3


def test_analyze_refuses_a_graph_that_it_cannot_hold():
    pipeline.generate(14, variant="classic")
    assert_refused(capped("analyze", gigabytes=0.6), "memory", "`search`")


def test_a_dry_run_estimates_and_writes_nothing(cli):
    assert (
        cli("generate --n 3 --variant classic --dry-run --json").json["estimate"]["rows"] == 27 + 78
    )
    for line in ("search --n 9", "simulate --soup 9x9", "analyze"):
        assert "Estimate" in cli(f"{line} --dry-run").out
    assert not Path("data").exists()


def test_cgroup_limits_count(monkeypatch, tmp_path):
    saved("memory.max", "1000\n")
    saved("cpu.max", "150000 100000\n")
    monkeypatch.setattr(limits, "_CGROUP", tmp_path)
    assert (limits.free_memory(), limits.cgroup_cores()) == (0, 2)


def test_cgroup_limits_of_version_1_count(monkeypatch, tmp_path):
    own = saved("own", "5:cpu,cpuacct:/jobs/7\n4:memory:/jobs/7/task\n0::/\n")
    saved("memory/memory.limit_in_bytes", "9223372036854771712\n")
    saved("memory/jobs/7/memory.limit_in_bytes", "1000\n")
    for group, quota in (("cpu", -1), ("cpu/jobs/7", 250_000)):
        saved(f"{group}/cpu.cfs_quota_us", f"{quota}\n")
        saved(f"{group}/cpu.cfs_period_us", "100000\n")
    monkeypatch.setattr(limits, "_CGROUP", tmp_path)
    monkeypatch.setattr(limits, "_OWN_CGROUPS", own)
    assert (limits.free_memory(), limits.cgroup_cores()) == (0, 3)


@pytest.mark.parametrize("line", ["search --n 9 --pegs 4 --diameter", "census --soups 50000"])
def test_a_dry_run_of_long_work_estimates_its_time(cli, line):
    assert re.search(r"about .* (second|minute)s?\. Nothing was", cli(f"{line} --dry-run").out)
    assert not Path("data").exists()
