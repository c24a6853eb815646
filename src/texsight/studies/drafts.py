"""The stimuli of a study, before they are numbered. All conditions of a texture have one size."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from texsight.errors import ImageError
from texsight.imaging.arrays import Image
from texsight.imaging.drawing import Picture
from texsight.imaging.entry import MIN_SIDE_PX, as_image
from texsight.samples import material
from texsight.statistics.correlation import pearson
from texsight.studies.designs import REFERENCE
from texsight.studies.pictures import (
    MIDDLE,
    Place,
    Size,
    arranged,
    as_shown,
    piece,
    quarters,
    shared_size,
)
from texsight.studies.versions import Brought, Degraded, Synthesized, Version

_PRACTICE_PX = 320
_PRACTICE_BLURS = {"dots": 3.0, "bricks": 0.8, "pebbles": 1.5}
_SHARE_OF_A_REPEAT = 0.75  # Of each side, which leaves room for other crops.
_ALIGNED = 0.5


class Draft(NamedTuple):
    name: str
    source: str
    condition: str
    parts: Mapping[str, Picture]
    """What is "shown", and the "reference" and the "test" that metrics compare."""
    odd: int | None = None
    scores: Mapping[str, float] = {}


class Subject(NamedTuple):
    """One texture's part in a study."""

    source: str
    versions: Sequence[Version]
    odds: Sequence[Sequence[int]]
    """For each version of an oddity study, the quadrant of each of its trials."""


def drafts_of(
    design: str, image: Image, subject: Subject, size: Size, seed: int
) -> Iterator[Draft]:
    """No picture is larger than `size`."""
    if design == "regularity":
        (picture,) = as_shown(piece(image, size))
        return iter([Draft(subject.source, subject.source, "", {"shown": picture})])
    files = (file for each in subject.versions if isinstance(each, Brought) for file in each.files)
    brought = {file: as_image(file) for file in files}
    return (_pairs if design == "fidelity" else _oddities)(image, subject, brought, size, seed)


def practice_of(design: str, size: Size) -> Iterator[Draft]:
    """Generated textures, so that no stimulus of the study is seen twice."""
    recipes = ["dots", "pebbles", "clouds"] if design == "regularity" else list(_PRACTICE_BLURS)
    for index, recipe in enumerate(recipes):
        image = material(recipe, size=(_PRACTICE_PX, _PRACTICE_PX)).image
        blur = Degraded("blur", "blur", {"sigma_px": _PRACTICE_BLURS.get(recipe, 1)})
        yield next(
            drafts_of(design, image, Subject(recipe, [blur], [[index * 3 % 4 + 1]]), size, 0)
        )


def _pairs(
    image: Image, subject: Subject, brought: Mapping[Path, Image], size: Size, seed: int
) -> Iterator[Draft]:
    exemplar = piece(image, size)
    size = shared_size([exemplar, *brought.values()])

    def drafts(condition: str, changed: Sequence[Image]) -> Iterator[Draft]:
        for repeat, each in enumerate(changed):
            reference, test = as_shown(piece(image, size), piece(each, size))
            parts = {"shown": arranged([reference, test]), "reference": reference, "test": test}
            name = _name(subject.source, condition, repeat, len(changed))
            yield Draft(name, subject.source, condition, parts)

    for version in subject.versions:
        if isinstance(version, Brought):
            changed = [brought[file] for file in version.files]
        else:
            changed = [version.of(image if isinstance(version, Degraded) else exemplar, seed)]
        yield from drafts(version.condition, changed)
    yield from drafts(REFERENCE, [image])


def _oddities(
    image: Image, subject: Subject, brought: Mapping[Path, Image], size: Size, seed: int
) -> Iterator[Draft]:
    """A synthesis would stand out among equal pictures however good it was.

    So it is shown among different parts of the original. They change places, so that none continues
    its neighbour.
    """
    loose = {file for file, each in brought.items() if not _is_aligned(image, each, size)}
    has_parts = bool(loose) or any(isinstance(each, Synthesized) for each in subject.versions)
    places = _places(len(subject.odds[0]), seed)
    size = _fitted(size, image, list(brought.values()), has_parts, len(places))
    for version, odds in zip(subject.versions, subject.odds, strict=True):
        for repeat, (odd, place) in enumerate(zip(odds, places, strict=True)):
            window = piece(image, (2 * size[0], 2 * size[1]), place)
            if isinstance(version, Synthesized):
                decoys, test = (
                    quarters(window)[::-1],
                    piece(version.of(window, seed + repeat), size),
                )
            elif isinstance(version, Degraded):
                if not repeat or version.is_random:
                    degraded = version.of(image, seed + repeat)
                decoys, test = [piece(image, size, place)] * 4, piece(degraded, size, place)
            elif (file := version.files[repeat % len(version.files)]) in loose:
                decoys, test = quarters(window)[::-1], piece(brought[file], size, place)
            else:
                original, test = (piece(e, size, place) for e in _middles(image, brought[file]))
                decoys = [original] * 4
            shown = as_shown(*decoys[: odd - 1], test, *decoys[odd:])
            parts = {"shown": arranged(shown), "reference": shown[odd % 4], "test": shown[odd - 1]}
            name = _name(subject.source, version.condition, repeat, len(odds))
            yield Draft(name, subject.source, version.condition, parts, odd)


def _name(source: str, condition: str, repeat: int, repeats: int) -> str:
    return f"{source} {condition}" + f" {repeat + 1}" * (repeats > 1)


def _places(count: int, seed: int) -> list[Place]:
    """As far apart along each axis as they can be."""
    shares = np.linspace(0, 1, count)
    across = np.random.default_rng(seed).permutation(shares)
    return list(zip(shares, across, strict=True)) if count > 1 else [MIDDLE]


def _fitted(size: Size, image: Image, brought: list[Image], has_parts: bool, repeats: int) -> Size:
    """The size that every condition can be shown at."""
    share = _SHARE_OF_A_REPEAT if repeats > 1 else 1
    room = shared_size([quarters(image)[0] if has_parts else image, *brought])
    if min(room) < MIN_SIDE_PX:
        raise ImageError(
            f"its pictures would be {room[1]}x{room[0]} px, under the limit of {MIN_SIDE_PX}; "
            "use a larger texture"
        )
    height, width = (min(size[n], max(int(share * room[n]), MIN_SIDE_PX)) for n in (0, 1))
    return height, width


def _middles(*images: Image) -> list[Image]:
    return [piece(each, shared_size(images)) for each in images]


def _is_aligned(original: Image, changed: Image, size: Size) -> bool:
    pictures = as_shown(*(piece(each, size) for each in _middles(original, changed)))
    return pearson(*(each.sum(axis=2, dtype=np.float64).ravel() for each in pictures)) > _ALIGNED
