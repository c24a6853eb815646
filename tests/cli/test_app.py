import subprocess
import sys

import pytest

import texsight as ts
from texsight.cli.app import app


@pytest.mark.parametrize(
    "verb", [[], *([verb.callback.__name__] for verb in app.registered_commands)]
)
def test_help_loads_no_numerical_library(verb):
    command = [sys.executable, "-X", "importtime", "-m", "texsight", *verb, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Usage: texsight")
    assert "numpy" not in done.stderr


def test_the_version(texsight):
    assert texsight("--version") == (0, f"texsight {ts.__version__}\n", [])


@pytest.mark.parametrize(
    "line", ["analyse", "analyze", "analyze x --json --csv", "analyze x --workers 0", "--what"]
)
def test_a_mistyped_command_gets_one_line(texsight, line):
    status, out, [error] = texsight(*line.split())
    assert (status, out) == (2, "")
    assert error.startswith("error: ")


def test_the_demo_writes_samples_tiles_and_reports(texsight, tmp_path):
    status, out, _ = texsight("demo")
    assert (status, len(out.splitlines())) == (0, 23)
    assert len(list((tmp_path / "texsight-demo" / "textures").iterdir())) == 12
    assert ts.read_image("texsight-demo/tiles/brick.png").shape == (768, 1024)


def test_the_demo_can_be_repeated_but_keeps_a_users_changes(texsight, tmp_path, monkeypatch):
    gravel = ts.samples.photograph("gravel")[:64, :64]
    samples = dict.fromkeys(("brick", "cobbles", "gravel", "pebbles"), gravel)
    monkeypatch.setattr("texsight.jobs.demo.gallery", lambda: samples)
    monkeypatch.setattr("texsight.jobs.demo._copies", lambda image: {"turned": image.T})
    monkeypatch.setattr("texsight.jobs.demo._TILE_SIZE", (64, 64))
    assert texsight("demo")[0] == texsight("demo")[0] == 0
    report = tmp_path / "texsight-demo" / "report.html"
    report.write_text("mine")
    assert texsight("demo")[0] == 1
    assert report.read_text() == "mine"
    assert texsight("demo", "--force")[0] == 0
    assert b"gravel.png" in report.read_bytes()
