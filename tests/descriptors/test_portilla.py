from dataclasses import fields

import numpy as np
import pytest

from texsight.descriptors import portilla as module
from texsight.descriptors.portilla import portilla, portilla_statistics
from texsight.errors import OptionError
from texsight.samples import material, photograph
from texsight.transforms.steerable import Steerable

# From plenoptic 2.1.1, for the top left 192x128 px of the gravel: up to five evenly spread
# numbers of each group.
PLENOPTIC = {
    "pixel_statistics": (
        0.48908,
        0.023522,
        -0.53255,
        2.7981,
        0.8902,
    ),
    "auto_correlation_magnitude": (
        0.20825,
        0.28764,
        0.7191,
        -0.042709,
        -0.12196,
    ),
    "skew_reconstructed": (
        -0.52139,
        -0.4022,
        -0.05915,
        0.26779,
        -0.093082,
    ),
    "kurtosis_reconstructed": (
        2.8213,
        2.7508,
        2.7958,
        2.8068,
        3.007,
    ),
    "auto_correlation_reconstructed": (
        0.34232,
        0.20573,
        0.32753,
        -0.026393,
        0.042673,
    ),
    "std_reconstructed": (
        0.15082,
        0.56312,
        1.8865,
        4.6034,
        9.8943,
    ),
    "cross_orientation_correlation_magnitude": (
        0.4141,
        0.042913,
        0.55845,
        0.017883,
        0.28788,
    ),
    "magnitude_std": (
        0.02197,
        1.2654,
        1.4851,
        1.4112,
        1.289,
    ),
    "cross_scale_correlation_magnitude": (
        0.60219,
        0.1985,
        -0.040267,
        -0.1609,
        0.082077,
    ),
    "cross_scale_correlation_real": (
        -0.0069784,
        0.014663,
        0.0089637,
        0.025351,
        -0.0081225,
    ),
    "var_highpass_residual": (0.00059951,),
}
Y, X = np.mgrid[:256, :256]
PATTERNS = {
    "square wave": X // 16 % 2 == 0,
    "checkerboard": (X // 16 + Y // 16) % 2 == 0,
    "pixel checkerboard": (X + Y) % 2 == 0,
    "sine": 0.5 + 0.4 * np.sin(2 * np.pi * X / 8),
    "one dot": (X == 9) & (Y == 9),
}


def pebbles(size=(96, 128)):
    return material("pebbles", size=size).image


def test_every_group_has_plenoptics_numbers():
    groups = portilla_statistics(photograph("gravel")[:128, :192]).groups()
    assert list(groups) == list(PLENOPTIC)
    for name, values in groups.items():
        chosen = np.unique(np.linspace(0, len(values) - 1, 5).astype(int))
        np.testing.assert_allclose(values[chosen], PLENOPTIC[name], rtol=1e-3, err_msg=name)


@pytest.mark.parametrize(
    ("name", "size", "settings"),
    [
        ("brick", (256, 256), (4, 4, 7)),
        ("grass", (96, 160), (3, 5, 9)),
        ("gravel", (32, 32), (1, 2, 3)),
    ],
)
def test_the_vector_is_plenoptics(name, size, settings):
    plenoptic, torch = pytest.importorskip("plenoptic"), pytest.importorskip("torch")
    image = photograph(name)[: size[0], : size[1]] / np.float32(255)
    theirs = plenoptic.models.PortillaSimoncelli(size, *settings)(torch.tensor(image)[None, None])
    options = dict(zip(("scales", "orientations", "neighborhood_px"), settings, strict=True))
    np.testing.assert_allclose(portilla(image, **options), theirs[0, 0], rtol=1e-3, atol=2e-5)


@pytest.mark.parametrize("size", [(225, 225), (97, 130), (32, 32), (33, 500)])
@pytest.mark.parametrize(("channels", "length"), [("grey", 710), ("rgb", 3825)])
def test_any_size_gives_one_length(size, channels, length):
    vector = portilla(np.random.default_rng(0).random((*size, 3)), channels=channels)
    assert vector.shape == (length,)
    assert np.isfinite(vector).all()


@pytest.mark.parametrize("name", PATTERNS)
@pytest.mark.parametrize("channels", ["grey", "rgb"])
def test_patterns_are_finite_and_correlations_bounded(name, channels):
    for group, values in portilla_statistics(PATTERNS[name], channels=channels).groups().items():
        assert np.abs(values).max() < (1.001 if "correlation" in group else np.inf), group


def test_a_gratings_magnitudes_are_steady_and_its_other_bands_empty():
    found = portilla_statistics(PATTERNS["sine"])
    expected = np.zeros((4, 4))
    expected[:, 1] = 4 * 0.4 * np.sqrt(0.8) * np.abs(np.cos(np.pi * np.arange(4) / 4)) ** 3
    np.testing.assert_allclose(found.magnitude_mean[0], expected, atol=1e-5)
    assert not found.magnitude_std.any()
    assert not found.auto_correlation_magnitude.any()
    np.testing.assert_allclose(found.kurtosis_reconstructed[0, 2:], 3)
    assert found.kurtosis_reconstructed[0, 0] == pytest.approx(1.5)


@pytest.mark.parametrize("colour", [(0.3,), (0.0,), (0.2, 0.5, 0.9)])
def test_a_flat_picture_has_its_level_a_gaussians_kurtosis_and_zeros(colour):
    found = portilla_statistics(np.broadcast_to(colour, (45, 70, len(colour))))
    np.testing.assert_allclose(
        found.pixel_statistics, [[v, 0, 0, 3, v, v] for v in colour], atol=1e-7
    )
    for name, values in found.groups().items():
        if name == "component_statistics":
            assert values.tolist() == [0, 3, 0, 0] * 3
        elif name != "pixel_statistics":
            np.testing.assert_allclose(values, 3 * name.startswith("kurt"), atol=1e-12)


def test_grey_in_the_colour_model_is_one_component_with_the_grey_statistics():
    image = photograph("grass")[:100, :128]
    grey, colour = portilla_statistics(image), portilla_statistics(image, channels="rgb")
    assert not colour.color_axes[1:].any()
    assert not colour.magnitude_std[1:].any()
    for name in ("skew_reconstructed", "auto_correlation_magnitude"):
        np.testing.assert_allclose(getattr(colour, name)[0], getattr(grey, name)[0], atol=1e-4)
    real = colour.cross_scale_correlation_real[:4, :8]
    np.testing.assert_allclose(real, grey.cross_scale_correlation_real, atol=1e-4)


def test_two_tones_have_one_component_along_the_line_between_them():
    tones = np.array([[200, 30, 20], [40, 180, 30]], np.uint8)
    found = portilla_statistics(tones[(photograph("gravel")[:64, :64] > 128).astype(int)])
    np.testing.assert_allclose(np.cross(found.color_axes[0], [160, -150, -10]), 0, atol=1e-3)
    assert not found.color_axes[1:].any()


def test_the_colour_groups_equal_their_definitions():
    image = pebbles()
    found = portilla_statistics(image, scales=2)
    colours = image.reshape(-1, 3).T / 255
    np.testing.assert_allclose(found.color_covariance, np.cov(colours, bias=True), rtol=1e-5)
    components = found.color_axes @ (colours - colours.mean(axis=1, keepdims=True))
    np.testing.assert_allclose(np.cov(components, bias=True), np.eye(3), atol=1e-4)
    marginals = (
        (components**3).mean(1),
        (components**4).mean(1),
        components.min(1),
        components.max(1),
    )
    np.testing.assert_allclose(found.component_statistics.T, marginals, atol=1e-3)
    planes = components.reshape(3, *image.shape[:2]).astype(np.float32)
    lagged = (planes * np.roll(planes, (1, -2), (1, 2))).mean(axis=(1, 2))
    np.testing.assert_allclose(found.auto_correlation_component[:, 4, 1], lagged, atol=1e-4)

    def cosines(first, second):
        first, second = (np.reshape(each, (len(each), -1)) for each in (first, second))
        norms = np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1))
        return first @ second.T / norms

    def centred(values):
        return values - values.mean(axis=(1, 2), keepdims=True)

    pyramids = [Steerable(plane) for plane in planes]
    fine, coarse = (np.concatenate([p.bands(scale) for p in pyramids]) for scale in (0, 1))
    parents = np.array([p.bands(1, on_scale=0) for p in pyramids])
    turned = abs(parents) * np.exp(2j * np.angle(parents))
    doubled = np.concatenate(np.concatenate([turned.real, turned.imag], axis=1))
    shifts = (0, 0), (0, 2), (0, -2), (2, 0), (-2, 0)
    low = [np.roll(p.lowpass(2, on_scale=1), shift, (0, 1)) for p in pyramids for shift in shifts]
    sizes, parent_sizes = centred(abs(fine)), centred(abs(np.concatenate(parents)))
    for ours, expected in (
        (found.cross_orientation_correlation_magnitude[..., 0], cosines(sizes, sizes)),
        (found.cross_scale_correlation_magnitude[..., 0], cosines(sizes, parent_sizes)),
        (found.cross_orientation_correlation_real[..., 1], cosines(coarse.real, coarse.real)),
        (found.cross_scale_correlation_real[..., 0], cosines(fine.real, doubled)),
        (found.cross_correlation_lowpass, cosines(low, low)),
        (found.cross_scale_correlation_lowpass, cosines(coarse.real, low)),
    ):
        np.testing.assert_allclose(ours, expected, atol=1e-3)


