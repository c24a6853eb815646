import csv
import io
import json

import numpy as np
import pytest

import texsight as ts
from texsight.jobs.gaze import others

SPOTS = {"=a<b>": (30, 90), "b": (70, 20), "empty": (50, 50)}


@pytest.fixture
def study(tmp_path):
    """Two observers look at each image's spot, then off it. Nobody looks at the last."""
    (tmp_path / "private/images").mkdir(parents=True)
    lines = ["observer,stimulus,time_ms,x,y"]
    for name, (y, x) in SPOTS.items():
        image = np.full((100, 120, 3), 90, np.uint8)
        image[y - 6 : y + 6, x - 6 : x + 6] = 250
        ts.write_image(tmp_path / f"private/images/{name}.png", image)
        for observer, rest_ms in {"p1": 300, "p2": 500}.items():
            for t in range(0, 700, 10):
                place = (x + 40, y + 50) if t <= rest_ms and name != "empty" else (5, 5)
                lines.append(f"{observer},C:\\lab\\{name.upper()}.BMP,{t},{place[0]},{place[1]}")
    (tmp_path / "private/gaze.csv").write_text("\n".join(lines))
    return "private/gaze.csv", "--images", "private/images", "--screen", "200x200", "--ppd", 10


def test_stats_count_what_lies_on_each_image(texsight, study):
    first, _, empty = json.loads(texsight("gaze", "stats", *study, "--json")[1])
    assert list(first.values())[1:] == [2, 1, 400, 400, 2]
    assert list(empty.values())[1:] == [2, 0, 0, None, 2]


def test_listed_fixations_can_be_read_again(texsight, study, tmp_path):
    out = texsight("gaze", "fixations", *study, "--observer", "p2", "--csv")[1]
    assert [(row["image_x"], row["image_y"]) for row in csv.DictReader(io.StringIO(out))] == [
        ("90.0", "30.0"),
        ("20.0", "70.0"),
    ]
    (tmp_path / "again.csv").write_text(out)
    assert texsight("gaze", "fixations", "again.csv", *study[1:], "--csv")[1] == out


def test_a_missing_image_lends_its_fixations_to_no_other(texsight, study, tmp_path):
    rows = (f"{name},5,5,200" for name in ("images/b.png", "other/b.png", "b.5"))
    (tmp_path / "f.csv").write_text("\n".join(["image,x,y,duration", *rows]))
    _, out, errors = texsight("gaze", "stats", "f.csv", *study[1:3], "--json")
    assert [each["trials"] for each in json.loads(out)] == [1]
    assert "2 trials are left out" in errors[0]


def test_maps(texsight, study):
    assert texsight("gaze", "maps", *study, "-o", "out")[0] == 0
    assert np.argwhere(ts.read_image("out/b.mask.png")).tolist() == [[70, 20]]
    assert ts.read_image("out/b.density.png")[70, 30] / 65535 == pytest.approx(
        np.exp(-0.5), abs=1e-4
    )
    assert ts.read_image("out/b.paths.png").shape == ts.read_image("out/b.heat.png").shape
    assert "--force" in texsight("gaze", "maps", *study, "-o", "out")[2][0]


def test_score_skips_and_counts(texsight, study, tmp_path):
    texsight("saliency", "private/images", "-o", "maps", "-m", "fts")
    arguments = "-m", "fts,aws", "--maps", "mine=maps", "--report", "r.html", "--json"
    status, out, _ = texsight("gaze", "score", *study, *arguments)
    fts, aws, mine, centre = json.loads(out)
    assert (status, fts["images"], fts["skipped_images"], fts["off_image"]) == (0, 2, 1, 6)
    assert fts["auc_shuffled"] == aws["auc_shuffled"] == 1
    assert mine["nss"] == pytest.approx(fts["nss"], abs=1e-3)
    assert centre["auc"] < 0.7 < 0.98 < fts["auc"]
    page = (tmp_path / "r.html").read_text()
    assert "=a&lt;b&gt;.png" in page
    assert "private" not in page


