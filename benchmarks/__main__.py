"""`python -m benchmarks [NAME…]` runs the cases whose names start like that, or all of them."""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from benchmarks.harness import PATTERNS, Row, pipeline


def cases() -> list[str]:
    """`module.function` for each name that a module here lists in its `CASES`."""
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    modules = {file.stem: import_module(f"benchmarks.{file.stem}") for file in files}
    return [
        f"{name}.{case.__name__}"
        for name, module in modules.items()
        for case in getattr(module, "CASES", ())
    ]


def line(row: Row) -> str:
    ratio, targets, met = "", [], True
    if row.peer is not None:
        if row.cost is not None:
            ratio = f"{row.ours / row.peer:.2f}× the time"
            targets.append(f"≤ {row.cost:g}×")
            met = row.ours <= row.cost * row.peer
        elif row.ours > row.peer:
            ratio = f"{row.ours / row.peer:.1f}× the time"
        else:
            ratio = f"{row.peer / row.ours:,.1f}× as fast"
        if row.speedup:
            targets.append(f"≥ {row.speedup:,g}× as fast")
            met = row.peer >= row.speedup * row.ours
    if row.most_memory and row.memory:
        targets.append(f"≤ {row.most_memory / 1e9:.3g} GB")
        met &= row.memory <= row.most_memory
    cells = [
        row.case + (f" ({row.note})" if row.note else ""),
        f"{row.ours:.3g} s",
        f"{row.peer_name}: {row.peer:.3g} s" if row.peer else "",
        ratio,
        f"{row.memory / 1e9:.2f} GB" if row.memory else "",
        ", ".join(targets) + ("" if met else " **missed**"),
    ]
    return "| " + " | ".join(cells) + " |"


def warm_up(folder: str) -> None:
    """Fill the compile cache, as a user's first commands do."""
    pipeline("generate", "--n", "1..5", "--pegs", 4, "--data", folder)
    pipeline("generate", "--n", "1..5", "--data", folder)
    pipeline("simulate", PATTERNS, "--data", folder)
    pipeline("analyze", "--data", folder)
    pipeline("search", "--n", 11, "--pegs", 4, "--count", "--diameter", "--data", folder)
    pipeline("search", "--n", 13, "--pegs", 4, "--memory", "4MB", "--data", folder)
    pipeline("simulate", "--soup", 1024, "--topology", "box", "--data", folder)


def run_case(name: str) -> list[Row]:
    module, function = name.split(".")
    with tempfile.TemporaryDirectory() as folder:
        return list(getattr(import_module(f"benchmarks.{module}"), function)(Path(folder)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        warm_up(folder)
    print("| Case | Ours | Peer | Ratio | Our peak | Target |\n|---|---|---|---|---|---|")
    with ProcessPoolExecutor(1, get_context("fork")) as process:  # This one stays small.
        names = process.submit(cases).result()
    for name in names:
        if name.startswith(tuple(sys.argv[1:]) or ""):
            # Each case gets a fresh process, so that peak memory is its own.
            with ProcessPoolExecutor(1, get_context("fork")) as process:
                for row in process.submit(run_case, name).result():
                    print(line(row), flush=True)


if __name__ == "__main__":
    main()
