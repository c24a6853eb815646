import csv
import json
from pathlib import Path

import numpy as np

import texsight as ts


def test_the_table_shows_each_choice_and_the_total(texsight, textures):
    (textures / "a.png").rename(textures / "a_n.png")
    sixteen = ts.read_image(textures / "b.png").astype(np.uint16) * 250
    (textures / "b.png").write_bytes(ts.compress(sixteen, "png").data)
    status, out, errors = texsight(
        "compress", textures, "-o", "web", "-f", "jpeg,png", "--workers", 1
    )
    normal, deep, colour = (line.split() for line in out.splitlines()[1:])
    assert (status, normal[1], colour[:3]) == (0, "normal", ["web/c.jpg", "colour", "quality"])
    assert "°" in normal[-2]
    assert deep[:4] == ["web/b.png", "colour", "source", "kept"]
    assert errors[-1].endswith("saved; 1 kept as they were")
    assert texsight("compress", textures, "-o", "web", "-f", "png,jpg")[2][-1].endswith(
        "3 done already"
    )


def test_programs_get_every_field_and_a_failure_sets_the_status(texsight, textures):
    (textures / "a.png").rename("=a.png")
    options = "-o", "web", "-f", "jpeg", "--target", 0.9, "--workers", 1
    status, out, errors = texsight(
        "compress", "=a.png", "gone.png", *options, "--csv", "--role", "data"
    )
    (row,) = csv.DictReader(out.splitlines())
    assert (status, row["file"], row["role"], row["target"]) == (1, "./=a.png", "data", "0.9")
    assert float(row["rms_levels"]) > 0
    assert "gone.png" in errors[0]
    roles = "--role", "data", "--role", "color=c.*"
    records = json.loads(texsight("compress", textures, *options, "--json", *roles)[1])
    assert [record["role"] for record in records] == ["data", "colour"]


def test_bad_options_make_no_folder(texsight, textures):
    for option in ("--target=fine", "--budget=lots", "--format=gif", "--report=r.txt", "--bits=4"):
        status, out, errors = texsight("compress", textures, "-o", "web", option)
        assert status == (1 if "report" in option else 2)
        assert (out, len(errors), Path("web").exists()) == ("", 1, False)


def test_every_verb_over_files_runs_on_a_cluster(texsight, textures, cluster):
    verbs = ["analyze", textures], ["compare", textures, textures, "-m", "psnr"]
    verbs += (["degrade", textures, "-d", "blur", "-o", "soft", "--force"],)
    verbs += (["compress", textures, "-f", "jpeg", "-o", "web", "--force"],)
    for verb in verbs:
        here = texsight(*verb, "--json", "--workers", 1)
        assert texsight(*verb, "--json", "--scheduler", cluster.address) == here
        assert len(json.loads(here[1])) == 3
        status, _, errors = texsight(*verb, "--scheduler", "nowhere://")
        assert (status, "cannot reach" in errors[-1]) == (1, True)
