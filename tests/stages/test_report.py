import html
import json
import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import median
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import polars as pl
import pytest
from conftest import PATTERNS, ROOT, SMALL_GRID, assert_refused, contents, saved, spawn
from PIL import Image, ImageColor, ImageSequence

import pipeline
from pipeline.hanoi.puzzles import published
from pipeline.hanoi.report.section import add_hanoi
from pipeline.hanoi.tables import results
from pipeline.hanoi.tables.graphs import HANOI_EDGES
from pipeline.hanoi.tables.results import Results
from pipeline.registry import TABLES, DataFolder
from pipeline.render import charts, palette
from pipeline.render.document import Document
from pipeline.store.writer import write

OUT = Path("reports/local")


def rendered():
    """The page's text, once its files and its twin have been checked."""
    pipeline.report()
    page, twin = ((OUT / name).read_text() for name in ("index.html", "README.md"))
    files = {name for name in contents(OUT) if "/" in name}
    assert set(re.findall(r'(?:src|href|script)="((?:figures|tables)/[^"]+)"', page)) == files
    assert set(re.findall(r"\]\(([^#)]+)\)", twin)) == {n for n in files if not n.endswith(".js")}
    anchors = re.findall(r' id="([^"]+)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(anchors)
    assert set(re.findall(r"\]\(#([^)]+)\)", twin)) <= set(re.findall(r' id="([^"]+)"', twin))
    assert page.count("<img") == len(re.findall(r'<img[^>]* alt="[^"]', page))
    assert "http:" not in page and "https:" not in page
    return page


def headings(page):
    return re.findall(r"<h3[^>]*>(.*)</h3>", page)


def findings(page):
    return "".join(re.findall(r'<ul class="findings.*?</ul>', page, re.DOTALL))


def table(name):
    return pl.read_csv(OUT / f"tables/{name}.csv")


def test_nothing_stored(cli):
    assert "pipeline generate" in cli("report").err
    assert "pipeline generate" in rendered()


def test_hanoi_only():
    pipeline.generate("1..4")
    pipeline.search("3..4", variant="all")
    page = rendered()
    for sentence in (
        "Every classic move can be undone: 0 of 240 arcs",
        "moving a tower of 4 from end to end visits all 81 positions",
        "120 one-way arcs out of 120",
        "With 4 discs on 3 pegs, the longest way from a tower takes from 15 to 80 moves under 5",
        "and 0 differ",
    ):
        assert sentence in page
    assert "Game of Life" not in page


def test_the_opening_measures_the_graphs_that_it_draws():
    pipeline.generate(5)
    page = rendered()
    opening = page[page.index("<h1>") : page.index('id="findings"')]
    cards = opening.split('<section class="explorer"')[1:]
    for card, variant in zip(cards, ("classic", "linear", "cyclic"), strict=True):
        graph = nx.DiGraph(pipeline.edges(n=3, variant=variant).select("src", "dst").rows())
        facts = dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", card))
        assert facts["Diameter"] == f"{nx.diameter(graph)} moves"
        assert facts["Directed"] == ("no" if nx.reciprocity(graph) == 1 else "yes")
        assert int(facts["States"]) == card.count('class="state ') == len(graph)
        best = json.loads(re.search("data-moves='(.*?)'", card)[1])["best"]
        distance = nx.shortest_path_length(graph, target=26)
        for state, (after, *_) in enumerate(best[:26]):
            assert graph.has_edge(state, after) and distance[after] == distance[state] - 1
    assert "<dt>Diameter</dt> <dd>" in opening and page.count("<dt>Diameter</dt> <dd>") == 1


@pytest.mark.slow
def test_a_survey_names_ties_diagrams_and_diameters_beyond_every_tower():
    pipeline.generate(4, pegs=4, variant="all")
    pipeline.generate(5, pegs=4, moves="12,13,14,21,23,31,32,41")
    page = rendered()
    assert re.search(r"to 40 \(a tie of cyclic, moves-[-\d]+ and moves-[-\d]+\)", page)
    assert all(f"<b>{name}</b>" in page for name in table("survey_4_pegs")["variant"])
    longest = pipeline.read("hanoi_transfers").group_by("variant", "n").agg(pl.col("length").max())
    both = pipeline.read("hanoi_metrics").join(longest, on=["variant", "n"])
    expected = both.filter(pl.col("diameter") > pl.col("length"))["variant"]
    assert sorted(table("beyond_towers")["variant"]) == sorted(expected) != []
    assert f"Under {len(expected)} of 83 rules for Hanoi, moving a whole tower is not" in findings(
        page
    )


@pytest.mark.slow
def test_growth_recurrences_and_histograms_say_what_they_show():
    pipeline.search("1..9", variant="cyclic")
    pipeline.generate("1..4", variant="classic")
    pipeline.analyze(distances=True)
    page = rendered()
    assert "From 3 to 4 discs: classic ×2.14, cyclic ×2.81." in page  # 15/7 and 59/21.
    assert "a(n) = 3a(n-1) - 2a(n-3)" in page and "seem to follow" in findings(page)
    assert "Each bar is the highest of 9 layers." in page  # There are 9,136.
    graph = nx.Graph(pipeline.edges(n=4, variant="classic").select("src", "dst").rows())
    assert f"{nx.average_shortest_path_length(graph):.1f} on average" in page
    assert table("distance_summaries")["wiener_index"][-1] == nx.wiener_index(graph)


@pytest.mark.slow
def test_a_searched_diameter_is_compared_only_once_every_transfer_is_known():
    puzzle = {"pegs": 4, "moves": "12,13,14,21,23,31,32,41", "diameter": True}
    pipeline.search(5, from_peg=1, **puzzle)
    assert "Farther than any tower" not in rendered()
    for peg in (2, 3, 4):
        pipeline.search(5, from_peg=peg, **puzzle)
    assert "no tower takes more than 25 moves" in rendered()
    assert table("beyond_towers")["diameter"].to_list() == [26]


def test_a_state_beyond_the_farthest_classic_tower_is_named():
    pipeline.search(2)
    data = Results.of(DataFolder("data/local").snapshot(*TABLES))
    report = Document()  # The least true case has 15 discs on four pegs.
    add_hanoi(report, replace(data, searches=data.searches.with_columns(pl.col("length") - 1)))
    [detail] = [
        each.finding.detail for each in report.findings()[0] if "not another" in each.finding.claim
    ]
    assert detail.endswith("3 moves away, and the farthest tower 2. One such state is 21.")


def test_long_names_stay_whole_in_a_legend():
    names = [f"moves-12-13-14-21-23-24-31-32-34-41-42-43-45-5{peg}" for peg in (1, 2)]
    svg = charts.growth(dict.fromkeys(names, ([1, 2], [1, 3])), "Moves")
    text = "".join("".join(ElementTree.fromstring(svg).itertext()).split())
    assert all(name in text for name in names)


def test_sentences_follow_the_tables():
    pipeline.generate(3)
    cyclic = pipeline.edges(n=3, variant="cyclic").to_dict(as_series=False)
    key = {"variant": "classic", "pegs": 3, "n": 3}
    staged = write(Path(), HANOI_EDGES, "classic-p3-n03", [cyclic], key)
    staged.path.replace("data/local/hanoi_edges/classic-p3-n03.parquet")
    page = rendered()
    assert "Not every classic move can be undone" in page
    assert "differs" in page


def test_values_past_the_reference_table(monkeypatch):
    of_move_sets = (series for series in published.all_series() if series.rules.move_set)
    short = [series._replace(values=series.values[:2], proven=2) for series in of_move_sets]
    monkeypatch.setattr(results, "all_series", lambda: short)
    pipeline.search("1..3")
    assert "2 values agree and 0 differ; 1 lies past our reference table" in rendered()


@pytest.mark.parametrize(("pegs", "moves"), [(3, "12,23"), (2, "12,21"), (9, "19")])
def test_an_unsolvable_move_set(pegs, moves):
    pipeline.generate(2, pegs=pegs, moves=moves)
    pipeline.search(2, pegs=pegs, moves=moves)
    assert "so it has no diameter" in rendered()


def test_life_only():
    grid = saved("grid.txt", SMALL_GRID)
    pipeline.simulate([grid, saved("none.rle", "x = 0, y = 0\n!")], steps=5)
    pipeline.simulate(grid, steps=5, stuck="corners")
    pipeline.simulate(soup="3x3", steps=0)
    page = rendered()
    assert (
        "stands still from step 4, as a block. It goes from 15 live cells to 4 in 5 steps" in page
    )
    assert "4 at step 5 (plain) and 17 at step 5 (stuck corners)" in page
    assert "Tower of Hanoi" not in page


def test_runs_are_named_by_whatever_differs():
    glider = PATTERNS / "glider.lif"
    for world in ({}, {"topology": "box", "size": 8}, {"topology": "torus", "size": 8}):
        pipeline.simulate(glider, steps=40, **{k: str(v) for k, v in world.items()})
    pipeline.simulate(glider, steps=4)
    assert sorted(name for name in headings(rendered()) if "glider" in name) == [
        "glider.lif in the 8×8 box",
        "glider.lif on the 8×8 torus",
        "glider.lif on the plane for 4 steps",
        "glider.lif on the plane for 40 steps",
    ]


@pytest.mark.slow
def test_files_do_not_crowd_out_the_soup_that_is_named():
    pipeline.simulate([saved(f"{n}.rle", f"{n}o!") for n in (1, 2, 3, 4)], steps=9)
    pipeline.simulate(soup="6x6", topology="torus", seeds="1001..1010", steps=90)
    page = rendered()
    seed, run = table("runs").select("seed", "run").row(0)
    assert f"Soup {seed}" in findings(page) and f"Soup {seed}" in headings(page)
    assert f"figures/{run}.gif" in page and f"<td>{seed}</td>" in page


def test_a_sweep_is_grouped_by_what_was_varied():
    rules, densities = ["B3/S23", "B36/S23"], [0.2, 0.5]
    pipeline.simulate(
        soup="8x8", topology="torus", seeds="1..11", rule=rules, density=densities, steps=70
    )
    assert "44 soups, by rule and starting density" in headings(rendered())
    runs = pipeline.read("life_runs").join(pipeline.read("life_summary"), on="run")
    groups = table("soup_groups").to_dicts()
    assert [(row["rule"], row["density"]) for row in groups] == list(product(rules, densities))
    for row in groups:
        own = runs.filter(rule=row["rule"], density=row["density"])
        finals = sorted(own["final"])
        spread = [row[f"final_density_{name}"] for name in ("low", "median", "high")]
        assert spread == pytest.approx([finals[rank] / 64 for rank in (1, 5, 9)], abs=1e-4)
        lifespans = own.select(pl.coalesce("settled_step", "cycle_start")).to_series()
        assert row["lifespan_median"] == lifespans.sort(nulls_last=True)[5]
        assert row["unsettled"] == lifespans.null_count()
    assert {"soups-final_density-1.svg", "soups-lifespan-1.svg"} <= set(contents(OUT / "figures"))


def test_the_census_is_drawn():
    pipeline.simulate(saved("ash.rle", "2o6b2o6b3o$2o6b2o!"), steps=30)
    page = rendered()
    assert "<b>2 × block</b> still life" in page and "<b>1 × blinker</b> oscillator" in page
    assert (OUT / "figures/object-xs4_33.svg").read_text().count("h1v1") == 4


@pytest.mark.slow
def test_a_run_of_a_trillion_steps_plays_its_opening():
    pipeline.simulate(PATTERNS / "gosper-gun.lif", steps=10**12, counts="log")
    page = rendered()
    assert "Then it jumps to the last, 1,000,000,000,000." in page
    assert "stops at step 10,000 of 1,000,000,000,000" in page and "births" not in page


@pytest.mark.slow
def test_a_board_of_billions_of_cells_is_drawn_and_not_played():
    lines = [
        "[M2]",
        "#R B3/S23",
        "$.**$.**$",
        *(f"{n + 4} {n + 1} {n + 1} {n + 1} {n + 1}" for n in range(15)),
    ]
    pipeline.simulate(saved("blocks.mc", "\n".join(lines) + "\n"), steps=3)
    page = rendered()
    assert "4,294,967,296 live cells" in page and "the board is too large to play" in page


def test_10000_runs_get_distributions_and_say_what_is_left_out():
    pipeline.simulate(soup="8x8", seeds="1..10000", steps=10)
    page = rendered()
    assert "4 of the 10,000 runs have figures" in page and "The first 1,000 of 10,000 rows" in page
    assert len(list(OUT.glob("figures/*.gif"))) == 4 and (OUT / "figures/final-counts.svg").exists()
    assert (OUT / "tables/runs.csv").read_text().count("\n") == 10_001


def test_file_names_stay_text():
    pipeline.simulate(
        [saved(name, "3o!") for name in ("<b>$_$[v2].rle", "=1+1.rle", "a|b`.rle")], steps=2
    )
    page, twin = rendered(), (OUT / "README.md").read_text()
    assert "&lt;b&gt;$_$[v2].rle" in page and "<b>$" not in page and "<b>" not in twin
    assert r"&lt;b&gt;\$\_\$\[v2\].rle" in twin and r"a\|b\`.rle" in twin
    assert ",'=1+1.rle," in (OUT / "tables/life_runs.csv").read_text()


def test_two_renders_are_the_same_bytes_whatever_the_surroundings():
    pipeline.generate("2..3")
    pipeline.simulate(PATTERNS / "glider.lif", steps=8)
    pipeline.report(out="first")
    saved("matplotlibrc", "lines.linewidth: 9\nfont.family: serif\nsavefig.facecolor: red\n")
    assert spawn("report --out second", env=os.environ | {"PYTHONHASHSEED": "7"}).code == 0
    assert contents("first") == contents("second")


@pytest.mark.slow
def test_reports_from_threads_do_not_disturb_each_other():
    pipeline.simulate(PATTERNS / "glider.lif", steps=8)
    pipeline.report(out="alone")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda out: pipeline.report(out=out), ["one", "same", "same", "same"]))
    assert contents("alone") == contents("one") == contents("same")


