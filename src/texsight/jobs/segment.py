"""The segmentation of many files, as records, labels and overlays."""

import json
from functools import partial
from typing import Unpack

import numpy as np

from texsight.batch.inputs import Paths
from texsight.batch.mirroring import Mirror, Task
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.imaging.outputs import FilePath, make_folder, write_whole
from texsight.imaging.writing import write_image
from texsight.options import check_whole
from texsight.segmentation.partition import MAX_REGIONS
from texsight.segmentation.segmenting import Region, segment

_ENDINGS = ".labels.png", ".texture.png", ".overlay.png", ".regions.json"
_ANALYZED = "regularity", "kind", "granularity", "primitive_size_px"


def segment_files(
    paths: Paths,
    output: FilePath | None = None,
    *,
    regions: int | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`segment` files and folders, giving a record for each region of each image.

    The folder `output` gets each image's labels, mask of texture, overlay and list of regions.
    """
    if regions is not None:
        check_whole("regions", regions, 1, MAX_REGIONS)
    batch, mirror = Batch(**running), Mirror(paths, output, own=_ENDINGS)
    tasks = mirror.tasks(_ENDINGS, force=force)
    return batch.survey(partial(_segment, regions=regions), tasks, mirror.failures)


def _segment(task: Task, regions: int | None) -> list[Record]:
    file, outputs = task
    found = segment(file, regions)
    records = [_record(region, found.labels.size) for region in found.regions]
    if outputs:
        labels, texture, overlay, listing = outputs
        make_folder(labels.parent)
        write_image(labels, found.labels.astype(np.uint8))
        write_image(texture, found.texture)
        write_image(overlay, found.picture())
        write_whole(listing, f"{json.dumps(records, indent=2)}\n".encode())
    return [{"file": str(file), **record} for record in records]


def _record(region: Region, pixels: int) -> Record:
    return {
        "label": region.label,
        "area_px": region.area_px,
        "share": region.area_px / pixels,
        "is_texture": region.is_texture,
        "stationarity": region.stationarity,
        **{name: getattr(region.analysis, name, None) for name in _ANALYZED},
    }
