import json
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.testing import assert_array_equal

import texsight as ts


def test_labels_an_overlay_and_each_regions_analysis_are_written(texsight):
    image = np.hstack(
        [ts.samples.photograph("grass")[:128, :160], np.full((128, 96), 200, np.uint8)]
    )
    ts.write_image("a.png", image)
    status, out, _ = texsight("segment", "a.png", "-o", "out", "--regions", 2, "--json")
    records = json.loads(out)
    assert (status, [record.pop("file") for record in records]) == (0, ["a.png"] * 2)
    assert [record["is_texture"] for record in records] == [True, False]
    assert json.loads(Path("out/a.regions.json").read_text()) == records
    found, seen = ts.segment(image, 2), ts.read_image("out/a.labels.png")
    assert found.settings == {"regions": 2}
    with PIL.Image.open("out/a.labels.png") as indices:
        assert_array_equal(np.asarray(indices), found.labels)
    assert_array_equal(seen[..., 0], found.labels)
    assert seen[..., 1].std() > 50
    assert ts.read_image("out/a.overlay.png").shape == (128, 256, 3)
    assert "pass --force" in texsight("segment", "a.png", "-o", "out")[2][0]
    header, row, _ = texsight("segment", "a.png", "--regions", 2, "-o", "x.png")[1].splitlines()
    assert (set(header.split()) <= {"file", *records[0]}, row.split()[3]) == (True, "yes")
    assert_array_equal(ts.read_image("x.png"), found.picture())
    assert Path("x.labels.png").is_file()
