import json
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest
from cloths import centres, cloth, holed

import texsight as ts

FROZEN = Path(__file__).with_name("standard-1.json")
GRAVEL = ts.samples.photograph("gravel")


def dyed(seed):
    return cloth((128, 128), seed)[..., None] ** (0.6, 1, 1.8)


def test_an_irregular_material_is_learned_from_samples():
    standard, sound = ts.Standard([GRAVEL[:256]]), GRAVEL[256:, :256]
    assert not ts.find_defects(sound, standard).defective
    scratched = cv2.line(sound.copy(), (40, 60), (140, 100), 255, 3)
    for image, place in (scratched, (80, 90)), (holed(sound, 150, 70, 16), (150, 70)):
        np.testing.assert_allclose(centres(ts.find_defects(image, standard)), [place], atol=9)
    for other in np.full((32, 32), 0.5), np.dstack([sound, sound // 2, sound // 2]):
        assert ts.find_defects(other, standard).defective
    assert ts.find_defects(np.zeros((32, 40)), [np.zeros((32, 32))]).score == 0


def test_a_stain_is_found_among_patches_of_a_like_colour():
    def rusty(seed):
        noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(192, 192)), None, 5)
        rust = (noise / noise.std()).clip(0, 1)[..., None]
        return 0.7 + rust * (-0.15, -0.42, -0.58)

    standard, image = ts.Standard(map(rusty, range(4))), rusty(4)
    assert not ts.find_defects(image, standard).defective
    cover = cv2.GaussianBlur(cv2.circle(np.zeros((192, 192)), (90, 90), 26, 1, -1), None, 4)
    stained = image * (1 - cover[..., None] * (0.38, 0.5, 0.68))
    np.testing.assert_allclose(centres(ts.find_defects(stained, standard)), [(90, 90)], atol=14)


def test_odd_samples_are_named_and_hide_nothing(caplog):
    tiles = [tile for row in np.split(GRAVEL, 4) for tile in np.split(row, 4, axis=1)]
    scratched = [cv2.line(each.copy(), (20, 30), (110, 70), 255, 3) for each in tiles[9:12]]
    assert ts.Standard(tiles[:9]).left_out == []
    standard = ts.Standard([0 * tiles[0], *tiles[:9], *scratched[:2]])
    assert standard.left_out == [0, 10, 11]
    assert [e.split()[1] for e in caplog.messages if "left out" in e] == ["0", "10", "11"]
    assert ts.find_defects(scratched[2], standard).defective
    assert ts.find_defects(0 * tiles[0], standard).defective


@pytest.mark.parametrize("sample", [GRAVEL[:128, :128], dyed(0)])
def test_a_saved_standard_judges_alike(sample, tmp_path):
    standard, image = ts.Standard([sample]), holed(sample, 60, 60)
    standard.save(tmp_path / "s.json")
    wanted = ts.find_defects(image, standard).map
    for good in ts.Standard.load(tmp_path / "s.json"), tmp_path / "s.json", [tmp_path / "s.json"]:
        np.testing.assert_allclose(ts.find_defects(image, good).map, wanted, atol=1e-5)


def test_version_1_keeps_its_meaning(tmp_path):
    """If a cue changes, so must the format's version."""
    scores = [ts.find_defects(each, FROZEN).score for each in (dyed(9), holed(dyed(9), 60, 60))]
    assert scores == pytest.approx([0.701, 3.023], rel=0.01)
    ts.Standard(map(dyed, range(3))).save(tmp_path / "s.json")
    now, then = (json.loads(each.read_text()) for each in (tmp_path / "s.json", FROZEN))
    for name in "centres", "reaches":
        np.testing.assert_allclose(now[name], then[name], rtol=0.02, atol=2e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "later texsight"),
        ({"format": "other"}, "another format"),
        ({"threshold": 0}, "damaged"),
        ({"threshold": float("nan")}, "damaged"),
        ({"centres": [1e300] * 42}, "damaged"),
        ({"reaches": [[1], [1]]}, "damaged"),
        ({"lattice": None}, "damaged"),
        ({"lattice": []}, "damaged"),
        ({"lattice": [[9, 9], [9, 9]]}, "damaged"),
        (None, "damaged"),
    ],
)
def test_a_bad_file_is_refused(change, cause, tmp_path):
    text = FROZEN.read_text()
    (tmp_path / "s.json").write_text(json.dumps(json.loads(text) | change) if change else text[:99])
    with pytest.raises(ts.FileError, match=cause):
        ts.Standard.load(tmp_path / "s.json")


def test_one_sample_may_be_a_pillow_image():
    sample = GRAVEL[:64, :64]
    found = ts.find_defects(sample, PIL.Image.fromarray(sample))
    assert found.score == ts.find_defects(sample, sample).score
