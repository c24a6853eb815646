"""Degraded copies of many files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from texsight.batch.inputs import find_images
from texsight.batch.outcomes import Failure, OnRecord, Record, Survey
from texsight.batch.running import Batch
from texsight.errors import FileError, ImageError, OptionError
from texsight.imaging.arrays import Image, is_opaque
from texsight.imaging.entry import as_image
from texsight.imaging.formats import FORMAT_OF_SUFFIX
from texsight.imaging.outputs import check_output, check_outputs, make_folder, write_whole
from texsight.imaging.writing import write_image, written_format
from texsight.quality.degradations.compression import CODERS, Coded
from texsight.quality.degrading import degrade

Step = tuple[str, Mapping[str, Any]]
"""A degradation's name and options."""

# A copy keeps its file's format where that is usually lossless, and can be written.
_STAND_INS = dict.fromkeys(("jpeg", "jpeg2000", "jpegxl", "avif", "gif"), ".png")
_STAND_INS |= dict.fromkeys(("dds", "hdr"), ".tif")


def degrade_files(
    paths: Sequence[str],
    output: str,
    steps: Sequence[Step],
    *,
    suffix: str | None = None,
    force: bool = False,
    batch: Batch,
    on_record: OnRecord | None = None,
) -> Survey:
    """Apply the steps in order to each image. A bad file is listed, and the rest go on.

    `output` is a file if its name is an image's, and else a folder, in which each copy has the
    place that its original has in the folder named.
    """
    for name, options in steps:
        with suppress(ImageError):  # Whether a rate is within reach depends on the image.
            degrade(np.zeros((8, 8), np.uint8), name, **options)
    if Path(output).suffix.lower() in FORMAT_OF_SUFFIX and not Path(output).is_dir():
        copies, failures = _to_file(paths, Path(output), suffix), list[Failure]()
        _check(copies, steps)
        check_output(output, force=force, inputs=paths)
    else:
        copies, failures = _to_folder(paths, Path(output), suffix)
        _check(copies, steps)
        check_outputs((copy for _, copy in copies), force=force, inputs=(f for f, _ in copies))
    outcomes = batch.stream(partial(_copy, steps=steps), copies, path_of=itemgetter(0))
    return Survey(batch.gather(outcomes, len(copies), failures, on_record), failures)


def _to_file(paths: Sequence[str], output: Path, suffix: str | None) -> list[tuple[Path, Path]]:
    if len(paths) > 1 or os.path.isdir(paths[0]):  # noqa: PTH112
        raise OptionError(f"{output} can hold only one image; name a folder as the output")
    if suffix is not None:
        raise OptionError(f"the name {output} has a suffix already; leave out --suffix")
    return [(Path(paths[0]), output)]


def _to_folder(
    paths: Iterable[str], folder: Path, suffix: str | None
) -> tuple[list[tuple[Path, Path]], list[Failure]]:
    places: dict[Path, Path] = {}
    failures: list[Failure] = []
    for named in map(Path, paths):
        files, missed = find_images([named])
        failures += missed
        for file in files:
            places[file] = folder / (file.name if file == named else file.relative_to(named))
    taken, copies = set(places.values()), []
    for file, place in places.items():
        ending = f".{suffix.lstrip('.')}" if suffix else _lossless_suffix(file)
        copy = place.parent / (place.stem + ending)
        if copy != place and copy in taken:  # As with a.jpg beside a.png.
            copy = place.parent / (place.name + ending)
        taken.add(copy)
        copies.append((file, copy))
    return copies, failures


def _lossless_suffix(file: Path) -> str:
    name = FORMAT_OF_SUFFIX.get(file.suffix.lower())
    return _STAND_INS.get(name, file.suffix) if name else ".png"


def _check(copies: Sequence[tuple[Path, Path]], steps: Sequence[Step]) -> None:
    sources: dict[Path, Path] = {}
    for file, copy in copies:
        if written_format(copy) == "jpeg" and steps[-1][0] != "jpeg":
            raise FileError(
                f"cannot write {copy}: JPEG would add a loss of its own; "
                "use .png, or make jpeg the last degradation"
            )
        if sources.setdefault(copy, file) != file:
            raise FileError(
                f"cannot write {copy}: both {sources[copy]} and {file} would go there; "
                "name a folder that holds both, or degrade them in turn"
            )


def _copy(paths: tuple[Path, Path], steps: Sequence[Step]) -> Record:
    file, copy = paths
    image, coded = as_image(file, min_side=1), None
    for name, options in steps:
        if name in CODERS:
            coded = CODERS[name](image, **options)
            image = coded.image()
        else:
            image = degrade(image, name, **options)
    _write(copy, image, coded if steps[-1][0] == FORMAT_OF_SUFFIX[copy.suffix.lower()] else None)
    return {
        "file": str(file),
        "output": str(copy),
        "width": image.shape[1],
        "height": image.shape[0],
        "quality": coded.quality if coded else None,
        "bpp": coded.bpp if coded else None,
    }


def _write(path: Path, image: Image, coded: Coded | None) -> None:
    """Write the codec's own file where that is the whole image; else write without loss."""
    make_folder(path.parent)
    if coded and is_opaque(image) and path.suffix.lower() not in (".j2k", ".j2c"):
        write_whole(path, coded.data)
    else:
        write_image(path, image)  # Which refuses transparency as JPEG.
