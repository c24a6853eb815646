"""What every regularity and granularity method must do."""

from functools import partial

import numpy as np
import pytest

import texsight as ts
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS

MEASURES = {
    **{f"regularity-{m}": partial(ts.regularity, method=m) for m in REGULARITY_METHODS},
    **{f"granularity-{m}": partial(ts.granularity, method=m) for m in GRANULARITY_METHODS},
}
WALL = ts.samples.material("bricks", size=(150, 290), lattice=((0, 40), (18, 20))).image
WALL.flags.writeable = False


@pytest.fixture(params=MEASURES)
def measure(request):
    return MEASURES[request.param]


@pytest.mark.parametrize("shape", [(32, 32), (33, 47, 3), (32, 5000), (900, 35, 4), (90, 70, 2)])
@pytest.mark.parametrize("content", ["flat", "noise", "clear"])
def test_any_shape_gives_a_finite_score_and_a_picture(measure, shape, content):
    image = np.random.default_rng(0).random(shape) if content == "noise" else np.zeros(shape)
    result = measure(image + 0.37 * (content == "flat"))
    assert type(result.score) is float
    assert np.isfinite(result.score)
    assert result.method == measure.keywords["method"]
    assert result._repr_png_().startswith(b"\x89PNG")
    if isinstance(result, ts.Regularity):
        assert 0 <= result.score <= 1


@pytest.mark.parametrize("regularity", list(REGULARITY_METHODS))
@pytest.mark.parametrize("granularity", list(GRANULARITY_METHODS))
def test_analyze_gives_what_each_method_gives_alone(regularity, granularity):
    found = ts.analyze(WALL, regularity_method=regularity, granularity_method=granularity)
    alone = ts.regularity(WALL, regularity)
    assert (found.regularity, found.kind) == (alone.score, alone.kind)
    assert found.granularity == ts.granularity(WALL, granularity).score
    np.testing.assert_array_equal(found.lattice, ts.regularity(WALL).lattice)
    assert found.size == (150, 290)


def test_an_unknown_method_lists_the_choices():
    with pytest.raises(ts.OptionError, match="choose from structure, saliency, pattern"):
        ts.analyze(WALL, regularity_method="thesis")


@pytest.mark.parametrize("call", [*MEASURES.values(), ts.saliency, ts.describe])
def test_an_unknown_option_is_refused_as_by_every_family(call):
    with pytest.raises(ts.OptionError, match="has no option 'colour'"):
        call(WALL, colour=True)


def test_a_list_is_no_methods_name():
    with pytest.raises(ts.OptionError, match="choose from structure"):
        ts.regularity(WALL, ["pattern"])
