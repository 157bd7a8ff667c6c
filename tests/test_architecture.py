import re

import pytest
from conftest import ROOT

MAY_IMPORT = {
    "base": set(),
    "store": {"base"},
    "graph": {"base"},
    "life": {"base"},
    "hanoi": {"base", "graph"},
    "report": {"base", "hanoi", "life"},
    "stages": {"base", "store", "graph", "life", "hanoi", "report"},
}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way_and_nothing_below_the_cli_prints(package):
    source = "".join(path.read_text() for path in (ROOT / "pipeline" / package).rglob("*.py"))
    assert set(re.findall(r"from pipeline\.(\w+)", source)) - {package} <= MAY_IMPORT[package]
    assert not re.search(r"\bprint\(", source)
