import json
from pathlib import Path

import numpy as np
import pytest

import texsight as ts


@pytest.fixture(autouse=True)
def _material(tmp_path):
    made = ts.samples.material("pebbles", size=(90, 120), lattice=((0, 16), (16, 0)), jitter=0.4)
    ts.write_image(tmp_path / "in.png", made.image)
    ts.write_image(tmp_path / "h.png", (made.height * 65535).astype(np.uint16))
    ts.write_image(tmp_path / "h.exr", made.height * 40 - 7, data=True)


def test_the_image_and_its_maps_are_the_librarys(texsight):
    line = "in.png -o out.png --size 200x150 --tile --seed 3 --map height=h.png --map m=h.exr"
    status, out, _ = texsight("synthesize", *line.split(), "--json")
    maps = {"height": "h.png", "m": "h.exr"}
    made = ts.synthesize("in.png", (150, 200), tile=True, seed=3, maps=maps)
    (record,) = json.loads(out)
    assert (status, record["method"], record["score"]) == (0, made.method, made.score)
    assert record["maps"] == {"height": "out_height.png", "m": "out_m.exr"}
    np.testing.assert_array_equal(ts.read_image("out.png"), made.image)
    for name, path in record["maps"].items():
        np.testing.assert_array_equal(ts.read_image(path, data=True), made.maps[name])


def test_coordinates_replay_on_a_later_map(texsight):
    status, out, _ = texsight("synthesize", "in.png", "-o", "a.png", "--save-coordinates", "a.npz")
    assert (status, "240x180" in out, "graphcut" in out) == (0, True, True)
    line = "in.png -o b.png --replay a.npz --map height=h.png"
    assert texsight("synthesize", *line.split())[0] == 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert ts.read_image("b_height.png").shape == (180, 240)


def test_a_replay_prepares_the_same_exemplar_as_before_and_no_other(texsight):
    lit = ts.read_image("in.png") / 255 * np.linspace(0.3, 1, 120)[:, None]
    ts.write_image("lit.png", lit, bits=8)
    ts.write_image("mask.png", np.arange(120) + np.zeros((90, 1)) < 100)
    line = "lit.png -o a.png --flatten --mask mask.png --save-coordinates a.npz"
    assert texsight("synthesize", *line.split())[0] == 0
    np.testing.assert_array_equal(
        ts.synthesize("lit.png", replay="a.npz").image, ts.read_image("a.png")
    )
    np.testing.assert_array_equal(
        ts.synthesize("h.png", replay="a.npz").exemplar, ts.read_image("h.png")
    )


def test_each_exemplar_is_synthesized_with_each_seed(texsight):
    line = "in.png h.png -o out --size 64 --seed 1 --seed 2 --method graphcut --workers 1 --csv"
    status, out, _ = texsight("synthesize", *line.split())
    assert (status, len(out.splitlines())) == (0, 5)
    for name, seed in ("in", 1), ("in", 2), ("h", 1), ("h", 2):
        made = ts.synthesize(f"{name}.png", 64, "graphcut", seed=seed)
        np.testing.assert_array_equal(ts.read_image(f"out/{name}.seed{seed}.png"), made.image)


def test_statistics_can_be_saved_and_used_alone(texsight):
    line = "in.png -o a.png --method portilla --size 64 --save-statistics a.json"
    assert texsight("synthesize", *line.split(), "--option", "iterations=3")[0] == 0
    assert texsight("synthesize", "a.json", "-o", "b.png", "--size", "80x48")[0] == 0
    assert ts.read_image("b.png").shape == (48, 80, 3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in.png -o in.png --force", "one of the inputs"),
        ("in.png -o h.png", "--force"),
        ("in.png h.png -o out --map a=h.png", "one exemplar"),
        ("in.png -o no/out.png", "no folder"),
        ("in.png -o out.txt", "must end in one of"),
        ("h.png -o out.jpg", "16"),
        ("in.png -o out.webp --size 17000x40", "at most 16383"),
        ("in.png -o out.png --size big", "write WxH"),
        ("in.png -o out.png --map h.png", "NAME=FILE"),
        ("in.png -o out.png --map ../x=h.png", "a map's name"),
        ("in.png -o out.png --map a=h.png --map A=h.png", "one name"),
        ("in.png -o out.png --map a=h.png --method portilla", "cannot carry maps"),
        ("in.png -o out.png --save-coordinates a.txt", ".npz"),
        ("in.png -o out.png --save-statistics a.json", "'portilla'"),
        ("in.png -o out.png --option size=9", "size"),
    ],
)
def test_a_bad_request_gets_one_line_and_writes_nothing(texsight, line, cause):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    status, out, [error] = texsight("synthesize", *line.split())
    assert (status > 0, out, cause in error) == (True, "", True)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before
