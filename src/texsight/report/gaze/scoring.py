"""The thesis's comparison of saliency models, on any recordings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from texsight.attention import SALIENCY_MODELS
from texsight.attention.maps import saliency
from texsight.batch.outcomes import Failure, Record
from texsight.batch.running import Batch
from texsight.errors import FileError, OptionError
from texsight.gaze.fixations import Fixations, Values
from texsight.gaze.scores import Scores, Scoring, Truth, as_map, centre_map
from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Image
from texsight.imaging.drawing import heat_map, preview
from texsight.imaging.outputs import FilePath, write_whole
from texsight.imaging.reading import read_image
from texsight.report.catalogue import Catalogue
from texsight.report.gaze.looks import Setup, Study, Viewed, viewed_images
from texsight.report.pages import check_report, embedded
from texsight.report.saliency import Model
from texsight.statistics.signed_ranks import paired_p_values

CENTRE = "center"
MEASURES = {
    "auc": "AUC I",
    "auc_unfixated": "AUC II",
    "auc_shuffled": "Shuffled AUC",
    "nss": "NSS",
    "correlation": "Correlation",
}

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


class Scored(NamedTuple):
    image: Path
    scores: dict[str, Scores]
    pictures: dict[str, str]
    """For the report, if it shows this image."""


@dataclass(frozen=True)
class Contest:
    """Each model's scores on each image."""

    images: list[Scored]
    against: str
    off_image: int
    skipped: int
    """The images that had no fixation."""

    def values(self, model: str, measure: str) -> Values | None:
        found = [getattr(each.scores[model], measure) for each in self.images]
        return None if None in found else np.array(found)

    def records(self) -> list[Record]:
        """For each model, the means over the images, and each one's p-value against `against`."""
        models = list(self.images[0].scores)
        counts = {
            "images": len(self.images),
            "fixations": sum(each.scores[self.against].fixations for each in self.images),
            "off_image": self.off_image,
            "skipped_images": self.skipped,
        }
        records: list[Record] = [{"model": model} for model in models]
        tests: list[Record] = [{"against": self.against} for _ in models]
        for measure in MEASURES:
            found = {m: v for m in models if (v := self.values(m, measure)) is not None}
            p_values = paired_p_values(found, self.against) if found else {}
            for record, test, model in zip(records, tests, models, strict=True):
                record[measure] = float(found[model].mean()) if found else None
                test[f"p_{measure}"] = p_values.get(model)
        return [record | test | counts for record, test in zip(records, tests, strict=True)]

    def image_records(self) -> list[Record]:
        names = *MEASURES, "fixations"
        return [
            {"file": str(each.image), "model": model} | {n: getattr(scores, n) for n in names}
            for each in self.images
            for model, scores in each.scores.items()
        ]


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
    outcomes = batch.stream(job, tasks, path_of=lambda task: task.image)
    if not (scored := batch.gather(outcomes, len(tasks), study.failures)):
        return None
    contest = Contest(scored, against, off_image, len(viewed) - len(fixated))
    if report is not None:
        from texsight.report.gaze.page import page_of

        write_whole(report, page_of(contest, study))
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
