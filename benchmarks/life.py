"""Life's engines against bgolly. Wherever both count every step, every count is compared.

In cases that call `run`, bgolly's loading is left out by subtracting a run of no steps. Our time
starts from a bitmap, and includes deciding how the run ends. The named files come with Golly.
"""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import pipeline as api
from benchmarks.harness import PATTERNS, Row, agree, call, command, median, pipeline
from pipeline.life.boards.setup import Overrides, Setup, set_up
from pipeline.life.boards.soups import soup
from pipeline.life.engines import AUTO, HASH, TILES
from pipeline.life.engines.logic import logic_of
from pipeline.life.formats import parse_patterns, rle
from pipeline.life.runs.running import run

GOLLY = Path("/usr/share/golly/Patterns")
BREEDER = GOLLY / "Life/Breeders/breeder.lif"
JUMPED = [
    GOLLY / "HashLife/metapixel-galaxy.mc.gz",
    GOLLY / "Life/Signal-Circuitry/Turing-Machine-3-state.rle",
]
NON_TOTALISTIC = "B37/S2-i34q"  # A rule of Golly's patterns, in which a soup thins out slowly.


def _counts(printed: str) -> list[int]:
    lines = (line for line in printed.splitlines() if line[:1].isdigit())
    return [int(line.split(": ")[1].replace(",", "")) for line in lines]


def _load_kernels(setup: Setup) -> None:
    for engine in (TILES, HASH):
        run(Setup(soup(16, 16, 1, 0.5).cells), 20_000, engine=engine).last.bitmap()
    run(setup, 2)


def _live(setups: list[Setup], steps: int, engine: str = AUTO) -> list[list[int]]:
    logic_of.cache_clear()  # Compiling a rule is part of each run's time.
    return [run(setup, steps, engine=engine).live.tolist() for setup in setups]


def _against_bgolly(
    case: str, setups: list[Setup], steps: int, folder: Path, speedup: float, repeats: int = 1
) -> tuple[Row, Row]:
    """The stepping alone, and then the whole commands of both sides."""
    _load_kernels(setups[0])
    ours = call(partial(_live, setups, steps), repeats=3)
    files = Path(tempfile.mkdtemp(dir=folder))
    loading = whole = 0.0
    for number, (setup, live) in enumerate(zip(setups, ours.result, strict=True)):
        file = files / f"{number}.rle"
        file.write_text(rle.write(setup.cells, setup.rule, setup.world, []))
        no_steps, all_steps = (
            median([command("bgolly", "-m", last, "-i", 1, file) for _ in range(repeats)])
            for last in (0, steps)
        )
        loading += no_steps.seconds
        whole += all_steps.seconds
        agree(live, _counts(all_steps.result), case)
    data = Path(tempfile.mkdtemp(dir=folder))
    words = "simulate", files, "--steps", steps, "--data"
    simulate = median([pipeline(*words, data / str(turn)) for turn in range(3)])
    stored = api.read("life_steps", data=data / "0")["live"].sum()
    agree(stored, sum(map(sum, ours.result)), f"{case}, the sum of the command's counts")
    return (
        Row(f"Life, {case}", ours.seconds, whole - loading, "bgolly", speedup, memory=ours.memory),
        Row(f"Life, {case}, whole command", simulate.seconds, whole, "bgolly"),
    )


def _plane_cases() -> list[tuple[str, list[Setup], int]]:
    texts = ((PATTERNS / name).read_text() for name in ("acorn.lif", "gosper-gun.lif"))
    acorn, gun = (set_up(parse_patterns(text).patterns[0], Overrides()) for text in texts)
    large = set_up(soup(512, 512, 1, 0.5), Overrides())
    small = [set_up(soup(16, 16, seed, 0.5), Overrides()) for seed in range(1, 1001)]
    return [
        ("acorn, 100,000 steps", [acorn], 100_000),
        ("Gosper gun, 100,000 steps", [gun], 100_000),
        ("512² soup, 10,000 steps", [large], 10_000),
        ("1,000 16² soups, 1,000 steps", small, 1000),
    ]


