import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

import texsight as ts

NAMES = "brick", "grass", "gravel"
PHOTOGRAPHS = {name: ts.samples.photograph(name) for name in NAMES}


@pytest.fixture
def archive(tmp_path):
    """Two parts of each photograph."""
    for name, image in PHOTOGRAPHS.items():
        (tmp_path / "archive" / name).mkdir(parents=True)
        for part in range(2):
            ts.write_image(tmp_path / f"archive/{name}/{part}.png", image[150 * part :][:150, :150])
    return tmp_path / "archive"


def found(index, example, **options):
    index = ts.Index(index)
    return [e.file.relative_to(index.folder).as_posix() for e in index.search(example, **options)]


def test_another_part_finds_its_texture_and_a_sheet_shows_it(texsight, archive):
    (archive / "grass/1.png").rename(archive / "grass/=<b>.png")
    assert texsight("index", "archive", "--csv")[1].split()[1:] == [
        '"archive/texsight-index.sqlite",6,0,0,0'
    ]
    for name, image in PHOTOGRAPHS.items():
        ts.write_image("example.png", image[300:450, 100:250])
        records = json.loads(texsight("search", "example.png", "archive", "-n", 2, "--json")[1])
        assert [Path(each["file"]).parent.name for each in records] == [name] * 2
    assert texsight("search", archive / "brick/0.png", archive, "--report", "r.html")[0] == 0
    page = Path("r.html").read_text()
    assert (page.count("data:image/jpeg"), page.count("grass/=&lt;b&gt;.png")) == (7, 2)
    assert str(archive) not in page


def test_a_large_image_is_found_by_a_smaller_copy_and_by_a_crop(tmp_path):
    for name, image in PHOTOGRAPHS.items():
        ts.write_image(tmp_path / f"{name}.png", image)
    ts.index(tmp_path)
    for name, image in PHOTOGRAPHS.items():
        half = cv2.resize(image, (256, 256), interpolation=cv2.INTER_AREA)
        for example in half, image[128:384, 128:384], image.astype(np.uint16) * 257:
            first, second, _ = ts.Index(tmp_path).search(example)
            assert (first.file.stem, first.distance < 0.1 * second.distance) == (name, True)


def test_colour_counts_unless_it_is_turned_off(tmp_path):
    grey = PHOTOGRAPHS["gravel"][..., None] / 510 + 0.25
    red = np.array([0.2, -0.2 * 0.299 / 0.587, 0])  # It leaves luma as it is.
    ts.write_image(tmp_path / "same pattern.png", grey[:128, :128] - red)
    ts.write_image(tmp_path / "same colour.png", grey[128:256, :128] + red)
    ts.index(tmp_path)
    for colour, name in (True, "same colour.png"), (False, "same pattern.png"):
        assert found(tmp_path, grey[:128, :128] + red, color=colour)[0] == name


def test_narrowing_only_leaves_out(archive):
    index, example = ts.Index(ts.index(archive).path), archive / "gravel/0.png"
    every = index.search(example)
    for each in every:
        analysis = ts.analyze(each.file)
        assert (each.regularity, each.granularity) == (analysis.regularity, analysis.granularity)
        assert index.search(example, kind=each.kind) == [e for e in every if e.kind == each.kind]
        for name in "regularity", "granularity":
            low = getattr(each, name)
            wanted = [e for e in every if getattr(e, name) >= low]
            assert index.search(example, **{name: (low, 1)}) == wanted
    assert index.search(example, kind="same") == index.search(example, kind=every[0].kind)
    assert index.search(example, kind="regular", regularity=(0, 0.1)) == []


def test_new_changed_damaged_and_deleted_files_are_followed(archive, tmp_path):
    ts.index(archive)
    shutil.copy(archive / "brick/0.png", archive / "grass/0.png")
    (archive / "gravel/0.png").write_text("damaged")
    odd = os.fsdecode(b"caf\xe9 ?#%.png")
    (archive / "brick/1.png").rename(archive / odd)
    assert "brick/1.png" not in found(archive, archive / odd)
    done = ts.index(archive)
    assert (done.added, done.updated, done.removed, done.unchanged) == (1, 1, 1, 3)
    assert [each.path.name for each in done.failures] == ["0.png"]
    moved = archive.rename(tmp_path / "moved ?#%")
    assert found(moved, moved / "brick/0.png")[:3] == ["brick/0.png", "grass/0.png", odd]
    assert len(ts.Index(moved)) == ts.index(moved).unchanged == 5


def test_an_index_elsewhere_survives_an_empty_mount_and_a_move(archive, tmp_path):
    path = ts.index(archive, tmp_path / "i.sqlite").path
    with pytest.raises(ts.FileError, match="is the index of"):
        ts.index(archive / "brick", path)
    moved = archive.rename(tmp_path / "moved")
    with pytest.raises(ts.FileError, match="which is not there"):
        ts.Index(path)
    archive.mkdir()
    with pytest.raises(ts.FileError, match="no images"):
        ts.index(archive, path)
    assert ts.index(moved, path, force=True).unchanged == 6


def test_another_file_is_never_touched(texsight, archive, tmp_path):
    (tmp_path / "notes").write_text("x")
    with closing(sqlite3.connect(tmp_path / "other")) as connection:
        connection.execute("CREATE TABLE mine (x)")
    for name in "notes", "other", "archive/brick/0.png":
        before = (tmp_path / name).read_bytes()
        assert texsight("index", archive, "-o", name, "--force")[0] == 1
        assert texsight("search", archive / "brick/0.png", name)[0] == 1
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--kind", "wavy"], "choose from"),
        (["--regularity", "0.5"], "LOW:HIGH"),
        (["--granularity", "0.6:0.2"], "a low and a high end"),
        (["-n", 0], "at least 1"),
    ],
)
def test_refusals(texsight, archive, options, cause):
    ts.index(archive / "brick")
    assert cause in texsight("search", archive / "grass/0.png", archive / "brick", *options)[2][0]


def test_a_killed_run_goes_on_from_where_it_was(archive):
    program = """
import sys, time, texsight as ts
def progress(done, *_):
    print(done, flush=True)
    time.sleep({1: 1.1, 3: 60}.get(done, 0))
ts.index(sys.argv[1], workers=1, progress=progress)
"""
    with subprocess.Popen([sys.executable, "-c", program, archive], stdout=subprocess.PIPE) as run:
        assert [run.stdout.readline() for _ in range(3)][-1] == b"3\n"
        run.kill()
    kept = len(ts.Index(archive))
    done = ts.index(archive)
    assert kept >= 2
    assert (done.unchanged, done.added) == (kept, 6 - kept)


def test_the_frozen_index_of_version_1_is_searched_and_a_later_one_is_refused(archive):
    path = shutil.copy(Path(__file__).with_name("index-1.sqlite"), archive)
    for file in archive.glob("*/*.png"):
        (first,) = ts.Index(path).search(file, count=1)
        assert (first.file, first.distance) == (file, pytest.approx(0, abs=0.3))
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(ts.FileError, match="later texsight"):
        ts.Index(path)
