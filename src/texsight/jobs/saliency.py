"""The saliency of many files, as maps and overlays."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from texsight.attention import SALIENCY_MODELS
from texsight.attention.maps import saliency
from texsight.batch.inputs import Paths
from texsight.batch.mirroring import Mirror, Task
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.errors import OptionError
from texsight.imaging.drawing import heat_map, shown_at
from texsight.imaging.entry import as_image
from texsight.imaging.outputs import FilePath
from texsight.imaging.writing import write_drawing
from texsight.options import Choices, as_choices


class Model(NamedTuple):
    name: str
    options: Mapping[str, Any]

    @property
    def label(self) -> str:
        """As the command takes it."""
        given = ",".join(f"{k}={json.dumps(v, default=str)}" for k, v in self.options.items())
        return f"{self.name}:{given}".replace('"', "").rstrip(":")


def models_of(choices: Choices) -> list[Model]:
    """Each once. A bad name or option is refused."""
    models = {model.label: model for model in map(Model._make, as_choices(choices))}
    for model in models.values():
        saliency(np.zeros((32, 32), np.uint8), model.name, **model.options)
    return list(models.values())


def saliency_files(
    paths: Paths,
    output: FilePath,
    models: Choices = SALIENCY_MODELS.default,
    *,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """Map the `saliency` of files and folders, giving a record for each image and model.

    `models` is a name, or a list of names and (name, options) pairs. `output`, a folder or one PNG
    file, gets a 16-bit map and an overlay for each.
    """
    chosen = models_of(models)
    names = [model.name for model in chosen]
    for name in (each for each in names if names.count(each) > 1):
        raise OptionError(f"{name} is named twice, but has one map; write each to its own folder")
    batch, mirror = Batch(**running), Mirror(paths, output)
    endings = [f".{name}{ending}" for name in names for ending in (".png", ".overlay.png")]
    tasks = mirror.tasks(endings, one_file=[".png"] * (len(chosen) == 1), force=force)
    return batch.survey(partial(_draw, models=chosen), tasks, mirror.failures)


def _draw(task: Task, models: Sequence[Model]) -> list[Record]:
    file, outputs = task
    image = as_image(file)
    under, records = shown_at(image), []
    for model, output, overlay in zip(models, outputs[::2], outputs[1::2], strict=True):
        values = saliency(image, model.name, **model.options)
        write_drawing(output, values)
        write_drawing(overlay, heat_map(values, under))
        y, x = divmod(int(values.argmax()), values.shape[1])
        peak = {"peak_x": x, "peak_y": y} if values[y, x] else {"peak_x": None, "peak_y": None}
        records.append({"file": str(file), "model": model.label, "output": str(output), **peak})
    return records
