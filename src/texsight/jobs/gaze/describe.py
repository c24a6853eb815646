"""Fixations as rows, as the statistics of Filip et al., and as pictures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from texsight.batch.naming import places_of, stems_of
from texsight.batch.outcomes import Record
from texsight.batch.running import Batch
from texsight.gaze.truth import density, mask, scan_paths
from texsight.imaging.arrays import Image
from texsight.imaging.drawing import heat_map, shown_at
from texsight.imaging.outputs import check_outputs
from texsight.imaging.reading import read_image
from texsight.imaging.writing import write_drawing
from texsight.jobs.gaze.looks import Look, Setup, Study, Viewed, looks_by_image, viewed_images

_ENDINGS = ".mask.png", ".density.png", ".heat.png", ".paths.png"


def by_stimulus(study: Study, setup: Setup, batch: Batch) -> dict[str, list[Look]]:
    """With images, by each one's file and in its pixels; otherwise as recorded.

    A recording that names no stimulus lends its own name.
    """
    if setup.images:
        return {str(each.image): each.looks for each in viewed_images(study, setup, batch)}
    groups, named = defaultdict(list), study.naming_files
    for look in study.looks:
        is_unnamed = look.trial.file not in named
        groups[look.trial.file.stem if is_unnamed else look.trial.stimulus].append(look)
    return groups


def fixation_rows(groups: dict[str, list[Look]], *, on_images: bool) -> Iterator[Record]:
    """A table that can be read again as a recording."""
    names = ["start_ms", "end_ms", *(f"image_{axis}" if on_images else axis for axis in "xy")]
    for stimulus, looks in groups.items():
        for number, look in enumerate(looks, 1):
            for each in look.fixations:
                yield {
                    "observer": look.trial.observer,
                    "stimulus": stimulus,
                    "trial": number,
                    **{name: round(value, 3) for name, value in zip(names, each, strict=True)},
                    "duration_ms": round(each.duration_ms, 3),
                }


def statistics_of(stimulus: str, looks: Sequence[Look]) -> Record:
    """The count and the total time are means over the trials, even those without a fixation."""
    durations = np.concatenate([look.fixations.duration_ms for look in looks])
    is_timed = durations.any()  # A list of fixations may hold only their places.
    return {
        "stimulus": stimulus,
        "trials": len(looks),
        "fixations": len(durations) / len(looks),
        "total_ms": float(durations.sum()) / len(looks) if is_timed or not len(durations) else None,
        "mean_duration_ms": float(durations[durations > 0].mean()) if is_timed else None,
        "off_image": sum(look.off_image for look in looks),
    }


def draw_maps(
    study: Study, setup: Setup, output: Path, *, force: bool, batch: Batch
) -> list[Record]:
    """Four files for each image."""
    groups = looks_by_image(study, setup)
    images = list(groups)
    places, _ = places_of(images)
    stems = stems_of(places.values(), {})
    tasks = [
        (image, looks, [output / f"{stems[places[image]]}{end}" for end in _ENDINGS])
        for image, looks in groups.items()
    ]
    check_outputs(
        (path for task in tasks for path in task[2]), force=force, inputs=images + study.files
    )
    return batch.map(_draw, tasks, study.failures)


def _draw(task: tuple[Path, list[Look], list[Path]]) -> Record:
    file, looks, outputs = task
    image = read_image(file)
    viewed, under = Viewed.of(file, (len(image), image.shape[1]), looks), shown_at(image)
    del image
    every = viewed.fixations
    dense = density(every.x, every.y, viewed.size, ppd=viewed.ppd)
    paths = scan_paths(
        under, [look.fixations for look in viewed.looks], len(under) / viewed.size[0]
    )
    pictures: tuple[Image, ...] = (
        mask(every.x, every.y, viewed.size),
        dense,
        heat_map(dense, under),
        paths,
    )
    for path, picture in zip(outputs, pictures, strict=True):
        write_drawing(path, picture)
    return statistics_of(str(file), viewed.looks) | {"output": str(outputs[2])}