def box(folder: Path) -> Iterator[Row]:
    setup = set_up(soup(4096, 4096, 1, 0.5), Overrides(topology="box"))
    yield from _against_bgolly("4096² box, 1,500 steps", [setup], 1500, folder, 80)


def plane(folder: Path) -> Iterator[Row]:
    targets, repeats = (1, 50, 1, 1), (3, 1, 3, 1)
    pairs = [
        _against_bgolly(*case, folder, target, times)
        for case, target, times in zip(_plane_cases(), targets, repeats, strict=True)
    ]
    for pair in pairs:
        yield from pair
    ours = geometric_mean(stepping.ours for stepping, _ in pairs)
    peer = geometric_mean(stepping.peer for stepping, _ in pairs)
    yield Row("Life, geometric mean of those four, stepping alone", ours, peer, "bgolly", 10)


def non_totalistic(folder: Path) -> Iterator[Row]:
    for topology in ("box", "plane"):
        setup = set_up(soup(1024, 1024, 1, 0.5), Overrides.parse(NON_TOTALISTIC, topology))
        case = f"{NON_TOTALISTIC}, 1024² soup, {topology}, 1,000 steps"
        yield from _against_bgolly(case, [setup], 1000, folder, 6, repeats=3)


def auto(folder: Path) -> Iterator[Row]:
    for case, setups, steps in _plane_cases():
        setups = setups[:200]
        _load_kernels(setups[0])
        ours = call(partial(_live, setups, steps), repeats=5)
        others = {e: call(partial(_live, setups, steps, e)) for e in (TILES, HASH)}
        for other in others.values():
            agree(ours.result, other.result, case)
        better = min(others, key=lambda engine: others[engine].seconds)
        seconds = call(partial(_live, setups, steps, better), repeats=5).seconds
        yield Row(
            f"Life, auto, {case.replace('1,000 16', '200 16')}",
            ours.seconds,
            seconds,
            better,
            cost=1.5,
        )


def breeder(folder: Path) -> Iterator[Row]:
    simulate = partial(pipeline, "simulate", BREEDER, "--cells", "none", "--data")
    simulate(folder / "warm", "--steps", 50_000)
    ours = simulate(folder / "data", "--steps", 1_000_000)
    theirs = command("bgolly", "-m", 20_000, "-i", 1, BREEDER)
    live = api.read("life_steps", data=folder / "data").sort("step")["live"].to_list()
    agree(live[:20_001], _counts(theirs.result), "the breeder")
    jumped = command("bgolly", "-a", "HashLife", "-m", 1_000_000, "-i", 1_000_000, BREEDER)
    agree(live[-1], _counts(jumped.result)[-1], "the breeder's last count")
    case = "Life, breeder, 1,000,000 counted steps, whole command"
    note = f"bgolly takes {theirs.seconds:.0f} s to count the first 20,000"
    yield Row(case, ours.seconds, memory=ours.memory, most_memory=10**9, note=note)


def jumps(folder: Path) -> Iterator[Row]:
    options = "--counts", "last", "--cells", "none", "--json", "--data"
    pipeline("simulate", BREEDER, "--steps", 2**24, *options, folder / "warm")
    for file in JUMPED:
        ours = pipeline("simulate", file, "--steps", 2**24, *options, folder / file.stem)
        theirs = command("bgolly", "-a", "HashLife", "-m", 2**24, "-i", 2**24, file)
        [final] = [each["final"] for each in json.loads(ours.result)["runs"]]
        agree(final, _counts(theirs.result)[-1], file.name)
        start = pipeline("simulate", file, "--steps", 0, *options, folder / f"{file.stem}-0")
        loading = command("bgolly", "-a", "HashLife", "-m", 0, file)
        case, peer = f"Life, {file.name} to step 2²⁴", "bgolly HashLife"
        jump, peers_jump = ours.seconds - start.seconds, theirs.seconds - loading.seconds
        yield Row(case, jump, peers_jump, peer, cost=1)
        yield Row(f"{case}, whole command", ours.seconds, theirs.seconds, peer, memory=ours.memory)


CASES = [breeder, jumps, box, plane, non_totalistic, auto]
