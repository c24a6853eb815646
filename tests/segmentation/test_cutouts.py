import numpy as np
import pytest
from mosaics import share_right

import texsight as ts
from texsight.segmentation.cutouts import plain_ground

Y, X = np.indices((256, 256))
GRASS = ts.samples.photograph("grass")[:256, :256]


@pytest.mark.parametrize("tone", [0, 128, 255])
@pytest.mark.parametrize("ground", [X < 128, np.hypot(X - 128, Y - 128) > 80], ids=["half", "disc"])
def test_a_plain_ground_is_one_region_up_to_the_texture(ground, tone):
    found = ts.segment(np.where(ground, np.uint8(tone), GRASS))
    assert sorted(region.is_texture for region in found.regions) == [False, True]
    assert share_right(found.labels, ground.astype(int)) > 0.995


@pytest.mark.parametrize(
    "image", [(X // 52 + Y // 52) % 2 == 0, X % 80 < 60, (X % 20 < 3) & (Y % 20 < 3), X < 0]
)
def test_a_pattern_of_plain_parts_has_no_ground(image):
    assert plain_ground(image * np.uint8(255)) is None
