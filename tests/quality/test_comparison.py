"""What every metric must do."""

import math
import pickle
from itertools import pairwise

import numpy as np
import pytest
from pictures import WALL, WORN, with_alpha

import texsight as ts
from texsight.quality import METRICS, REDUCED_METRICS


@pytest.fixture(params=list(METRICS))
def metric(request):
    return request.param


def score(reference, test, metric):
    return ts.compare(reference, test, metric).score


def test_a_result_says_how_to_read_it(metric):
    same, worn = ts.compare(WALL, WALL, metric), ts.compare(WALL, WORN, metric)
    assert same.score == pytest.approx(same.identical, abs=1e-5)
    assert (worn.score < same.score) == worn.higher_is_better
    assert worn.score != pytest.approx(same.score, abs=1e-3)
    assert worn._repr_png_().startswith(b"\x89PNG")
    if worn.map is not None:
        assert worn.map.shape == (70, 131)
        assert same.map.max() < 1e-4 < worn.map.max() <= 1
        assert worn.map.min() >= 0


@pytest.mark.parametrize("shape", [(32, 32), (33, 47), (32, 700), (301, 35)])
def test_hard_pictures_give_finite_scores_in_range(metric, shape):
    y, x = np.indices(shape)
    noise = np.random.default_rng(0).random((*shape, 3))
    pictures = [0.0 * x, 0.0 * x + 1, x % 32 < 16, (x // 8 + y // 8) % 2 == 0, noise, 1 - noise]
    for reference, test in [*pairwise(pictures), (0.0 * x, 0.0 * x)]:
        found = ts.compare(reference, test, metric)
        assert all(map(math.isfinite, [found.score, *found.details.values()]))
        assert found.range[0] - 1e-6 <= found.score <= found.range[1] + 1e-6
        assert found.map is None or np.isfinite(found.map).all()


def test_alpha_counts_and_what_it_hides_does_not(metric):
    holed = with_alpha(WALL)
    holed[20:50, 40:90, 3] = 0
    scrawled = holed.copy()
    scrawled[20:50, 40:90, :3] = 0, 255, 0
    identical = pytest.approx(METRICS[metric].identical, abs=1e-5)
    assert score(holed, scrawled, metric) == identical
    assert score(with_alpha(WALL), holed, metric) != identical


def test_unequal_sizes_are_scored_or_refused_by_name(metric):
    if METRICS[metric].aligned:
        with pytest.raises(ts.ImageError, match="131x70 and 100x64 px"):
            ts.compare(WALL, WORN[:64, :100], metric)
    else:
        assert math.isfinite(score(WALL, WORN[:64, :100], metric))


def test_an_unknown_option_is_named(metric):
    with pytest.raises(ts.OptionError, match="has no option 'multichannel'"):
        ts.compare(WALL, WORN, metric, multichannel=True)


def test_the_list_of_metrics_with_signatures_is_true():
    assert tuple(name for name in METRICS if METRICS[name].reduction) == REDUCED_METRICS


def test_a_result_can_come_back_from_another_process(metric):
    found = ts.compare(WALL, WORN, metric)
    copy = pickle.loads(pickle.dumps(found))
    assert copy.score == found.score
    np.testing.assert_array_equal(copy.map, found.map)
