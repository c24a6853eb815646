"""The signatures of many files."""

from functools import partial
from typing import Unpack

from texsight.batch.inputs import Paths
from texsight.batch.mirroring import Mirror, Task
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.imaging.outputs import FilePath, make_folder
from texsight.quality import METRICS
from texsight.quality.signatures import reduction_of, signature


def signature_files(
    paths: Paths,
    output: FilePath,
    metric: str = METRICS.default,
    *,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """Save each image's `signature` in `output`, a folder or one .json file, with a record each."""
    reduction_of(metric)
    batch, mirror = Batch(**running), Mirror(paths, output)
    tasks = mirror.tasks([".json"], one_file=[".json"], force=force)
    return batch.survey(partial(_reduce, metric=metric), tasks, mirror.failures)


def _reduce(task: Task, metric: str) -> list[Record]:
    file, (output,) = task
    found = signature(file, metric)
    make_folder(output.parent)
    found.save(output)
    return [{"file": str(file), "output": str(output), "metric": metric}]
