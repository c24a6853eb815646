"""What every verb of the command must do."""

import json
import os
import shutil
import signal
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from btfs import pebbles
from pictures import HARD, STORAGES, WALL

import texsight as ts
from texsight.cli.app import app

IN, OUT = "ma matière 墙", "-результат 1"
# {image} is an image and {images} may be a folder of them; {out} is a folder for the outputs.
LINES = {
    "demo": "{out}",
    "analyze": "{images} --report {out}/r.html",
    "compare": "{images} {images} --map {out} --report {out}/r.html",
    "signature": "{images} -o {out}",
    "synthesize": "{images} -o {out} --size 40 --method graphcut",
    "compress": "{images} -o {out} --bits 8 -f webp",
    "segment": "{images} -o {out}",
    "pack": "{images} -o {out} --bits 8",
    "unpack": "{in}/a.txs -o {out}",
    "inspect": "{images} -o {out} --good {in}/wall.png",
    "index": "{in}/same -o {out}/i.sqlite",
    "search": "{image} {in}/i.sqlite --report {out}/r.html",
    "degrade": "{images} -o {out} -d blur",
    "evaluate": "{in}/scores.csv --plot {out}/p.svg",
    "saliency": "{images} -o {out}",
    "gaze fixations": "{in}/gaze.csv --ppd 9",
    "gaze stats": "{in}/gaze.csv --ppd 9",
    "gaze maps": "{in}/gaze.csv --ppd 9 --images {image} -o {out}",
    "gaze score": "{in}/gaze.csv --ppd 9 --images {image} -m fts --report {out}/r.html",
    "btf info": "{in}/b.zip --sheet {out}/s.png",
    "btf generate": "{image} --height {image} --size 8 -o {out}/b.zip",
    "btf render": "{in}/b.zip --cube IRB --size 160 --masks -o {out}/c.png",
    "btf degrade": "{in}/b.zip --filter B -o {out}/b.zip",
    "btf compress": "{in}/b.zip --rank 9 --target 0.5 -o {out}/b.btf",
    "btf experiment": "{in}/b.zip --size 160 -o {out}",
    "study new": "fidelity {images} -d blur -o {out}/study",
    "study links": "{in}/study",
    "study results": "{in}/answers.csv --report {out}/r.html",
    "study serve": "{in}/study --port 0",
}
VERBS = {command.callback.__name__: command for command in app.registered_commands} | {
    f"{group.name} {command.callback.__name__}": command
    for group in app.registered_groups
    for command in group.typer_instance.registered_commands
}
SLOW = "demo", "btf experiment", "study serve"  # Their own tests run them to the end.
OVER_FILES = [verb for verb, line in LINES.items() if "{images}" in line]
ABOUT_THE_FILE = "file", "output", "reference", "test", "source_bytes"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract") / IN
    sets = {
        "same": {name: store(WALL) for name, store in STORAGES.items()} | {"plain": WALL},
        "hard": {**HARD, "tiny": WALL[:5, :7]},
    }
    for place, pictures in sets.items():
        (folder / place).mkdir(parents=True)
        for name, picture in pictures.items():
            ts.write_image(folder / place / f"=стена, {name}.png", picture)
    ts.write_image(folder / "wall.png", WALL)
    (folder / "a.txs").write_bytes(ts.pack(WALL))
    ts.index(folder / "same", folder / "i.sqlite")
    ts.btf.write(folder / "b.zip", pebbles(32, 5, 5))
    tables = {
        "scores": ["psnr,mos", *(f"{n},{n % 7}" for n in range(9))],
        "gaze": ["time_ms,x,y", *(f"{10 * n},{9 + n // 20 * 30},20" for n in range(60))],
        "answers": [
            "observer,stimulus,score",
            *(f"o{n % 3},s{n // 3},{1 + n % 5}" for n in range(18)),
        ],
    }
    for name, lines in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(lines))
    (folder / "study").mkdir()
    shutil.copy(Path(__file__).parents[1] / "studies/study-1.sqlite", folder / "study/study.sqlite")
    return folder


def words_of(verb, inputs, images="wall.png", image="wall.png"):
    places = {"in": inputs, "out": f"./{OUT}", "images": inputs / images, "image": inputs / image}
    words = [word.format(**places) for word in LINES[verb].split()]
    words += ["--workers", "1"] * has(verb, "workers")
    return [*verb.split(), *words]


def has(verb, option):
    return option in VERBS[verb].callback.__annotations__


@pytest.fixture(autouse=True)
def _output_folder(tmp_path, small_cubes):
    (tmp_path / OUT).mkdir()


def written(folder=Path(OUT)):
    return sorted(path for path in folder.rglob("*") if path.is_file() or path.name[0] == ".")


def test_no_verb_is_left_out_and_all_spell_their_options_alike():
    assert LINES.keys() == VERBS.keys()
    for verb in VERBS:
        assert has(verb, "as_json") == has(verb, "as_csv"), verb
        assert has(verb, "workers") == has(verb, "scheduler"), verb
        assert has(verb, "force") or "{out}" not in LINES[verb] or verb == "study new"


@pytest.mark.parametrize("verb", [verb for verb in LINES if verb not in SLOW])
def test_paths_may_hold_spaces_and_any_script_and_nothing_is_replaced(texsight, inputs, verb):
    words = words_of(verb, inputs) + ["--json"] * has(verb, "as_json")
    status, out, _ = texsight(*words)
    assert status == 0
    assert json.loads(out) if "--json" in words else not out
    assert bool(written()) == ("{out}" in LINES[verb])
    for path in written():
        path.write_text("mine")
    assert texsight(*words)[0] == bool(written())
    assert all(path.read_text() == "mine" for path in written())


