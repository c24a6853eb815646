import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import texsight as ts

RNG = np.random.default_rng(0)
GOOD, POOR = RNG.random((2, 14))
MOS = 1 + 4 * GOOD + RNG.normal(0, 0.2, 14)
KINDS = ["$x^{2$", "=_木材"] * 6 + ["rare"] * 2


def save(name, **columns):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


@pytest.fixture(autouse=True)
def table(texsight):
    save("t.csv", kind=KINDS, MOS=MOS, good=GOOD, poor=POOR)


@pytest.fixture
def pairs(texsight):
    """Each copy's PSNR. The last is smaller than the reference."""
    Path("study/images").mkdir(parents=True)
    reference = RNG.integers(0, 256, (40, 48), np.uint8)
    ts.write_image("study/images/ref.png", reference)
    copies = [ts.degrade(reference, "noise", sigma=sigma / 50) for sigma in range(1, 7)]
    for index, copy in enumerate([*copies, reference[:36]]):
        ts.write_image(f"study/images/{index}.png", copy)
    return [ts.compare(reference, copy, "psnr").score for copy in copies]


def test_every_other_column_of_numbers_is_evaluated_as_in_python(texsight):
    status, out, err = texsight("evaluate", "t.csv", "--json", "--seed", 5)
    assert (status, err) == (0, ["The opinions are in the column 'MOS', where higher is better"])
    records = json.loads(out)
    assert [record["metric"] for record in records] == ["good", "poor"]
    expected = ts.evaluate(POOR, MOS, seed=5)
    for name in ("plcc", "srocc", "rmse", "mae"):
        found = [records[1][f"{name}{end}"] for end in ("", "_low", "_high")]
        assert found == [getattr(expected, name), *getattr(expected, f"{name}_interval")]
    assert f"{expected.plcc:.3f}" in texsight("evaluate", "t.csv")[1].splitlines()[2]


def test_each_group_is_a_table_of_its_own(texsight):
    _, out, err = texsight("evaluate", "t.csv", "--score", "Good", "--by", "KIND", "--csv")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [row["group"] for row in rows] == ["", "$x^{2$", "'=_木材", "rare"]
    assert float(rows[2]["plcc"]) == ts.evaluate(GOOD[1:12:2], MOS[1:12:2]).plcc
    assert (rows[3]["count"], rows[3]["plcc"]) == ("2", "")
    assert "under 3 rows" in err[-1]


def test_gaps_and_stray_spellings_are_noted(texsight):
    save("t.csv", kind=["Blur", *["blur"] * 13], mos=["", *MOS[1:]], a=[*GOOD[:-1], "inf"], b=POOR)
    status, out, err = texsight("evaluate", "t.csv", "--by", "kind", "--json")
    assert (status, [record["count"] for record in json.loads(out)[:2]]) == (0, [12, 13])
    for words in ("row 2: left out", "row 15: left out", "'Blur', 'blur' are kept apart"):
        assert words in "".join(err)


def test_a_total_under_any_name_is_noticed(texsight):
    save("t.csv", item=[*KINDS, "Summe"], mos=[*MOS, MOS.sum()], a=[*GOOD, GOOD.sum()])
    assert "row 16: its opinion is the sum" in texsight("evaluate", "t.csv")[2][-1]


def test_pairs_are_scored_from_the_tables_folder_and_bad_ones_left_out(texsight, pairs):
    tests = [f"images\\{index}.png" for index in range(8)]
    save("study/t.csv", Reference=["images/ref.png"] * 8, distorted=tests, score=MOS[:8])
    status, out, err = texsight("evaluate", "study/t.csv", "-m", "psnr", "-m", "gabor", "--json")
    psnr, gabor = json.loads(out)
    assert (status, psnr["count"], gabor["count"]) == (1, 6, 7)
    assert (psnr["rmse"], psnr["higher_is_better"]) == (ts.evaluate(pairs, MOS[:6]).rmse, True)
    assert "6.png: no psnr score: the images are 48x40 and 48x36" in err[0]
    assert "7.png: there is no such file" in err[1]


def test_pairs_need_no_flags_and_are_never_written_over(texsight, pairs):
    tests = [f"images/{index}.png" for index in range(3)]
    save("study/t.csv", ref=["images/ref.png"] * 3, test=tests, score=MOS[:3], n_ratings=[9, 8, 9])
    status, out, err = texsight("evaluate", "study/t.csv", "--json")
    assert (status, [record["metric"] for record in json.loads(out)]) == (0, ["texture"])
    assert "column 'score'" in err[0]
    _, _, err = texsight("evaluate", "study/t.csv", "--plot", "study/images/1.png", "--force")
    assert "one of the inputs" in err[0]


