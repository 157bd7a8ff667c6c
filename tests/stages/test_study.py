"""A study file, run by itself and by DVC."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from conftest import PATTERNS, RING_OF_A_FILES_SIZE, ROOT, assert_refused, contents, saved

import pipeline
from pipeline.registry import TABLES
from pipeline.stages.study.setup import dvc_yaml

STAGES = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]
OWN = """\
hanoi:
  mine: {n: 1..3, moves: "12,21,23,31"}
life:
  high: {file: inputs/glider.rle, rule: B36/S23, steps: 5}
"""


def declare(text, name="params.yaml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def metrics(report="reports/local"):
    return json.loads(Path(report, "metrics.json").read_text())


def plotted(section):
    with Path(f"reports/local/tables/study_{section}.csv").open() as file:
        return [tuple(row) for row in csv.reader(file)]


def test_each_entry_reaches_the_metrics_and_the_plots_under_its_own_name(cli):
    shutil.copytree(PATTERNS, "in")
    declare("""
hanoi:
  mine: {n: 1..3, moves: "12,21,23,31"}
  two: {n: 2, variant: [classic, linear]}
search: {n: 1..3, from_peg: 2, variant: cyclic}
distances: {n: 1}
life:
  lights: {file: in/lights.txt, steps: 3, stuck: corners, also: {stuck: none}}
  both: {file: "in/g*.lif", steps: 8, until-settled: false}
