import csv
import json

import numpy as np
import pytest
from cloths import cloth, holed

import texsight as ts

GRAVEL = ts.samples.photograph("gravel")


def test_the_status_tells_a_flaw_from_a_failure(texsight, tmp_path):
    for folder in "line", "good", "empty":
        (tmp_path / folder).mkdir()
    images = {"line/a": cloth(), "line/b": holed(cloth(), 60, 200), "good/c": GRAVEL}
    for name, image in images.items():
        ts.write_image(f"{name}.png", image)
    assert texsight("inspect", "line/a.png")[0] == 0
    status, out, _ = texsight("inspect", "line", "-o", "line", "--json")
    assert (status, [each["defective"] for each in json.loads(out)]) == (3, [False, True])
    found = ts.find_defects("line/b.png")
    assert json.loads(out)[1]["boxes"] == [found.boxes[0]._asdict()]
    np.testing.assert_array_equal(ts.read_image("line/b.flaws.mask.png") > 0, found.mask)
    heat = ts.read_image("line/b.flaws.heat.png") / 65535 * 4
    np.testing.assert_allclose(heat, found.map.clip(0, 4), atol=1e-4)
    assert len(texsight("inspect", "line", "--csv")[1].splitlines()) == 3
    assert "--force" in texsight("inspect", "line", "-o", "line")[2][0]
    status, _, errors = texsight("inspect", "good", "line/b.png")
    assert (status, "sound samples" in errors[0]) == (1, True)
    assert texsight("inspect", "good", "--good", "good")[0] == 0
    assert "no images" in texsight("inspect", "good", "--good", "empty")[2][0]


def test_each_frame_has_a_record_and_the_report_puts_the_worst_first(texsight, tmp_path):
    sound = cloth((128, 128))
    for name, image in {"a": sound, "b": 0 * sound, "d": holed(sound, 60, 70)}.items():
        ts.write_image(f"{name}.png", image)
    (tmp_path / "c.png").write_text("cut short")
    status, out, errors = texsight("inspect", ".", "--json", "--report", "r.html")
    records = json.loads(out)
    assert (status, [each["defective"] for each in records]) == (1, [False, None, None, True])
    assert [f"error: {e['error']}" for e in records if e["error"]] == errors[:2]
    assert len({tuple(each) for each in records}) == 1
    rows = list(csv.DictReader(texsight("inspect", ".", "--csv")[1].splitlines()))
    assert [(e["boxes"], bool(e["error"])) for e in rows] == [
        ("0", False),
        ("", True),
        ("", True),
        ("1", False),
    ]
    table = texsight("inspect", ".")[1].splitlines()
    assert ("boxes" in table[0], "error" in table[2]) == (True, True)
    assert "left {left}, top {top}".format(**rows[3]) in table[4]
    page = (tmp_path / "r.html").read_text()
    assert page.index("b.png") < page.index("d.png") < page.index("a.png")
    assert (page.count("<img"), str(tmp_path) in page) == (3, False)
    assert "--force" in texsight("inspect", ".", "--report", "r.html")[2][0]


def test_several_goods_are_learned_together_and_saved(texsight, tmp_path, caplog):
    (tmp_path / "good").mkdir()
    for number in range(4):
        ts.write_image(f"good/{number}.png", GRAVEL[128 * number :, :128][:128])
    ts.write_image("black.png", 0 * GRAVEL[:128, :128])
    goods = "--good", "good", "--good", "black.png"
    learned = texsight("inspect", "black.png", *goods, "--save-standard", "s.json", "--json")
    assert (learned[0], "black.png is unlike" in caplog.text) == (3, True)
    saved = texsight("inspect", "black.png", "--good", "s.json", "--json", "-o", "one.png")
    assert json.loads(saved[1])[0]["score"] == pytest.approx(json.loads(learned[1])[0]["score"])
    assert (tmp_path / "one.mask.png").exists()
    assert "alone" in texsight("inspect", "good", "--good", "s.json", *goods)[2][0]
    assert "sound samples" in texsight("inspect", "good", "--save-standard", "t.json")[2][0]
