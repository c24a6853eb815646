import numpy as np
import pytest

from texsight.imaging.appearance import appearance
from texsight.transforms.steerable_tiling import steerable_tiles
from texsight.transforms.tiling import area


@pytest.mark.parametrize("shape", [(1030, 1100), (1025, 1024, 4), (40, 30000, 3)])
def test_pieces_cover_the_picture_and_their_margins_wrap_around_it(shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    whole, found = appearance(image), list(steerable_tiles(image, 3, whole_px=1000))
    assert len(found) > 1
    assert sum(area(window) for window, *_ in found) == shape[0] * shape[1]
    for window, inner, piece in found:
        expected = whole
        for axis in 0, 1:
            places = np.arange(piece.shape[axis]) + window[axis].start - inner[axis].start
            expected = expected.take(places, axis, mode="wrap")
        assert area(inner) == area(window)
        assert np.abs(piece - expected).max() < 1e-5