def test_moving_a_picture_around_its_edges_changes_nothing():
    image = pebbles()
    np.testing.assert_allclose(
        portilla(np.roll(image, (16, 48), (0, 1))), portilla(image), atol=1e-3
    )


def test_a_picture_in_pieces_has_the_statistics_of_the_whole(monkeypatch):
    image = pebbles((320, 400)).copy()
    image[:, 300:, 0] //= 2
    whole = portilla_statistics(image, scales=3)
    monkeypatch.setitem(module._WHOLE_PX, 3, 100)
    monkeypatch.setattr("texsight.transforms.steerable_tiling._TILE_PX", 128)
    parts = portilla_statistics(image, scales=3)
    assert not np.array_equal(parts.vector(), whole.vector())
    for field in fields(whole):
        ours, expected = getattr(parts, field.name), getattr(whole, field.name)
        assert np.linalg.norm(ours - expected) < 0.05 * np.linalg.norm(expected), field.name


@pytest.mark.parametrize(
    "option",
    [
        {"scales": 0},
        {"orientations": 1},
        {"neighborhood_px": 8},
        {"channels": "lab"},
        {"scales": 2.5},
    ],
)
def test_bad_options_are_named(option):
    with pytest.raises(OptionError, match=next(iter(option))):
        portilla_statistics(np.zeros((32, 32)), **option)
