"""The saliency of many files, as maps and overlays."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from texsight.attention import SALIENCY_MODELS
from texsight.attention.maps import saliency
from texsight.batch.mirroring import Mirror
from texsight.batch.outcomes import OnRecord, Record, Survey
from texsight.batch.running import Batch
from texsight.errors import OptionError
from texsight.imaging.drawing import heat_map, shown_at
from texsight.imaging.entry import as_image
from texsight.imaging.outputs import check_outputs, make_folder
from texsight.imaging.writing import write_image

_OVERLAY = ".overlay.png"


class Model(NamedTuple):
    label: str
    """As the user wrote it."""
    name: str
    options: Mapping[str, Any]

    def check(self) -> None:
        saliency(np.zeros((32, 32), np.uint8), self.name, **self.options)


def saliency_files(
    paths: Sequence[str],
    output: str,
    models: Sequence[Model],
    *,
    force: bool,
    batch: Batch,
    on_record: OnRecord,
) -> Survey:
    """A record, a map and an overlay for each image and model."""
    names = [model.name for model in models]
    for name in (each for each in names if names.count(each) > 1):
        raise OptionError(f"{name} is named twice, but has one map; write each to its own folder")
    mirror = Mirror.of(paths, output)
    own = tuple(f".{name}{ending}" for name in SALIENCY_MODELS for ending in (".png", _OVERLAY))
    kinds = [mirror.outputs(output, f".{name}.png", [".png"]) for name in names]
    named = set(map(Path, paths))
    files = [e for e in mirror.stems if e in named or not e.name.endswith(own)]
    tasks = [(file, [each[file] for each in kinds]) for file in files]
    maps = [path for _, places in tasks for path in places]
    if len(set(maps)) < len(maps):
        raise OptionError(f"{output} can hold only one map; name a folder as the output")
    check_outputs(chain(maps, map(_overlay_of, maps)), force=force, inputs=files)

    def tell(records: list[Record]) -> None:
        for record in records:
            on_record(record)

    outcomes = batch.stream(partial(_draw, models=models), tasks, path_of=itemgetter(0))
    found = batch.gather(outcomes, len(tasks), mirror.failures, tell)
    return Survey(list(chain(*found)), mirror.failures)


def _overlay_of(path: Path) -> Path:
    return path.with_suffix(_OVERLAY)


def _draw(task: tuple[Path, list[Path]], models: Sequence[Model]) -> list[Record]:
    file, outputs = task
    image = as_image(file)
    under, records = shown_at(image), []
    make_folder(outputs[0].parent)
    for model, output in zip(models, outputs, strict=True):
        values = saliency(image, model.name, **model.options)
        write_image(output, values)
        write_image(_overlay_of(output), heat_map(values, under))
        y, x = divmod(int(values.argmax()), values.shape[1])
        peak = {"peak_x": x, "peak_y": y} if values[y, x] else {"peak_x": None, "peak_y": None}
        records.append({"file": str(file), "model": model.label, "output": str(output), **peak})
    return records
