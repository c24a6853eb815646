"""What sound samples of a material look like, and how far a surface departs from that."""

import logging
import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, cast

import numpy as np

from texsight.batch.inputs import find_images
from texsight.errors import FileError, OptionError
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.documents import DocumentFormat
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.outputs import FilePath
from texsight.inspection.cues import CUES, cues_of
from texsight.inspection.heat import Limits, heat_of, ranges_of
from texsight.inspection.learning import Quarters, learned, outliers
from texsight.inspection.periodic import Mismatch
from texsight.inspection.pieces import lattice_of, pieces
from texsight.structure.lattice import Vectors, cell_px

_FORMAT = DocumentFormat("texsight-standard", 1, "standard")


class Standard:
    """A material's sound state, learned once for any number of calls of `find_defects`."""

    lattice: Vectors | None
    """A typical sample's, if most have one."""
    threshold: float
    """How many times further than the samples ever go a statistic must go to be a flaw."""
    files: list[Path]
    """Those that it was read from."""
    left_out: list[Path | int]
    """Samples that the others show to be flawed: a file's path, or an array's index."""

    def __init__(self, good: FilePath | Iterable[ImageSource]) -> None:
        """From an image, a file or a folder, or a list of them."""
        samples = _samples(good)
        self.files = [Path(each) for each in samples if isinstance(each, str | os.PathLike)]
        lattices = _lattices(samples)
        found = sorted((each for each in lattices if each is not None), key=cell_px)
        self.lattice = found[len(found) // 2] if found else None
        measured = [
            _quarters(as_image(sample), self._lattice_for(own))
            for sample, own in zip(samples, lattices, strict=True)
        ]
        quarters, (least, leeway) = [each for each, _ in measured], measured[0][1]
        odd = outliers(quarters, least, leeway)
        self._centres, self._reaches, self.threshold = learned(
            [each for number, each in enumerate(quarters) if number not in odd], least, leeway
        )
        names = [Path(e) if isinstance(e, str | os.PathLike) else n for n, e in enumerate(samples)]
        self.left_out = [names[number] for number in odd]
        for name in self.left_out:
            logging.getLogger("texsight").warning(
                "%s is unlike the other sound samples, and is left out.",
                name if isinstance(name, Path) else f"Sample {name}",
            )

    def save(self, path: FilePath) -> None:
        """Write or replace a .json file."""
        fields = {
            "lattice": None if self.lattice is None else self.lattice.tolist(),
            "threshold": self.threshold,
            "centres": self._centres.tolist(),
            "reaches": self._reaches.tolist(),
        }
        _FORMAT.save(path, fields)

    @classmethod
    def load(cls, path: FilePath) -> "Standard":
        """Read what `save` wrote."""

        def build(fields: dict[str, Any]) -> "Standard":
            made = cls.__new__(cls)
            made.files, made.threshold = [Path(path)], float(fields["threshold"])
            made.left_out, lattice = [], fields["lattice"]
            made.lattice = None if lattice is None else np.array(lattice, float).reshape(2, 2)
            count = CUES + 2 * (made.lattice is not None)
            made._centres = np.array(fields["centres"], float).reshape(count)
            made._reaches = np.array(fields["reaches"], float).reshape(2, count)
            vectors = np.eye(2) * 2 if made.lattice is None else made.lattice
            sizes = np.r_[made.threshold, made._reaches.ravel()]
            is_bounded = (np.abs(np.r_[sizes, made._centres, vectors.ravel()]) < 1e6).all()
            if not (is_bounded and sizes.min() > 1e-6 and cell_px(vectors) > 1):
                raise ValueError
            return made

        return _FORMAT.load(path, build)

    def heat(self, image: Image) -> Floats:
        """The furthest departure at each pixel; 1 at the threshold."""
        lattice = None if self.lattice is None else self._lattice_for(lattice_of(image))
        heat = np.empty(image.shape[:2], np.float32)
        for window, own, planes in pieces(image, lattice):
            heat[window] = self._heat_of(planes, lattice)[own]
        return heat

    def _lattice_for(self, own: Vectors | None) -> Vectors | None:
        """A surface may lie a little turned, so its own lattice counts first."""
        return self.lattice if self.lattice is None or own is None else own

    def _heat_of(self, planes: list[Floats], lattice: Vectors | None) -> Floats:
        limits = list(map(Limits, self._centres, *(self.threshold * self._reaches)))
        values = (cue.values for cue in cues_of(planes))
        heat = heat_of(zip(values, limits[:CUES], strict=True), planes[0].shape)
        if lattice is not None:
            values = (cue.values for cue in Mismatch(planes, lattice, heat > 1).cues())
            np.maximum(heat, heat_of(zip(values, limits[CUES:], strict=True), heat.shape), out=heat)
        return heat


def as_sources(good: FilePath | Iterable[ImageSource]) -> list[ImageSource]:
    is_one = isinstance(good, str | np.ndarray) or not isinstance(good, Iterable)
    return [cast(ImageSource, good)] if is_one else list(cast(Iterable[ImageSource], good))


def _samples(good: FilePath | Iterable[ImageSource]) -> list[ImageSource]:
    samples: list[ImageSource] = []
    for source in as_sources(good):
        if isinstance(source, str | os.PathLike):
            files, failures = find_images([source])
            if failures:
                raise FileError(failures[0].message)
            known = {each.absolute() for each in samples if isinstance(each, Path)}
            samples += [each for each in files if each.absolute() not in known]
        else:
            samples.append(source)
    if not samples:
        raise OptionError("good is empty; pass at least one sound sample")
    return samples


def _lattices(samples: list[ImageSource]) -> list[Vectors | None]:
    """Each one's; or none at all, as soon as half are known to lack one."""
    lattices, lacking = [], 0
    for sample in samples:
        lattices.append(lattice_of(as_image(sample)))
        lacking += lattices[-1] is None
        if 2 * lacking >= len(samples):
            return [None] * len(samples)
    return lattices


def _quarters(image: Image, lattice: Vectors | None) -> tuple[Quarters, Floats]:
    """The cues' ranges in the quarters of each piece, and the cues' `least` and `leeway`."""
    ranges = []
    for _, _, planes in pieces(image, lattice):
        cues = chain(cues_of(planes), () if lattice is None else Mismatch(planes, lattice).cues())
        own, *traits = zip(
            *((ranges_of(e.values, 2), e.least, e.leeway) for e in cues), strict=True
        )
        ranges.append(np.transpose(own, (1, 2, 0)))
    return np.concatenate(ranges, axis=1), np.array(traits, np.float32)
