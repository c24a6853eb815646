"""Speed beside peers: python benchmarks/speed.py [--gbvs-peer CMD] [--ipol-peer CMD]"""

import argparse
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import races_descriptors
import races_parametric
import races_pixels
import races_pyramid
import races_synthesis
import races_texture
from skimage.metrics import structural_similarity
from tables import machine, publish
from timing import Race, best_ms, extra_mb, process_s

import texsight as ts

# On a lattice, which is the most work for `analyze`.
TILE = ts.samples.material("pebbles", size=(1024, 1024), lattice=((0, 64), (64, 32))).image


def texture(side: int) -> np.ndarray:
    times = -(-side // len(TILE))
    return np.ascontiguousarray(np.tile(TILE, (times, times, 1))[:side, :side])


def structure_races(folder: Path, gbvs_peer: str | None) -> Iterator[Race]:
    grey = TILE[..., 1].copy()
    ssim = best_ms(lambda: structural_similarity(grey, grey[::-1]))
    analyze = best_ms(lambda: ts.analyze(TILE))
    yield Race("`analyze`, 1024 px RGB", analyze, "scikit-image's SSIM, 1024 px grey", ssim)
    if gbvs_peer:
        image = texture(512)
        ts.write_image(folder / "peer.png", image)
        seconds = float(subprocess.check_output([*shlex.split(gbvs_peer), folder / "peer.png"]))
        ours = best_ms(lambda: ts.saliency(image))
        yield Race("GBVS, 512 px RGB", ours, "The authors' toolbox, Octave", 1000 * seconds)


def peers(folder: Path, gbvs_peer: str | None, ipol_peer: str | None) -> None:
    races, note = list(structure_races(folder, gbvs_peer)), f"{machine()}."
    for module in (races_texture, races_pixels, races_descriptors, races_pyramid, races_synthesis):
        try:
            races += module.races()
        except ImportError as error:
            note += f" Races that need {error.name} were left out."
    races += races_parametric.races(ipol_peer)
    publish("parametric", races_parametric.ERROR_HEADER, races_parametric.error_rows(ipol_peer))
    rows = [
        (
            r.job,
            f"{r.ours_ms:.1f} ms",
            r.peer,
            f"{r.theirs_ms:.0f} ms",
            f"{r.theirs_ms / r.ours_ms:.1f}",
        )
        for r in races
    ]
    publish("peers", ("Job", "texsight", "Peer", "Its time", "Ratio"), rows, note)


def extremes(folder: Path) -> None:
    ts.write_image(file := folder / "one.jpg", TILE)
    starts = {
        "`import texsight`": process_s("-c", "import texsight"),
        "`texsight --help`": process_s("-m", "texsight", "--help"),
        "`texsight analyze`, one 1024 px JPEG": process_s("-m", "texsight", "analyze", file),
    }
    rows = [(job, f"{seconds:.2f}", "") for job, seconds in starts.items()]
    np.save(folder / "large.npy", image := texture(8192))
    set_up = f"import numpy, texsight as ts; image = numpy.load({str(folder / 'large.npy')!r})"
    for job, call in {
        "`ts.analyze`, 8192 px": "ts.analyze(image)",
        "`graphcut`, a tile of 8192 px from a 256 px lattice": (
            "ts.synthesize(image[:256, :256], (8192, 8192), 'graphcut', tile=True)"
        ),
    }.items():
        seconds = best_ms(partial(eval, call, {"ts": ts, "image": image}), 1) / 1000
        rows.append((job, f"{seconds:.2f}", f"{extra_mb(set_up, call):.0f} MB"))
    publish("extremes", ("Job", "Seconds", "Memory"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--gbvs-peer",
        metavar="COMMAND",
        help="given a PNG's path, prints the CPU seconds that the authors' toolbox takes for it",
    )
    parser.add_argument(
        "--ipol-peer",
        metavar="COMMAND",
        help="likewise for IPOL's synthesis; see races_parametric.py",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        peers(Path(scratch), options.gbvs_peer, options.ipol_peer)
        extremes(Path(scratch))
