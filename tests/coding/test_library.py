"""Whole folders."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import texsight as ts
from texsight.batch.inputs import caseless
from texsight.batch.naming import stems_of
from texsight.coding import destinations
from texsight.coding import library as module
from texsight.coding.manifest import NAME


def run(paths="art", output="web", format="jpeg", **options):
    return ts.compress_files(paths, output, format, **{"workers": 1} | options)


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def redone(survey):
    assert not survey.failures
    return [Path(record["file"]).name for record in survey.records if not record["skipped"]]


def test_the_tree_is_mirrored_and_no_source_is_touched(library):
    Path("art/broken.png").write_bytes(b"no")
    before, survey = tree("art"), run()
    assert set(tree("web")) == {NAME, "grass.jpg", "stone/pebbles.jpg", "stone/wall.jpg"}
    assert [failure.path.name for failure in survey.failures] == ["broken.png"]
    assert tree("art") == before
    assert tree("web")["grass.jpg"] == ts.compress("art/grass.png", "jpeg").data
    assert os.getcwd().encode() not in tree("web")[NAME]  # noqa: PTH109


def test_several_folders_go_under_their_own_names(library):
    shutil.copytree("art/stone", "old/stone")
    run(["art/stone", "old/stone", "art/stone/wall.tif"])
    assert {name.rpartition("/")[0] for name in tree("web")} == {"", "art/stone", "old/stone"}
    assert len(tree("web")) == 5


def test_namesakes_never_collide_and_old_names_stay(library, pebbles):
    run()
    for name in ("grass.tga", "a.png", "A.tga", "a.png.bmp"):
        ts.write_image(f"art/{name}", pebbles)
    outputs = {Path(each["file"]).name: Path(each["output"]).name for each in run().records}
    assert (outputs["grass.png"], outputs["grass.tga"]) == ("grass.jpg", "grass.tga.jpg")
    assert (outputs["A.tga"], outputs["a.png"]) == ("A.tga.jpg", "a.png-2.jpg")
    assert outputs["a.png.bmp"] == "a.png.jpg"


NAMES = st.lists(st.sampled_from(["a", "A", ".png", ".tga", "-2"]), min_size=1, max_size=4)


@given(st.sets(NAMES.map("".join)), st.sets(NAMES.map("".join)))
def test_stems_differ_on_any_file_system(first, second):
    earlier = stems_of(first, {})
    stems = stems_of(second, earlier)
    assert stems.items() >= earlier.items()
    assert len(set(map(caseless, stems.values()))) == len(first | second)


def test_a_second_run_does_only_what_has_changed(library):
    first = run()
    stamps = {path: path.stat().st_mtime_ns for path in Path("web").rglob("*.*")}
    os.utime("art/grass.png")
    second = run()
    assert second.records == [record | {"skipped": True} for record in first.records]
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}

    source = Path("art/stone/pebbles.tga")
    status = source.stat()
    ts.write_image(source, ~ts.read_image(source))
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    Path("web/grass.jpg").write_bytes(b"cut")
    assert redone(run()) == ["grass.png", "pebbles.tga"]
    assert redone(run(role={"wall.*": "data"})) == ["wall.tif"]
    for change in ({"target": "close"}, {"display": "phone"}, {"search": False}, {"force": True}):
        assert len(redone(run(**change))) == 3


def test_an_output_in_another_format_replaces_the_old_one(library):
    run()
    Path("web/grass.jpg").write_bytes(b"retouched")
    run(format="webp")
    assert {name for name in tree("web") if name.endswith(".jpg")} == {"grass.jpg"}


def test_other_files_are_replaced_only_by_force_and_sources_never(library):
    Path("web").mkdir()
    Path("web/grass.jpg").write_bytes(b"mine")
    (failure,) = run().failures
    assert "pass --force" in failure.message
    assert tree("web")["grass.jpg"] == b"mine"
    assert not run(force=True).failures

    before = tree("art")
    with pytest.raises(ts.OptionError, match="holds the sources"):
        run(output="art", force=True)
    Path("web/grass.png").symlink_to(Path("art/grass.png").absolute())
    (failure,) = run(format="png", force=True).failures
    assert "one of the inputs" in failure.message
    with pytest.raises(ts.FileError, match="one of the inputs"):
        run("art/grass.png", "art/grass.png", "png", force=True)
    assert tree("art") == before


def test_outputs_inside_the_sources_are_not_compressed_again(library):
    run(output="art/web")
    assert [record["skipped"] for record in run(output="art/web").records] == [True] * 3


def test_neither_are_outputs_that_the_shell_names_or_that_land_among_the_sources(library):
    run(["art/stone", "art/grass.png"], "art/web")
    assert redone(run(list(Path("art").iterdir()), "art/web")) == []
    shutil.copytree("art/stone", "z/art/art")
    run("z/art", "z")
    assert redone(run("z/art", "z")) == []


def test_a_namesake_from_elsewhere_takes_no_output_but_a_moved_source_does(library, pebbles):
    run()
    before = tree("web")
    Path("other").mkdir()
    ts.write_image("other/grass.png", pebbles)
    assert "made from another file" in run("other", format="webp").failures[0].message
    assert tree("web") == before
    Path("art").rename("moved")
    assert redone(run("moved")) == []
    ts.write_image("moved/grass.png", pebbles)
    assert redone(run("moved")) == ["grass.png"]


def test_a_folder_named_like_an_output_is_no_obstacle(library):
    Path("art/stone").rename("art/grass.jpg")
    assert len(redone(run())) == 3


def test_only_its_own_report_is_replaced(library):
    for _ in range(2):
        run(report="web/report.html")
    Path("web/report.html").write_text("mine")
    with pytest.raises(ts.FileError, match="pass --force"):
        run(report="web/report.html")


def test_one_image_goes_to_a_file_of_the_format_it_names(library):
    (record,) = run("art/grass.png", "small.jxl", "auto").records
    assert (record["format"], Path("small.jxl").stat().st_size) == ("jpegxl", record["bytes"])
    with pytest.raises(ts.FileError, match=r"must end in one of \.jpg"):
        run("art/grass.png", "small.avif")
    with pytest.raises(ts.OptionError, match="only one image"):
        run("art", "small.jpg")


def test_a_full_disk_stops_the_run_and_leaves_nothing_partial(library, monkeypatch):
    def full(self, target):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run(target="close")
    before, worked = tree("web"), []
    monkeypatch.setattr(module, "sha256_of", worked.append)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", full)
        with pytest.raises(ts.FileError, match=r"grass\.jpg: No space left"):
            run()
    assert len(worked) == 1
    assert tree("web") | {NAME: b""} == before | {NAME: b""}


def test_a_folder_that_cannot_be_made_is_refused_before_any_work(library, monkeypatch):
    monkeypatch.delattr(module, "compress_subject")
    with pytest.raises(ts.FileError, match="cannot write art/grass.png/web"):  # noqa: RUF043
        run(output="art/grass.png/web")


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_killed_run_is_finished_by_the_next(library, when):
    program = f"""
