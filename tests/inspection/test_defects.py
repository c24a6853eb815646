import numpy as np
import pytest
from cloths import centres, cloth, holed

import texsight as ts


@pytest.mark.parametrize("seed", range(3))
def test_stretch_and_light_are_no_flaws_and_a_hole_is(seed):
    image, place = cloth(seed=seed), np.random.default_rng(seed).integers(15, 240, 2).tolist()
    for good in None, ts.Standard([cloth(seed=10 + n) for n in range(3)]):
        assert not ts.find_defects(image, good).defective
        found = ts.find_defects(holed(image, *place), good)
        np.testing.assert_allclose(centres(found), [place], atol=7)
        assert found.score == found.boxes[0].score == found.map[found.mask].max()
        assert 30 < found.mask.sum() < 900


def test_every_way_of_storing_gives_the_same_and_sensitivity_scales():
    image = np.rint(255 * holed(cloth(), 99, 99)).astype(np.uint8)
    wanted = ts.find_defects(image).map
    for other in image.astype(np.uint16) * 257, np.dstack([image] * 3), image / 255:
        np.testing.assert_allclose(ts.find_defects(other).map, wanted, atol=0.02)
    np.testing.assert_allclose(ts.find_defects(image, sensitivity=0.5).map, wanted / 2)


def test_twelve_bits_in_sixteen_are_inspected_and_shown():
    image = holed(cloth(), 99, 99)
    full, dim = (ts.find_defects(np.rint(top * image).astype(np.uint16)) for top in (65535, 4095))
    np.testing.assert_allclose(centres(dim), [(99, 99)], atol=3)
    assert dim.picture()[150:].mean() == pytest.approx(full.picture()[150:].mean(), rel=0.2)
    close = dim.close_up(dim.boxes[0])
    assert (close.shape, close[32, 32].max()) == ((64, 64, 3), 0)
    assert close.max() > 200


def test_the_picture_outlives_the_callers_buffer():
    image = cloth((96, 96))
    found = ts.find_defects(image)
    before = found.picture()
    image[:] = 0
    np.testing.assert_array_equal(found.picture(), before)