@pytest.mark.parametrize("verb", [verb for verb in OVER_FILES if has(verb, "as_json")])
def test_every_storage_of_a_picture_gives_one_record(texsight, inputs, verb):
    status, out, _ = texsight(*words_of(verb, inputs, "same"), "--json")
    by_file = {}
    for record in json.loads(out):
        own = {k: v for k, v in record.items() if k not in ABOUT_THE_FILE}
        by_file.setdefault(record.get("file") or record["test"], []).append(own)
    assert (status, len(by_file)) == (0, 1 + len(STORAGES))
    # Synthesis blends at the exemplar's own depth.
    rounded = {"parse_float": lambda text: round(float(text), 1 if verb == "synthesize" else 4)}
    first, *others = (json.loads(json.dumps(each), **rounded) for each in by_file.values())
    assert others == [first] * len(STORAGES)


@pytest.mark.parametrize("verb", OVER_FILES)
def test_hard_pictures_are_done_and_a_tiny_one_does_not_stop_them(texsight, inputs, verb):
    status, _, lines = texsight(*words_of(verb, inputs, "hard"))
    errors = [line for line in lines if line.startswith("error: ")]
    assert all("tiny.png" in line and "at least" in line for line in errors), errors
    assert (status == 1) == bool(errors)
    assert written()


@pytest.mark.parametrize("verb", [v for v in LINES if "{out}" in LINES[v] and v != "index"])
def test_ctrl_c_during_a_write_leaves_nothing_of_it(texsight, inputs, verb, monkeypatch):
    def interrupted(*paths):
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Path, "replace", interrupted)
    assert texsight(*words_of(verb, inputs))[::2] == (130, [])
    assert written() == []


@pytest.mark.parametrize("words", ["analyze {} --workers 1", "demo"])
def test_ctrl_c_that_numba_wraps_in_an_error_still_stops(texsight, textures, words, monkeypatch):
    def interrupted(*arguments, **options):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr("texsight.jobs.analyze.analyze", interrupted)
    monkeypatch.setattr("texsight.jobs.demo.gallery", interrupted)
    assert texsight(*(word.format(textures) for word in words.split())) == (130, "", [])


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_stop_ends_work_that_python_cannot_interrupt(tmp_path, workers, stop):
    program = f"""
import hashlib, os, sys
from texsight.batch.running import Batch
from texsight.cli import app
from texsight.imaging.outputs import writing_whole

def stuck(path):
    with writing_whole(path):
        os.write(1, b"writing\\n")
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

app.app.command("stuck")(lambda: Batch({workers}).map(stuck, ["a", "b"], [], slow=True))
app.main()
"""
    command = [sys.executable, "-c", program, "stuck"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path / OUT, **pipes) as running:
        try:
            assert [running.stdout.readline() for _ in range(workers)] == [b"writing\n"] * workers
            running.send_signal(getattr(signal, stop))
            assert running.communicate(timeout=60) == (b"", b"")
        finally:
            running.kill()
    assert (running.returncode, written(tmp_path / OUT)) == (130, [])


PAST_A_LIMIT = [
    "synthesize {in}/wall.png -o a.png --size 16385x16384",
    "synthesize {in}/wall.png -o a.png --size 2049 --method portilla",
    "degrade {in}/wall.png -o a.png -d blur:1e9",
    "degrade {in}/wall.png -o a.png -d box:999999999",
    "segment {in}/wall.png --regions 999999999",
    "btf generate {in}/wall.png --height {in}/wall.png --size 99999 -o a.zip",
    "btf render {in}/b.zip --cube IRB --size 99999 -o a.png",
    "btf compress {in}/b.zip --rank 999999999 -o a.btf",
    "btf experiment {in}/b.zip --size 99999",
    "study new oddity {in}/wall.png -d blur -o a --repeats 999999999",
    "study new regularity {in}/wall.png -o a --observers 999999999",
    "study new regularity {in}/wall.png -o a --size 99999",
    "study links {in}/study --add 999999999",
]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_input_past_a_limit_is_refused_within_a_cap_on_memory(inputs, tmp_path):
    """The image's header claims 1.6 GB, and a GB is allowed beyond the libraries."""
    header = b"IHDR" + struct.pack(">II5B", 16_385, 16_384, 16, 2, 0, 0, 0)
    whole = (inputs / "wall.png").read_bytes()
    huge = whole[:12] + header + zlib.crc32(header).to_bytes(4) + whole[33:]
    (tmp_path / "huge.png").write_bytes(huge)
    of_images = [verb for verb in LINES if "{image" in LINES[verb]]
    lines = [words_of(verb, inputs, *[tmp_path / "huge.png"] * 2) for verb in of_images]
    lines += [[word.format(**{"in": inputs}) for word in line.split()] for line in PAST_A_LIMIT]
    program = """
import io, json, resource, sys
import cv2, numba, pandas, scipy.linalg
from texsight.cli.app import main
pages = int(open("/proc/self/statm").read().split()[0])
resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + 2**30,) * 2)
for sys.argv[1:] in json.load(sys.stdin):
    sys.stdout, sys.stderr = io.StringIO(), io.StringIO()
    try:
        main()
    except SystemExit as stop:
        print(json.dumps([stop.code, sys.stderr.getvalue()]), file=sys.__stdout__)
"""
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
    command, given = [sys.executable, "-c", program], json.dumps(lines).encode()
    out = subprocess.check_output(command, input=given, cwd=tmp_path, env=one_thread, timeout=120)
    for words, (status, said) in zip(lines, map(json.loads, out.splitlines()), strict=True):
        assert status in (1, 2), words
        assert "over the limit" in said or " to " in said, (words, said)
        assert "memory" not in said.replace(str(tmp_path), ""), words
