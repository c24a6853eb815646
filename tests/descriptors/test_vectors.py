import numpy as np
import pytest
from scipy import special, stats
from scipy.spatial import distance as spatial

from texsight import OptionError, samples, write_image
from texsight.descriptors.distances import DISTANCES
from texsight.descriptors.vectors import describe, vector_distance

MASKED = ["car", "lbp", "gabor", "opponent-gabor", "glcm", "bcm", "coarseness", "mrsar", "fractal"]
IMAGE = samples.material("pebbles", size=(96, 120), jitter=0.3).image
VECTORS = np.random.default_rng(0).uniform(0, 2, (700, 60))
F, G = VECTORS[:2]


@pytest.mark.parametrize("name", MASKED)
def test_a_rectangular_mask_is_a_crop(name, tmp_path):
    mask = np.zeros(IMAGE.shape[:2], np.uint8)
    mask[11:70, 30:101] = 255
    write_image(tmp_path / "mask.png", mask)
    found = describe(IMAGE, name, mask=tmp_path / "mask.png")
    np.testing.assert_array_equal(found, describe(IMAGE[11:70, 30:101], name))


@pytest.mark.parametrize(
    ("name", "options"),
    [*[(name, {}) for name in MASKED], ("car", {"levels": 2, "pyramid": "laplacian"})],
)
@pytest.mark.parametrize("grey", [False, True])
def test_nothing_outside_the_mask_counts(name, options, grey):
    image = np.repeat(IMAGE[..., :1], 3, axis=2) if grey else IMAGE
    y, x = np.indices(image.shape[:2])
    face = np.abs(y - 48) + np.abs(x - 60) < 45
    noise = np.random.default_rng(0).integers(0, 256, image.shape, np.uint8)
    alone, amid = (
        describe(each, name, mask=face, **options)
        for each in (image, np.where(face[..., None], image, noise))
    )
    np.testing.assert_array_equal(alone, amid)


@pytest.mark.parametrize(
    ("name", "grey", "rgb"), [("car", 93, 195), ("lbp", 512, 1536), ("gabor", 48, 144)]
)
def test_channels_fix_the_length(name, grey, rgb):
    for image, own in ((IMAGE, rgb), (IMAGE[..., 0], grey), (IMAGE[..., [0, 0, 0]], grey)):
        lengths = [len(describe(image, name, channels=c)) for c in ("auto", "grey", "rgb")]
        assert lengths == [own, grey, rgb]
    luma = IMAGE @ [0.299, 0.587, 0.114] / 255
    found = describe(IMAGE, name, channels="grey")
    np.testing.assert_allclose(found, describe(luma, name), atol=1e-3)


def test_unknown_names_are_refused():
    with pytest.raises(OptionError, match="unknown descriptor 'sift'"):
        describe(IMAGE, "sift")
    with pytest.raises(OptionError, match="'lbp' has no option 'levels'"):
        describe(IMAGE, "lbp", levels=2)
    with pytest.raises(OptionError, match="channels is 3"):
        describe(IMAGE, channels=3)


def test_distances_follow_their_formulas():
    mean, sigma = VECTORS.mean(axis=0), VECTORS.std(axis=0)
    a, b = special.expit((VECTORS[:2] - mean) / sigma)
    assert vector_distance(F, G, "car") == pytest.approx(np.linalg.norm(F - G, 0.2))
    assert vector_distance(F, G, distance="l1") == pytest.approx(spatial.cityblock(F, G))
    p, q = F / F.sum(), G / G.sum()
    assert vector_distance(p, q, "lbp") == pytest.approx(stats.entropy(p, q), rel=0.02)
    for options, wanted in (
        ({"descriptor": "gabor"}, spatial.cityblock(F, G, 1 / sigma)),
        ({"descriptor": "opponent-gabor"}, spatial.seuclidean(F, G, sigma**2) ** 2),
        ({"distance": "fc3"}, 60 - np.minimum(a, b).sum() + 3 * np.abs(a - b).sum()),
    ):
        assert vector_distance(F, G, collection=VECTORS, **options) == pytest.approx(wanted)


def test_a_lone_pair_is_scaled_by_its_own_size():
    assert vector_distance([10, 0], [30, 0], "gabor") == pytest.approx(20 / 20.05)
    assert vector_distance(F, F, distance="fc3") == 30


def test_a_feature_that_never_varies_has_no_say():
    collection = [[0.1, 0], [0.1, 2], [0.1, 0], [0.1, 2], [0.1, 0], [0.1, 2]]
    assert vector_distance([0.1, 0], [9, 3], "gabor", collection=collection) == pytest.approx(3)


def test_empty_bins_leave_the_divergence_finite():
    assert vector_distance([1, 0], [0, 1], "lbp") == pytest.approx(np.log(1e5), rel=1e-4)


@pytest.mark.parametrize("name", DISTANCES)
def test_one_against_many_is_one_against_each(name):
    found = vector_distance(F, VECTORS, distance=name)
    np.testing.assert_allclose(found, [vector_distance(F, row, distance=name) for row in VECTORS])
    assert found.argmin() == 0
    assert vector_distance(F, VECTORS[:0], distance=name).shape == (0,)


@pytest.mark.parametrize(
    ("test", "options", "message"),
    [
        (G[:30], {}, "30 features, but the reference has 60"),
        (G, {"descriptor": None}, "unknown descriptor None; choose from car"),
        (G * np.nan, {}, "NaN"),
        ("a.png", {}, "not numbers"),
        (IMAGE, {}, "shape"),
        (-G, {"distance": "kl"}, "histograms"),
        (G, {"distance": "l2"}, "choose from"),
        (G, {"collection": VECTORS}, "'l0.2' takes no collection"),
        (G, {"distance": "fc3", "collection": VECTORS[:1]}, "at least 2"),
        (G, {"distance": "fc3", "collection": [F, G[:9]]}, "equal length"),
    ],
)
def test_bad_vectors_are_refused(test, options, message):
    with pytest.raises(OptionError, match=message):
        vector_distance(F, test, **{"descriptor": "car"} | options)
