"""A first run on the bundled samples."""

import tempfile
from pathlib import Path

import numpy as np

from texsight.batch.outcomes import Progress, Survey
from texsight.errors import FileError
from texsight.imaging.arrays import Image
from texsight.imaging.outputs import check_outputs, make_folder, write_whole
from texsight.imaging.writing import write_image
from texsight.jobs.analyze import analyze_files
from texsight.jobs.compare import compare_files
from texsight.quality.degrading import degrade
from texsight.samples import gallery, material
from texsight.synthesis.synthesize import synthesize

ANALYSIS, COMPARISON = "report.html", "comparison.html"
SYNTHESES = "tiles"
_TILE_SIZE = 768, 1024


def write_demo(
    folder: Path, *, force: bool = False, progress: Progress | None = None
) -> tuple[Survey, Survey]:
    """Put samples, syntheses, an analysis and a comparison in `folder`, and return the last two.

    Only `force` replaces a file that differs.
    """
    make_folder(folder)
    samples = gallery()
    with tempfile.TemporaryDirectory() as name:
        draft = Path(name)
        made = {
            "textures": samples,
            "copies": _copies(samples["pebbles"]),
            SYNTHESES: {
                name: synthesize(samples[name], _TILE_SIZE, "graphcut", tile=True).image
                for name in ("brick", "cobbles", "gravel")
            },
        }
        for place, images in made.items():
            make_folder(draft / place)
            for title, image in images.items():
                write_image(draft / place / f"{title}.png", image)
        analyzed = analyze_files(draft / "textures", report=draft / ANALYSIS, progress=progress)
        pebbles, copies = draft / "textures" / "pebbles.png", draft / "copies"
        compared = compare_files(pebbles, copies, report=draft / COMPARISON, progress=progress)
        files = {folder / f.relative_to(draft): f.read_bytes() for f in draft.rglob("*.*")}
    changed = [file for file, data in files.items() if not _holds(file, data)]
    check_outputs(changed, force=force, inputs=[])
    for file in changed:
        make_folder(file.parent)
        write_whole(file, files[file])
    for survey, key in ((analyzed, "file"), (compared, "test")):
        for record in survey.records:
            record[key] = Path(record[key]).name
    return analyzed, compared


def _copies(pebbles: Image) -> dict[str, Image]:
    other = material("pebbles", jitter=0.35, seed=7).image
    smudged = pebbles.copy()
    smudged[120:180, 300:360] = degrade(pebbles, "blur", sigma_px=4)[120:180, 300:360]
    return {
        "other-pebbles": other,
        "synthesized": synthesize(pebbles, (512, 768), "graphcut").image,
        "jpeg-90": degrade(pebbles, "jpeg", quality=90),
        "jpeg-15": degrade(pebbles, "jpeg", quality=15),
        "blurred": degrade(pebbles, "blur"),
        "smudged": smudged,
        "tiled": np.tile(pebbles[:256, :256], (2, 2, 1)),
    }


def _holds(file: Path, data: bytes) -> bool:
    try:
        return file.is_file() and file.read_bytes() == data
    except OSError as error:
        raise FileError(f"cannot write {file}: {error.strerror}") from error
