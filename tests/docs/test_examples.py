"""Each page's examples, in their order, in a folder that has small files of the names they use."""

import re
import shlex
import shutil
from pathlib import Path
from unittest.mock import create_autospec

import numpy as np
import pytest
import typer.main
from btfs import pebbles

import texsight as ts
from texsight.cli.app import app
from texsight.studies.database import Study

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SMALLER = {
    "2048x2048": "96x96",
    "--screen 1920x1080 --screen-cm 53x30": "--screen 72x72 --screen-cm 2x2",
    "--size 256": "--size 32 --option iterations=1",
    "graphcut,portilla": "graphcut",
    '"brick.png", 512,': '"brick.png", 96,',
    "compress wall.zip": "compress wool.zip",
    "btf compress ": "btf compress --target 0.5 ",
    "btf.compress(wall)": "btf.compress(wall, target=0.5)",
    '(512, 512), method="portilla"': '(32, 32), method="portilla", iterations=1',
    '(512, 768), method="portilla"': '(32, 48), method="portilla", iterations=1',
}
# These wait for others or take long. Their words are checked here, and their own tests run them.
ONLY_READ = "study serve", "--scheduler", "btf generate", "btf experiment", "texsight demo"

IMAGES = """brick.png wall.png photo.png original.png synthesis.png received.png other.avif copy.jpg
bark.png bark.jpg wool.png wool.jpg rust.png cube.png color.png slab.png sample.jpg"""
FOLDERS = "textures materials photos mosaics archive cloth slabs sound stimuli pics mine web"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    made = [
        ts.samples.material("dots", size=(72, 72), lattice=((0, side), (side, 0)), seed=side)
        for side in (12, 14, 16)
    ]
    pictures = dict.fromkeys(IMAGES.split(), made[0].image)
    pictures |= dict.fromkeys(
        ["brick_h.png", "brick_r.png", "height.png", "orm.png"], made[0].height
    )
    pictures |= dict.fromkeys(["usable.png", "top-face.png", "sign.png"], np.ones((72, 72), bool))
    pictures |= {"brick_n.png": np.full((72, 72, 3), (0.5, 0.5, 1)), "height.exr": made[0].height}
    for name in FOLDERS.split():
        (folder / name).mkdir()
        pictures |= {f"{name}/{n}.png": each.image for n, each in enumerate(made)}
    for name, picture in pictures.items():
        ts.write_image(folder / name, picture)
    for name, directions in ("wool.zip", 5), ("wall.zip", 27):
        ts.btf.write(folder / name, pebbles(32, directions, directions))

    gaze = ["time_ms,x,y,image"]
    gaze += [f"{10 * n},{9 + n // 20 % 2 * 40},20,stimuli/{n // 60}.png" for n in range(120)]
    ratings = [f"textures/0.png,textures/{n % 3}.png,{n % 5},{'ab'[n % 2]}" for n in range(8)]
    names = [f"s{n // 2}{'_original' * (n % 2)}" for n in range(6)]
    tables = {
        "scores.csv": ["psnr,mos", *(f"{n},{n % 7}" for n in range(9))],
        "pairs.csv": ["reference,test,mos,distortion", *ratings],
        "elsewhere.csv": ["observer,stimulus,score"]
        + [f"o{n % 5},{names[n // 5]},{1 + n % 4}" for n in range(30)],
        "p01.tsv": [line.replace(",", "\t") for line in gaze],
        "p01.asc": [
            "START\t0\tRIGHT\tSAMPLES",
            *(f"{n}\t9.0\t9.0\t5.0" for n in range(99)),
            "END\t99\tSAMPLES\tRES\t36.0\t36.0",
        ],
        "recordings/P01.csv": gaze,
    }
    for name, lines in tables.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("\n".join(lines))
    return folder


def answer(folder):
    """Simulated observers take the place of `study serve`."""
    study, random = Study(Path(folder)), np.random.default_rng(0)
    for observer in study.observers()[:3]:
        for position in range(len(observer.sequence)):
            choices = random.integers(1, 4, len(study.design.questions)).tolist()
            study.record(observer, position, choices, 900)


def run(line, texsight):
    words = shlex.split(line.partition(" > ")[0], comments=True)
    if words[:1] != ["texsight"]:
        assert words[:1] in ([], ["pip"], ["dask"])
        return
    command, rest = typer.main.get_command(app), words[1:]
    while hasattr(command, "commands"):
        command = command.commands[rest.pop(0)]
    given = command.make_context("texsight", rest).params
    if not any(each in " ".join(words) for each in ONLY_READ):
        status, _, said = texsight(*words[1:], *["--workers", 1] * ("workers" in given))
        assert status in (0, 3), (line, said)
    elif words[1:3] == ["study", "serve"]:
        answer(given["folder"])


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, files, texsight, small_cubes, monkeypatch):
    monkeypatch.setattr(ts, "btf_experiment", create_autospec(ts.btf_experiment))
    shutil.copytree(files, ".", dirs_exist_ok=True)
    names, blocks = {"ts": ts}, BLOCK.findall(page.read_text("utf-8"))
    for output in re.finditer(r" -o ([\w.]+)", whole := str(blocks)):
        # This page makes it.
        if whole.index(output[1]) == output.start(1) and output[1] != "wall.zip":
            shutil.rmtree(output[1], ignore_errors=True)
            Path(output[1]).unlink(missing_ok=True)
    for language, text in blocks:
        for large, small in SMALLER.items():
            text = text.replace(large, small)
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            for line in text.replace("\\\n", " ").splitlines():
                run(line, texsight)
