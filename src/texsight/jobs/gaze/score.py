"""The thesis's comparison of saliency models, on any recordings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import cv2
import numpy as np

from texsight.attention import SALIENCY_MODELS
from texsight.attention.maps import saliency
from texsight.batch.inputs import Paths, as_paths
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.errors import FileError
from texsight.gaze.contest import CENTRE, Contest, Scored
from texsight.gaze.fixations import Fixations
from texsight.gaze.scores import Scoring, Truth, as_map, centre_map
from texsight.gaze.screens import Screen
from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Image
from texsight.imaging.drawing import heat_map, preview
from texsight.imaging.outputs import FilePath, write_whole
from texsight.imaging.reading import read_image
from texsight.jobs.gaze.looks import Setup, Study, study_of, viewed_images
from texsight.jobs.gaze.others import Others
from texsight.jobs.gaze.stored import StoredMaps
from texsight.jobs.saliency import Model, models_of
from texsight.options import Choices, check_choice
from texsight.report.pages import check_report, embedded

_PICTURED, _PICTURE_PX = 12, 200
_THESIS_MODELS: Choices = ("gbvs", ("gbvs", {"center_bias": False}), *SALIENCY_MODELS)


@dataclass(frozen=True)
class GazeSurvey(Survey):
    """Its `records` are one for each model: the means over the images, and their tests."""

    image_records: list[Record]
    """One for each image and model."""
    notes: list[str]
    """What was left out, in words."""


class _Task(NamedTuple):
    image: Path
    number: int
    fixations: Fixations
    ppd: float
    maps: Mapping[str, Path]


def gaze_score_files(
    recordings: Paths,
    images: Paths = (),
    models: Choices | None = None,
    *,
    maps: Mapping[str, FilePath] | None = None,
    against: str | None = None,
    screen: Screen | None = None,
    observers: str | Sequence[str] = (),
    reading: Mapping[str, Any] | None = None,
    detection: Mapping[str, Any] | None = None,
    report: FilePath | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> GazeSurvey:
    """Score saliency models, and a baseline of the centre alone, against eye trackers' files.

    Parameters
    ----------
    recordings, images
        Files and folders. Without `images`, stimuli are paths from each recording's folder.
    models
        A name, or a list of names and (name, options) pairs. By default, all.
    maps
        From a name to a folder of your own model's maps, which are named like the images.
    against
        The model that the others are tested against; by default, the first.
    screen
        What the recordings do not say of the set-up, such as ``ts.gaze.Screen(ppd=40)``.
    observers
        If any are named, the others are left out.
    reading, detection
        The options of `gaze.read` and of `detect_fixations`.
    report
        An HTML file, written if any image could be scored.
    """
    batch, chosen = Batch(**running), models_of(_THESIS_MODELS if models is None else models)
    labels = [model.label for model in chosen]
    stored = {
        f"{name}:maps" if name in (*labels, CENTRE) else name: StoredMaps(name, folder)
        for name, folder in (maps or {}).items()
    }
    against = against or labels[0]
    check_choice("against", against, [*labels, *stored, CENTRE])
    named = [observers] if isinstance(observers, str) else observers
    setup = Setup(
        images=as_paths(images),
        screen=screen,
        reading=reading or {},
        detection=detection or {},
        observers=named,
    )
    study = study_of(as_paths(recordings), setup, batch)
    contest = _contest(
        study, setup, chosen, stored, against=against, report=report, force=force, batch=batch
    )
    records, by_image = (contest.records(), contest.image_records()) if contest else ([], [])
    batch.tell(records)
    return GazeSurvey(records, study.failures, by_image, study.notes)


def _contest(
    study: Study,
    setup: Setup,
    models: Sequence[Model],
    stored: Mapping[str, StoredMaps],
    *,
    against: str,
    report: FilePath | None,
    force: bool,
    batch: Batch,
) -> Contest | None:
    """None if no image could be scored, in which case `study` has the reasons."""
    viewed = viewed_images(study, setup, batch)
    if report is not None:
        check_report(report, force=force, inputs=[*study.files, *(each.image for each in viewed)])
    fixated = [each for each in viewed if len(each.fixations)]
    off_image = sum(look.off_image for each in viewed for look in each.looks)
    if viewed and not fixated:
        raise FileError(
            f"no fixation lies on an image, and {off_image} lie off them; "
            "check --screen and --placement"
        )
    tasks = [
        _Task(e.image, n, e.fixations, e.ppd, {k: v.map_of(e.image) for k, v in stored.items()})
        for n, e in enumerate(fixated)
    ]
    others = Others.of([task.fixations for task in tasks], [each.size for each in fixated])
    job = partial(_score, models=models, others=others, pictured=_PICTURED * bool(report))
    if not (scored := batch.map(job, tasks, study.failures)):
        return None
    contest = Contest(scored, against, off_image, len(viewed) - len(fixated))
    if report is not None:
        from texsight.report.gaze import page_of

        observers = len({look.trial.observer for look in study.looks})
        write_whole(report, page_of(contest, observers, study.notes, study.failures))
    return contest


def _score(task: _Task, models: Sequence[Model], others: Others, pictured: int) -> Scored:
    image, own = read_image(task.image), task.fixations
    size = image.shape[0], image.shape[1]
    truth = Truth(own.x, own.y, size, others=others.on(task.number, size), ppd=task.ppd)
    makers: dict[str, Callable[[], Image]] = {
        **{each.label: partial(saliency, image, each.name, **each.options) for each in models},
        **{name: partial(_stored, path, size) for name, path in task.maps.items()},
        CENTRE: partial(centre_map, size),
    }
    under = preview(image) if task.number < pictured else None
    scores, pictures = {}, {}
    if under is not None and truth.density is not None:
        pictures["image"] = embedded(under, _PICTURE_PX)
        pictures["people"] = embedded(heat_map(truth.density, under), _PICTURE_PX)
    for name, make in makers.items():
        scores[name] = Scoring(truth, values := make()).scores()
        if under is not None:
            unit = cv2.normalize(values, values, 0, 1, cv2.NORM_MINMAX).astype(np.float32)
            pictures[name] = embedded(heat_map(unit, under), _PICTURE_PX)
    return Scored(task.image, scores, pictures)


def _stored(path: Path, size: tuple[int, int]) -> Image:
    return resized(as_map(path), size)
