import json
from pathlib import Path

import numpy as np
import pytest

import texsight as ts

PIXELS = np.random.default_rng(0).integers(0, 65536, (48, 64, 4), dtype=np.uint16)
PIXELS[:9, :, 3] = 0


@pytest.fixture(autouse=True)
def files(texsight):
    Path("in/deep").mkdir(parents=True)
    ts.write_image("in/a.png", PIXELS[..., :3], bits=8)
    ts.write_image("in/a.jpg", PIXELS[::-1, :, :3], bits=8)
    ts.write_image("in/deep/b.tif", PIXELS)


def written():
    return {str(path) for path in Path().rglob("*.*") if not path.is_relative_to("in")}


def test_a_folder_is_mirrored_without_loss_and_steps_run_in_order(texsight):
    Path("in/broken.png").write_text("no")
    status, out, err = texsight(
        "degrade", "in", "-o", "x/y", "-d", "blur:1.5", "-d", "noise:0.1,seed=7", "--json"
    )
    assert (status, len(err)) == (1, 1)
    assert "broken.png" in err[0]
    copies = {record["file"]: record["output"] for record in json.loads(out)}
    assert set(copies.values()) == written() == {"x/y/a.png.png", "x/y/a.jpg.png", "x/y/deep/b.tif"}
    for file, copy in copies.items():
        expected = ts.degrade(ts.degrade(file, "blur", sigma_px=1.5), "noise", sigma=0.1, seed=7)
        np.testing.assert_array_equal(ts.read_image(copy), expected, strict=True)


@pytest.mark.parametrize(("codec", "name"), [("jpeg", "out.jpg"), ("jpeg2000", "out.jp2")])
def test_a_codecs_own_file_is_written_as_it_is(texsight, codec, name):
    status, out, _ = texsight("degrade", "in/a.png", "-o", name, "-d", f"{codec}:bpp=4", "--json")
    assert status == 0
    assert json.loads(out)[0]["bpp"] == 8 * Path(name).stat().st_size / (48 * 64)
    np.testing.assert_array_equal(ts.read_image(name), ts.degrade("in/a.png", codec, bpp=4))


def test_transparency_is_never_dropped_to_fit_a_codecs_file(texsight):
    assert texsight("degrade", "in/deep/b.tif", "-o", "out.jp2", "-d", "jpeg2000")[0] == 0
    np.testing.assert_array_equal(ts.read_image("out.jp2"), ts.degrade(PIXELS, "jpeg2000"))
    status, _, err = texsight("degrade", "in/deep/b.tif", "-o", "out.jpg", "-d", "jpeg")
    assert (status, "cannot hold transparency" in err[0]) == (1, True)


def test_rates_out_of_reach_are_said(texsight):
    status, _, err = texsight("degrade", "in/a.png", "-o", "low.png", "-d", "jpeg:bpp=0.01")
    assert (status, written()) == (1, set())
    assert "in/a.png: JPEG cannot reach 0.01 bpp" in err[0]
    status, _, err = texsight("degrade", "in/a.png", "-o", "high.png", "-d", "jpeg:bpp=90")
    assert (status, "no setting gives 90 bpp" in err[0]) == (0, True)


def test_copies_are_replaced_only_by_force(texsight):
    command = "degrade", "in", "-o", "copies", "-d", "box"
    first = texsight(*command)
    assert "pass --force" in texsight(*command)[2][0]
    assert texsight(*command, "--force") == first


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.png -o in/a.png -d box --force", "one of the inputs"),
        ("in -o in -d box --force", "one of the inputs"),
        ("in/a.png -o out.jpg -d jpeg -d box", "would add a loss"),
        ("in -o out --suffix jpg -d box", "would add a loss"),
        ("in/a.png -o out.gif -d box", "must end in one of"),
        ("in -o out.png -d box", "only one image"),
        ("in -o out -d box -d blur:-1", "sigma_px is -1"),
        ("in -o out -d blur:1,5", "decimal points"),
        ("in -o out -d jpeg:rate=1", "choose from quality, bpp"),
        ("in -o out -d hue:15", "takes no options"),
        ("in -o out -d smear", "choose from box"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(texsight, arguments, message):
    before = Path("in/a.png").read_bytes()
    status, out, err = texsight("degrade", *arguments.split())
    assert (status > 0, out, len(err), written()) == (True, "", 1, set())
    assert message in err[0]
    assert Path("in/a.png").read_bytes() == before
