"""Packing and unpacking many files."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from texsight.batch.inputs import Paths, as_paths
from texsight.batch.mirroring import Mirror, Task
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.coding import DEFAULT_TARGET
from texsight.coding.roles import checked_patterns, roles_of
from texsight.coding.settings import checked_settings
from texsight.coding.txs.companions import companions
from texsight.coding.txs.unpacking import open_packed, synthesized_share
from texsight.errors import FileError
from texsight.imaging.displays import EVERYDAY_DISPLAY, Display
from texsight.imaging.entry import as_image
from texsight.imaging.outputs import FilePath, make_folder, write_whole
from texsight.imaging.places import located
from texsight.imaging.writing import WRITTEN_SUFFIXES, write_drawing, write_image

SUFFIX = ".txs"


def pack_files(
    paths: Paths,
    output: FilePath,
    *,
    keep: FilePath | None = None,
    target: str | float = DEFAULT_TARGET,
    display: str | Display = EVERYDAY_DISPLAY,
    role: str | Mapping[str, str] = "auto",
    bits: int | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`pack` files and folders into `output`, a folder or one .txs file, giving a record each.

    `role` is as for `compress_files`. A colour map is not synthesized if its normal or data maps
    are among the files.
    """
    settings = checked_settings("auto", target=target, display=display, bits=bits)
    patterns = checked_patterns(role)
    if keep:
        as_image(keep, min_side=1)
    batch, mirror = Batch(**running), Mirror(paths, output)
    tasks = mirror.tasks([SUFFIX], one_file=[SUFFIX], force=force, reads=as_paths(keep or ()))
    maps = companions(roles := roles_of(mirror.places, patterns))
    items = [(file, output, roles[file], maps.get(file, [])) for file, (output,) in tasks]
    job = partial(_pack, settings=settings, keep=keep)
    return batch.survey(job, items, mirror.failures, slow=True)


def unpack_files(
    paths: Paths,
    output: FilePath,
    *,
    mask: FilePath | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`unpack` files and folders into `output`, a folder or one image file, giving a record each.

    `mask` likewise gets images that are white where the pixels are synthesized.
    """
    batch, named = Batch(**running), as_paths(paths)
    mirrors = [Mirror(named, place, suffixes=[SUFFIX]) for place in (output, mask)]
    images, masks = (
        dict(mirror.tasks([ending], one_file=WRITTEN_SUFFIXES, force=force))
        for mirror, ending in zip(mirrors, (".png", ".mask.png"), strict=True)
    )
    tasks = [(file, own + masks.get(file, [])) for file, own in images.items()]
    outputs = [path for _, own in tasks for path in own]
    if len({path.absolute() for path in outputs}) < len(outputs):
        raise FileError("an image and a mask would have one name; name another place for the mask")
    return batch.survey(_unpack, tasks, mirrors[0].failures)


def _pack(task: tuple[Path, Path, str, list[Path]], **options: Any) -> list[Record]:
    from texsight.coding.txs.packing import packing_of  # Unpacking loads none of the encoder.

    file, output, role, maps = task
    found = packing_of(file, role=role, maps=maps, **options)
    score, verdict = found.judgement
    make_folder(output.parent)
    write_whole(output, found.data)
    record = {
        "file": str(file),
        "output": str(output),
        "source_bytes": located(file).stat().st_size,
        "bytes": len(found.data),
        "synthesized": synthesized_share(found.plan),
        "score": score,
        "verdict": verdict,
        "reason": found.reason,
    }
    return [record]


def _unpack(task: Task) -> list[Record]:
    file, outputs = task
    found = open_packed(file)
    for path, name in zip(outputs, ("image", "mask"), strict=False):
        make_folder(path.parent)
        write = write_drawing if (name, path.suffix) == ("mask", ".png") else write_image
        write(path, getattr(found, name))
    record = {
        "file": str(file),
        "output": str(outputs[0]),
        "mask": str(outputs[1]) if outputs[1:] else None,
        "width": found.image.shape[1],
        "height": found.image.shape[0],
        "synthesized": found.synthesized,
        "tqm": found.tqm,
    }
    return [record]
