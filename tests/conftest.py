"""Fixtures that every test may use."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from loopback import dask_cluster

from texsight import write_image
from texsight.cli.app import main
from texsight.samples import material


@pytest.fixture(scope="session")
def data_dir():
    """The folder of evaluation data that TEXSIGHT_DATA names; the test is skipped without it."""
    folder = os.environ.get("TEXSIGHT_DATA")
    if not folder:
        pytest.skip("needs the evaluation data: set TEXSIGHT_DATA to its folder")
    if not Path(folder).is_dir():
        pytest.fail(f"TEXSIGHT_DATA is {folder}, which is not a folder")
    return Path(folder).resolve()


@pytest.fixture
def textures(tmp_path):
    """A folder with a regular, a hybrid and an irregular texture, named in the reverse order."""
    folder = tmp_path / "private" / "textures"
    folder.mkdir(parents=True)
    for name, recipe, jitter in (("a", "clouds", 0), ("b", "dots", 0.4), ("c", "dots", 0)):
        made = material(recipe, size=(200, 256), lattice=((0, 24), (30, 0)), jitter=jitter)
        write_image(folder / f"{name}.png", made.image)
    return folder


@pytest.fixture(scope="session")
def cluster():
    """A Dask scheduler with two workers, which no test may kill."""
    with dask_cluster(2) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def texsight(monkeypatch, capsysbinary, tmp_path):
    """Run the command in a scratch folder: (status, standard output, standard error's lines)."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["texsight", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = (text.decode(errors="surrogateescape") for text in capsysbinary.readouterr())
        return stop.value.code or 0, out, err.splitlines()

    return run


@pytest.fixture
def small_cubes(monkeypatch):
    """A BTF's compression is judged on renders that take a twentieth of the time."""
    monkeypatch.setattr("texsight.btf.probes.CUBE_PX", 96)
