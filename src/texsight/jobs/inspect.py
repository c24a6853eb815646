"""The inspection of many files, as records and as pictures."""

from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np

from texsight.batch.inputs import find_images
from texsight.batch.mirroring import Mirror
from texsight.batch.outcomes import OnRecord, Record, Survey
from texsight.batch.running import Batch
from texsight.imaging.outputs import check_outputs, make_folder
from texsight.imaging.writing import write_image
from texsight.inspection.inspecting import inspect
from texsight.inspection.standards import Standard
from texsight.options import check_positive

_ENDINGS = ".flaws.png", ".flaws.heat.png", ".flaws.mask.png"
_WHITE_HEAT = 4


def inspect_files(
    paths: Sequence[str],
    output: str | None,
    good: Path | None,
    *,
    sensitivity: float,
    force: bool,
    batch: Batch,
    on_record: OnRecord,
) -> Survey:
    """A record for each image, and with an `output` an overlay, a heat map and a mask."""
    check_positive("sensitivity", sensitivity)
    if output is None:
        files, failures = find_images(paths)
        overlays = {}
    else:
        mirror = Mirror.of(paths, output)
        files, failures = list(mirror.stems), mirror.failures
        overlays = mirror.outputs(output, _ENDINGS[0], [".png"])
    named = set(map(Path, paths))
    tasks = [
        (file, _pictures_of(overlays[file]) if overlays else [])
        for file in files
        if file in named or not file.name.endswith(_ENDINGS)
    ]
    inputs = [*(file for file, _ in tasks), *find_images([] if good is None else [good])[0]]
    check_outputs((e for _, own in tasks for e in own), force=force, inputs=inputs)
    standard = None if good is None else Standard(good)
    job = partial(_examine, standard=standard, sensitivity=sensitivity)
    outcomes = batch.stream(job, tasks, path_of=itemgetter(0))
    return Survey(batch.gather(outcomes, len(tasks), failures, on_record), failures)


def _pictures_of(overlay: Path) -> list[Path]:
    return [overlay, overlay.with_suffix(".heat.png"), overlay.with_suffix(".mask.png")]


def _examine(
    task: tuple[Path, list[Path]], standard: Standard | None, sensitivity: float
) -> Record:
    file, outputs = task
    found = inspect(file, standard, sensitivity=sensitivity)
    if outputs:
        make_folder(outputs[0].parent)
        write_image(outputs[0], found.picture())
        write_image(outputs[1], np.clip(found.map / _WHITE_HEAT, 0, 1))
        write_image(outputs[2], found.mask * np.uint8(255))
    return {
        "file": str(file),
        "verdict": "flawed" if found.flawed else "sound",
        "score": found.score,
        "boxes": [box._asdict() for box in found.boxes],
        "output": str(outputs[0]) if outputs else None,
    }
