import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import texsight as ts


def test_a_round_trip_shows_what_is_synthesized(texsight):
    ts.write_image("grass.png", ts.samples.photograph("grass")[:400, :400])
    ts.write_image("keep.png", np.indices((400, 400))[0] < 20)
    packing = texsight("pack", "grass.png", "-o", "g.txs", "--keep", "keep.png", "--json")
    status, out, _ = texsight("unpack", "g.txs", "-o", "g.png", "--mask", "m.png", "--json")
    found, (record,) = ts.open_packed("g.txs"), json.loads(out)
    assert (status, record["tqm"], record["synthesized"]) == (0, found.tqm, found.mask.mean())
    assert_array_equal(ts.read_image("g.png"), found.image)
    assert_array_equal(ts.read_image("m.png") > 0, found.mask)
    (packed,), judged = json.loads(packing[1]), ts.compare("grass.png", "g.png")
    assert (packed["score"], packed["verdict"]) == (pytest.approx(judged.score), judged.verdict)
    assert (packed["synthesized"], packed["reason"]) == (found.mask.mean(), None)
    assert found.mask.any()
    assert not found.mask[:20].any()
    for arguments, cause in (
        (("unpack", "g.txs", "-o", "g.png"), "pass --force"),
        (("unpack", "g.txs", "-o", "n.png", "--mask", "n.png"), "one name"),
        (("unpack", "g.png", "-o", "n.png"), "not a .txs file"),
        (("pack", "grass.png", "-o", "g.avif"), "must end in one of .txs"),
    ):
        status, _, (error,) = texsight(*arguments)
        assert (status, cause in error) == (1, True)


def test_a_colour_map_stays_in_line_with_its_other_maps_and_each_file_says_why(texsight):
    grass = ts.samples.photograph("grass")[:128, :128]
    files = {
        "a/color": (grass, "has other maps"),
        "a/height": (grass[:64, :64], "data map"),
        "b/cut": (np.dstack([grass] * 2), "alpha"),
        "b/deep": (grass * np.uint16(255), "16-bit"),
        "b/flat": (grass * 0, "no saving"),
        "b/tiny": (grass[:9], "too small"),
    }
    for name, (image, _) in files.items():
        Path("lib", name).parent.mkdir(parents=True, exist_ok=True)
        ts.write_image(f"lib/{name}.png", image)
    records = json.loads(texsight("pack", "lib", "-o", "out", "--json", "--workers", 1)[1])
    assert [each["reason"] for each in records] == [why for _, why in files.values()]
    assert not any(each["synthesized"] for each in records)

    Path("lib/a/height.png").rename("lib/a/bumps.png")
    records = json.loads(texsight("pack", "lib/a", "-o", "a", "--role", "data=bump*", "--json")[1])
    assert [each["reason"] for each in records] == ["data map", "has other maps"]


def test_folders_are_mirrored_and_a_bad_file_stops_nothing(texsight):
    Path("art/sub").mkdir(parents=True)
    for name in ("a.png", "a.tga", "sub/b.png"):
        ts.write_image(f"art/{name}", ts.samples.photograph("brick")[:40, :50])
    assert texsight("pack", "art", "-o", "packed", "--workers", 1)[0] == 0
    Path("packed/cut.txs").write_bytes(Path("packed/sub/b.txs").read_bytes()[:-1])
    status, _, (error,) = texsight("unpack", "packed", "-o", "back")
    assert (status, "cut.txs: it is truncated" in error) == (1, True)
    names = {path.as_posix() for path in Path("back").rglob("*.png")}
    assert names == {"back/a.png.png", "back/a.tga.png", "back/sub/b.png"}


@pytest.mark.parametrize("verb", ["pack", "unpack"])
def test_the_help_warns_first(texsight, verb):
    assert "not the original pixels" in texsight(verb, "--help")[1].split("\n\n")[1]


def test_a_mask_beside_its_image_is_no_input_of_a_later_run(texsight):
    Path("a.txs").write_bytes(ts.pack(ts.samples.photograph("brick")[:40, :50]))
    texsight("unpack", "a.txs", "-o", "back", "--mask", "back")
    assert not ts.read_image("back/a.mask.png").any()
    records = json.loads(texsight("pack", "back", "-o", "again", "--json", "--workers", 1)[1])
    assert [Path(each["file"]).name for each in records] == ["a.png"]
