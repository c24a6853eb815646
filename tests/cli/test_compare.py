import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

import texsight as ts
from texsight.cli.options import value_of


@pytest.fixture
def copies(textures, tmp_path):
    """Of the three textures: the first intact, the second blurred, the third mildly compressed."""
    folder = tmp_path / "private" / "copies"
    folder.mkdir()
    ts.write_image(folder / "a.tif", ts.read_image(textures / "a.png"))
    ts.write_image(folder / "b.png", ts.degrade(textures / "b.png", "blur"))
    ts.write_image(folder / "c.jpg", ts.read_image(textures / "c.png"))
    return folder


def test_the_table_gives_a_score_and_a_verdict(texsight, textures, copies):
    status, out, _ = texsight("compare", textures, copies, "-m", "texture,ssim", "-m", "lbp")
    header, first, second, _ = (line.split() for line in out.splitlines())
    assert (status, header) == (
        0,
        ["test", "texture", "ssim", "lbp", "distance", "verdict", "(texture)"],
    )
    assert first[1:] == ["1.000", "1.000", "0.000", "looks", "the", "same"]
    assert "different" in second


def test_json_and_csv_hold_the_librarys_scores(texsight, textures, copies):
    pair = textures / "b.png", copies / "b.png"
    flags = "-m", "vdp", "-m", "ssim", "--display", "phone", "--option", "channels=grey"
    expected = [
        ts.compare(*pair, "vdp", display="phone").score,
        ts.compare(*pair, "ssim", channels="grey").score,
    ]
    records = json.loads(texsight("compare", *pair, *flags, "--json")[1])
    rows = list(csv.DictReader(io.StringIO(texsight("compare", *pair, *flags, "--csv")[1])))
    assert [r["score"] for r in records] == [float(r["score"]) for r in rows] == expected
    assert float(rows[0]["fraction_75"]) == records[0]["details"]["fraction_75"]


def test_a_limit_fails_a_build_and_names_the_files(texsight, textures, copies):
    assert texsight("compare", textures, copies, "--fail-below", 0.1)[0] == 0
    status, _, [line] = texsight("compare", textures, copies, "--fail-below", 0.9)
    assert (status, line.startswith(str(copies / "b.png"))) == (3, True)
    assert texsight("compare", textures, copies, "-m", "lbp", "--fail-above", 1e-3)[0] == 3
    (copies / "b.png").unlink()
    assert texsight("compare", textures, copies, "--fail-below", 0.1)[0] == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-m car --fail-below 1", "use --fail-above"),
        ("--fail-below nan", "must be a number"),
        ("-m simm", "unknown metric 'simm'"),
        ("--display phone", "has an option 'display'"),
        ("-m vdp --display watch", "unknown display"),
        ("-m tqm --map maps", "gives no map"),
        ("--report r.png", "must end in .html"),
    ],
)
def test_a_bad_option_gets_one_line_before_any_work(texsight, textures, copies, flags, cause):
    status, out, [error] = texsight("compare", textures, copies, *flags.split())
    assert (status > 0, out, cause in error) == (True, "", True)


def test_maps_are_written_but_never_over_an_input(texsight, textures, copies):
    pair = textures / "b.png", copies / "b.png"
    assert texsight("compare", *pair, "--map", "map.png")[0] == 0
    np.testing.assert_allclose(ts.read_image("map.png") / 255, ts.compare(*pair).map, atol=0.003)
    assert "--force" in texsight("compare", *pair, "--map", "map.png")[2][0]
    assert "inputs" in texsight("compare", *pair, "--map", pair[0], "--force")[2][0]
    assert texsight("compare", textures, copies, "--map", "new/maps")[0] == 0
    names = sorted(file.name for file in Path("new/maps").iterdir())
    assert names == ["a.map.png", "b.map.png", "c.map.png"]


def test_a_bad_pair_is_reported_and_the_rest_go_on(texsight, textures, copies):
    ts.write_image(copies / "b.png", np.zeros((40, 50), np.uint8))
    ts.write_image(textures / "c.png", np.zeros((9, 9), np.uint8))
    status, out, errors = texsight("compare", textures, copies, "-m", "ssim", "--report", "r.html")
    assert (status, len(out.splitlines())) == (1, 2)
    assert "256x200 and 50x40" in errors[0]
    assert f"{textures / 'c.png'}: the image is 9x9" in errors[1]
    page = Path("r.html").read_text()
    assert "textures/c.png" in page
    assert "private" not in page


def test_the_report_puts_the_worst_first_and_keeps_names_as_text(texsight, textures, copies):
    (copies / "b.png").rename(copies / "<b>.png")
    assert texsight("compare", textures / "a.png", copies, "--report", "r.html")[0] == 0
    page = Path("r.html").read_text()
    assert page.index("copies/&lt;b&gt;.png") < page.index("copies/a.tif")
    assert "<b>" not in page


