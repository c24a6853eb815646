from collections import Counter

import numpy as np
import pytest
from btfs import linear, painted, pebbles, srgb
from scipy import ndimage

import texsight as ts
from texsight.btf.directions import Directions, vectors_of
from texsight.btf.levels import encoded
from texsight.btf.names import SHAPES

MATT = painted(lambda view, light: 0.5)


@pytest.fixture(scope="module")
def stones():
    return pebbles()


def test_a_measured_direction_gives_the_stored_image(stones):
    for view, light in zip(stones.views, stones.lights[::-1], strict=True):
        stored = stones.image(light=light, view=view)
        np.testing.assert_array_equal(ts.btf.render_plane(stones, light=light, view=view), stored)
        nearly = ts.btf.render_plane(stones, light=light + 0.004, view=view + 0.004)
        assert np.abs(nearly.astype(int) - stored).max() <= 1


def test_between_directions_a_smooth_reflectance_is_recovered():
    def truth(view, light):
        return 0.4 + 0.2 * np.array([view[0], light[1], view[1] * light[0]])

    btf = painted(truth)
    for light, view in np.random.default_rng(0).random((20, 2, 2)) * (74, 360):
        expected = truth(vectors_of(view), vectors_of(light)) * vectors_of(light)[2]
        found = linear(ts.btf.render_plane(btf, light=light, view=view)[0, 0])
        np.testing.assert_allclose(found, expected, atol=0.004)


def test_light_fades_to_the_horizon():
    assert linear(ts.btf.render_plane(MATT, light=(85, 7))) == pytest.approx(0.0436, abs=1e-3)
    assert not ts.btf.render_plane(MATT, light=(90, 7)).any()


def test_directions_that_are_not_there_are_named():
    one_view = painted(lambda view, light: 0.5, views=Directions([(0, 0)]))
    with pytest.raises(ts.OptionError, match=r"no view within 20° of \(45, 0\).*\(0, 0\)"):
        ts.btf.render_plane(one_view, view=(45, 0))
    with pytest.raises(ts.OptionError, match=r"no light \(31, 0\); the nearest is \(30, 0\)"):
        one_view.image(light=(31, 0))
    for bad in (100, 0), (np.nan, 0), 5, "left":
        with pytest.raises(ts.OptionError, match="polar"):
            ts.btf.render_plane(one_view, light=bad)


@pytest.mark.parametrize(("light", "sides"), [("left", (48, 72)), ("right", (72, 48))])
def test_a_flat_matt_cube_follows_lamberts_law(light, sides):
    cube = ts.btf.render_cube(MATT, "FFF", light=light, size_px=160)
    for face, degrees in zip(("left", "right", "top"), (*sides, 48), strict=True):
        found = linear(cube.image[cube.masks[face]])
        np.testing.assert_allclose(found, 0.5 * np.cos(np.radians(degrees)), atol=0.008)


def test_faces_are_three_equal_rhombi_within_black_edges_on_dark_grey():
    cube = ts.btf.render_cube(MATT, "IRB")
    left, right, top = (np.array(ndimage.center_of_mass(m)) for m in cube.masks.values())
    assert left[1] < top[1] < right[1]
    assert top[0] < left[0] == pytest.approx(right[0])
    rhombus = (0.576 * 500) ** 2 / 3**0.5
    assert all(0.9 < mask.sum() / rhombus < 1 for mask in cube.masks.values())
    assert sum(cube.masks.values()).max() == 1
    assert (cube.image[[0, -1], [0, -1]] == 48).all()
    assert not cube.image[260:470, 249:251].any()


@pytest.mark.parametrize("shape", SHAPES)
def test_each_pixel_is_seen_and_lit_from_one_eye_and_one_lamp(shape):
    """Whatever a pixel's own frame, the angle between the two is the same."""
    btf = painted(lambda view, light: np.array([0.9, (1 + view @ light) / 2, view[2]]) * 0.9)
    cube = ts.btf.render_cube(btf, shape * 3, light=(30, 90), size_px=120)
    lit, between, facing = linear(cube.image[cube.masks["top"]]).T
    np.testing.assert_allclose(between / lit * 0.9, (1 + np.cos(np.radians(30))) / 2, atol=0.03)
    assert (np.ptp(facing / lit) > 0.15) == (shape != "F")


def test_shapes_are_what_their_names_say():
    def top(shape):
        cube = ts.btf.render_cube(MATT, f"FF{shape}", light=(0, 0), size_px=120)
        return cube.image[..., 0].astype(int), cube.masks["top"]

    (bump, _), (indent, _) = top("B"), top("I")
    assert bump[42, 60] > bump[10, 60]  # A bump's near slope faces the eye.
    assert indent[48, 60] < indent[20, 60]
    for shape, steady_axis in {"H": 1, "V": 0}.items():
        cube = ts.btf.render_cube(MATT, f"{shape}FF", light=(0, 0), size_px=200)
        down = np.ptp(cube.image[105:140, 60, 0])
        assert (down > 25) == bool(steady_axis)


def test_the_material_is_upright_and_not_mirrored():
    corners = np.zeros((32, 32, 3))
    corners[:16, :16, 0] = corners[:16, 16:, 1] = 1
    cube = ts.btf.render_cube(painted(lambda *_: corners, size=(32, 32)), "FFF", size_px=120)
    for face in "left", "right":
        red, green = (ndimage.center_of_mass(cube.image[..., c] * cube.masks[face]) for c in (0, 1))
        middle = ndimage.center_of_mass(cube.masks[face])
        assert red[1] < middle[1] < green[1]
        assert red[0] + green[0] < 2 * middle[0] - 20


def test_a_light_behind_the_cube_leaves_it_black():
    cube = ts.btf.render_cube(MATT, "FFF", light=(180, 0), size_px=64)
    assert not cube.image[sum(cube.masks.values()) > 0].any()


def test_conditions_put_each_shape_on_each_face_and_under_each_light():
    conditions = ts.btf.CONDITIONS
    assert len(set(conditions)) == 13
    assert len(Counter(each.shapes for each in conditions)) == 11
    for face in range(3):
        assert {each.shapes[face] for each in conditions} == set(SHAPES)
    for light in "left", "right":
        assert {s for each in conditions if each.light == light for s in each.shapes} == set(SHAPES)


@pytest.mark.parametrize(("name", "side"), [("B", 3), ("c", 5)])
def test_filters_b_and_c_average(stones, name, side):
    where = {"light": stones.lights[7], "view": stones.views[3]}
    expected = ndimage.uniform_filter(stones.image(**where).astype(float), (side, side, 1))
    np.testing.assert_allclose(ts.btf.degrade(stones, name).image(**where), expected, atol=0.51)


def test_filter_a_keeps_half_of_the_directions_as_they_were():
    btf = painted(lambda view, light: 0.5 + 0.2 * (view + light[::-1]))
    half = ts.btf.degrade(btf, "A")
    assert len(half.views) == len(half.lights) == 41
    where = {"light": half.lights[30], "view": half.views[9]}
    np.testing.assert_array_equal(half.image(**where), btf.image(**where))


def test_light_takes_the_nearest_level():
    light = np.linspace(-0.1, 1.1, 50_001, dtype=np.float32)
    assert np.abs(encoded(light, np.uint8) - 255 * srgb(light.clip(0, 1))).max() < 0.5001
