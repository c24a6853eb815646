import json
from pathlib import Path

import numpy as np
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
    assert_array_equal(ts.read_image("out/a.labels.png"), ts.segment(image, 2).labels)
    assert ts.read_image("out/a.overlay.png").shape == (128, 256, 3)
    assert "pass --force" in texsight("segment", "a.png", "-o", "out")[2][0]
    assert texsight("segment", "a.png", "--regions", 2)[1].splitlines()[1].split()[3] == "yes"
