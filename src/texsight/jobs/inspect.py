"""The inspection of many files, as records and as pictures."""

from functools import partial
from typing import Unpack

import numpy as np

from texsight.batch.inputs import Paths
from texsight.batch.mirroring import Mirror, Task
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.errors import OptionError
from texsight.imaging.outputs import FilePath, check_output, make_folder
from texsight.imaging.writing import write_image
from texsight.inspection.defects import Good, as_standard, find_defects
from texsight.inspection.standards import Standard
from texsight.options import check_positive

_ENDINGS = ".flaws.png", ".flaws.heat.png", ".flaws.mask.png"
_WHITE_HEAT = 4


def inspect_files(
    paths: Paths,
    output: FilePath | None = None,
    *,
    good: Good | None = None,
    save_standard: FilePath | None = None,
    sensitivity: float = 1.0,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`find_defects` in files and folders, giving a record for each image.

    `output`, a folder or one PNG file, gets each image's overlay, heat map and mask.
    `save_standard` is a .json file for what is learned from `good`.
    """
    check_positive("sensitivity", sensitivity)
    if save_standard and good is None:
        raise OptionError("a standard is learned from sound samples; pass them as --good")
    batch, mirror = Batch(**running), Mirror(paths, output, own=_ENDINGS)
    standard = as_standard(good)
    reads = standard.files if standard else []
    tasks = mirror.tasks(_ENDINGS, one_file=[".png"], force=force, reads=reads)
    if standard and save_standard:
        check_output(save_standard, force=force, inputs=reads)
        standard.save(save_standard)
    job = partial(_examine, standard=standard, sensitivity=sensitivity)
    return batch.survey(job, tasks, mirror.failures)


def _examine(task: Task, standard: Standard | None, sensitivity: float) -> list[Record]:
    file, outputs = task
    found = find_defects(file, standard, sensitivity=sensitivity)
    if outputs:
        make_folder(outputs[0].parent)
        write_image(outputs[0], found.picture())
        write_image(outputs[1], np.clip(found.map / _WHITE_HEAT, 0, 1))
        write_image(outputs[2], found.mask)
    record = {
        "file": str(file),
        "defective": found.defective,
        "score": found.score,
        "boxes": [box._asdict() for box in found.boxes],
        "output": str(outputs[0]) if outputs else None,
    }
    return [record]
