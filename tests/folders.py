"""Data folders for tests: filling one, and killing commands that write to one."""

import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pyarrow.parquet as pq
from conftest import PATTERNS, ROOT, saved

import pipeline

DATA = Path("data/local")
FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"
FORMAT_2 = FORMAT_1.with_name("format-2")
FORMAT_3 = FORMAT_1.with_name("format-3")
FORMAT_4 = FORMAT_1.with_name("format-4")


def fill(data, **options):
    """What the format-1 fixture was made with."""
    pipeline.generate(2, variant="cyclic", data=data, **options)
    pipeline.search(2, pegs=4, count=True, data=data, **options)
    pipeline.simulate(PATTERNS / "glider.lif", steps=4, data=data, **options)
    pipeline.simulate(
        soup="5x4", seeds="1..2", steps=3, topology="box", stuck="corners", data=data, **options
    )
    pipeline.analyze(radius=True, data=data, **options)


def fill_as_format_2(data):
    """What the format-2 fixture was made with."""
    fill(data)
    pipeline.search(2, diameter=True, data=data)
    billion_blocks = "[M2]\n**$**$\n" + "".join(f"{k + 3} {k} {k} {k} {k}\n" for k in range(1, 16))
    pipeline.simulate(billion_blocks, steps=2, counts="last", data=data)
    pipeline.basins("3x2", edges=True, data=data)
    pipeline.analyze(distances=True, data=data)


def fill_as_format_3(data):
    """What the format-3 fixture was made with."""
    fill_as_format_2(data)
    pipeline.generate(2, variant="magnetic", data=data)
    pipeline.search(3, pegs=4, variant="cyclic", length_only=True, data=data)
    pipeline.census(3, data=data)
    path = saved("path.csv", "source,target\na,b\nb,c\n")
    pipeline.measure(path, directed=True, distances=True, data=data)
    pipeline.analyze(per_step=True, run="glider*", data=data)
    pipeline.analyze(data=data)


def fill_every_table(data):
    """What the format-4 fixture was made with."""
    fill_as_format_3(data)
    pipeline.explore("river", data=data)
    pipeline.grade(saved("answers.csv", "n,response\n1,A->C\n2,A->C\nx,\n"), data=data)
    pipeline.simulate("x = 4, y = 1, rule = Wireworld\nBA2C!", steps=2, data=data)
    pipeline.analyze(data=data)


def assert_whole_to_outsiders(folder, new_tables=()):
    """As DuckDB would find it, with none of our code having run since."""
    files = {
        table.name: {f.name: pq.read_table(f) for f in table.iterdir()}
        for table in folder.glob("[!.]*")
    }
    assert all(each for table, each in files.items() if table not in new_tables)
    for each in files.values():  # Names, types and nullability; descriptions may be reworded.
        assert all(a.schema.equals(b.schema) for a, b in pairwise(each.values()))
    needs = {
        "life_runs": ["life_steps", "life_cells"],
        "life_summary": ["life_runs"],
        "hanoi_searches": ["hanoi_layers"],
        "hanoi_metrics": ["hanoi_edges", "hanoi_transfers"],
        "hanoi_transfers": ["hanoi_edges"],
    }
    for table, others in needs.items():
        assert all(files[table].keys() - {"empty.parquet"} <= files[o].keys() for o in others)
    seen = []
    for name, runs in files["life_runs"].items():
        seen += runs["run"].to_pylist()
        for row in runs.to_pylist():
            cells = [c for c in files["life_cells"][name].to_pylist() if c["run"] == row["run"]]
            assert any(cell["step"] for cell in cells) == (row["cells"] == "all")
    assert len(seen) == len(set(seen))


def killed_copies(line, stride=1):
    driver = [sys.executable, ROOT / "tests" / "crash_points.py", DATA, str(stride), *line.split()]
    subprocess.run(driver, check=True, capture_output=True, timeout=600)
    return sorted(Path().glob("killed-*"))
