import numpy as np
import pytest
from btfs import FEW, painted, pebbles

import texsight as ts
from texsight.btf import compressing, factorising, probes
from texsight.btf.directions import BONN
from texsight.btf.factorising import factorised


@pytest.fixture(autouse=True, scope="module")
def _few_probes():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(probes, "_SEARCH_CUBES", probes._SEARCH_CUBES[1::13])
        patch.setattr(probes, "_CHECK_CUBES", probes._CHECK_CUBES[:1])
        patch.setattr(probes, "_PLANES", 6)
        patch.setattr(probes, "CUBE_PX", 96)
        yield


@pytest.fixture(scope="module")
def stones():
    return pebbles(depth=0.08)


@pytest.fixture(scope="module")
def made(stones):
    return ts.btf.compress(stones)


def planted(views=FEW, lights=FEW):
    """Of rank 3: a pattern that stays, one that goes with the view and one with the light."""
    patterns = np.random.default_rng(0).uniform(-0.14, 0.14, (8, 8, 1, 3)).repeat(4, 0).repeat(4, 1)
    return painted(
        lambda view, light: 0.45 + patterns @ (1, view[0], light[1]), views, lights, (32, 32)
    )


def test_a_planted_rank_is_found():
    made = ts.btf.compress(planted())
    assert (made.rank, made.reached) == (3, True)
    assert min(made.score, made.check_score) > 0.99


def test_the_rank_is_the_least_that_reaches_the_target(made):
    assert made.reached
    assert 0.95 <= min(made.score, made.check_score) < 0.97
    assert made._trials.worst(made.rank - 1, [*made._probes[0], *made._probes[1]]).score < 0.95
    curve = made.curve()
    assert [p["bytes"] for p in curve if p["rank"] == made.rank] == [made.bytes]
    assert curve[0]["score"] < made.score < curve[-1]["score"]


def test_the_saved_file_renders_like_the_source(made, stones, tmp_path):
    made.save(tmp_path / "a.btf")
    pair = (
        ts.btf.render_cube(e, "HBR", light=(40, 10), size_px=96)
        for e in (stones, tmp_path / "a.btf")
    )
    assert 0.95 < ts.compare(*(cube.image for cube in pair), "fidelity").score < 1


@pytest.mark.parametrize("views", [1, 12])
def test_the_default_cube_of_a_small_btf_reaches_the_target(views, monkeypatch):
    monkeypatch.setattr(probes, "CUBE_PX", 500)
    monkeypatch.setattr(probes, "_SEARCH_CUBES", probes._SEARCH_CUBES[:1])
    monkeypatch.setattr(probes, "_CHECK_CUBES", [])
    source = pebbles(16, views, 12)
    cubes = (ts.btf.render_cube(e).image for e in (source, ts.btf.compress(source).btf))
    assert ts.compare(*cubes, "fidelity").score >= 0.95


def test_the_check_has_its_own_views_and_lights():
    search, check = (
        [each.render.keywords for each in group if each.label.startswith("plane")]
        for group in probes.probes_of(painted(lambda *_: 0.5))
    )
    for name in "view", "light":
        assert {tuple(each[name]) for each in search}.isdisjoint(tuple(e[name]) for e in check)


def test_a_flaw_that_only_the_check_sees_raises_the_rank():
    mark = (np.indices((32, 32)) // 8).sum(axis=0)[..., None] % 2 - 0.5

    def reflectance(view, light):
        return 0.3 + 0.04 * mark * np.allclose(light, BONN.vectors[1])

    made = ts.btf.compress(painted(reflectance, BONN.taken([0]), BONN, (32, 32)))
    assert (made.searched_rank, made.rank, made.reached) == (1, 2, True)


def test_too_few_components_are_made_again_and_a_limit_is_told(made, stones, monkeypatch):
    monkeypatch.setattr(compressing, "_FIRST_RANK", 4)
    assert ts.btf.compress(stones).rank == pytest.approx(made.rank, rel=0.25)
    capped = ts.btf.compress(stones, max_rank=3)
    assert (capped.rank, capped.reached) == (3, False)


def test_directions_are_dropped_only_where_blending_replaces_them(made, stones):
    smooth = planted(*[BONN.taken(BONN.thinned(0.25))] * 2)
    matt = painted(
        lambda *_: smooth.image() / 65535 * 0.5, smooth.view_set, smooth.light_set, (32, 32)
    )
    assert len(ts.btf.compress(matt, thin=True).btf.views) == 7
    assert ts.btf.compress(stones, thin=True).bytes == made.bytes


def test_car_can_judge(stones, small_cubes):
    made = ts.btf.compress(stones, metric="car", options={"distance": "l1"}, target=6)
    assert (made.reached, made.higher_is_better) == (True, False)
    assert 0 < made.score <= 6
    assert 1 < made.rank < 384


def test_the_factorisation_is_near_the_exact_one(stones, monkeypatch):
    monkeypatch.setattr(factorising, "_SMALL_PAIRS", 64)
    pairs = np.arange(stones.pair_count)
    exact = stones.reflectances(pairs)
    least = np.linalg.norm(np.linalg.svd(exact.reshape(-1, 1600), compute_uv=False)[40:])
    found = factorised(stones, 40, lambda count: None).reflectances(pairs)
    assert least <= np.linalg.norm(found - exact) * 1.01 < 1.6 * least


@pytest.mark.parametrize("level", [0, 0.5, 1])
@pytest.mark.parametrize("size", [(1, 1), (3, 40)])
def test_a_flat_material_needs_one_component(level, size):
    made = ts.btf.compress(painted(lambda *_: level, FEW, FEW, size))
    assert (made.rank, made.reached) == (1, True)


@pytest.mark.parametrize(
    "options",
    [{"target": "lossless"}, {"rank": 0}, {"rank": 10**6}, {"metric": "x"}, {"max_rank": 0}],
)
def test_refusals(stones, options):
    with pytest.raises(ts.OptionError, match=next(iter(options))):
        ts.btf.compress(stones, **options)
