import io
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

import texsight as ts
from texsight.statistics.shuffling import fit_p_value
from texsight.tables.reading import read_table

FIGURES = "plcc", "srocc", "rmse", "mae"


def logistic(x, left, right, middle, width):
    return left + (right - left) * special.expit((x - middle) / width)


def ratings(count, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.random(count)
    return scores, logistic(scores, 1, 5, 0.6, 0.12) + rng.normal(0, 0.4, count)


@pytest.mark.parametrize("count", [7, 60, 3000])
@pytest.mark.parametrize("planted", [(1, 5, 0.6, 0.1), (90, 10, 0.3, 0.05), (0, 1, 1.1, 0.2)])
def test_a_planted_curve_is_recovered(planted, count):
    scores = np.linspace(0, 1, count)[::-1]
    result = ts.evaluate(scores, logistic(scores, *planted))
    assert tuple(vars(result.curve).values()) == pytest.approx(planted, rel=1e-4, abs=1e-5)
    np.testing.assert_allclose(result.predicted, result.opinions, atol=1e-5)
    assert result.srocc == pytest.approx(np.sign(planted[1] - planted[0]))


def test_the_figures_equal_scipys_with_ties():
    scores, opinions = (np.round(values, 1) for values in ratings(40))
    fitted = logistic(scores, *optimize.curve_fit(logistic, scores, opinions, (1, 5, 0.6, 0.1))[0])
    result = ts.evaluate(scores, opinions)
    assert (result.plcc, result.plcc_p_student) == pytest.approx(
        stats.pearsonr(fitted, opinions), 1e-4, 0
    )
    assert (result.srocc, result.srocc_p) == pytest.approx(
        stats.spearmanr(scores, opinions), 1e-9, 0
    )
    assert result.rmse == pytest.approx(np.sqrt(np.mean((fitted - opinions) ** 2)))
    assert result.mae == pytest.approx(np.mean(abs(fitted - opinions)), 1e-4)


def test_the_thesis_table_4_4(data_dir):
    table = read_table(data_dir / "ratings/thesis/table_4_4.csv")
    pattern, proposed = (
        ts.evaluate(table.numbers(f"{name}_regularity"), table.numbers("mos_overall"))
        for name in ("pattern", "proposed")
    )
    found = pattern.plcc, pattern.srocc, proposed.plcc, proposed.srocc
    assert found == pytest.approx((0.835, 0.867, 0.916, 0.904), abs=5e-4)
    assert (pattern.rmse, pattern.mae) == pytest.approx((0.35, 0.26), abs=5e-3)


@pytest.mark.parametrize(("scale", "offset"), [(-1, 0), (1e-200, 0), (1e200, 0), (1e-3, 1e5)])
def test_neither_scale_nor_order_matters(scale, offset):
    scores, opinions = ratings(30)
    expected = ts.evaluate(scores, opinions)
    result = ts.evaluate(scale * scores[::-1] + offset, abs(scale) * opinions[::-1] + offset)
    found = result.plcc, result.srocc * np.sign(scale), result.rmse / abs(scale)
    assert found == pytest.approx((expected.plcc, expected.srocc, expected.rmse))
    if scale > 0:
        assert result.plcc_interval == pytest.approx(expected.plcc_interval, 1e-5)
        assert np.divide(result.mae_interval, scale) == pytest.approx(expected.mae_interval, 1e-4)


def test_one_huge_score_does_not_spoil_the_fit():
    scores = np.append(np.linspace(20, 45, 30), 1e9)
    assert ts.evaluate(scores, logistic(scores, 1, 5, 32, 3)).rmse < 1e-4


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(*[st.integers(0, 2) | st.floats(-1e6, 1e6, width=32)] * 2),
        min_size=3,
        max_size=12,
    )
)
def test_any_numbers_give_finite_figures_no_worse_than_a_lines(pairs):
    scores, opinions = np.array(pairs, float).T
    result = ts.evaluate(scores, opinions, resamples=100)
    for name in FIGURES:
        low, high = getattr(result, f"{name}_interval")
        assert -1 <= low <= getattr(result, name) <= high < np.inf
    assert 0 <= result.plcc_p <= 1
    assert 0 <= result.srocc_p <= 1
    if np.ptp(scores) and np.ptp(opinions):
        assert result.plcc >= abs(np.corrcoef(scores, opinions)[0, 1]) - 1e-6


