import struct
from pathlib import Path

import numpy as np
import pytest
from btfs import pebbles, srgb

import texsight as ts

ANGLES = np.array([(0, 0), (30, 90), (60, 202.5)])
HEIGHT, WIDTH, RANK = 4, 6, 5


def packed(signature, *, version=1, scalar="<f4", model=0, extension=b"", rotations=False):
    """A file's bytes, and its products as (view, light, y, x, channel) from the top row."""
    random = np.random.default_rng(0)
    extra = [
        b"",
        bytes(4),
        struct.pack("<I4s", 4, b"<a/>"),
        struct.pack("<I", 3) + b"\1\0\0\0R" * 3,
    ]
    extra = b"".join(extra[:version])
    content = (
        signature + b"R" * rotations + struct.pack("<II256x", 264 + len(extra), version) + extra
    )
    radians = np.radians(ANGLES).astype("<f4")
    content += struct.pack("<I", 3)
    content += b"".join(
        view.tobytes() + struct.pack("<I", 3) + radians.tobytes() for view in radians
    )
    content += struct.pack("<II", WIDTH, HEIGHT) + struct.pack("<I36x", 1) * rotations
    is_split = signature == b"!DFMF08FC"
    content += struct.pack("<II48x", RANK, model) if is_split else extension + struct.pack("<I", 9)
    products = []
    for rank in (RANK, 2, 3) if is_split else (RANK,):
        u = (random.random((9 if is_split else 27, rank)) * 0.3).astype(scalar)
        v = (random.random((HEIGHT * WIDTH, rank)) - 0.9 * bool(model or extension)).astype(scalar)
        content += struct.pack("<BIII", u.itemsize, rank, len(u), len(v))
        content += np.ones(rank, scalar).tobytes() + u.tobytes() + v.tobytes()
        products.append((u.astype(float) @ v.T).reshape(3, 3, -1, HEIGHT, WIDTH))
    return content, np.moveaxis(np.concatenate(products, axis=2), 2, -1)[:, :, ::-1]


def log_yuv(values):
    y = np.exp(values[..., 0]) - 1e-5
    u, v = values[..., 1] * y + 1e-5, values[..., 2] * y + 1e-5
    return np.stack([y + 1.13983 * v, y - 0.39465 * u - 0.5806 * v, y + 2.03211 * u], -1).clip(0, 1)


@pytest.mark.parametrize(
    ("signature", "options", "decode"),
    [
        (b"!FMF06FC", {"scalar": "<f2"}, np.abs),
        (b"!FMF06FC", {"scalar": "<f8", "version": 4, "rotations": True}, np.abs),
        (b"!DFMF08FC", {"version": 2}, np.abs),
        (b"!DFMF08FC", {"version": 3, "model": 11, "scalar": "<f2"}, log_yuv),
        (b"!FMF12FCE", {"extension": struct.pack("<B3I4x", 2, 1, 1, 2)}, np.exp),
    ],
)
def test_each_layout_gives_reflectance_under_its_light(tmp_path, signature, options, decode):
    content, products = packed(signature, **options)
    (tmp_path / "a.btf").write_bytes(content)
    btf = ts.btf.read(tmp_path / "a.btf")
    np.testing.assert_array_equal(btf.lights, ANGLES)
    for view, light in (1, 2), (2, 0):
        light_level = decode(products[view, light]) * np.cos(np.radians(ANGLES[light, 0]))
        found = btf.image(light=ANGLES[light], view=ANGLES[view])
        np.testing.assert_allclose(found, 255 * srgb(light_level.clip(0, 1)), atol=0.6)


