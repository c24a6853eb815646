"""Recordings as the fixations on each image."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from texsight.batch.catalogue import Catalogue
from texsight.batch.inputs import caseless, find_images
from texsight.batch.outcomes import Failure
from texsight.batch.running import Batch
from texsight.errors import FileError
from texsight.gaze.fixations import Fixations
from texsight.gaze.presets import checked_rule
from texsight.gaze.reading import read
from texsight.gaze.screens import Screen
from texsight.gaze.trials import Trial
from texsight.imaging.outputs import FilePath
from texsight.imaging.reading import read_image
from texsight.tables.table import listed

_SUFFIXES = ".csv", ".tsv", ".asc"


@dataclass(frozen=True, kw_only=True)
class Setup:
    """How recordings are read, and where their images are."""

    images: Sequence[FilePath] = ()
    """Files and folders. Without any, stimuli are paths from each recording's folder."""
    screen: Screen | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    """The options of `read`."""
    detection: Mapping[str, Any] = field(default_factory=dict)
    """The options of `detect_fixations`."""
    observers: Sequence[str] = ()
    """If any are named, the others are left out."""


class Look(NamedTuple):
    """A trial, without its samples."""

    trial: Trial
    fixations: Fixations
    """In the image's pixels, once it has been placed on one."""
    off_image: int = 0
    ppd: float | None = None


class Viewed(NamedTuple):
    image: Path
    size: tuple[int, int]
    looks: list[Look]

    @classmethod
    def of(cls, image: Path, size: tuple[int, int], looks: Sequence[Look]) -> "Viewed":
        """From looks in their recordings' pixels."""
        return cls(image, size, [_placed(look, size) for look in looks])

    @property
    def fixations(self) -> Fixations:
        return Fixations.joined(look.fixations for look in self.looks)

    @property
    def ppd(self) -> float:
        """In the image's pixels: the mean over its trials."""
        return sum(look.ppd or look.trial.known_ppd() for look in self.looks) / len(self.looks)


@dataclass
class Study:
    """What has been read, and what could not be."""

    files: list[Path]
    looks: list[Look]
    failures: list[Failure]
    notes: list[str] = field(default_factory=list)

    @property
    def naming_files(self) -> set[Path]:
        """The recordings that name a stimulus."""
        return {look.trial.file for look in self.looks if look.trial.stimulus}


def study_of(paths: Sequence[FilePath], setup: Setup, batch: Batch) -> Study:
    checked_rule(**setup.detection)
    files, failures = find_images(paths, _SUFFIXES, noun="recordings")
    found = batch.map(partial(_looks, setup=setup), files, failures)
    looks = [look for own in found for look in own]
    observers = list(dict.fromkeys(look.trial.observer for look in looks))
    for name in (each for each in setup.observers if observers and each not in observers):
        raise FileError(f"there is no observer {name!r}; choose from {listed(observers)}")
    kept = [e for e in looks if not setup.observers or e.trial.observer in setup.observers]
    return Study(files, kept, failures)


def viewed_images(study: Study, setup: Setup, batch: Batch) -> list[Viewed]:
    """`looks_by_image`, placed on those images that can be read."""
    groups = looks_by_image(study, setup)
    sizes = batch.map(_size, list(groups), study.failures)
    return [Viewed.of(image, size, groups[image]) for image, size in sizes]


def looks_by_image(study: Study, setup: Setup) -> dict[Path, list[Look]]:
    """Each image that a trial shows, in order. Other trials are left out, and noted."""
    catalogue = Catalogue(setup.images, study.failures)
    groups: dict[Path, list[Look]] = defaultdict(list)
    unmatched = []
    named = study.naming_files
    for look in study.looks:
        is_blank = not look.trial.stimulus and look.trial.file in named  # Between two images.
        if image := None if is_blank else catalogue.image_of(look.trial.stimulus, look.trial.file):
            groups[image].append(look)
        elif not is_blank:
            unmatched.append(look.trial.stimulus or look.trial.file.name)
    for image, looks in groups.items():
        # Where x/wood.png is found, y/wood.png is another image, which is not.
        folders = [caseless(PureWindowsPath(each.trial.stimulus).parent.name) for each in looks]
        if (own := caseless(image.absolute().parent.name)) in folders:
            fits = [folder in (own, "") for folder in folders]
            unmatched += (e.trial.stimulus for e, fit in zip(looks, fits, strict=True) if not fit)
            looks[:] = compress(looks, fits)
    names = listed(list(dict.fromkeys(unmatched)))
    if unmatched and not groups:
        raise FileError(f"no image is named like the stimuli {names}; {_remedy(catalogue)}")
    if unmatched:
        study.notes.append(f"{len(unmatched)} trials are left out, since no image is named {names}")
    return dict(sorted(groups.items()))


def _remedy(catalogue: Catalogue) -> str:
    if not catalogue.files:
        return "pass their folder as --images"
    return (
        f"those in --images are {listed([each.name for each in catalogue.files], 3)}. Rename them, "
        "or name each trial's image in the recording: in a table's column (--column "
        "stimulus=NAME), or in an ASC file's !V IMGLOAD message, without which its TRIALID is used"
    )


def _looks(path: Path, setup: Setup) -> list[Look]:
    trials = read(path, setup.screen, **setup.reading)
    return [Look(replace(each, samples=None), each.fixations(**setup.detection)) for each in trials]


def _size(path: Path) -> tuple[Path, tuple[int, int]]:
    height, width = read_image(path, data=True).shape[:2]
    return path, (height, width)


def _placed(look: Look, size: tuple[int, int]) -> Look:
    fixations, off_image, scale = look.trial.on_image(look.fixations, size)
    return Look(look.trial, fixations, off_image, look.trial.ppd and look.trial.ppd * scale)