@pytest.mark.parametrize(
    ("column", "higher", "way"),
    [
        ("MOS", None, "wrong"),
        ("dmos", None, "right"),
        ("score", None, None),
        ("mos", "worse", "right"),
    ],
)
def test_the_way_follows_the_opinions_name_or_the_option(pairs, column, higher, way):
    tests = [f"images/{index}.png" for index in range(6)]
    save("study/t.csv", ref=["images/ref.png"] * 6, test=tests, **{column: range(6)})
    found = ts.evaluate_table("study/t.csv", "psnr", higher_opinion=higher)
    assert (found.records[0]["way"], found.records[0]["takes_higher_as"]) == (way, "worse")
    assert any("--higher-opinion" in note for note in found.notes) == (way is None)


def test_a_long_table_has_a_metric_for_each_name_and_its_pairs_count_once(texsight, pairs):
    Path("study/images/6.png").unlink()
    Path("study/images/ref.png").rename("ref.png")
    out = texsight("compare", "ref.png", "study/images", "-m", "psnr,lbp", "--csv")[1]
    header, *rows = out.splitlines()
    Path("t.csv").write_text(
        "\n".join([f"{header},mos", *(f"{r},{-(n // 2)}" for n, r in enumerate(rows))])
    )
    for options in {}, {"by": "metric"}, {"metrics": ["psnr", "lbp"]}:
        psnr, lbp = ts.evaluate_table("t.csv", **options).records
        assert (psnr["count"], psnr["way"], psnr["rmse"]) == (
            6,
            "right",
            ts.evaluate(pairs, -np.arange(6)).rmse,
        )
        assert (lbp["metric"], lbp["count"], lbp["higher_is_better"]) == ("lbp", 6, False)


def test_the_way_is_unclear_where_the_two_correlations_differ_in_sign(texsight):
    save(
        "t.csv",
        metric=["m"] * 6,
        score=[2, 3, 4, 5, 6, -99],
        higher_is_better=[True] * 6,
        mos=range(6),
    )
    assert texsight("evaluate", "t.csv")[1].splitlines()[1].split()[:2] == ["m", "unclear"]


def test_metrics_take_the_options_of_compare(texsight, pairs):
    tests = [f"images/{index}.png" for index in range(3)]
    save("study/t.csv", ref=["images/ref.png"] * 3, test=tests, mos=MOS[:3])
    plain, other = (
        texsight("evaluate", "study/t.csv", "-m", "vdp", "--json", *flags)[1]
        for flags in ([], ["--display", "phone"])
    )
    assert json.loads(plain)[0]["pearson"] != json.loads(other)[0]["pearson"]
    assert "has an option 'x'" in texsight("evaluate", "study/t.csv", "--option", "x=1")[2][0]


def test_the_plot_shows_names_as_they_are(texsight):
    assert texsight("evaluate", "t.csv", "--by", "kind", "--plot", "p.svg")[0] == 0
    texts = {text.strip() for text in ElementTree.parse("p.svg").getroot().itertext()}
    assert {*KINDS, "good", "poor", ts.evaluate(GOOD, MOS).caption} <= texts
    assert (
        texsight("evaluate", "t.csv", "--score", "good", "--by", "kind", "--plot", "p.png")[0] == 0
    )
    assert ts.read_image("p.png").std() > 10


@pytest.mark.parametrize(
    ("names", "arguments", "message"),
    [
        ("mos_a mos_b x", "", "pass --opinion with one of 'mos_a', 'mos_b'"),
        ("score x y", "", "pass --opinion with one of 'score', 'x', 'y'"),
        ("mos", "", "neither scores nor pairs"),
        ("mos x", "-m psnr", "pass --reference"),
        ("mos x", "-m best", "unknown metric 'best'"),
        ("mos x", "--by y", "no column 'y'; choose from 'mos', 'x'"),
        ("mos x", "--plot p.jpg", "must end in one of .png"),
        ("mos x", "--report t.csv --force", "one of the inputs"),
    ],
)
def test_doubts_and_mistakes_are_one_line(texsight, names, arguments, message):
    save("t.csv", **dict.fromkeys(names.split(), GOOD))
    status, out, err = texsight("evaluate", "t.csv", *arguments.split())
    assert status == (1 if arguments.startswith(("--plot", "--report")) else 2)
    assert (out, len(err)) == ("", 1)
    assert message in err[0]


def test_metrics_may_be_listed_with_commas_and_the_report_names_no_private_folder(texsight, pairs):
    folder = Path("study/images").absolute()
    references = [folder / "ref.png"] * 4 + [folder / "gone.png"] * 2
    save("t.csv", ref=references, test=[folder / f"{i}.png" for i in range(6)], mos=MOS[:6])
    Path("elsewhere").mkdir()
    for table, name in (
        (Path("t.csv"), "study/images/gone.png"),
        (Path("elsewhere/t.csv"), "gone.png"),
    ):
        table.write_bytes(Path("t.csv").read_bytes())
        flags = "-m", "psnr,ssim", "--json", "--report", "r.html", "--force"
        _, out, err = texsight("evaluate", table, *flags)
        assert [record["metric"] for record in json.loads(out)] == ["psnr", "ssim"]
        assert sum("gone.png" in line for line in err) == 1
        assert f"cannot read {name}:" in Path("r.html").read_text()