basins: {n: 2..3}
""")
    assert cli("study").out.startswith("Ran 8 entries into data/local.")
    numbers = metrics()
    mine = pipeline.measure(pipeline.to_networkx(3, moves="12,21,23,31"))
    assert numbers["hanoi"]["mine"] == {
        "n": 3,
        "diameter": mine.diameter,
        "nodes": 27,
        "arcs": mine.arcs,
    }
    assert {name: row["diameter"] for name, row in numbers["hanoi"]["two"].items()} == {
        "classic": 3,
        "linear": 8,
    }
    assert numbers["search"] == {
        "to_peg=1": {"n": 3, "length": 21},
        "to_peg=3": {"n": 3, "length": 15},
    }
    assert numbers["distances"] == {"n": 1, "mean_distance": pytest.approx(4 / 3)}
    stuck, free = (
        pipeline.simulate("in/lights.txt", steps=3, stuck=each).runs[0].final
        for each in ("corners", ())
    )
    assert numbers["life"]["lights"] == {
        "step": 3,
        "live": stuck,
        "also": {"step": 3, "live": free},
    }
    assert list(numbers["life"]["both"]) == ["glider", "gosper-gun"]
    assert numbers["basins"]["states"] == 512
    assert ("hanoi.mine", "3", str(mine.diameter), "27", str(mine.arcs)) in plotted("hanoi")
    assert [row[1:] for row in plotted("life") if row[0] == "life.both glider"] == [
        (str(step), "5") for step in range(9)
    ]
    assert plotted("survey") == [("entry", "n", "diameter", "nodes", "arcs")]


def test_a_sweep_gives_its_mean_curve_and_a_few_numbers():
    declare("life: {soup: 4x4, seeds: 1..500, steps: 30, until_settled: true}")
    pipeline.study()
    finals = pipeline.read("life_summary")["final"]
    live = {"least": finals.min(), "mean": pytest.approx(finals.mean()), "most": finals.max()}
    assert list(metrics()) == ["life"] and list(metrics()["life"]) == ["live", "members", "step"]
    assert (metrics()["life"]["members"], metrics()["life"]["live"]) == (500, live)
    counts = pipeline.read("life_steps").pivot("run", index="step", values="live").sort("step")
    means = counts.drop("step").fill_null(strategy="forward").mean_horizontal()
    assert [float(row[2]) for row in plotted("life")[1:]] == pytest.approx(means.to_list())
    assert len(means) == 31


def test_a_sweep_has_a_member_for_each_rule():
    declare("life: {soup: 4x4, seeds: 1..11, steps: 2, rule: [Life, B2/S]}")
    pipeline.study()
    assert {rule: each["members"] for rule, each in metrics()["life"].items()} == {
        "B2/S": 11,
        "B3/S23": 11,
    }


def test_whole_numbers_may_be_written_as_floats():
    declare("life: {soup: 4x4, steps: 1e3}\nhanoi: {n: 2.0, pegs: 4.0, variant: classic}")
    pipeline.study()
    assert (metrics()["life"]["step"], metrics()["hanoi"]["nodes"]) == (1000, 16)


def test_the_home_folder_is_not_published(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "ann"))
    for name in "ab":
        saved(f"ann/private/{name}.csv", "from,to\n1,2\n2,1\n")
    declare("graphs: {file: ~/private/*.csv, distances: true}")
    pipeline.study()
    assert list(metrics()["graphs"]) == ["~/private/a.csv", "~/private/b.csv"]
    written = contents("reports") | contents("data")
    assert [name for name, content in written.items() if b"/ann/" in content] == []


def test_the_files_of_dvc_add_are_passed_over(cli):
    saved("graphs/ring.csv", "from,to\n1,2\n2,1\n")
    saved("boards/blinker.rle", "3o!")
    for name in ("graphs/ring.csv", "boards/blinker.rle"):
        saved(f"{name}.dvc", "outs:\n- md5: 0\n")
    declare("graphs: {file: graphs/*}\nlife: {file: boards, steps: 1}")
    lines = ["study", "measure graphs", "simulate boards", "identify boards"]
    for line in [*lines, "identify boards/blinker.rle boards/blinker.rle.dvc"]:
        assert cli(line, "--json").json["errors"] == []
    Path("graphs/ring.csv").unlink()  # As in a clone, before `dvc pull`.
    assert_refused(cli("measure graphs"), "ring.csv: No such file")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("lfe: {soup: 4x4}", ["line 2", "no section 'lfe'", "did you mean `life`?"]),
        ("xyz: {n: 1}", ["line 2", "use hanoi, survey"]),
        ("life:\n  a: {soup: 4x4}\n  b: {step: 3}", ["line 4", "life.b", "did you mean `steps`?"]),
        ("life:\n  a: {soup: 4x4}\n  b:", ["line 4", "life.b must hold options"]),
        ("life: {soup: 4x4, also: {rul: Life}}", ["life.also", "did you mean `rule`?"]),
        ("life: {soup: 4x4, steps: many}", ["line 2", "`steps` must be a whole number"]),
        ("life: {soup: 4x4, data: elsewhere}", ["simulate takes no 'data'"]),
        ("life: {file: a.rle, paths: b.rle}", ["both mean `paths`"]),
        ("life: {file: '-'}", ["standard input"]),
        ("search: {pegs: 4}", ["line 2", "search needs `n`"]),
        ("life: [1]", ["life must hold options"]),
        ("life:\n  a: {soup: 4x4, also: {steps: 1}}\n  a.also: {soup: 4x4}", ["line 4", "line 3"]),
        ('life: {file: "\\ud800"}', ["line 2", "half a character"]),
        ("hanoi: {n: 2}", ["line 2", "already on line 1"]),
    ],
)
def test_a_wrong_study_is_refused_before_any_work(cli, text, words):
    declare(f"hanoi: {{n: 1}}\n{text}")
    assert_refused(cli("study"), "params.yaml", *words)
    assert not Path("data").exists()


def test_advice_is_spelled_as_the_file_spells_it(cli):
    declare("life:\n  mine: {file: 'bo$2bo$3o!', seeds: 3}")
    assert_refused(cli("study"), "params.yaml, line 2: life.mine: `seeds` goes with `soup`")


def test_a_bad_input_is_named_and_the_rest_is_stored(cli):
    declare("x = 1, y = 1\nq!", "mine/bad.rle")
    declare("life: {file: [bad.rle, 'bo$2bo$3o!'], steps: 1}", "mine/study.yaml")
    result = cli("study mine/study.yaml")
    assert_refused(result, "mine/study.yaml, line 1: life: bad.rle")
    assert metrics()["life"] == {"step": 1, "live": 5}


def test_a_stage_runs_its_own_entries_alone(cli):
    pipeline.study(init=".")
    declare(OWN)
    assert pipeline.study(stage="simulate").entries == ["life.high"]
    assert len(pipeline.read("hanoi_edges")) == 0
    assert "hanoi.mine: not yet run; see --stage generate" in cli("study --stage report").err
    assert "life" in metrics() and "hanoi" not in metrics()


def test_a_new_study_overwrites_nothing(cli):
    assert_refused(cli("study"), "no params.yaml", "--init DIR")
    declare(OWN, "mine/params.yaml")
    assert "kept your own params.yaml" in cli("study --init mine").err
    assert Path("mine/params.yaml").read_text() == OWN
    before = contents("mine")
    assert pipeline.study(init="mine").written == [] and contents("mine") == before


MY_STAGE = """\
  # This is mine.
  count:
    cmd: ls data/study/hanoi_edges > count.txt
    deps: [data/study/hanoi_edges]
    outs: [count.txt]
