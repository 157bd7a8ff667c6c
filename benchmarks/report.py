"""Reports of very many runs and graphs, against the study's."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import ROOT, Row, Timed, agree, pipeline


def rendered(data: Path) -> Timed:
    return pipeline("report", "--data", data, "--out", data.with_suffix(".report"))


def large_folders(folder: Path, soups: int = 200_000, pegs: int = 5) -> Iterator[Row]:
    study, many_soups, many_graphs = (folder / name for name in ("study", "soups", "graphs"))
    pipeline("study", ROOT / "params.yaml", "--data", study, "--out", folder / "first")
    world = ("--soup", "8x8", "--topology", "torus", "--steps", 60, "--density", "0.2..0.8:0.2")
    pipeline("simulate", *world, "--seeds", f"1..{soups // 4}", "--data", many_soups)
    pipeline("generate", "--n", 3, "--pegs", pegs, "--variant", "all", "--data", many_graphs)
    for data in (many_soups, many_graphs):
        pipeline("analyze", "--data", data)

    peer = rendered(study)
    yield Row("`report` of the study", peer.seconds, memory=peer.memory)
    graphs = {3: 5, 4: 83, 5: 5048}[pegs]  # OEIS A035512.
    for data, count, noun in ((many_soups, soups, "soups"), (many_graphs, graphs, "Hanoi graphs")):
        ours = rendered(data)
        page = (data.with_suffix(".report") / "index.html").read_text()
        agree(f"{count:,} {noun}" in page, True, f"the page tells of {count:,} {noun}")
        yield Row(
            f"`report` of {count:,} {noun}",
            ours.seconds,
            peer.seconds,
            "the study",
            cost=10,
            memory=ours.memory,
            note=f"a page of {len(page.encode()) / 1e6:.2f} MB",
        )


CASES = [large_folders]
