import cv2
import numpy as np
import pytest

from texsight.quality.comparison import compare
from texsight.samples import photograph
from texsight.transforms import steerable_tiling

WINDOWED = [("cwssim", {}), ("wcwssim", {}), ("stsim", {}), ("stsim2", {"window_px": 7})]


@pytest.mark.parametrize(("metric", "options"), WINDOWED)
def test_the_map_marks_a_damaged_patch(metric, options):
    image = photograph("gravel")[:255, :330]
    damaged = image.copy()
    damaged[50:130, 180:260] = 128
    found = compare(image, damaged, metric, **options).map
    assert found[70:110, 200:240].min() > 0.2
    assert found[190:230, 20:100].max() < 0.05


@pytest.mark.parametrize(("metric", "options"), [*WINDOWED, ("stsim2", {})])
def test_pieces_give_the_score_of_the_whole(metric, options, monkeypatch):
    image = np.hstack([photograph("gravel")[:256], photograph("grass")[:256, :257]])
    blurred = cv2.GaussianBlur(image, (0, 0), 2)
    blurred[:, :300] = image[:, :300]
    whole = compare(image, blurred, metric, **options)
    monkeypatch.setattr(steerable_tiling, "_TILE_PX", 256)
    monkeypatch.setattr(steerable_tiling.steerable_tiles, "__defaults__", (256,))
    parts = compare(image, blurred, metric, **options)
    assert parts.score == pytest.approx(whole.score, abs=0.005)
    if whole.map is not None:
        assert np.abs(parts.map - whole.map).mean() < 0.02
