import polars as pl
from conftest import assert_refused

from pipeline.render.table_text import tabular


def test_show_prints_chosen_columns_as_a_tabular(cli):
    cli("generate --n 1..2 --variant cyclic")
    cli("analyze")
    assert cli("show hanoi_metrics --latex --columns n,is_path,radius").out.splitlines() == [
        r"\begin{tabular}{rlr}",
        r"\hline",
        r"n & is\_path & radius \\",
        r"\hline",
        r"1 & false & -- \\",
        r"2 & false & -- \\",
        r"\hline",
        r"\end{tabular}",
    ]
    assert cli("show hanoi_metrics --csv --columns nodes,n").out.split() == [
        "nodes,n",
        "3,1",
        "9,2",
    ]
    assert_refused(cli("show hanoi_metrics --latex --csv"), "not both")
    assert_refused(cli("show hanoi_metrics --columns n,size"), "'size'", "nodes")
    assert_refused(cli("show --latex"), "needs a table")


def test_text_stays_text():
    rows = pl.DataFrame({"name": ["[a]--b", r"\x{50%}&$_#", "*~^<|>"], "x": [-1, 0, None]})
    assert list(tabular(rows, [rows]))[4:-2] == [
        r"{[}a]-{}-b & $-$1 \\",
        r"\textbackslash{}x\{50\%\}\&\$\_\# & 0 \\",
        r"{*}\textasciitilde{}\textasciicircum{}\textless{}\textbar{}\textgreater{} & -- \\",
    ]
