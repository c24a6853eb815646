import cv2
import numpy as np
import pytest
from cloths import centres, cloth, holed

import texsight as ts

GRAVEL = ts.samples.photograph("gravel")


@pytest.mark.parametrize("side", [40, 100, 140])
@pytest.mark.parametrize("is_blank", [True, False])
def test_a_large_flaw_does_not_become_the_usual(side, is_blank):
    image = cloth()
    image[20 : 20 + side, 20 : 20 + side] = 0.5 if is_blank else GRAVEL[:side, :side] / 255
    assert ts.find_defects(image).mask[20 : 20 + side, 20 : 20 + side].mean() > 0.3


def test_a_long_strip_has_no_seams_and_a_blank_stretch_is_found():
    image = cloth((96, 34_000))
    for x in 500, 10_240, 33_980:
        image = holed(image, 40, x)
    wanted = [(40, 500), (40, 10_240), (40, 33_980)]
    np.testing.assert_allclose(sorted(centres(ts.find_defects(image)), key=max), wanted, atol=7)
    image[:, 20_000:] = 0.5
    assert ts.find_defects(image).mask[:, 20_000:].mean() > 0.9


def wall(height=50):
    lattice = (0, 2.4 * height), (height, 1.2 * height)
    return ts.samples.material(
        "bricks", size=(384, 384), lattice=lattice, variation=0.15, seed=0
    ).image


def test_a_crack_and_a_hole_among_large_varied_cells_get_close_boxes():
    sound = wall()
    assert not ts.find_defects(sound).defective
    cracked = cv2.line(sound.copy(), (70, 90), (190, 150), (0, 0, 0), 3)
    for image, wanted in (
        (cracked, (88, 68, 65, 125)),
        (holed(sound, 110, 130, 12), (98, 118, 25, 25)),
    ):
        np.testing.assert_allclose([e[:4] for e in ts.find_defects(image).boxes], [wanted], atol=30)


def test_a_stain_among_varied_cells_is_found():
    cover = cv2.GaussianBlur(cv2.circle(np.zeros((384, 384)), (200, 150), 28, 1, -1), None, 4)
    stained = wall(22) / 255 * (1 - cover[..., None] * (0.38, 0.5, 0.68))
    np.testing.assert_allclose(centres(ts.find_defects(stained)), [(150, 200)], atol=14)


def test_a_broken_thread_of_another_colour_is_one_flaw():
    image = np.dstack([cloth()] * 3)
    for left in range(40, 220, 12):
        image[100:103, left : left + 6, 1:] *= 0.4
    np.testing.assert_allclose(
        [e[:4] for e in ts.find_defects(image).boxes], [(100, 40, 3, 174)], atol=10
    )


def test_a_speck_or_a_seam_in_a_faint_fine_weave_is_no_flaw():
    y, x = np.indices((256, 256))
    weave = (
        0.01 * (np.sin(x * 0.83) + np.sin(y * 0.83)) * (1 - 0.7 * np.exp(-(((x - 40) / 12) ** 2)))
    )
    image = 0.85 + weave + np.random.default_rng(0).normal(0, 0.004, weave.shape)
    image[150:152, 150:152] -= 0.05
    assert not ts.find_defects(image).defective


def test_real_cloth(data_dir):
    for path in sorted((data_dir / "defects/star/images").iterdir()):
        truth = np.atleast_3d(ts.read_image(path.parent.with_name("masks") / path.name))[..., 0]
        assert truth[ts.find_defects(path).mask].any()
        if path.stem.endswith("tn_d1"):
            assert ts.find_defects(path).boxes[0].width > 150
