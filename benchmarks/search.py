"""Complete searches, against a plain one, against each other and against published values."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row, Timed, agree, call, command, median, pipeline
from pipeline.hanoi.solve import frame_stewart

_LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "worker_dashboard_address": "127.0.0.1:0",
    "memory_limit": 0,
}


def _four_pegs(folder: Path, n: int, *more: str) -> tuple[Row, dict[str, object]]:
    run = pipeline("search", "--n", n, "--pegs", 4, "--force", "--json", "--data", folder, *more)
    row = Row(" ".join([f"`search` 4 pegs, n = {n}", *more]), run.seconds, memory=run.memory)
    return row, json.loads(run.result)["searches"][-1]


def queue(folder: Path) -> Iterator[Row]:
    words = ("search", "--n", 15, "--pegs", 4, "--force", "--data", folder)
    ours = median([pipeline(*words) for _ in range(3)])
    source = Path(__file__).with_name("queue_search.c")
    command("cc", "-O3", "-march=native", "-o", folder / "queue", source)
    peer = command(folder / "queue", 15)

    from pipeline import read

    layers = read("hanoi_layers", folder)["states"].to_list()
    agree(layers, [int(size) for size in peer.result.split()], "layers")
    note = f"{layers[-1]} states at depth {len(layers) - 1}, widest layer {max(layers):,}"
    yield Row(
        "`search` 4 pegs, n = 15",
        ours.seconds,
        peer.seconds,
        "plain queue in C",
        8,
        memory=ours.memory,
        most_memory=10**9,
        note=note,
    )


def _lengths(folder: Path, variant: str, n: object, *more: str) -> tuple[Timed, list[int]]:
    puzzle = ("--n", n, "--pegs", 4, "--variant", variant)
    run = pipeline("search", *puzzle, "--force", "--json", "--data", folder, *more)
    rows = json.loads(run.result)["searches"]
    return run, [row["length"] for row in rows]


def cycle(folder: Path, n: int = 50) -> Iterator[Row]:
    _lengths(folder, "cyclic", 35, "--length-only")  # Compiles the kernels.
    ours, lengths = _lengths(folder, "cyclic", f"1..{n}", "--length-only")
    source = Path(__file__).with_name("remembering_search.cpp")
    command("c++", "-std=c++20", "-O3", "-march=native", "-o", folder / "peer", source)
    peer = command(folder / "peer", "12,23,34,41", n)
    agree(lengths, [int(length) for length in peer.result.split()], "lengths")
    yield Row(
        f"`search --length-only` cyclic, 4 pegs, n = 1..{n}",
        ours.seconds,
        peer.seconds,
        "the plain method in C++",
        cost=2,
        memory=ours.memory,
        most_memory=15 * 10**8,
        note=f"{lengths[-1]:,} moves",
    )


def line(folder: Path, n: int = 17) -> Iterator[Row]:
    for more in ([], ["--length-only"]):  # Compiles the kernels.
        _lengths(folder, "linear", 14, *more)
    ours, lengths = _lengths(folder, "linear", n, "--length-only")
    peer, expected = _lengths(folder, "linear", n)
    agree(lengths, expected, "lengths")
    case = f"`search --length-only` linear, 4 pegs, n = {n}, in processor time"
    note = f"{lengths[-1]:,} moves"
    seconds = ours.processor_seconds, peer.processor_seconds
    yield Row(case, *seconds, "`search`", 5, memory=ours.memory, note=note)


def choice(folder: Path, n: int = 13) -> Iterator[Row]:
    """On five pegs the bitmap is the better method, and the trial of the other is wasted."""
    words = ("search", "--n", n, "--pegs", 5, "--variant", "linear", "--force", "--data", folder)
    ours = median([pipeline(*words, "--length-only") for _ in range(3)])
    peer = median([pipeline(*words) for _ in range(3)])
    case = f"`search --length-only` linear, 5 pegs, n = {n}"
    yield Row(case, ours.seconds, peer.seconds, "`search`", cost=1.5, memory=ours.memory)


def _tables(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for file in folder.glob("*/*.parquet")}


def parts(folder: Path, n: int = 17, memory: str = "100MB") -> Iterator[Row]:
    """In one piece, in parts, and in parts with a kill on the way."""
    whole, found = _four_pegs(folder / "whole", n)
    agree((found["length"], found["reached"]), (frame_stewart.length(n), 4**n), f"n = {n}")
    yield replace(whole, most_memory=8 * 10**9, note=f"{found['length']} moves")

    cut, _ = _four_pegs(folder / "parts", n, "--memory", memory)
    agree(_tables(folder / "parts"), _tables(folder / "whole"), "tables")
    yield replace(cut, peer=whole.ours, peer_name="in one piece", cost=3, most_memory=450 * 10**6)

    words = ("search", "--n", n, "--pegs", 4, "--memory", memory, "--data", folder / "killed")
    with _running(*words):
        time.sleep(0.7 * cut.ours)
    rest = pipeline(*words)
    agree(_tables(folder / "killed"), _tables(folder / "whole"), "tables")
    case = f"{cut.case}, the rest after a kill at 70%"
    yield Row(case, rest.seconds, cut.ours, "undisturbed", cost=0.5, memory=rest.memory)


def workers(folder: Path, n: int = 17) -> Iterator[Row]:
    """Each worker is a process with one thread, and has loaded the kernels."""
    from distributed import Client, LocalCluster

    import pipeline as api

    seconds = {}
    for count in (1, 2):
        with (
            LocalCluster(n_workers=count, threads_per_worker=1, **_LOOPBACK) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            client.run(_warm_up)
            _warm_up()
            options = {"scheduler": cluster.scheduler_address, "data": folder / str(count)}
            seconds[count] = call(partial(api.search, n, pegs=4, **options)).seconds
    agree(_tables(folder / "2"), _tables(folder / "1"), "tables")
    case = f"search, 4 pegs, n = {n}, on two one-thread Dask workers"
    yield Row(case, seconds[2], seconds[1], "one worker", 1.6)


def _warm_up() -> None:
    from pipeline.hanoi.puzzles.variants import from_name
    from pipeline.hanoi.search.from_tower import Search

    import_module("pipeline.execution.cluster")
    import_module("pipeline.hanoi.stages.search")
    list(Search(from_name("classic", 4), 13, 1).layers())


@contextmanager
def _running(*words: object) -> Iterator[None]:
    """A command that is killed when the block ends."""
    line = [sys.executable, "-m", "pipeline", *map(str, words)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def diameter(folder: Path, n: int = 12) -> Iterator[Row]:
    puzzle = ("--n", n, "--pegs", 4, "--variant", "classic", "--data", folder)
    pipeline("search", "--n", 8, "--pegs", 4, "--diameter", "--data", folder / "warm")
    ours = pipeline("search", *puzzle, "--diameter", "--json")
    peer = pipeline("generate", *puzzle).seconds + pipeline("analyze", "--data", folder).seconds

    from pipeline import read

    [found] = json.loads(ours.result)["diameters"]
    agree(found["diameter"], read("hanoi_metrics", folder)["diameter"].item(), "diameter")
    yield Row(
        f"`search` 4 pegs, n = {n} --diameter",
        ours.seconds,
        peer,
        "`generate` and `analyze`",
        5,
        memory=ours.memory,
        most_memory=5 * 10**8,
        note=f"diameter {found['diameter']}",
    )


def solve(folder: Path, n: int = 13) -> Iterator[Row]:
    puzzle = ("--n", n, "--pegs", 4, "--variant", "linear", "--json")
    ours = median([pipeline("solve", *puzzle) for _ in range(3)])
    peer = median([pipeline("search", *puzzle, "--force", "--data", folder) for _ in range(3)])
    moves = len(json.loads(ours.result)["moves"])
    agree(moves, json.loads(peer.result)["searches"][-1]["length"], "length")
    case = f"`solve` linear, 4 pegs, n = {n}"
    note = f"{moves} moves"
    yield Row(case, ours.seconds, peer.seconds, "`search`", cost=1, memory=ours.memory, note=note)


def counts(folder: Path) -> Iterator[Row]:
    row, found = _four_pegs(folder, 14, "--count")
    yield Row(row.case, row.ours, memory=row.memory, note=f"{found['optimal_solutions']} solutions")


def published(folder: Path) -> Iterator[Row]:
    """Every published value whose graph has up to 4^13 states, but for sums over all pairs."""
    import pipeline as api
    from pipeline.hanoi.puzzles.published import all_series

    def ours(series, n: int) -> int:
        puzzle = {"pegs": series.rules.pegs, "variant": series.rules.name, "data": folder}
        if series.quantity == "undirected_edges":
            api.generate(n, **puzzle)
            api.analyze(diameter=False, data=folder)
            return api.read("hanoi_metrics", folder, where=f"n = {n}")["undirected_edges"].item()
        count = series.quantity == "optimal_solutions"
        rows = api.search(n, from_peg=series.from_peg, count=count, **puzzle).searches
        return int(next(r for r in rows if series.to_peg in (None, r["to_peg"]))[series.quantity])

    def check() -> int:
        checked = 0
        for series in (series for series in all_series() if series.rules.move_set):
            for n, value in enumerate(series.values, 1):
                if series.rules.pegs**n <= 4**13 and series.quantity != "wiener_index":
                    agree(ours(series, n), value, f"{series.source}, n = {n}")
                    checked += 1
        return checked

    run = call(check)
    yield Row(
        "published values up to 4^13 states",
        run.seconds,
        memory=run.memory,
        note=f"all {run.result} agree",
    )


CASES = [queue, published, counts, parts, workers, diameter, solve, cycle, line, choice]
