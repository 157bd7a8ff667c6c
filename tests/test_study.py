"""The study's wiring, on tiny parameters in a copy of the project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, contents

import pipeline

pytest.importorskip("dvc")


def repro():
    """The stages that ran."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    line = [sys.executable, "-m", "dvc", "repro"]
    output = subprocess.check_output(line, text=True, env=os.environ | {"PATH": path})
    return re.findall(r"Running stage '(\w+)'", output)


def test_dvc_reruns_only_what_a_change_touches():
    for name in ("pipeline", "data/patterns"):
        shutil.copytree(ROOT / name, name)
    for name in (".dvc/config", ".dvcignore", ".gitignore"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, name)
    subprocess.run(["git", "init", "--quiet"], check=True)
    Path("dvc.yaml").write_text(
        (ROOT / "dvc.yaml").read_text().replace("all --pegs 4", "star --pegs 4")
    )
    params = re.sub(r"\bn: [\d.]+", "n: 2", (ROOT / "params.yaml").read_text())
    params = re.sub(r"steps: \d+", "steps: 2", params)
    Path("params.yaml").write_text(params)
    pipeline.generate(1)
    mine = contents("data/local")

    assert len(repro()) == 6
    assert repro() == []
    Path("params.yaml").write_text(params.replace("gun: {steps: 2}", "gun: {steps: 3}"))
    assert repro() == ["simulate", "analyze_life", "report"]
    assert pipeline.verify(data="data/study").problems == []
    assert contents("data/local") == mine
