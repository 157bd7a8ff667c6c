"""What the top of a report claims, against the tables."""

import html
import re
import shlex
from pathlib import Path

import polars as pl
import pytest
from conftest import PATTERNS, ROOT, saved

import pipeline
from pipeline.hanoi.report.survey import add_survey
from pipeline.render.document import Document, Finding, Heading

OUT = Path("reports/local")


def page():
    return html.unescape(pipeline.report().index.read_text())


def listed_claims(text):
    lists = re.findall(r'<ul class="findings.*?</ul>', text, re.DOTALL)
    return re.findall(r"<a [^>]*>(.*?)</a>", "".join(lists))


def claims(text):
    return re.findall(r"<p><strong>(.*?)</strong>", text)


def test_the_study_opens_with_three_findings_in_everyday_words():
    text = html.unescape((ROOT / "reports/study/index.html").read_text())
    assert len(listed_claims(text[: text.index('class="explorer"')])) == 3
    jargon = r"strand|moves-\d|A\d{6}|\bC1\b|\bB3/|--|\bstates?\b|OEIS|soup|torus"
    assert [claim for claim in listed_claims(text) if re.search(jargon, claim)] == []
    assert set(listed_claims(text)) <= set(claims(text))


def test_the_headlines_come_from_different_parts_where_they_can():
    report = Document()
    for part, weights in {"a": (90, 80, 70, 20), "b": (40, 35), "c": (10,)}.items():
        report.begin(part, part, [], ())
        report.add(Heading("evidence"), *(Finding(f"{part}{w}", "", w) for w in weights))
    top, more = ([each.finding.claim for each in some] for some in report.findings())
    assert (top, more) == (["a90", "b40", "a80"], ["a70", "b35"])


def test_a_report_of_networks_speaks_of_networks():
    pipeline.measure(saved("roads.csv", "from,to\na,b\nb,c\nc,a\n"), data="data/local")
    text = page()
    assert "<title>Networks, measured</title>" in text and "<h1>Networks, measured</h1>" in text
    assert not re.search(
        r"Hanoi|Life|\bstates?\b", text[text.index("<main>") : text.index("</main>")]
    )
    pipeline.generate(2)
    text = page()
    assert "<h1>Hanoi and networks, measured</h1>" in text
    networks = text[text.index('id="networks"') : text.index('id="data"')]
    assert "from one node to another" in networks and "state" not in networks


def test_each_longest_lifespan_names_what_it_ranges_over(cli):
    files = [PATTERNS / "r-pentomino.lif", PATTERNS / "diehard.lif"]
    pipeline.simulate(files, until_settled=True)
    finds = pl.DataFrame(pipeline.census(300).finds)
    seed, steps = finds.sort("step").select("seed", "step").row(-1)
    text = page()
    assert steps > 1103
    assert {
        "Of the 2 runs of patterns whose lifespan is known, r-pentomino.lif lives longest: "
        "1,103 steps.",
        f"In the Game of Life, the slowest of 300 random boards takes {steps:,} steps to settle.",
    } <= set(listed_claims(text))
    command = re.search(f"Its seed is {seed}, and pipeline (.*?) runs it", text)[1]
    assert f"{steps:,}" in cli("", *shlex.split(command)).out


def test_soups_that_were_stopped_have_no_lifespan_and_come_last():
    [census] = pipeline.census(1500, rule="HighLife").censuses
    stopped = census["growing"] + census["open"]
    assert stopped and f", apart from {stopped} not seen to settle." in page()
    finds = pl.read_csv(OUT / "tables/life_finds.csv")
    assert finds["why"][:10].to_list() == ["long-lived"] * 10
    assert finds["lifespan"][0] == finds["lifespan"].max() and finds["lifespan"].count() == 10


def test_four_censuses_have_different_findings():
    pipeline.census(60, rule=["Life", "B38/S23"], symmetry="C1,C2_4")
    text = page()
    commonest = [claim for claim in claims(text) if "commonest" in claim]
    assert len(set(commonest)) == len(commonest) == 4
    assert len(set(listed_claims(text))) == len(listed_claims(text)) == 3


def test_the_basins_that_hold_most_boards_are_drawn():
    pipeline.basins("16x1", rule="W110")
    rows = pipeline.read("life_attractors").with_columns(all=pl.col("basin") * pl.col("copies"))
    largest = rows.sort(-pl.col("all"), "board").head(4)
    assert f"most boards lie: {100 * largest['all'].sum() / 65536:.1f}% of all" in page()
    figure = (OUT / "figures/basins-torus-16x1-w110.svg").read_text()
    titles = [f"period {row['period']}, {row['basin']:,} boards" for row in largest.to_dicts()]
    assert re.findall(r"<text[^>]*>(.*?)</text>", figure) == titles and len(figure) < 200_000


def test_a_survey_gives_its_range_in_whole_numbers():
    pipeline.search(12, variant="all")
    searches, report = pipeline.read("hanoi_searches"), Document()
    add_survey(report, 3, searches.clear().rename({"eccentricity": "diameter"}), searches)
    [finding] = [block for block in report.blocks if isinstance(block, Finding)]
    assert finding.claim == (
        "With 12 discs on 3 pegs, the longest way from a tower takes from 4,095 to 531,440 moves "
        "under 5 rules."
    )


def test_the_tower_of_london_is_named_and_its_bold_line_is_about_its_picture():
    pipeline.generate("3..4", variant="london")
    text = page()
    nodes = pipeline.read("hanoi_metrics").sort("n")["nodes"]
    above, below = text[text.index(">The Tower of London, on 3 pegs</h3>") :].split("<img", 1)
    assert f'alt="The {nodes[0]} states' in below[:99]
    assert [f"has {nodes[0]} positions" in claim for claim in claims(above)] == [True]
    assert f"has {nodes[1]} positions" in claims(below)[0]
    stills = (OUT / "figures/solution-london-p3.svg").read_text()
    assert re.findall(r"<!-- (\d+) -->", stills) == list("012345678")


def test_a_puzzle_that_forbids_one_state_keeps_the_triangle():
    def dots(**rules):
        svg = pipeline.export("graph.svg", n=3, labels="none", **rules).read_text()
        return set(re.findall(r'<use [^>]* x="([\d.]+)" y="([\d.]+)"', svg))

    classic, without_one = dots(), dots(puzzle={"name": "one", "forbidden": ["3/2/1"]})
    assert without_one < classic and (len(without_one), len(classic)) == (26, 27)


@pytest.mark.parametrize(("options", "steps"), [({}, 100), ({"until_settled": True}, 1640)])
def test_a_run_goes_on_until_it_settles_without_being_told_how_far(options, steps):
    [run] = pipeline.simulate(PATTERNS / "r-pentomino.lif", **options).runs
    assert run.steps == steps
