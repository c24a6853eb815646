import numpy as np
import pytest
from scipy import ndimage, stats

import texsight as ts
from texsight.statistics.signed_ranks import paired_p_values


def auc(hits, others):
    return stats.mannwhitneyu(hits, others).statistic / len(hits) / len(others)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_scores_equal_their_definitions_with_ties_and_repeats(seed, dtype):
    random = np.random.default_rng(seed)
    values = (random.random((17, 23)) * (9 if seed % 2 else 200)).astype(dtype)
    (x, y), others = random.random((2, 2, 60)) * [[23], [17]]
    found = ts.gaze.score(values, x, y, others=others, ppd=2)
    hits = values[y.astype(int), x.astype(int)].astype(float)
    counts = np.histogram2d(y, x, [range(18), range(24)])[0]
    dense = ndimage.gaussian_filter(counts, 2, mode="constant", truncate=6)
    assert found.auc == pytest.approx(auc(hits, values.ravel()), abs=1e-12)
    assert found.auc_unfixated == pytest.approx(auc(hits, values[counts == 0]), abs=1e-12)
    assert found.auc_shuffled == pytest.approx(
        auc(hits, values[*others[::-1].astype(int)]), abs=1e-12
    )
    assert found.nss == pytest.approx(
        (hits.mean() - values.mean(dtype=float)) / values.std(dtype=float), abs=1e-7
    )
    assert found.correlation == pytest.approx(np.corrcoef(values.flat, dense.flat)[0, 1], abs=1e-6)
    assert np.trapezoid(found.roc[:, 0], found.roc[:, 1]) == pytest.approx(
        found.auc_unfixated, abs=0.005
    )
    assert (ts.gaze.auc(values, x, y), ts.gaze.nss(values, x, y)) == (found.auc, found.nss)
    np.testing.assert_array_equal(ts.gaze.mask(x, y, (17, 23)), counts > 0)
    np.testing.assert_allclose(
        ts.gaze.density(x, y, (17, 23), ppd=2), dense / dense.max(), atol=1e-6
    )


def test_fixations_off_the_image_are_counted_and_never_wrapped():
    values = np.arange(12.0).reshape(3, 4)
    found = ts.gaze.score(values, [0, -0.5, 4, 1, np.nan], [0, 0, 0, -1, 0])
    assert (found.fixations, found.off_image, found.auc) == (1, 4, 0.5 / 12)
    assert ts.gaze.mask([0, -1], [0, -1], (3, 4)).sum() == 1
    with pytest.raises(ts.OptionError, match="none of the 1 fixations"):
        ts.gaze.score(values, [-1], [0])


@pytest.mark.parametrize("level", [0, 0.1, 1e9])
def test_a_flat_map_is_at_chance(level):
    found = ts.gaze.score(np.full((5, 7), level), [1], [2], others=([3], [3]), ppd=1)
    assert (found.auc, found.auc_unfixated, found.auc_shuffled) == (0.5, 0.5, 0.5)
    assert (found.nss, found.correlation) == (0, 0)


@pytest.mark.parametrize(
    "values",
    [np.full((4, 4), np.nan), np.eye(4)[..., :3].repeat(4, 0).reshape(4, 4, 3), np.ones(4)],
)
def test_what_is_no_map_is_refused(values):
    with pytest.raises(ts.ImageError, match="saliency map"):
        ts.gaze.score(values, [1], [1])


def test_the_paired_test_sees_a_small_steady_gain_and_corrects_for_company():
    """Such scores correlate perfectly, which the thesis would read as no difference."""
    base = np.linspace(0.5, 0.9, 10)
    gains = np.arange(1, 11) / 1000
    found = paired_p_values({"a": base, "better": base + gains, "same": base}, "a")
    assert found == {"better": pytest.approx(2 * 2 / 2**10), "same": 1}