def test_a_name_picks_its_own_maps_among_several(texsight, study):
    texsight("saliency", "private/images", "-o", "private/images", "-m", "fts,icl")
    screen, folder = ts.gaze.Screen(size_px=(200, 200), ppd=10), "private/images"
    maps = {"fts": folder, "icl": folder}
    found = ts.gaze_score_files(study[0], folder, "fts", maps=maps, screen=screen)
    nss = {each["model"]: each["nss"] for each in found.records}
    assert list(nss) == ["fts", "fts:maps", "icl", "center"]
    assert nss["fts:maps"] == pytest.approx(nss["fts"], abs=1e-3) != nss["icl"]
    assert len(found.image_records) == 8
    for name in "mine", "gbvs":
        with pytest.raises(ts.FileError, match=r"'fts', 'icl'.*--maps fts="):
            ts.gaze_score_files(study[0], folder, "fts", maps={name: folder}, screen=screen)


def test_a_large_set_lends_a_sample_of_the_other_images_fixations(monkeypatch):
    fixations = [ts.Fixations(*np.full((4, 100), place)) for place in (1.0, 2.0, 3.0)]
    sizes = [(10, 10), (10, 10), (20, 40)]
    x, y = others.Others.of(fixations, sizes).on(1, (10, 10))
    assert (x.tolist(), y.tolist()) == ([1] * 100 + [0.75] * 100, [1] * 100 + [1.5] * 100)
    monkeypatch.setattr(others, "_MOST", 60)
    x, _ = others.Others.of(fixations, sizes).on(1, (10, 10))
    assert (set(x), len(x)) == ({1, 0.75}, pytest.approx(40, abs=8))


def test_a_least_duration_drops_listed_fixations(texsight, tmp_path):
    (tmp_path / "f.csv").write_text("x,y,start_s,end_s\n5,6,0,0.06\n5,6,1.005,1.105\n5,6,2,2.02")
    for option, count in ([], 3), (["--duration-ms", 100], 1):
        (record,) = json.loads(texsight("gaze", "stats", "f.csv", *option, "--json")[1])
        assert record["fixations"] == count
    (tmp_path / "f.csv").write_text("x,y\n5,6")
    errors = texsight("gaze", "stats", "f.csv", "--fixations", "--duration-ms", 100)[2]
    assert "no durations" in errors[0]


def test_strange_stimuli_are_told_from_missing_images(texsight, study, tmp_path):
    (tmp_path / "f.csv").write_text("image,x,y,duration\n0,5,5,200")
    assert "pass their folder" in texsight("gaze", "score", "f.csv")[2][-1]
    error = texsight("gaze", "score", "f.csv", *study[1:3])[2][-1]
    assert all(words in error for words in ("'0'", "'b.png'", "--column stimulus=NAME"))


def test_one_image_has_no_shuffled_auc_and_a_bad_file_does_not_stop_the_rest(texsight, study):
    arguments = study[0], "none.csv", "--images", "private/images/b.png", *study[3:], "-m", "fts"
    status, out, errors = texsight("gaze", "score", *arguments, "--json", "--report", "r.html")
    assert (status, json.loads(out)[0]["auc_shuffled"]) == (1, None)
    assert "none.csv" in errors[0]
    assert "4 trials are left out" in errors[-1]


@pytest.mark.parametrize(
    ("changed", "expected", "words"),
    [
        (["--screen", "2000x2000"], 1, "no fixation lies on an image"),
        (["--maps", "mine=none"], 1, "no folder none"),
        (["--against", "x"], 2, "against is 'x'"),
        (["-m", "sun:size=2"], 2, "no option 'size'"),
        (["--screen-cm", "30x20"], 2, "with its distance"),
        (["--observer", "p3"], 1, "choose from 'p1', 'p2'"),
    ],
)
def test_refusals(texsight, study, changed, expected, words):
    status, _, errors = texsight("gaze", "score", *study, *changed)
    assert status == expected
    assert words in errors[-1]


def test_saliency_writes_maps_and_overlays_and_not_of_its_own_outputs(texsight, study, tmp_path):
    arguments = "saliency", "private/images", "-o", "private/images", "-m", "gbvs,icl", "--json"
    records = json.loads(texsight(*arguments)[1])
    assert len(json.loads(texsight(*arguments, "--force")[1])) == len(records) == 6
    expected = ts.saliency("private/images/b.png", "icl")
    np.testing.assert_allclose(ts.read_image(records[3]["output"]) / 65535, expected, atol=1e-5)
    assert (records[3]["peak_y"], records[3]["peak_x"]) == pytest.approx(SPOTS["b"], abs=6)
    assert texsight("saliency", "private/images/b.png", "-o", "one.png")[0] == 0
    assert ts.read_image("one.overlay.png").shape == (100, 120, 3)
