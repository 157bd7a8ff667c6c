"""Paths, centres, pictures, and what the report says of them."""

import json
import shutil
from pathlib import Path

import networkx as nx
import pytest
import topohub
from conftest import ROOT, assert_refused, saved

import pipeline

ROADS = "source,target,km\nAsh,Bay,4\nBay,Cove,5\nAsh,Cove,20\nCove,Dale,2.5\nCove,Dale,9\n"
NETWORKS = sorted(Path(topohub.__file__).parent.glob("data/**/*.json"))


def check_networks(paths):
    for path in paths:
        stated = json.loads(path.read_bytes())["graph"]["stats"]
        found = pipeline.measure(path)
        assert (found.diameter, found.weight) == (stated["diameter_hops"], "dist"), path
        # Each length was rounded to a hundredth after the diameter was computed.
        error = 0.005 * len(found.weighted_diameter_path)
        assert found.weighted_diameter == pytest.approx(stated["diameter_len"], abs=error), path


def test_real_networks_have_the_diameters_that_they_state():
    assert len(NETWORKS) > 300
    check_networks(NETWORKS[::40])


@pytest.mark.slow
def test_all_real_networks_have_the_diameters_that_they_state():
    check_networks(NETWORKS)


def test_the_karate_club_is_as_networkx_has_it():
    graph = nx.karate_club_graph()
    for options in ({"centre": True}, {"distances": True}):
        found = pipeline.measure(graph, **options)
        assert found.centre == nx.center(graph)
        assert found.weighted_centre == nx.center(graph, weight="weight")
    assert found.weighted_eccentricities == nx.eccentricity(graph, weight="weight")
    assert nx.path_weight(graph, found.weighted_diameter_path, "weight") == found.weighted_diameter
    within = [
        sum(n for d, n in found.distances.distance_histogram.items() if d <= k) for k in (3, 4)
    ]
    share = (0.9 * 34**2 - within[0]) / (within[1] - within[0])
    assert found.effective_diameter == pytest.approx(3 + share)


def test_the_ways_of_large_files_change_no_answer(monkeypatch):
    arcs = [(f"n{k * 37 % 401}", f"n{(k + 1) * 37 % 401}", k % 7) for k in range(300)]
    lines = [f"{a} {b} {km}" for a, b, km in [*arcs, ("x", "y", 1)]]
    lines[200] = lines[200].replace(" ", "  ") + " # a remark\n# and another"
    options = {"graph": saved("graph", "\n".join(lines)), "undirected": True, "start": "n0"}
    plain = pipeline.measure(**options, distances=True)
    monkeypatch.setattr("pipeline.graph.metrics.breadth_first._LARGE", 1)
    for name in ("labelled._WORTH_HASHING", "labelled._IDS_PER_CALL", "table._LINES_PER_CALL"):
        monkeypatch.setattr(f"pipeline.graph.formats.{name}", 16)
    monkeypatch.setattr("pipeline.graph.formats.file._CHARACTERS_PER_CALL", 100)
    found = pipeline.measure(**options, distances=True)
    for name in ("longest_distance", "weighted_depths", "weighted_eccentricities", "distances"):
        assert getattr(found, name) == getattr(plain, name)
    assert list(found.depths) != list(plain.depths)  # The nodes were numbered anew.


def test_distances_from_a_node_and_between_two(cli):
    line = f"measure {saved('roads.csv', ROADS)} --undirected --from Ash"
    found = cli(f"{line} --json").json
    assert found["depths"] == {"Ash": 0, "Bay": 1, "Cove": 1, "Dale": 2}
    assert found["weighted_depths"] == {"Ash": 0, "Bay": 4, "Cove": 9, "Dale": 11.5}
    found = cli(f"{line} --to Dale --json").json
    assert (found["distance"], found["path"]) == (2, ["Ash", "Cove", "Dale"])
    assert (found["weighted_distance"], len(found["weighted_path"])) == (11.5, 4)
    assert all(words in cli(f"{line} --to Dale").out for words in ("2 steps", "11.5 by km"))
    assert cli("measure roads.csv --directed --from Dale --to Ash --json").json["path"] is None
    assert_refused(cli(f"{line} --to Elm"), "no node 'Elm'")
    assert_refused(cli("measure roads.csv --to Ash"), "needs --from")


def test_what_is_asked_of_a_node_is_stored():
    options = {"graph": saved("roads.csv", ROADS), "undirected": True, "data": "d"}
    assert pipeline.measure(**options, start="Bay", distances=True).written
    nodes = pipeline.read("graph_nodes", data="d")
    assert nodes["depth", "weighted_depth", "weighted_eccentricity"].row(0) == (1, 4, 11.5)
    assert pipeline.measure(**options, centre=True).skipped
    assert pipeline.measure(**options, start="Ash", goal="Dale").graphs[0]["distance"] == 2


def test_a_picture_is_drawn_or_refused_before_the_work(cli):
    saved("roads.csv", ROADS.replace("Ash", "a$_$b"))
    assert cli("measure roads.csv --undirected --draw roads.svg").code == 0
    assert "<!-- a$_$b -->" in Path("roads.svg").read_text()
    assert_refused(cli("measure roads.csv --undirected --draw roads.txt"), ".svg")
    with pytest.raises(pipeline.PipelineError, match="1 to 3,000 nodes"):
        pipeline.measure(nx.path_graph(3001), draw="long.svg")


def reported():
    pipeline.report(data="d", out="r")
    return Path("r/index.html").read_text("utf-8")


def test_the_report_says_what_each_result_is(cli):
    saved("roads.csv", ROADS + "Elm,Fir,1\n")
    cli("measure roads.csv --directed --data d")
    page = reported()
    assert "roads.csv has no diameter" in page and "2 steps, from " in page
    assert "4 of 6" in cli("measure roads.csv --undirected --largest-component --data d").out
    page = reported()
    for words in (
        "roads.csv (--undirected --largest-component) has a diameter of 2 steps.",
        "4 of its 6 nodes",
        "By km, its diameter is 11.5",
        "1 graph without a diameter could not be ranked",
    ):
        assert words in page


def test_the_report_says_that_a_file_has_turned_bad_until_it_is_mended(cli):
    for content, is_stale in ((ROADS, False), (b"\0\1\2", True), (ROADS, False)):
        saved("roads.csv", content)
        assert cli("measure roads.csv --undirected --data d").code == 2 * is_stale
        assert ("Out of date" in reported()) == is_stale
        assert len(pipeline.read("graph_nodes", data="d")) == 4
    assert cli("verify --data d").code == 0


def test_a_graph_of_format_3_opens_and_is_measured_again():
    for table in ("graph_metrics", "graph_nodes"):
        shutil.copytree(ROOT / "tests" / "fixtures" / "format-3" / table, Path("d", table))
    assert "earlier release" in reported()
    [old] = pipeline.read("graph_metrics", data="d").to_dicts()
    assert (old["longest_distance"], old["stale"]) == (None, False)
    saved("path.csv", "source,target\na,b\nb,c\n")
    again = pipeline.measure("path.csv", data="d")
    assert not again.skipped and "directed=True" in again.errors[0]
