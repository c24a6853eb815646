"""Packing and unpacking many files."""

from collections.abc import Mapping, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from texsight.batch.mirroring import Mirror
from texsight.batch.outcomes import OnRecord, Record, Survey
from texsight.batch.running import Batch
from texsight.coding.roles import checked_role
from texsight.coding.settings import checked_settings
from texsight.coding.txs.container import from_bytes
from texsight.coding.txs.unpacking import open_packed, synthesized_mask
from texsight.errors import FileError
from texsight.imaging.entry import as_image
from texsight.imaging.formats import FORMAT_OF_SUFFIX
from texsight.imaging.outputs import check_outputs, make_folder, write_whole
from texsight.imaging.places import located
from texsight.imaging.writing import write_image, written_format

SUFFIX = ".txs"


def pack_files(
    paths: Sequence[str],
    output: str,
    *,
    keep: Path | None,
    role: str,
    options: Mapping[str, Any],
    force: bool,
    batch: Batch,
    on_record: OnRecord,
) -> Survey:
    """`output` is a folder, or for one image a .txs file. `options` are those of `compress`."""
    checked_settings("auto", **options)
    checked_role(role)
    if keep:
        as_image(keep, min_side=1)
    if Path(output).suffix.lower() in FORMAT_OF_SUFFIX and not Path(output).is_dir():
        raise FileError(f"cannot write {output}: its name must end in {SUFFIX}, or be a folder's")
    mirror = Mirror.of(paths, output)
    tasks = list(mirror.outputs(output, SUFFIX, [SUFFIX]).items())
    check_outputs(
        map(itemgetter(1), tasks), force=force, inputs=[*mirror.stems, *filter(None, [keep])]
    )
    job = partial(_pack, keep=keep, role=role, **options)
    outcomes = batch.stream(job, tasks, path_of=itemgetter(0), slow=True)
    return Survey(batch.gather(outcomes, len(tasks), mirror.failures, on_record), mirror.failures)


def unpack_files(
    paths: Sequence[str],
    output: str,
    *,
    mask: str | None,
    force: bool,
    batch: Batch,
    on_record: OnRecord,
) -> Survey:
    """`output` and `mask` are folders, or for one input, image files."""
    mirror = Mirror.of(paths, None, [SUFFIX])
    images = mirror.outputs(output, ".png", FORMAT_OF_SUFFIX)
    masks = mirror.outputs(mask, ".mask.png", FORMAT_OF_SUFFIX) if mask else {}
    outputs = [*images.values(), *masks.values()]
    if len({path.absolute() for path in outputs}) < len(outputs):
        raise FileError("an image and a mask would have one name; name another place for the mask")
    for path in outputs:
        written_format(path)
    check_outputs(outputs, force=force, inputs=mirror.stems)
    tasks = [(file, image, masks.get(file)) for file, image in images.items()]
    outcomes = batch.stream(_unpack, tasks, path_of=itemgetter(0))
    return Survey(batch.gather(outcomes, len(tasks), mirror.failures, on_record), mirror.failures)


def _pack(task: tuple[Path, Path], **options: Any) -> Record:
    from texsight.coding.txs.packing import pack  # Unpacking loads none of the encoder.

    file, output = task
    data = pack(file, **options)
    make_folder(output.parent)
    write_whole(output, data)
    return {
        "file": str(file),
        "output": str(output),
        "source_bytes": located(file).stat().st_size,
        "bytes": len(data),
        "synthesized": float(synthesized_mask(from_bytes(data)).mean()),
    }


def _unpack(task: tuple[Path, Path, Path | None]) -> Record:
    file, output, mask = task
    found = open_packed(file)
    for path, image in ((output, found.image), (mask, found.mask)):
        if path:
            make_folder(path.parent)
            write_image(path, image)
    return {
        "file": str(file),
        "output": str(output),
        "mask": mask and str(mask),
        "width": found.image.shape[1],
        "height": found.image.shape[0],
        "synthesized": float(found.mask.mean()),
        "tqm": found.tqm,
    }