"""


def released_dvc_yaml(stage=MY_STAGE):
    text = (ROOT / "tests/fixtures/dvc-0.3.0.yaml").read_text()
    return text.replace("\nmetrics:", f"{stage}\nmetrics:").replace(
        "stage search", "stage search --jobs 1"
    )


def test_a_study_of_the_last_release_is_brought_up_to_date_with_its_owners_stages(cli):
    declare(released_dvc_yaml(), "dvc.yaml")
    assert cli("study --init .").code == 0
    text = Path("dvc.yaml").read_text()
    assert MY_STAGE in text
    updated, new = yaml.safe_load(text), yaml.safe_load(dvc_yaml())
    assert updated["stages"]["search"]["cmd"].endswith("--jobs 1")
    for name, stage in new["stages"].items():
        for key in ("deps", "outs"):
            ours, theirs = (
                map(str, each.get(key, ())) for each in (stage, updated["stages"][name])
            )
            assert sorted(ours) == sorted(theirs)
    assert sorted(map(str, updated["plots"])) == sorted(map(str, new["plots"]))


def test_an_owners_stage_is_not_taken_for_ours(cli):
    declare("stages:\n  report: {cmd: make}\n", "dvc.yaml")
    assert_refused(cli("study --init ."), "dvc.yaml, line 2", "rename yours")
    assert list(contents(".")) == ["dvc.yaml"]


def test_our_dvc_files_are_those_of_any_study_and_every_table_has_its_stage():
    assert (ROOT / "dvc.yaml").read_text() == dvc_yaml(STAGES["plan"]["deps"]), "run `make docs`"
    pipeline.study(init=".")
    for name in (".dvc/config", ".dvc/plots/by_entry.json"):
        assert Path(name).read_text() == (ROOT / name).read_text()
    outs = [name for stage in STAGES.values() for out in stage["outs"] for name in out]
    assert [outs.count(f"data/study/{table.name}") for table in TABLES] == [1] * len(TABLES)


def run(*line, code=0):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert bool(done.returncode) == bool(code), done.stderr
    return done.stdout + done.stderr


def stages_in(output):
    """Those that ran, besides the plan."""
    return [name for name in re.findall(r"Running stage '(\w+)'", output) if name != "plan"]


@pytest.mark.slow
def test_dvc_reruns_only_what_a_change_touches():
    for name in ("data/patterns", "data/networks", ".dvc/plots", "pipeline"):
        shutil.copytree(ROOT / name, name)
    for name in (".dvc/config", ".dvcignore", ".gitignore", "dvc.yaml"):
        shutil.copy(ROOT / name, name)
    run("git", "init")
    params = re.sub(r"\b(n|steps|soups): [\d.]+", r"\1: 2", (ROOT / "params.yaml").read_text())
    declare(params := params.replace("pegs: 4", "pegs: 3"))
    pipeline.generate(1)
    mine = contents("data/local")

    assert len(stages_in(run("dvc", "repro"))) == len(STAGES) - 1
    assert "Running stage" not in run("dvc", "repro")
    notes = [saved(f"{place}/notes.md", "mine") for place in ("reports/study", "data/study/plan")]
    shutil.copy("data/patterns/gosper-gun.lif", "gun.lif")
    declare(params.replace("data/patterns/gosper-gun.lif", "gun.lif"))
    output = run("dvc", "repro")
    assert stages_in(output) == ["simulate", "analyze_life", "report"]
    assert "life.gun: DVC does not watch gun.lif" in output
    shutil.copy("data/patterns/acorn.lif", "gun.lif")
    output = run("dvc", "repro", "--force", "--single-item", "plan") + run("dvc", "repro")
    assert stages_in(output) == ["simulate", "analyze_life", "report"]
    assert pipeline.verify(data="data/study").problems == []
    assert contents("data/local") == mine
    assert [note.read_text() for note in notes] == ["mine", "mine"]


@pytest.mark.slow
def test_dvc_follows_a_file_that_a_puzzle_reads():
    pipeline.study(init=".")
    saved("ring.py", RING_OF_A_FILES_SIZE)
    declare("explore: {file: ring.py}")
    for size in (3, 5):
        saved("size", str(size))
        output = run("dvc", "repro")
        assert metrics("reports/study")["explore"]["reached"] == size
    assert stages_in(output) == ["measure", "report"]


@pytest.mark.slow
def test_a_newcomer_with_only_the_wheel_runs_and_compares_a_study(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "pipeline", "source/pipeline")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, "source")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", ".", "source")
    shutil.unpack_archive(next(Path().glob("*.whl")), "installed", "zip")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    for name in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{name}_NAME", "test")
        monkeypatch.setenv(f"GIT_{name}_EMAIL", "test@example.org")

    run("pipeline", "study", "--init", "mine")
    monkeypatch.chdir("mine")
    declare(OWN)
    declare(released_dvc_yaml(), "dvc.yaml")
    assert "pipeline study --init ." in run("dvc", "repro", code=1)
    run("pipeline", "study", "--init", ".")
    run("dvc", "repro")
    assert "moves-12-21-23-31-p3-n03" in Path("count.txt").read_text()
    run("dvc", "remove", "count")
    assert pipeline.read("life_runs", data="data/study")["rule"].to_list() == ["B36/S23"]
    assert stages_in(run("dvc", "repro")) == []
    run("git", "add", ".")
    run("git", "commit", "--message", "Start")

    output = run("dvc", "exp", "run", "-S", "hanoi.mine.moves='12,23,31'")
    assert stages_in(output) == ["generate", "search", "analyze_hanoi", "report"]
    changes = json.loads(run("dvc", "exp", "diff", "--json"))["metrics"]
    assert changes["reports/study/metrics.json"]["hanoi.mine.diameter"]["new"] == 21
    assert pipeline.read("hanoi_metrics", data="data/study")["variant"].unique().item() == "cyclic"
    assert "WARNING" not in run("dvc", "plots", "diff")
    assert "hanoi.mine" in Path("dvc_plots/index.html").read_text()

    saved("inputs/new.rle", "3o!")
    every = ("dvc", "exp", "run", "-S", "life.high.file='inputs/*.rle'")
    for how in (["--temp"], []):
        assert "git add --force inputs/new.rle" in run(*every, *how, code=1)
    run("git", "add", "--force", "inputs/new.rle")
    run(*every, "--temp", "--name", "both")
    assert "inputs/new.rle" in run(
        "git",
        "ls-tree",
        "-r",
        run("git", "for-each-ref", "--format=%(objectname)", "refs/exps/*/*/both").strip(),
    )
    declare(OWN.replace("12,21,23,31", "12,23,31"))

    Path("inputs/glider.rle").write_text("3o!")
    assert stages_in(run("dvc", "repro")) == ["simulate", "analyze_life", "report"]
    assert metrics("reports/study")["life"]["high"] == {"step": 5, "live": 3}

    declare(OWN.partition("life:")[0])
    run("dvc", "repro")
    assert [len(pipeline.read(t.name, data="data/study")) for t in TABLES if "life" in t.name] == [
        0 for t in TABLES if "life" in t.name
    ]

    defaults = tmp_path / "installed/pipeline/base/defaults.py"
    defaults.write_text(defaults.read_text().replace(pipeline.__version__, "9.9.9"))
    assert len(stages_in(run("dvc", "repro"))) == len(STAGES) - 1


def test_a_census_gives_its_numbers():
    declare("census:\n  few: {soups: 200}\n")
    pipeline.study()
    counts = pipeline.read("life_tallies")["count"]
    numbers = metrics("reports/local")["census"]["few"]
    assert (numbers["soups"], numbers["sorts"]) == (200, len(counts))
    assert numbers["objects"] == counts.sum()


def test_the_keys_that_a_note_gives_can_be_pasted_into_the_study(cli):
    saved("grid.txt", ".#\n##\n")
    declare("life: {file: grid.txt, steps: 1}")
    keys = re.findall(r"`(\w+: .*?)`", cli("study --stage simulate").err)
    assert "live: '#'" in keys
    declare(f"life: {{file: grid.txt, steps: 2, {', '.join(keys)}}}")
    assert cli("study --stage simulate").code == 0
