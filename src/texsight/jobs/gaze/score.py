"""The thesis's comparison of saliency models, on any recordings."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from texsight.attention import SALIENCY_MODELS
from texsight.attention.maps import saliency
from texsight.batch.catalogue import Catalogue
from texsight.batch.outcomes import Failure
from texsight.batch.running import Batch
from texsight.errors import FileError, OptionError
from texsight.gaze.contest import CENTRE, Contest, Scored
from texsight.gaze.fixations import Fixations, Values
from texsight.gaze.scores import Scoring, Truth, as_map, centre_map
from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Image
from texsight.imaging.drawing import heat_map, preview
from texsight.imaging.outputs import FilePath, write_whole
from texsight.imaging.reading import read_image
from texsight.jobs.gaze.looks import Setup, Study, Viewed, viewed_images
from texsight.jobs.saliency import Model
from texsight.report.pages import check_report, embedded

_PICTURED, _PICTURE_PX = 12, 200


class _Everywhere(NamedTuple):
    """The fixations on all images."""

    fixations: Fixations
    owners: Values
    """Each one's image, by its place in `sizes`."""
    sizes: Values


class _Task(NamedTuple):
    number: int
    image: Path
    ppd: float
    maps: Mapping[str, Path]


def reference_of(models: Sequence[Model], maps: Mapping[str, FilePath], against: str | None) -> str:
    """The model that the others are tested against. Refuses names that clash."""
    names = [*(model.label for model in models), *maps, CENTRE]
    for name in (each for each in names if names.count(each) > 1):
        raise OptionError(f"two models are called {name!r}; give each its own name")
    if against is not None and against not in names:
        raise OptionError(f"against is {against!r}; choose from {', '.join(names)}")
    return against or names[0]


def contest_of(
    study: Study,
    setup: Setup,
    models: Sequence[Model],
    maps: Mapping[str, FilePath],
    *,
    against: str,
    report: Path | None,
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
    everywhere = _Everywhere(
        Fixations.joined(each.fixations for each in fixated),
        np.repeat(np.arange(len(fixated), dtype=float), [len(each.fixations) for each in fixated]),
        np.array([each.size for each in fixated], float),
    )
    catalogues = {name: _maps_in(folder) for name, folder in maps.items()}
    tasks = [
        _Task(n, each.image, each.ppd, _maps_of(each, catalogues)) for n, each in enumerate(fixated)
    ]
    job = partial(_score, models=models, everywhere=everywhere, pictured=_PICTURED * bool(report))
    if not (scored := batch.map(job, tasks, study.failures, path_of=lambda task: task.image)):
        return None
    contest = Contest(scored, against, off_image, len(viewed) - len(fixated))
    if report is not None:
        from texsight.report.gaze import page_of

        observers = len({look.trial.observer for look in study.looks})
        write_whole(report, page_of(contest, observers, study.notes, study.failures))
    return contest


def _maps_in(folder: FilePath) -> Catalogue:
    failures: list[Failure] = []
    catalogue = Catalogue([folder], failures, tags=list(SALIENCY_MODELS))
    if failures or not Path(folder).exists():
        raise FileError(failures[0].message if failures else f"there is no folder {folder}")
    return catalogue


def _maps_of(viewed: Viewed, catalogues: Mapping[str, Catalogue]) -> dict[str, Path]:
    maps = {}
    for name, catalogue in catalogues.items():
        if (found := catalogue.image_of(str(viewed.image), viewed.image)) is None:
            raise FileError(f"the maps of {name!r} have none called {viewed.image.stem!r}; add it")
        maps[name] = found
    return maps


def _score(task: _Task, models: Sequence[Model], everywhere: _Everywhere, pictured: int) -> Scored:
    image = read_image(task.image)
    size = image.shape[0], image.shape[1]
    is_own = everywhere.owners == task.number
    own, others = everywhere.fixations[is_own], everywhere.fixations[~is_own]
    down, across = (size / everywhere.sizes[everywhere.owners[~is_own].astype(int)]).T
    truth = Truth(own.x, own.y, size, others=(others.x * across, others.y * down), ppd=task.ppd)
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
