import cv2
import numpy as np
import pytest

import texsight as ts
from texsight.samples import material, photograph

GRAVEL = photograph("gravel")
OTHER_GRAVEL = GRAVEL[::-1, ::-1]
SAMPLES = {
    "gravel": GRAVEL,
    "grass": photograph("grass"),
    "wall": material("bricks", jitter=0.01).image,
    "pebbles": material("pebbles", jitter=0.35).image,
    "studs": material("dots", jitter=0.05).image,
    "clouds": material("clouds").image,
}


def score(reference, test):
    return ts.compare(reference, test).score


def blurred(image, sigma=2):
    return ts.degrade(image, "blur", sigma_px=sigma)


def with_patch(image, patch, side=40):
    changed = image.copy()
    changed[300 : 300 + side, 100 : 100 + side] = patch[300 : 300 + side, 100 : 100 + side]
    return changed


@pytest.mark.parametrize("name", SAMPLES)
def test_resampling_beats_blur_and_every_other_material(name):
    whole = SAMPLES[name]
    crop = whole[:256, :256]
    same = [whole[2:258, 2:258], whole[256:, 256:], whole[256:, :300], whole]
    others = [image[:256, :256] for key, image in SAMPLES.items() if key != name]
    assert min(score(crop, i) for i in same) > max(score(crop, i) for i in [blurred(crop), *others])


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("change", "option", "steps"),
    [
        ("blur", "sigma_px", (0.5, 1, 2, 4)),
        ("noise", "sigma", (0.01, 0.03, 0.1, 0.3)),
        ("jpeg", "quality", (90, 60, 30, 10)),
        ("jpeg2000", "bpp", (2, 0.7, 0.3, 0.12)),
    ],
)
def test_the_score_falls_steadily(name, change, option, steps):
    crop = SAMPLES[name][:256, :256]
    scores = [score(crop, ts.degrade(crop, change, **{option: step})) for step in steps]
    assert (np.diff([1, *scores]) < 0).all()


def test_a_shift_is_forgiven_but_not_a_black_margin():
    assert score(GRAVEL, GRAVEL) == 1
    assert score(GRAVEL[3:, :-5], GRAVEL[:-3, 5:]) > 0.995
    assert score(GRAVEL, np.pad(GRAVEL, (6, 0))[:512, :512]) < 0.9


@pytest.mark.parametrize("test", [GRAVEL[:511], GRAVEL[3:, 2:], OTHER_GRAVEL[:400]])
def test_a_speck_is_found_whatever_the_size(test):
    specked = np.dstack([test] * 3)
    specked[200:208, 300:308] = 255, 0, 255
    found = ts.compare(GRAVEL, specked)
    assert found.score < 0.85
    assert found.worst_place == pytest.approx((204, 304), abs=16)


def test_lines_one_pixel_apart_are_seen():
    assert score(np.full((128, 128), 0.5), np.indices((128, 128))[1] % 2 == 0) < 0.85


def test_verdicts_run_from_the_same_to_unlike():
    tests = OTHER_GRAVEL, *(blurred(GRAVEL, sigma) for sigma in (0.7, 1, 1.7, 4))
    assert [ts.compare(GRAVEL, test).verdict for test in tests] == [
        "looks the same",
        "slightly different",
        "noticeably different",
        "very different",
        "unlike",
    ]


def scrambled(image):
    phases = np.fft.rfft2(np.random.default_rng(0).normal(size=image.shape))
    values = np.fft.irfft2(np.fft.rfft2(image - image.mean()) * phases / np.abs(phases))
    return np.clip((values + image.mean()) / 255, 0, 1)


@pytest.mark.parametrize(
    ("cause", "test"),
    [
        ("structure", scrambled(GRAVEL)),
        ("colour", np.clip(GRAVEL[..., None] / 255 + (0.05, 0, -0.03), 0, 1)),
        ("blocking", ts.degrade(GRAVEL, "jpeg", quality=8)),
        ("repetition", np.tile(GRAVEL[:128, :128], (4, 4))),
        ("repetition", np.tile(GRAVEL, (3, 3))),
        ("patch", with_patch(GRAVEL, blurred(GRAVEL, 3))),
    ],
)
def test_each_kind_of_damage_is_noticed_and_named(cause, test):
    found = ts.compare(GRAVEL, test)
    assert (found.mainly, found.score < 0.85) == (cause, True)


def test_lost_grain_is_noticed_in_a_synthesis_too():
    found = ts.compare(GRAVEL, blurred(OTHER_GRAVEL))
    assert found.details["grain"] > 0.5
    assert found.score < 0.55


def test_turned_grain_is_not_the_same_material():
    assert score(SAMPLES["wall"], np.rot90(SAMPLES["wall"])) < 0.7


def test_a_pattern_of_hue_alone_is_seen():
    def hues(image):
        return (0.8, 0.35, 0.5) + image[..., None] / 255 * np.array((-0.6, 0.3056, 0))

    assert (
        score(hues(GRAVEL), hues(blurred(GRAVEL, 4)))
        < 0.7
        < score(hues(GRAVEL), hues(OTHER_GRAVEL))
    )


@pytest.mark.parametrize("test", [GRAVEL, OTHER_GRAVEL, OTHER_GRAVEL[:450, :400]])
def test_a_small_patch_is_found_with_or_without_a_shared_layout(test):
    found = ts.compare(GRAVEL, with_patch(test, blurred(test, 3)))
    assert found.score < 0.8
    assert found.worst_place == pytest.approx((320, 120), abs=16)
    assert np.median(found.map) < 0.1


def test_a_patch_counts_as_much_in_a_larger_picture():
    small = score(GRAVEL, with_patch(GRAVEL, blurred(GRAVEL, 3)))
    large = np.tile(GRAVEL, (3, 3))
    assert score(large, with_patch(large, blurred(large, 3))) == pytest.approx(small, abs=0.05)


def test_a_flat_canvas_does_not_hide_damage_to_its_one_texture():
    canvas = np.full((512, 512), 128, np.uint8)
    canvas[200:264, 200:264] = GRAVEL[:64, :64]
    assert score(canvas, blurred(canvas)) < 0.8


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_seam_is_found_where_it_is(turn):
    one, other, reference = (
        cv2.cvtColor(material("pebbles", jitter=0.35, seed=seed).image, cv2.COLOR_RGB2GRAY)
        for seed in range(3)
    )
    found = ts.compare(turn(reference), turn(np.hstack([one[:, :200], other[:, 200:]])))
    assert (found.mainly, found.score < 0.85) == ("seams", True)
    assert turn(found.map).mean(axis=0).argmax() == pytest.approx(200, abs=8)