@pytest.mark.parametrize("metric", ["texture", "tqm"])
def test_a_receiver_scores_from_the_signature_alone(texsight, textures, copies, metric):
    expected = ts.compare(ts.signature(textures / "b.png", metric), copies / "b.png").score
    assert texsight("signature", textures / "b.png", "-m", metric, "-o", "b.json")[0] == 0
    assert texsight("signature", textures / "b.png", "-m", metric)[1] == Path("b.json").read_text()
    (textures / "b.png").unlink()
    out = texsight("compare", "b.json", copies / "b.png", "--json", "--report", "r.html")[1]
    assert [(r["metric"], r["score"]) for r in json.loads(out)] == [(metric, expected)]


@pytest.mark.parametrize("metrics", ["texture,ssim", "ssim,texture"])
def test_one_metrics_refusal_keeps_the_others_scores(texsight, textures, copies, metrics):
    ts.write_image(copies / "a.tif", ts.read_image(textures / "a.png")[:150])
    flags = "-m", metrics, "--report", "r.html", "--map", "maps", "--fail-below", 0.9
    status, out, [error, _, _, *below] = texsight("compare", textures, copies, *flags)
    header, first, *_ = (line.split() for line in out.splitlines())
    cells = dict(zip(header, first, strict=False))
    expected = ts.compare(textures / "a.png", copies / "a.tif").score
    assert (status, header[1:3], "a.tif: no ssim score" in error) == (1, metrics.split(","), True)
    assert (cells["ssim"], cells["texture"]) == ("-", f"{expected:#.4g}")
    assert any(line.startswith(f"{copies / 'b.png'}: {header[1]} is") for line in below)
    assert Path("maps/a.map.png").exists() == (header[1] == "texture")
    assert Path("r.html").read_text().count(cells["texture"]) == 2


@pytest.mark.parametrize(
    ("reference", "flags"), [("gone.png", ""), (None, "-m ssim --option mask=gone.png")]
)
def test_a_missing_file_that_all_pairs_need_is_told_once(
    texsight, textures, copies, reference, flags
):
    status, _, errors = texsight("compare", reference or textures, copies, *flags.split())
    assert (status, errors) == (1, ["error: cannot read gone.png: there is no such file"])


def test_a_signature_in_the_wrong_place_is_said_to_be_one(texsight, textures):
    assert "name it first" in texsight("compare", textures / "a.png", "a.json")[2][0]


def test_masks_are_taken_as_options_and_never_written_over(texsight, textures, copies):
    pair, mask = (textures / "b.png", copies / "b.png"), np.tri(200, 256, dtype=np.uint8) * 255
    ts.write_image("Mask.png", mask)
    out = texsight("compare", *pair, "-m", "lbp", "--option", "test_mask=Mask.png", "--json")[1]
    assert json.loads(out)[0]["score"] == ts.compare(*pair, "lbp", test_mask=mask).score
    flags = "-m", "ssim", "--option", "mask=Mask.png", "--map", "Mask.png", "--force"
    assert "one of the inputs" in texsight("compare", *pair, *flags)[2][0]


@pytest.mark.parametrize(
    ("text", "value"),
    [(".75", 0.75), ("3", 3), ("False", False), ("A.png", "A.png"), ('["A.png"]', ["A.png"])],
)
def test_an_options_value_is_read_as_typed(text, value):
    assert repr(value_of(text)) == repr(value)


def test_an_earlier_runs_maps_are_not_taken_for_tests(texsight, textures, copies):
    command = "compare", textures, copies, "--map", copies / "maps", "--force"
    first = texsight(*command)
    assert (first[0], texsight(*command)) == (0, first)


def test_a_folder_of_signatures_stands_for_a_folder_of_references(texsight, textures, copies):
    assert texsight("signature", textures, "-o", "kept")[0] == 0
    status, out, _ = texsight("compare", "kept", copies, "--json")
    records = json.loads(out)
    assert (status, len(records)) == (0, 3)
    for record in records:
        original = textures / f"{Path(record['test']).stem}.png"
        assert record["score"] == ts.compare(ts.signature(original), record["test"]).score


def test_a_report_of_many_lists_all_and_pictures_the_worst(textures, copies, monkeypatch):
    monkeypatch.setattr("texsight.jobs.compare.MAX_PICTURED", 1)
    records = ts.compare_files(textures, copies, report=copies / "r.html").records
    table, pictured = (copies / "r.html").read_text().split("<article")
    names = [Path(each["test"]).name for each in sorted(records, key=lambda each: each["score"])]
    assert [(name in table, name in pictured) for name in names] == [(1, 1), (1, 0), (1, 0)]
