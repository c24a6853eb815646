import shutil

import pytest

import texsight as ts


def test_records_are_what_analyze_gives(textures):
    survey = ts.analyze_files(textures)
    assert [record["kind"] for record in survey.records] == ["irregular", "hybrid", "regular"]
    record, alone = survey.records[2], ts.analyze(textures / "c.png")
    assert (record["width"], record["height"]) == (256, 200)
    assert (record["regularity"], record["lattice"]) == (alone.regularity, alone.lattice.tolist())


def test_processes_and_threads_agree(textures):
    few = ts.analyze_files(textures, workers=1).records
    for number in range(64):
        shutil.copy(textures / "a.png", textures / f"more-{number}.png")
    many = ts.analyze_files(textures, workers=2, report=textures / "r.html").records
    assert len(many) == 67
    for one, other in zip(few, many, strict=False):
        assert one["regularity"] == pytest.approx(other["regularity"], abs=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"report": "old.html"}, "it exists"),
        ({"report": "nowhere/r.html"}, "there is no folder"),
        ({"report": "a.png", "force": True}, "one of the inputs"),
        ({"report": "r.png"}, "must end in .html"),
        ({"granularity_method": "fine"}, "choose from scale, wavelet"),
    ],
)
def test_options_are_checked_before_any_work(textures, monkeypatch, options, cause):
    monkeypatch.chdir(textures)
    (textures / "old.html").write_text("mine")
    before, steps = {file: file.read_bytes() for file in textures.iterdir()}, []
    with pytest.raises(ts.TexsightError, match=cause):
        ts.analyze_files(".", progress=lambda *step: steps.append(step), **options)
    assert steps == []
    assert {file: file.read_bytes() for file in textures.iterdir()} == before


def test_a_report_of_nothing_does_not_replace_an_old_one(tmp_path):
    (tmp_path / "r.html").write_text("mine")
    survey = ts.analyze_files(tmp_path / "gone.png", report=tmp_path / "r.html", force=True)
    assert len(survey.failures) == 1
    assert (tmp_path / "r.html").read_text() == "mine"


def test_a_report_of_many_shows_all_and_explains_a_sample(textures, tmp_path, monkeypatch):
    monkeypatch.setattr("texsight.jobs.analyze.MAX_EXPLAINED", 2)
    ts.analyze_files(textures, report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert (page.count('class="name"'), page.count("<article"), page.count('"#texture-')) == (
        3,
        2,
        2,
    )
