import numpy as np
import pytest

import texsight as ts


@pytest.fixture(scope="session")
def pebbles():
    made = ts.samples.material("pebbles", size=(80, 96)).image
    grain = ts.samples.photograph("gravel")[:80, :96, None] / 4
    image = (0.75 * made + grain).astype(np.uint8)
    image.flags.writeable = False
    return image


@pytest.fixture
def library(tmp_path, pebbles, monkeypatch):
    """The folder `art`, in the working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "art" / "stone").mkdir(parents=True)
    ts.write_image("art/grass.png", ts.samples.photograph("grass")[:64, :96])
    ts.write_image("art/stone/pebbles.tga", pebbles)
    ts.write_image("art/stone/wall.tif", ts.samples.photograph("brick")[:96, :96])
    return "art"
