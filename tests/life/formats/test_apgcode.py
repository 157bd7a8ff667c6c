import numpy as np
import pytest
from one_pattern import parse_pattern

from pipeline import PipelineError
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.formats import apgcode

# As Catagolue names them.
KNOWN = {
    "xs4_33": "2o$2o!",
    "xs6_696": "b2o$o2bo$b2o!",
    "xs7_2596": "b2o$o2bo$bobo$2bo!",
    "xs5_253": "2o$obo$bo!",
    "xs7_178c": "2o$obo$2bo$2b2o!",
    "xs14_g88m952z121": "4b2o$3bo2bo$3bobo$b2obo$o2bo$obo$bo!",
}


@pytest.mark.parametrize(("code", "rle"), KNOWN.items())
def test_known_codes_spell_their_still_lifes(code, rle):
    cells, known = apgcode.decode(code), parse_pattern(rle).cells
    picture, shape = cells.picture(cells.bounds), known.picture(known.bounds)
    assert any(np.array_equal(np.rot90(s, k), picture) for s in (shape, shape.T) for k in range(4))
    assert apgcode.encode(picture) == code.partition("_")[2]


@pytest.mark.parametrize("seed", range(30))
def test_decoding_undoes_encoding(seed):
    draw = np.random.default_rng(seed)
    picture = draw.random(draw.integers(1, [30, 200])) < draw.choice([0.002, 0.02, 0.5])
    picture[0, 0] = picture[-1, -1] = True
    assert apgcode.decode(f"xp2_{apgcode.encode(picture)}") == Bitmap.from_picture(picture)


def test_gaps_are_spelled_shortly():
    gaps = {1: "0", 2: "w", 3: "x", 4: "y0", 39: "yz", 40: "yz0", 43: "yzy0"}
    for width, spelled in gaps.items():
        assert apgcode.encode(np.array([[True, *[False] * width, True]])) == f"1{spelled}1"


@pytest.mark.parametrize(
    ("code", "message"),
    [("xs5_33", "promises 5 cells and spells 4"), ("xp2_7y", "cut short"), ("yl144_1", "not an")],
)
def test_damaged_codes_are_refused(code, message):
    with pytest.raises(PipelineError, match=message):
        apgcode.decode(code)
