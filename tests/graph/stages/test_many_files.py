import csv
import io
import json
import random
from pathlib import Path

import networkx as nx
import pytest
from conftest import assert_refused, contents, saved

import pipeline


def some_graphs(count=6):
    chance, graphs = random.Random(5), {}
    for number in range(count):
        graph = nx.gnm_random_graph(12, chance.randint(14, 60), seed=number, directed=True)
        graph = nx.relabel_nodes(graph, {node: f"n{node}" for node in graph})
        Path("graphs").mkdir(exist_ok=True)
        nx.write_graphml(graph, name := str(Path("graphs", f"g{number}.graphml")))
        graphs[name] = graph
    return graphs


def test_stored_rows_and_nodes_are_those_of_networkx(cli):
    graphs = some_graphs()
    rows = cli("measure graphs --distances --data d --json").json["graphs"]
    assert [row["source"] for row in rows] == list(graphs)
    assert pipeline.read("graph_metrics", data="d").sort("source").to_dicts() == rows
    nodes = pipeline.read("graph_nodes", data="d")
    assert {row["diameter"] is None for row in rows} == {True, False}
    for row, graph in zip(rows, graphs.values(), strict=True):
        far = dict(nx.all_pairs_shortest_path_length(graph))
        lengths = [length for each in far.values() for length in each.values()]
        assert row["diameter"] == (max(lengths) if nx.is_strongly_connected(graph) else None)
        assert row["distance_histogram"] == [lengths.count(d) for d in range(max(lengths) + 1)]
        own = nodes.filter(graph=row["graph"])
        assert own["node", "in_degree", "out_degree", "eccentricity"].rows() == sorted(
            (node, graph.in_degree(node), graph.out_degree(node), max(far[node].values()))
            for node in graph
        )
        parts = {frozenset(part["node"]) for part in own.partition_by("strong_component")}
        assert parts == set(map(frozenset, nx.strongly_connected_components(graph)))
    assert cli("verify --data d").code == 0


def test_only_what_changed_or_is_asked_more_of_is_measured_again():
    names = list(some_graphs(3))
    ids = pipeline.measure(names, data="d").written
    before = contents("d")
    assert pipeline.measure(names, data="d").skipped == ids and contents("d") == before
    saved(names[1], "a b\nb a\n")
    again = pipeline.measure("graphs", data="d")
    assert again.written == [ids[1]] and again.graphs[1]["nodes"] == 2
    assert len(pipeline.read("graph_metrics", data="d")) == 3
    assert pipeline.measure(names, data="d", distances=True).written == ids
    assert pipeline.measure(names, data="d", radius=True).skipped == ids
    assert pipeline.measure(names, data="d", force=True).written == ids
    assert not set(pipeline.measure(names, data="d", undirected=True).written) & set(ids)


@pytest.mark.parametrize("storing", ["", "--data d"])
def test_a_bad_file_is_named_and_holds_up_no_other(cli, storing):
    (
        saved("a.txt", "1 2\n2 1\n"),
        saved("b.txt", "1 2\n3\n4 5\n"),
        saved("c.txt", "x->y\ny->z\nz->x\n"),
    )
    result = cli(f"measure a.txt b.txt gone.txt c.txt a.txt --json {storing}")
    found = json.loads(result.out)
    assert result.code == 2 and "b.txt" in result.err
    assert [(row["source"], row["diameter"]) for row in found["graphs"]] == [
        ("a.txt", 1),
        ("c.txt", 2),
    ]
    assert [each["source"] for each in found["refused"]] == ["b.txt", "gone.txt"]
    assert found["refused"][1]["cause"] == "unreadable"


def test_one_refused_file_is_a_record_too(cli):
    result = cli("measure gone.txt --json")
    assert_refused(result, "gone.txt")
    [record] = json.loads(result.out)["refused"]
    assert (record["source"], record["cause"]) == ("gone.txt", "unreadable")


def test_csv_has_a_row_for_each_and_one_note_serves_files_read_alike(cli):
    graphs = some_graphs()
    result = cli("measure graphs --csv")
    rows = list(csv.DictReader(io.StringIO(result.out)))
    assert [int(row["arcs"]) for row in rows] == [len(graph.edges) for graph in graphs.values()]
    assert result.err.count("read as") == 1 and "and 5 more" in result.err
    assert not Path("data").exists()


def test_a_file_that_turns_bad_keeps_its_rows_and_says_so(cli):
    saved("a.txt", "1 2\n2 1\n")
    assert cli("measure a.txt --data d --json").json["graphs"][0]["diameter"] == 1
    saved("a.txt", b"\0\1\2\xff\0\0\xfe")
    result = cli("measure a.txt --data d")
    assert result.code == 2 and "earlier rows stay" in result.err
    assert cli("remove a-* --data d").code == 0
    assert pipeline.read("graph_nodes", data="d").is_empty()


def test_the_report_ranks_them_and_draws_their_distances():
    saved("ring.txt", "".join(f"{i} {(i + 1) % 9}\n" for i in range(9)))
    saved("pair.txt", "1 2\n2 1\n"), saved("apart.txt", "1 2\n3 4\n")
    pipeline.measure(["apart.txt", "pair.txt", "ring.txt"], distances=True, directed=True, data="d")
    assert pipeline.report(data="d", out="r").measured == 3
    with Path("r/tables/graph_metrics.csv").open() as file:
        assert [r["source"] for r in csv.DictReader(file)] == ["ring.txt", "pair.txt", "apart.txt"]
    assert "ring.txt has a diameter of 8 steps, the greatest of 2" in Path(
        "r/index.html"
    ).read_text("utf-8")
    assert len(list(Path("r").rglob("distances-*.svg"))) == 3


def test_a_study_compares_its_graphs():
    some_graphs(2)
    saved("params.yaml", "graphs: {file: graphs/*.graphml, undirected: true}\n")
    pipeline.study(data="d", out="r")
    numbers = json.loads(Path("r/metrics.json").read_text())["graphs"]
    assert [each["nodes"] for each in numbers.values()] == [12, 12]


@pytest.mark.parametrize(
    ("line", "word"),
    [("- --data d", "save it first"), ("a --force", "--data"), ("a b --csv --json", "--json")],
)
def test_refusals(cli, line, word):
    assert_refused(cli(f"measure {line}"), word)