import os, pathlib, texsight
replace = pathlib.Path.replace
def dying(draft, target):
    if {when == "after"} or target.name != "pebbles.jpg":
        replace(draft, target)
    if target.name == "pebbles.jpg":
        os.kill(os.getpid(), 9)
pathlib.Path.replace = dying
texsight.compress_files("art", "web", "jpeg", workers=1)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    run(output="whole")
    assert all(tree("whole")[name] == data for name, data in tree("web").items() if ".jpg" in name)
    with Path("web", NAME).open("a") as file:
        file.write('{"source": "stone/wa')
    assert redone(run()) == ["pebbles.tga", "wall.tif"][when == "after" :]
    assert tree("web") == tree("whole")


def test_a_manifest_of_version_1_still_owns_its_outputs(library):
    Path("web").mkdir()
    shutil.copy(Path(__file__).with_name("manifest-1.jsonl"), Path("web", NAME))
    Path("web/grass.tga.webp").write_bytes(b"old")
    manifest = destinations.Manifest(Path("web"))
    (line,) = manifest.lines_of("grass.png")
    assert (line.record["format"], line.record["bytes"]) == ("webp", 3)
    assert "made from another file" in run().failures[0].message
    assert not run(force=True).failures
    assert {name for name in tree("web") if "grass" in name} == {"grass.tga.jpg"}


def test_a_manifest_cannot_reach_outside_its_folder_or_be_from_the_future(library):
    run()
    manifest = Path("web", NAME)
    manifest.write_text(manifest.read_text().replace('"grass.jpg"', '"../grass.jpg"'))
    Path("web/grass.jpg").rename("grass.jpg")
    run(format="webp")
    assert Path("grass.jpg").exists()
    assert not Path("grass.webp").exists()
    manifest.write_text(manifest.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(ts.FileError, match="later texsight"):
        run()


@pytest.mark.parametrize("options", [{}, {"budget": "4kB"}])
def test_cores_and_clusters_write_the_same_files(library, cluster, options):
    run(format="auto", **options)
    run(output="cores", format="auto", workers=2, **options)
    run(output="dask", format="auto", workers=None, scheduler=cluster.address, **options)
    assert len(tree("web")) == 4
    assert tree("web") == tree("cores") == tree("dask")
