"""The segmentation of many files, as records, labels and overlays."""

import io
import json
from functools import partial
from typing import Unpack

import numpy as np
import PIL.Image

from texsight.batch.inputs import Paths
from texsight.batch.mirroring import Mirror, Task
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.imaging.arrays import Image
from texsight.imaging.outputs import FilePath, write_whole
from texsight.imaging.writing import write_drawing
from texsight.options import check_whole
from texsight.segmentation.partition import MAX_REGIONS
from texsight.segmentation.segmenting import Region, segment

_ENDINGS = ".overlay.png", ".labels.png", ".texture.png", ".regions.json"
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

    The folder `output` gets each image's overlay, labels, mask of texture and list of regions. For
    one image it may be the overlay's PNG file, and the others go beside it.
    """
    if regions is not None:
        check_whole("regions", regions, 1, MAX_REGIONS)
    batch, mirror = Batch(**running), Mirror(paths, output)
    tasks = mirror.tasks(_ENDINGS, one_file=[".png"], force=force)
    return batch.survey(partial(_segment, regions=regions), tasks, mirror.failures)


def _segment(task: Task, regions: int | None) -> list[Record]:
    file, outputs = task
    found = segment(file, regions)
    records = [_record(region, found.labels.size) for region in found.regions]
    if outputs:
        overlay, labels, texture, listing = outputs
        write_drawing(labels, _indexed_png(found.labels))
        write_drawing(texture, found.texture)
        write_drawing(overlay, found.picture())
        write_whole(listing, f"{json.dumps(records, indent=2)}\n".encode())
    return [{"file": str(file), **record} for record in records]


def _indexed_png(labels: Image) -> bytes:
    """Each label is its pixels' index, and also their red for a reader that applies the palette."""
    picture, file = PIL.Image.fromarray(labels.astype(np.uint8)), io.BytesIO()
    picture.putpalette(
        [v for n in range(MAX_REGIONS) for v in (n, n * 158 % 256, 255 - n * 105 % 256)]
    )
    picture.save(file, "png")
    return file.getvalue()


def _record(region: Region, pixels: int) -> Record:
    return {
        "label": region.label,
        "area_px": region.area_px,
        "share": region.area_px / pixels,
        "is_texture": region.is_texture,
        "stationarity": region.stationarity,
        **{name: getattr(region.analysis, name, None) for name in _ANALYZED},
    }
