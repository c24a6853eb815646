import math

import numpy as np
import pytest

import texsight as ts
from texsight.quality.metrics.fidelity_bands import EYE

GRAVEL = ts.samples.photograph("gravel")[:256, :256] / 255
NOISE = np.random.default_rng(0).normal(size=GRAVEL.shape)


def parts(reference, test, **options):
    return ts.compare(reference, np.clip(test, 0, 1), "fidelity", **options).details


def test_a_change_of_a_flat_field_has_a_closed_form():
    before, after = (0.6 + 199.4 * level**2.2 for level in (0.5, 0.52))
    seen = 4 * math.sqrt(before / (before + EYE.dim_cd_m2)) * (after / before - 1)
    found = parts(np.full((64, 64), 0.5), np.full((64, 64), 0.52))
    assert found["error"] == pytest.approx(EYE.gain * seen ** (1.5 * EYE.exponent), rel=1e-3)


def test_texture_masks_noise_and_so_does_distance():
    flat = np.full_like(GRAVEL, GRAVEL.mean())
    on_gravel = parts(GRAVEL, GRAVEL + 0.02 * NOISE)["error"]
    assert parts(flat, flat + 0.02 * NOISE)["error"] > 3 * on_gravel
    assert parts(GRAVEL, GRAVEL + 0.02 * NOISE, display="phone")["error"] < on_gravel / 2


def test_lost_grain_counts_where_the_error_alone_would_pass():
    grainy = 0.5 + 0.008 * NOISE
    found = ts.compare(grainy, ts.degrade(grainy, "blur", sigma_px=0.8), "fidelity")
    assert 1 / (1 + found.details["error"]) > 0.95 > found.score
    assert max(found.details, key=found.details.get) == "lost_grain"


@pytest.mark.parametrize("place", [(100, 300), (496, 496)])
def test_damage_is_found_and_a_larger_canvas_does_not_dilute_it(place):
    canvas = np.full((1040, 1040), 0.5)
    spoilt, (y, x) = canvas.copy(), place
    spoilt[y : y + 32, x : x + 32] += 0.05 * NOISE[:32, :32]
    large = ts.compare(canvas, spoilt, "fidelity")
    near = tuple(slice(each // 32 * 32 - 96, each + 160) for each in place)
    assert large.score == pytest.approx(
        ts.compare(canvas[near], spoilt[near], "fidelity").score, abs=0.02
    )
    assert large.score < 0.95 < 1 / (1 + large.details["error"])
    assert large.worst_place == pytest.approx((y + 16, x + 16), abs=20)


def test_one_dark_line_at_the_border_is_seen():
    white = np.ones((513, 513))
    lined = white.copy()
    lined[:, -1] = 0.5
    assert ts.compare(white, lined, "fidelity").score < 0.9
