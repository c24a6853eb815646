"""The segmentation of many files, as records, labels and overlays."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from pathlib import Path

import numpy as np

from texsight.batch.mirroring import Mirror
from texsight.batch.outcomes import OnRecord, Record, Survey
from texsight.batch.running import Batch
from texsight.imaging.outputs import check_outputs, make_folder, write_whole
from texsight.imaging.writing import write_image
from texsight.options import check_whole
from texsight.segmentation.partition import MAX_REGIONS
from texsight.segmentation.segmenting import Region, segment

_ENDINGS = ".labels.png", ".texture.png", ".overlay.png", ".regions.json"
_ANALYZED = "regularity", "kind", "granularity", "primitive_size_px"


def segment_files(
    paths: Sequence[str],
    output: str | None,
    *,
    regions: int | None,
    force: bool,
    batch: Batch,
    on_record: OnRecord,
) -> Survey:
    """A record for each region of each image, and with an output folder, four files for each."""
    if regions is not None:
        check_whole("regions", regions, 1, MAX_REGIONS)
    mirror = Mirror.of(paths, output)
    kinds = [mirror.outputs(output, ending) for ending in _ENDINGS] if output else []
    tasks = [(file, [each[file] for each in kinds]) for file in mirror.stems]
    tasks = [task for task in tasks if not (output and task[0].name.endswith(_ENDINGS))]
    check_outputs(chain(*map(itemgetter(1), tasks)), force=force, inputs=map(itemgetter(0), tasks))

    def tell(records: list[Record]) -> None:
        for record in records:
            on_record(record)

    outcomes = batch.stream(partial(_segment, regions=regions), tasks, path_of=itemgetter(0))
    found = batch.gather(outcomes, len(tasks), mirror.failures, tell)
    return Survey(list(chain(*found)), mirror.failures)


def _segment(task: tuple[Path, list[Path]], regions: int | None) -> list[Record]:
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