def test_a_file_cut_anywhere_names_the_field(tmp_path):
    content, _ = packed(b"!DFMF08FC", version=4, rotations=True)
    fields = set()
    for length in range(10, len(content), 7):
        (tmp_path / "a.btf").write_bytes(content[:length])
        with pytest.raises(ts.FileError, match=r"truncated: .* needs") as refusal:
            ts.btf.read(tmp_path / "a.btf")
        fields.add(str(refusal.value).split("truncated: ")[1].split(" needs")[0])
    assert {"the header", "view 2's lights", "the matrix U", "the matrix SxV"} <= fields


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (8, 265, "header's size is 265"),
        (272, 2**31, "number of views is 2,147,483,648"),
        (276, 0x7FC00000, "angles of view 1"),
        (332, 0x3F000000, "view 2's lights are not those of view 1"),
        (384, 2**30, "width and height are 1073741824x4"),
        (396, 3, "size of a scalar is 3"),
        (401, 28, "number of rows is 28, not 27"),
        (441, 0x7FC00000, "matrix U holds NaN"),
    ],
)
def test_a_wrong_field_is_named(tmp_path, place, value, cause):
    content = bytearray(packed(b"!FMF06FC")[0])
    struct.pack_into("<I", content, place, value)
    (tmp_path / "a.btf").write_bytes(content)
    with pytest.raises(ts.TexsightError, match=cause):
        ts.btf.read(tmp_path / "a.btf").image()


def test_damage_never_gives_another_kind_of_error(tmp_path):
    content, random, refused = (
        packed(b"!DFMF08FC", version=4, model=11)[0],
        np.random.default_rng(0),
        0,
    )
    for _ in range(200):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[random.integers(265, 620, 2)] = random.integers(0, 256, 2)
        (tmp_path / "a.btf").write_bytes(damaged.tobytes())
        try:
            btf = ts.btf.read(tmp_path / "a.btf")
            btf.image(light=btf.lights[-1], view=btf.views[-1])
        except ts.TexsightError:
            refused += 1
    assert 50 < refused < 200


@pytest.mark.parametrize(("views", "lights"), [(5, 5), (1, 6), (6, 2)])
def test_a_written_file_is_square_and_reads_back_as_it_was_judged(
    tmp_path, small_cubes, views, lights
):
    made = ts.btf.compress(pebbles(12, views, lights), rank=4)
    made.save(tmp_path / "a.btf")
    content, side = (tmp_path / "a.btf").read_bytes(), max(views, lights)
    assert (content, len(content)) == (made.data, made.bytes)
    assert struct.unpack_from("<I8xI", content, 272) == (side, side)
    btf = ts.btf.read(tmp_path / "a.btf")
    assert (len(btf.views), len(btf.lights)) == (views, lights)
    for view in made.btf.views:
        for light in made.btf.lights:
            where = {"light": light, "view": view}
            np.testing.assert_array_equal(btf.image(**where), made.btf.image(**where))


def test_the_frozen_file_of_version_1():
    """Its material is matt, with a red reflectance that rises to the right and green downwards."""
    btf = ts.btf.read(Path(__file__).with_name("ramps-1.btf"))
    down, across = np.mgrid[1:5, 1:7] / 8
    expected = 255 * srgb(np.dstack([across, down, 0 * down + 0.25]) * 0.5)
    np.testing.assert_allclose(btf.image(light=(60, 90)), expected, atol=0.6)
    assert (btf.views.tolist(), btf.lights.tolist()) == ([[0, 0]], [[0, 0], [60, 90]])


@pytest.mark.parametrize("views", [1, 5])
def test_btf_extractor_opens_a_written_file(tmp_path, views):
    extractor = pytest.importorskip("ubo2014_cy", reason="needs btf-extractor")
    whole = ts.btf.generate(*np.random.default_rng(0).random((2, 24, 40)), size_px=40)
    made = ts.btf.compress(whole.subset(np.arange(views) * 9, np.arange(5) * 17), rank=9)
    made.save(tmp_path / "a.btf")
    theirs = extractor.Ubo2014(str(tmp_path / "a.btf"))
    assert len(theirs.angles_set) == 5 * views
    for angles in theirs.angles_set:
        light = theirs.angles_to_image(*angles)[..., ::-1] * np.cos(np.radians(angles[0]))
        ours = made.btf.image(light=angles[:2], view=angles[2:])
        np.testing.assert_allclose(ours, 255 * srgb(light.clip(0, 1)), atol=0.6)
