import pytest
from conftest import saved

import pipeline

EDGES = "source,target\nAna,Bob\nBob,Céline\nCéline,Dan\nDan,Ana\n"


@pytest.mark.parametrize("padding", ["", "\n"])
def test_a_stray_zero_byte_does_not_turn_a_file_into_utf_16(padding):
    path = saved("edges.csv", EDGES.replace("Ana", "Ana\0", 1) + padding)
    with pytest.raises(pipeline.PipelineError, match="zero byte at offset 17"):
        pipeline.measure(path)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32"])
def test_wide_text_is_read_where_few_letters_are_ascii(encoding):
    names = ["北京师范大学", "上海交通大学", "南京理工大学"]
    text = f"{names[0]},{names[1]}\n{names[1]},{names[2]}\n"
    measured = pipeline.measure(saved("edges.csv", text.encode(encoding)), undirected=True)
    assert {measured.diameter_src, measured.diameter_dst} == {names[0], names[2]}