@pytest.mark.parametrize(("count", "tables"), [(20, 400), (1500, 60)])
def test_the_p_value_of_the_fit_is_calibrated_on_noise_and_finds_a_weak_signal(count, tables):
    rng = np.random.default_rng(0)
    scores = np.sort(rng.normal(size=count))
    found = np.array([fit_p_value(scores, rng.normal(size=count), 100, n) for n in range(tables)])
    assert stats.kstest(found, "uniform").pvalue > 0.01
    assert np.mean(found < 0.05) < 0.1
    assert ts.evaluate(scores, scores + rng.normal(0, count**0.5 / 12, count)).plcc_p < 0.02


def test_constant_scores_predict_the_mean():
    result = ts.evaluate([0.1] * 6, [1, 2, 3, 4, 5, 9])
    assert (result.plcc, result.srocc, result.plcc_p, result.srocc_p) == (0, 0, 1, 1)
    assert (result.rmse, result.mae) == pytest.approx((np.std([1, 2, 3, 4, 5, 9]), 2))


def test_four_items_get_a_line_an_exact_p_and_no_confidence():
    scores, opinions = [1, 2, 3, 4], [1, 1.1, 4.9, 5]
    result = ts.evaluate(scores, opinions)
    assert result.plcc == pytest.approx(np.corrcoef(scores, opinions)[0, 1])
    assert (result.srocc_p, result.srocc_interval) == (pytest.approx(2 / 24), (-1, 1))


@pytest.mark.parametrize("count", [60, 4000])
def test_intervals_equal_scipys_bootstrap(count):
    scores, opinions = ratings(count)
    result = ts.evaluate(np.round(scores, 2), opinions, confidence=0.9)

    def figures(scores, predicted, opinions, axis):
        ranked = (stats.rankdata(values, axis=axis) for values in (scores, opinions))
        return [
            stats.pearsonr(predicted, opinions, axis=axis)[0],
            stats.pearsonr(*ranked, axis=axis)[0],
            np.sqrt(np.mean((predicted - opinions) ** 2, axis)),
            np.mean(abs(predicted - opinions), axis),
        ]

    lows, highs = stats.bootstrap(
        (result.scores, result.predicted, opinions),
        lambda *samples, axis: np.array(figures(*samples, axis)),
        n_resamples=600,
        paired=True,
        vectorized=True,
        confidence_level=0.9,
        method="percentile",
        rng=1,
    ).confidence_interval
    for name, low, high in zip(FIGURES, lows, highs, strict=True):
        interval = getattr(result, f"{name}_interval")
        assert interval == pytest.approx((low, high), abs=0.1 * (high - low))


def test_spearmans_interval_stands_alone_and_follows_its_seed():
    scores, opinions = ratings(25)
    interval = ts.spearman_interval(scores, opinions, seed=3)
    assert interval == ts.evaluate(scores, opinions, seed=3).srocc_interval
    assert interval != ts.spearman_interval(scores, opinions, seed=4)


def test_a_notebook_shows_the_scatter_plot():
    picture = np.asarray(PIL.Image.open(io.BytesIO(ts.evaluate(*ratings(30))._repr_png_())))
    assert (picture[..., 2] > picture[..., 0] + 60.0).sum() > 30 * 20  # The blue of the points.


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([1, 2], {}, "2 scores and 3 opinions"),
        ([1, np.nan, 2], {}, r"scores\[1\] is nan"),
        (np.ma.masked_equal([1, 2, 3], 3), {}, r"scores\[2\] is nan"),
        (["a", "b", "c"], {}, "not all numbers"),
        (np.eye(3), {}, r"shape \(3, 3\)"),
        ([1, 2, 3], {"confidence": 95}, "like 0.95"),
        ([1, 2, 3], {"resamples": 5}, "from 100"),
    ],
)
def test_bad_input_is_named(scores, options, message):
    with pytest.raises(ts.OptionError, match=message):
        ts.evaluate(scores, [1, 2, 3], **options)


def test_pictures_on_threads_leave_the_style_of_matplotlib_alone():
    result = ts.evaluate([1, 2, 3, 4], [1, 3, 2, 4])
    before = matplotlib.rcParams["font.size"]
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: result.picture(), range(6))
    assert matplotlib.rcParams["font.size"] == before
    assert all(np.array_equal(first, other) for other in others)