def test_only_an_earlier_report_is_replaced(cli):
    pipeline.simulate(PATTERNS / "glider.lif", steps=1)
    mine = saved(OUT / "figures/mine.svg", "mine")
    pipeline.report()
    pipeline.remove("*")
    pipeline.report()
    assert list(OUT.glob("figures/*")) == [mine]
    saved("README.md", "mine")
    assert_refused(cli("report --out ."), "README.md")
    assert Path("README.md").read_text() == "mine" and not list(Path().glob(".*"))


@pytest.mark.parametrize(
    ("labels", "label"), [("placement", "211"), ("masks", "3,4,0"), ("none", None)]
)
def test_a_graph_as_a_picture(labels, label):
    svg = pipeline.export("graph.svg", n=3, labels=labels)
    assert ElementTree.parse(svg).getroot().tag.endswith("svg")
    texts = re.findall("<!-- (.*) -->", svg.read_text())
    assert (len(texts), label in texts) == ((27, True) if label else (0, False))
    assert Image.open(pipeline.export("graph.png", n=2, pegs=5, labels=labels)).format == "PNG"


def test_a_run_as_a_gif_with_its_stuck_cells_marked():
    pipeline.simulate(saved("grid.txt", SMALL_GRID), steps=5, stuck="corners")
    with Image.open(pipeline.export("run.gif", run="grid")) as gif:
        colours = [
            {c for _, c in frame.convert("RGB").getcolors()}
            for frame in ImageSequence.Iterator(gif)
        ]
    assert [ImageColor.getrgb(palette.VERMILION) in each for each in colours] == [True] * 6
    assert Image.open(pipeline.export("run.png", run="grid", step=2)).format == "PNG"


