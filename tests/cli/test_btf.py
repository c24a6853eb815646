import csv
import json

import numpy as np
import pytest
from btfs import pebbles

import texsight as ts
from texsight.btf import probes, stimuli
from texsight.btf.responses import VARIANTS
from texsight.jobs.btf import experiment
from texsight.jobs.btf.accuracy import accuracy_of
from texsight.tables.reading import read_table


@pytest.fixture(scope="module")
def stones(tmp_path_factory):
    path = tmp_path_factory.mktemp("btf") / "=<b>stones.zip"
    ts.btf.write(path, pebbles(64, 8, 8), format="png")
    return path


def test_generate_then_info(texsight, tmp_path):
    made = ts.samples.material("bricks", size=(64, 64))
    ts.write_image("c.png", made.image)
    ts.write_image("h.png", made.height)
    generate = "btf", "generate", "c.png", "--height", "h.png", "--size", 8, "-o"
    assert texsight(*generate, "c.png", "--force")[0] == texsight(*generate, "a.btf")[0] == 1
    assert texsight(*generate, "a.zip", "--roughness", "h.png")[0] == 0
    status, out, _ = texsight("btf", "info", "a.zip", "--sheet", "s.png")
    assert status == 0
    assert "0 60 120 180 240 300" in out
    assert ts.read_image("s.png").shape[1] == 1040


def test_degrade_and_render(texsight, stones):
    assert texsight("btf", "degrade", stones, "--filter", "A", "-o", "a.zip")[0] == 0
    record = json.loads(texsight("btf", "info", "a.zip", "--json", "--check")[1])
    assert (len(record["views"]), record["width"], record["missing"]) == (4, 64, [])
    (row,) = csv.DictReader(texsight("btf", "info", "a.zip", "--csv")[1].splitlines())
    assert (row["views"], row["width"], row["missing"]) == ("4", "64", "0")
    texsight("btf", "render", stones, "--light", "20,33", "--view", "5,0", "-o", "p.png")
    expected = ts.btf.render_plane(stones, light=(20, 33), view=(5, 0))
    np.testing.assert_array_equal(ts.read_image("p.png"), expected)
    texsight("btf", "render", stones, "--cube", "hvf", "--light", "right", "--masks", "-o", "c.png")
    cube = ts.btf.render_cube(stones, "HVF", light="right")
    np.testing.assert_array_equal(ts.read_image("c.png"), cube.image)
    np.testing.assert_array_equal(ts.read_image("c_top.png") > 0, cube.masks["top"])
    assert texsight("btf", "render", stones, "--cube", "XYZ", "-o", "d.png")[0] == 2
    assert texsight("btf", "render", stones, "--masks", "-o", "d.png")[0] == 2


def test_compress_writes_what_it_tells(texsight, stones, tmp_path, monkeypatch):
    monkeypatch.setattr(probes, "CUBE_PX", 96)
    arguments = "btf", "compress", stones, "-o", "a.btf", "--max-rank", 2
    status, out, errors = texsight(*arguments, "--json", "--report", "r.html")
    record, page = json.loads(out), (tmp_path / "r.html").read_text()
    assert (status, record["reached"], record["bytes"]) == (
        3,
        False,
        len((tmp_path / "a.btf").read_bytes()),
    )
    assert "misses the target" in errors[-1]
    assert "&lt;b&gt;stones.zip" in page
    assert str(stones.parent) not in page
    assert "--force" in texsight(*arguments)[2][0]
    status, out, errors = texsight(*arguments[:5], "--force", "--rank", 1, "--csv")
    assert (status, next(csv.DictReader(out.splitlines()))["rank"]) == (3, "1")
    assert "Rank 1 misses the target" in errors[-1]


def test_the_design_is_balanced_and_seeded():
    trials = stimuli.trials_of(list("abcde"), 0)
    assert len({each[1:4] for each in trials}) == len(trials) == 195
    assert sorted(np.unique([each.odd for each in trials], return_counts=True)[1]) == [
        48,
        49,
        49,
        49,
    ]
    assert trials == stimuli.trials_of(list("edcba"), 0) != stimuli.trials_of(list("abcde"), 1)


