import cv2
import numpy as np

from texsight.coding.txs.guarding import cover_of, spoilt


def test_a_spot_that_stands_out_in_a_scene_is_kept_whole_though_its_likeness_is_near():
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(140, 90, (192, 192)), (0, 0), 1)
    rock = cv2.circle(np.zeros(noise.shape), (96, 96), 10, 70, -1)
    original, painted = (
        (noise - each).clip(0, 255).astype(np.uint8)[..., None]
        for each in (rock, cv2.GaussianBlur(rock, (0, 0), 1.5))
    )
    cells = np.ones((12, 12), bool)
    lost = spoilt(original, painted, cover_of(original), cells, is_material=False)
    assert lost[5:7, 5:7].all()
    assert lost.sum() <= 16