def test_the_committed_study_is_small():
    assert 0 < sum(map(len, contents(ROOT / "reports" / "study").values())) < 4_000_000


def test_soups_that_are_run_again_count_once():
    soups = {"soup": "16x16", "seeds": "1..20"}
    pipeline.simulate(steps=20_000, until_settled=True, **soups)
    pipeline.analyze()
    objects = pipeline.read("life_objects")["count"].sum()
    pipeline.simulate(steps=3000, **soups)
    pipeline.analyze()
    page = rendered()
    assert ">20 soups<" in page and f"leave {objects:,} objects" in page
    assert "The fates of 20 runs" in page and "20 runs begin like another" in page
    assert "unresolved" not in page


def test_files_of_one_name_and_size_are_still_two_starts():
    pipeline.simulate([saved("a/p.rle", "3o!"), saved("b/p.rle", "2o$o!")], steps=5)
    pipeline.simulate("a/p.rle", steps=9)
    pipeline.analyze()
    assert "The fates of 2 runs" in rendered()


@pytest.mark.parametrize("count", [9, 10, 20])
def test_a_sweeps_median_is_the_usual_one(count):
    rules = ["B3/S23", "B36/S23"]
    made = pipeline.simulate(soup="12x12", topology="torus", seeds=f"1..{count}", rule=rules)
    assert "HighLife (B36/S23)" in rendered()
    medians = [median(run.final / 144 for run in made.runs if run.rule == rule) for rule in rules]
    groups = pl.read_csv(OUT / "tables/soup_groups.csv")
    assert groups["final_density_median"].to_list() == pytest.approx(medians, rel=1e-3)


def test_the_command_beside_a_rare_object_exports_its_soup(cli):
    pipeline.simulate(soup="16x16", seeds="1..9", steps=9000, until_settled=True, data="my data")
    pipeline.analyze(data="my data")
    page = pipeline.report(data="my data").index.read_text()
    tile = re.search(r"<b>1 × (.*?)</b>[^<]*from seed \d+ <code>(.*?)</code>", page)
    words = shlex.split(html.unescape(re.sub("</?i>", "", tile[2])))
    assert cli("", *words[1:]).code == 0
    [found] = pipeline.identify(words[words.index("--out") + 1]).patterns
    assert tile[1] in {each["name"] or each["apgcode"] for each in found["objects"]}


def test_a_small_world_says_how_many_die_and_shows_its_longest_cycle():
    pipeline.basins("4x4")
    boards = (np.arange(1 << 16)[:, None] >> np.arange(16) & 1).reshape(-1, 4, 4)
    dying = (~pipeline.evolve(boards, 20, topology="torus").any(axis=(1, 2))).sum()
    assert f"{dying:,} boards die out" in rendered()
    assert (OUT / "figures/cycle-torus-4x4-b3s23.svg").read_text().count(">step ") == 8
