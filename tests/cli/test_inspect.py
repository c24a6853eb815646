import json

import cv2
import numpy as np
import pytest

import texsight as ts
from texsight.inspection.periodic import _excess

GRAVEL = ts.samples.photograph("gravel")


def cloth(size=(256, 256), seed=0):
    """Stretched by up to 5%, unevenly lit and noisy."""
    y, x = np.indices(size)
    u, v = (x + 3 * np.sin(x / 60 + y / 200 + seed)) / 21, (y + 3 * np.sin(y / 70)) / 17
    weave = 0.5 + 0.3 * np.tanh(3 * np.sin(2 * np.pi * u) * np.sin(2 * np.pi * v))
    noise = np.random.default_rng(seed).normal(0, 0.02, size)
    return (weave * (0.85 + 0.15 * np.cos(x / 150)) + noise).clip(0, 1)


def holed(image, y, x, radius=6):
    return cv2.circle(image.copy(), (x, y), radius, 0, -1)


def centres(found):
    return sorted((box.top + box.height / 2, box.left + box.width / 2) for box in found.boxes)


@pytest.mark.parametrize("seed", range(3))
def test_stretch_and_light_are_no_flaws_and_a_hole_is(seed):
    image, place = cloth(seed=seed), np.random.default_rng(seed).integers(15, 240, 2).tolist()
    for good in None, ts.Standard([cloth(seed=10 + n) for n in range(3)]):
        assert not ts.find_defects(image, good).defective
        found = ts.find_defects(holed(image, *place), good)
        np.testing.assert_allclose(centres(found), [place], atol=7)
        assert found.score == found.boxes[0].score == found.map[found.mask].max()
        assert 30 < found.mask.sum() < 900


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


def test_every_way_of_storing_gives_the_same_and_sensitivity_scales():
    image = np.rint(255 * holed(cloth(), 99, 99)).astype(np.uint8)
    wanted = ts.find_defects(image).map
    for other in image.astype(np.uint16) * 257, np.dstack([image] * 3), image / 255:
        np.testing.assert_allclose(ts.find_defects(other).map, wanted, atol=0.02)
    np.testing.assert_allclose(ts.find_defects(image, sensitivity=0.5).map, wanted / 2)


def test_excess_is_the_distance_from_the_middle_half():
    copies = np.random.default_rng(0).normal(size=(9, 500)).astype(np.float32)
    own, ordered = copies[0], np.sort(copies[1:], axis=0)
    np.testing.assert_allclose(_excess(own, copies[1:]), own - own.clip(ordered[2], ordered[5]))


def test_an_irregular_material_is_learned_from_samples():
    standard, sound = ts.Standard([GRAVEL[:256]]), GRAVEL[256:, :256]
    assert not ts.find_defects(sound, standard).defective
    scratched = cv2.line(sound.copy(), (40, 60), (140, 100), 255, 3)
    for image, place in (scratched, (80, 90)), (holed(sound, 150, 70, 16), (150, 70)):
        np.testing.assert_allclose(centres(ts.find_defects(image, standard)), [place], atol=9)
    for other in np.full((32, 32), 0.5), np.dstack([sound, sound // 2, sound // 2]):
        assert ts.find_defects(other, standard).defective
    assert ts.find_defects(np.zeros((32, 40)), [np.zeros((32, 32))]).score == 0


def test_the_status_tells_a_flaw_from_a_failure(texsight, tmp_path):
    for folder in "line", "good", "empty":
        (tmp_path / folder).mkdir()
    images = {"line/a": cloth(), "line/b": holed(cloth(), 60, 200), "good/c": GRAVEL}
    for name, image in images.items():
        ts.write_image(f"{name}.png", image)
    assert texsight("inspect", "line/a.png")[0] == 0
    status, out, _ = texsight("inspect", "line", "-o", "line", "--json")
    assert (status, [each["defective"] for each in json.loads(out)]) == (3, [False, True])
    found = ts.find_defects("line/b.png")
    assert json.loads(out)[1]["boxes"] == [found.boxes[0]._asdict()]
    np.testing.assert_array_equal(ts.read_image("line/b.flaws.mask.png") > 0, found.mask)
    heat = ts.read_image("line/b.flaws.heat.png") / 65535 * 4
    np.testing.assert_allclose(heat, found.map.clip(0, 4), atol=1e-4)
    assert len(texsight("inspect", "line", "--csv")[1].splitlines()) == 3
    assert "--force" in texsight("inspect", "line", "-o", "line")[2][0]
    status, _, errors = texsight("inspect", "good", "line/b.png")
    assert (status, "sound samples" in errors[0]) == (1, True)
    assert texsight("inspect", "good", "--good", "good")[0] == 0
    assert "no images" in texsight("inspect", "good", "--good", "empty")[2][0]


def test_real_cloth(data_dir):
    for path in sorted((data_dir / "defects/star/images").iterdir()):
        truth = np.atleast_3d(ts.read_image(path.parent.with_name("masks") / path.name))[..., 0]
        assert truth[ts.find_defects(path).mask].any()
