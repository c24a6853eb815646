"""All observers here are simulated."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import texsight as ts
from texsight.studies.database import Study


def simulate(folder, choose):
    study = Study(Path(folder))
    for observer in study.observers():
        for position, each in enumerate(observer.sequence):
            study.record(observer, position, choose(observer.id, study.stimuli[each]), 900)


def results(texsight, *arguments):
    status, out, errors = texsight("study", "results", *arguments, "--json")
    assert status == 0, errors
    return json.loads(out)


def simulated_ratings():
    """(stimuli, observers), of whom the first answers at random and the second a point too high."""
    random = np.random.default_rng(3)
    truth = random.uniform(1.5, 4, 120)
    scores = np.rint(truth[:, None] + (np.arange(15) == 1) + random.normal(0, 0.6, (120, 15)))
    scores[:, 0] = random.integers(1, 6, 120)
    return truth, scores.clip(1, 5)


def test_a_random_observer_is_rejected_and_a_biased_one_is_measured(texsight, tmp_path):
    truth, scores = simulated_ratings()
    names = [f"simulated {n}" for n in range(15)]
    forms = {
        "long": [
            ("Subject", "Stimulus", "Score"),
            *((names[o], f"s{s}", v) for (s, o), v in np.ndenumerate(scores)),
        ],
        "wide": [("video", *names, "MOS"), *((f"s{s}", *row, 3) for s, row in enumerate(scores))],
        "turned": [
            ("observer", *(f"s{s}" for s in range(120))),
            *((n, *row) for n, row in zip(names, scores.T, strict=True)),
        ],
    }
    for name, rows in forms.items():
        with (tmp_path / name).open("w") as file:
            csv.writer(file).writerows(rows)
    long, wide, turned = (results(texsight, name) for name in forms)
    for other in wide, turned:
        for table in "stimuli", "observers":
            assert other[table] == [pytest.approx(each) for each in long[table]]
    careless, biased, *others = long["observers"]
    assert (careless["verdict"], biased["verdict"]) == ("rejected", "kept")
    assert "over 5%" in careless["reason"]
    assert biased["bias"] == pytest.approx(1, abs=0.15)
    assert "biased by +" in biased["reason"]
    assert {each["verdict"] for each in others} == {"kept"}
    assert [each["mos"] for each in long["stimuli"]] == pytest.approx(scores[:, 1:].mean(axis=1))
    stimuli = results(texsight, "long", "--exclude", names[1])["stimuli"]
    assert (
        np.mean([e["mos_low"] < t < e["mos_high"] for e, t in zip(stimuli, truth, strict=True)])
        > 0.86
    )
    assert results(texsight, "long", "--no-screening")["observers"][0]["verdict"] == "doubtful"


def test_fidelity_to_dmos_metrics_and_a_database_that_evaluate_reads(texsight, textures, tmp_path):
    (textures / "b.png").rename(textures / "=<b>.png")
    arguments = "-d", "blur:1", "-d", "blur:4", "--size", 64, "--observers", 2, "-o", "s"
    assert texsight("study", "new", "fidelity", textures, *arguments)[0] == 0
    assert "no answers yet" in texsight("study", "results", "s")[2][0]
    marks = {"reference": 4, "blur:1": 3, "blur:4": 1}
    simulate("s", lambda number, stimulus: [marks.get(stimulus.condition, 1) + number - 1])
    found = results(texsight, "s", "-m", "ssim,psnr", "--export", "db", "--report", "r.html")
    by_condition = {each["condition"]: each for each in found["conditions"]}
    assert [by_condition["blur:4"][name] for name in ("mos", "dmos", "dmos_low")] == [1.5, 3, 3]
    (evaluated,) = json.loads(texsight("evaluate", "db/ratings.csv", "-m", "ssim", "--json")[1])
    (own,) = (each for each in found["metrics"] if each["metric"] == "ssim")
    assert (own["count"], own["srocc"]) == (6, evaluated["srocc"])
    assert own["way"] == "right"
    assert (
        results(texsight, "db/answers.csv", "-m", "ssim,psnr")["conditions"] == found["conditions"]
    )
    written = "".join(
        each.read_text() for each in [tmp_path / "r.html", *tmp_path.glob("db/*.csv")]
    )
    assert "=&lt;b&gt; blur:1" in written
    assert '"=<b>' not in written
    assert not any(each.token in written for each in Study(Path("s")).observers())
    assert "--force" in texsight("study", "results", "s", "--export", "db")[2][0]


def test_regularity_has_the_mean_of_its_five_properties(texsight, textures):
    texsight("study", "new", "regularity", textures, "--observers", 1, "-o", "s")
    assert (
        json.loads(texsight("study", "links", "s", "--add", 1, "--json")[1])[0]["observer"] == "P02"
    )
    simulate("s", lambda _, each: [1, 1, 2, 2, 3, 1 + max("abc".find(each.name), 0)])
    found = results(texsight, "s", "--export", "db")
    own = {each["question"]: each["mos"] for each in found["stimuli"] if each["stimulus"] == "c"}
    assert (own["overall"], own["properties"], own["size"]) == (3, 1.8, 3)
    evaluated = json.loads(texsight("evaluate", "db/ratings.csv", "--json")[1])
    assert (evaluated[0]["metric"], evaluated[0]["srocc"]) == ("regularity structure", 1)


def test_cubes_planted_accuracy_and_gaze(texsight, tmp_path):
    planted, random = {"A": 0.25, "B": 0.6, "C": 0.9}, np.random.default_rng(0)
    (tmp_path / "cubes/stimuli").mkdir(parents=True)
    key, gaze = (
        ["stimulus,file,material,filter,odd,SSIM,texture"],
        ["observer,image,x,y,duration_ms"],
    )
    for n in range(1, 25):
        name, odd = "ABC"[n % 3], ("top-left", "bottom-right")[n % 2]
        ts.write_image(tmp_path / f"cubes/stimuli/{n:03}.png", random.random((64, 64)))
        cells = n, f"stimuli/{n:03}.png", "wood" if n < 13 else "wool", name, odd
        key.append(",".join(map(str, (*cells, planted[name], planted[name]))))
        gaze += [f"simulated,{n:03}.png,9,9,200"] * round(20 - 20 * planted[name])
    for name, lines in {"cubes/key.csv": key, "gaze.csv": gaze}.items():
        (tmp_path / name).write_text("\n".join(lines))
    assert texsight("study", "new", "oddity", "cubes", "--observers", 21, "-o", "s")[0] == 0

    def choose(number, stimulus):
        is_right = random.random() < planted.get(stimulus.condition, 1)
        return [2 if number == 21 else stimulus.odd if is_right else 3]

    simulate("s", choose)
    lazy = results(texsight, "s", "-m", "none")["observers"][-1]
    assert (lazy["verdict"], lazy["favourite"], lazy["favourite_share"]) == (
        "doubtful",
        "top-right",
        1,
    )
    found = results(
        texsight,
        "s",
        "-m",
        "psnr,SSIM",
        "--exclude",
        "P21",
        "--gaze",
        "gaze.csv",
        "--report",
        "r.html",
    )
    for each in found["conditions"]:
        assert each["accuracy_low"] < planted[each["condition"]] < each["accuracy_high"]
        assert (each["p"] < 0.01) == (each["condition"] != "A")
    assert [(each["fixations"], each["total_ms"]) for each in found["conditions"]] == [
        (15, 3000),
        (8, 1600),
        (2, 400),
    ]
    assert found["gaze"][0]["pearson"] < -0.95
    assert (found["metrics"][0]["metric"], found["metrics"][0]["count"]) == ("SSIM", 6)
    assert found["metrics"][0]["pearson"] > 0.95
    assert [each["metric"] for each in found["metrics"]] == ["SSIM", "psnr"]
    assert (found["metrics"][0]["way"], found["metrics"][0]["higher_is_better"]) == ("right", False)


def test_an_oddity_studys_export_gives_evaluate_the_same_figures(texsight, textures):
    flags = "-d", "blur:1", "-d", "blur:4", "--size", 48, "--repeats", 2, "--observers", 2
    (said,) = texsight("study", "new", "oddity", textures, *flags, "-o", "s")[2]
    assert "12 trials, after 3 for practice, with pictures of 48x48 px" in said
    simulate(
        "s",
        lambda n, each: [
            each.odd if each.condition == "blur:4" or each.id % 3 == n else each.odd % 4 + 1
        ],
    )
    link = json.loads(texsight("study", "links", "s", "--json")[1])[0]
    assert (link["answered"], link["trials"]) == (12, 12)
    (own,) = ts.study_results("s", "ssim", export="db").tables["metrics"]
    assert (own["count"], own["way"]) == (6, "right")
    assert ts.evaluate_table("db/ratings.csv", "ssim").records == [own | {"group": None}]


def test_intervals_end_with_the_scale_and_a_missing_table_is_an_error(texsight, tmp_path):
    (tmp_path / "t.csv").write_text("observer,stimulus,score\nk,a,1\nm,a,5")
    (found,) = results(texsight, "t.csv")["stimuli"]
    assert (found["mos_low"], found["mos_high"]) == (1, 5)
    for table, cause in ("gaze", "pass --gaze"), ("cells", "no table 'cells'"):
        status, _, errors = texsight("study", "results", "t.csv", "--table", table)
        assert status
        assert cause in errors[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("subject,texture,method,score 1,a,x,1 1,a,y,4 2,a,x,2 2,a,y,5", {"a x": 1.5, "a y": 4.5}),
        ("subject,name,image,score 1,k,a,1 1,k,b,4 2,m,a,2 2,m,B,5", {"a": 1.5, "b": 4.5}),
        ("subject,image,score 1,a,1 1,a,1 1,a,1 2,a,5", {"a": 3}),
        ("observer,age,a,b 1,31,1,4 2,45,2,5 Mean,38,1.5,4.5 SD,9,0.7,0.7", {"a": 1.5, "b": 4.5}),
        ("name,s1,s2,width a,1,2,512 b,4,5,512", {"a": 1.5, "b": 4.5}),
    ],
)
def test_tables_as_laboratories_keep_them(texsight, tmp_path, text, expected):
    (tmp_path / "t.csv").write_text(text.replace(" ", "\n"))
    assert {e["stimulus"]: e["mos"] for e in results(texsight, "t.csv")["stimuli"]} == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("subject,stimulus,mark 1,a,3 2,a,4", "'subject', 'stimulus', 'mark'"),
        ("who,stimulus,score 1,a,3 2,a,4", "no column 'observer'"),
        ("s1,s2,s3 1,2,3 4,5,5", "one called stimulus or observer"),
        ("name,bark,sand k,1,4 m,2,5", "one called stimulus or observer"),
        ("stimulus,k,m,n2,bytes a,1,2,2,9000 b,4,5,4,7000", "'bytes' is on another scale"),
    ],
)
def test_a_table_that_is_unclear_is_refused_with_the_cause(texsight, tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text.replace(" ", "\n"))
    assert cause in texsight("study", "results", "t.csv")[2][0]


def test_spellings_of_a_name_are_joined_or_noted(tmp_path):
    rows = "observer,stimulus,source,score", "k,a b,x,1", "m,a\N{NO-BREAK SPACE}b,x.,2"
    (tmp_path / "t.csv").write_text("\n".join(rows), encoding="utf-8")
    found = ts.study_results(tmp_path / "t.csv")
    assert [each["mos"] for each in found.tables["stimuli"]] == [1.5]
    assert "'x', 'x.' are kept apart" in found.notes[0]


def test_gaze_goes_to_its_own_stimulus_and_not_from_those_left_out(texsight, tmp_path):
    tables = {
        "t.csv": "observer,stimulus,score k,01,1 k,001,4 m,01,2 m,001,5",
        "gaze.csv": "observer,image,x,y,duration_ms k,01,9,9,200 k,001,9,9,500 m,01,9,9,900",
    }
    for name, text in tables.items():
        (tmp_path / name).write_text(text.replace(" ", "\n"))
    found = results(texsight, "t.csv", "--gaze", "gaze.csv", "--exclude", "m")["stimuli"]
    assert {each["stimulus"]: each["total_ms"] for each in found} == {"01": 200, "001": 500}


def test_the_scrambled_observers_of_a_real_study_are_caught(texsight, data_dir):
    path = data_dir / "ratings/raw/NFLX_dataset_public_raw_last4outliers.csv"
    verdicts = [each["verdict"] for each in results(texsight, path)["observers"]]
    assert set(verdicts[:-4]) == {"kept"}
    assert set(verdicts[-4:]) <= {"rejected", "doubtful"}