def test_experiment(texsight, stones, tmp_path, monkeypatch):
    for module in stimuli, experiment:
        monkeypatch.setattr(module, "CONDITIONS", ts.btf.CONDITIONS[:2])
    (tmp_path / "people.csv").write_text(
        "Material;Filter;Accuracy;Имя\n"
        + "".join(f"=<B>stones;{f};0,{v};Я\n" for f, v in zip("abc", "478", strict=True)),
        "cp1251",
    )
    arguments = stones, "--size", 160, "--accuracy", "people.csv", "-o", "out", "--json"
    records = json.loads(texsight("btf", "experiment", *arguments, "--encoding", "cp1251")[1])
    with (tmp_path / "out/responses.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 6
    for row in rows:
        picture = ts.read_image(tmp_path / "out" / row["file"])
        cubes = dict(
            zip(
                stimuli.QUADRANTS,
                picture.reshape(2, 160, 2, 160, 3).swapaxes(1, 2).reshape(4, 160, 160, 3),
                strict=True,
            )
        )
        shown = {"shapes": row["shapes"], "light": row["light"], "size_px": 160}
        odd = ts.btf.render_cube(ts.btf.degrade(stones, row["filter"]), **shown)
        np.testing.assert_array_equal(cubes.pop(row["odd"]), odd.image)
        original = ts.btf.render_cube(stones, **shown).image
        np.testing.assert_array_equal(list(cubes.values()), [original] * 3)
        car = ts.compare(original, odd.image, "car", mask=sum(odd.masks.values()) > 0).score
        assert float(row["CAR 2D GP 1 L0.2"]) == pytest.approx(car)
        assert row["material"] == "'=<b>stones"
    assert [each["variant"] for each in records] == list(VARIANTS)
    assert sum(each["published"] is not None for each in records) == 32
    for record in records:
        means = [
            np.mean([float(r[record["variant"]]) for r in rows if r["filter"] == f]) for f in "ABC"
        ]
        assert [record[f] for f in "ABC"] == pytest.approx(means)
        if np.ptp(means):
            assert record["correlation"] == pytest.approx(np.corrcoef(means, [4, 7, 8])[0, 1])


def test_accuracy_by_stimulus_is_averaged_and_strangers_are_named(tmp_path):
    trials, path = stimuli.trials_of(["wood"], 0), tmp_path / "a.csv"
    lines = [
        f"stimuli/{t.stimulus:03}.png,{t.condition <= 'ABC'.index(t.filter)},1" for t in trials
    ]
    path.write_text("\n".join(["File,correct,correct_answer", *lines]))
    expected = {("wood", name): index / 13 for index, name in enumerate("ABC")}
    assert accuracy_of(read_table(path), trials) == pytest.approx(expected)
    path.write_text("material,filter,accuracy\nwood,A,1\nalu,B,1\n")
    with pytest.raises(ts.FileError, match="row 3: there is no material 'alu'"):
        accuracy_of(read_table(path), trials)


def test_a_failed_experiment_leaves_the_earlier_one_whole(texsight, stones, tmp_path, monkeypatch):
    def fail(*cubes):
        monkeypatch.setattr(experiment, "reading_of", lambda *cubes: 1 / 0)

    monkeypatch.setattr(experiment, "reading_of", fail)
    (tmp_path / "out/stimuli").mkdir(parents=True)
    assert texsight("btf", "experiment", stones, "--size", 160, "-o", "out")[0] == 1
    assert [each.name for each in (tmp_path / "out").rglob("*")] == ["stimuli"]


def test_equal_responses_are_no_order():
    assert experiment._order({"A": 0, "B": 0, "C": 0}) == "A=B=C"
    assert experiment._order({"A": 2, "B": 1, "C": 3}) == "BAC"
