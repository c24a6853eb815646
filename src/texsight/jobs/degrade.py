"""Degraded copies of many files."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np

from texsight.batch.inputs import Paths
from texsight.batch.mirroring import Mirror, Task
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.errors import FileError, ImageError
from texsight.imaging.arrays import Image, is_opaque
from texsight.imaging.entry import as_image
from texsight.imaging.formats import BARE_CODESTREAMS, FORMAT_OF_SUFFIX, lossless_suffix
from texsight.imaging.outputs import FilePath, make_folder, write_whole
from texsight.imaging.writing import WRITTEN_SUFFIXES, write_image, written_format
from texsight.options import Choice, Choices, as_choices
from texsight.quality.degradations.compression import CODERS, Coded
from texsight.quality.degrading import degrade


def degrade_files(
    paths: Paths,
    output: FilePath,
    degradations: Choices,
    *,
    suffix: str | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`degrade` files and folders into `output`, a folder or one image file, giving a record each.

    `degradations` is a name, or a list of names and (name, options) pairs, applied in order.
    `suffix` names the format of a folder's copies, which is lossless by default.
    """
    steps = as_choices(degradations)
    for step in steps:
        check_step(step)
    batch, mirror = Batch(**running), Mirror(paths, output)
    tasks = mirror.tasks(
        lambda file: [f".{suffix.lstrip('.')}" if suffix else lossless_suffix(file)],
        one_file=WRITTEN_SUFFIXES if suffix is None else (),
        force=force,
    )
    for _, (copy,) in tasks:
        if written_format(copy) == "jpeg" and steps[-1][0] != "jpeg":
            raise FileError(
                f"cannot write {copy}: JPEG would add a loss of its own; "
                "use .png, or make jpeg the last degradation"
            )
    return batch.survey(partial(_copy, steps=steps), tasks, mirror.failures)


def check_step(step: Choice) -> None:
    """Refuse a bad name or option before any work."""
    with suppress(ImageError):  # Whether a rate is within reach depends on the image.
        degrade(np.zeros((8, 8), np.uint8), step[0], **step[1])


def _copy(task: Task, steps: Sequence[Choice]) -> list[Record]:
    file, (copy,) = task
    image, coded = as_image(file, min_side=1), None
    for name, options in steps:
        if name in CODERS:
            coded = CODERS[name](image, **options)
            image = coded.image()
        else:
            image = degrade(image, name, **options)
    _write(copy, image, coded if steps[-1][0] == FORMAT_OF_SUFFIX[copy.suffix.lower()] else None)
    record = {
        "file": str(file),
        "output": str(copy),
        "width": image.shape[1],
        "height": image.shape[0],
        "quality": coded.quality if coded else None,
        "bpp": coded.bpp if coded else None,
    }
    return [record]


def _write(path: Path, image: Image, coded: Coded | None) -> None:
    """Write the codec's own file where that is the whole image; else write without loss."""
    make_folder(path.parent)
    if coded and is_opaque(image) and path.suffix.lower() not in BARE_CODESTREAMS:
        write_whole(path, coded.data)
    else:
        write_image(path, image)  # Which refuses transparency as JPEG.
