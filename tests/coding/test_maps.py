"""Normal and data maps."""

from pathlib import PurePath

import numpy as np
import PIL.Image
import pytest

import texsight as ts
from texsight.coding.deviation import angular_error, value_error
from texsight.coding.roles import role_of
from texsight.imaging.profiles import linear_profile

NAMES = {
    "normal": "normal.jpg wall_n.png T_Wall_N.tga Bricks008_1K-JPG_NormalGL.jpg x_nor_gl_4k.png "
    "wallNormalMap.png WALL-NRM.PNG normals/wall.png wall_normal.1001.png wall_ddn.dds "
    "brick_n_02.png brick_n2.png wall_n@2x.png wallnormal.png",
    "data": "orm.jpg height.png x_arm_2k.jpg Rock_AmbientOcclusion.png wall_h.png wall-rough.png "
    "Mat_metallicRoughness.png heightmap.png x_disp_4k.png Unity_MaskMap.png wall_ao2.png "
    "wall_rough_01.png wall_AORM.png wall_metal_4k.png x_Disp16.png",
    "colour": "color.jpg rough_plaster.jpg rusty_metal_05.jpg Metal002.jpg n.png brown.png "
    "normal_brick_albedo.png abnormal.png storm.png metal_plate_diff_4k.jpg .png 2024.png",
}


def encoded(vectors, dtype=np.uint8):
    unit = vectors / np.linalg.norm(vectors, axis=2, keepdims=True)
    return np.rint((unit + 1) / 2 * np.iinfo(dtype).max).astype(dtype)


def tilted(degrees):
    angle = np.radians(degrees)
    return encoded(np.broadcast_to([np.sin(angle), 0, np.cos(angle)], (40, 50, 3)), np.uint16)


def ridges(steepness):
    slope = steepness * np.sin(np.indices((64, 64)).sum(axis=0) * 0.9)
    return encoded(np.dstack([slope, slope, np.ones_like(slope)]))


def mean_degrees(first, second):
    a, b = (each / 127.5 - 1 for each in (first, second))
    cosines = (a * b).sum(axis=2) / np.linalg.norm(a, axis=2) / np.linalg.norm(b, axis=2)
    return np.degrees(np.arccos(cosines.clip(-1, 1))).mean()


@pytest.mark.parametrize("role", NAMES)
def test_the_usual_names_tell_the_role(role):
    names = NAMES[role].split()
    assert {name: role_of(PurePath(name)) for name in names} == dict.fromkeys(names, role)


def test_the_folder_counts_however_the_path_is_typed(tmp_path, monkeypatch):
    (tmp_path / "normals").mkdir()
    monkeypatch.chdir(tmp_path / "normals")
    assert role_of(PurePath("wall.png")) == "normal"


def test_a_planted_tilt_is_measured_with_or_without_z():
    first, second = tilted(10), tilted(17)
    for keep in ([1, 1, 1], [1, 1, 0]):
        found = angular_error(*(each * np.uint16(keep) for each in (first, second)))
        assert list(found.details.values()) == pytest.approx([7, 7, 7], abs=0.01)


def test_data_is_judged_by_its_worst_channel_with_no_gamma():
    dark, light = (np.full((40, 50, 3), level, np.uint8) for level in (5, 200))
    first, second = (value_error(each, each + np.uint8([0, 0, 3])) for each in (dark, light))
    assert first.score == pytest.approx(second.score, abs=1e-5) == 1 / (1 + 2 * (1 / 0.95 - 1))
    assert first.details == pytest.approx({"rms_levels": 3, "max_levels": 3}, abs=1e-3)


@pytest.mark.parametrize("format", ["auto", "avif", "jpeg", "webp"])
def test_ridges_keep_their_angles_and_their_chroma(format):
    image = ridges(0.6)
    made = ts.compress(image, format, role="normal")
    assert made.metric == "angle"
    assert made.lossless or made.settings["subsampling"] == "4:4:4"
    assert made.details.get("mean_deg", 0) == pytest.approx(
        mean_degrees(image, made.decoded()), abs=0.01
    )
    assert made.details.get("rms_deg", 0) <= 3


def test_faint_relief_is_not_flattened():
    image = ridges(0.02)
    decoded = ts.compress(image, role="normal").decoded()
    assert decoded[..., 0].std() > 0.8 * image[..., 0].std()


def test_deep_data_ends_up_finer_than_eight_bits():
    y, x = np.indices((64, 64))
    height = (30000 + 9000 * np.sin(x / 9) * np.cos(y / 7)).astype(np.uint16)
    decoded = ts.compress(height, "all", role="data").decoded()
    assert np.sqrt(np.mean((decoded - height.astype(float)) ** 2)) < 257 / 12**0.5


def test_a_profile_is_applied_to_colour_alone(pebbles, tmp_path):
    for name in ("wall_orm.png", "wall.png"):
        PIL.Image.fromarray(pebbles).save(tmp_path / name, icc_profile=linear_profile())
    data, colour = (ts.compress(tmp_path / name, "webp") for name in ("wall_orm.png", "wall.png"))
    assert (data.role, colour.role) == ("data", "colour")
    assert np.abs(data.decoded() - pebbles.astype(int)).mean() < 3
    assert colour.decoded().mean() > pebbles.mean() + 20
