"""What sound samples of a material look like, and how far a surface departs from that."""

import os
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from texsight.batch.inputs import find_images
from texsight.errors import FileError, OptionError
from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.documents import DocumentFormat
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.outputs import FilePath
from texsight.inspection.cues import CUES, Cue, cues_of
from texsight.inspection.periodic import mismatch
from texsight.inspection.pieces import pieces
from texsight.structure.analysis import analyze
from texsight.structure.lattice import Vectors, cell_px

_LEAST_THRESHOLD = 1.6
_SAFETY = 1.35
_FORMAT = DocumentFormat("texsight-standard", 1, "standard")
_HALO = np.ones((11, 11), np.uint8)


class Standard:
    """A material's sound state, learned once for any number of calls of `find_defects`."""

    lattice: Vectors | None
    """A typical sample's, if most have one."""
    threshold: float
    """How many times further than the samples ever go a statistic must go to be a flaw."""
    files: list[Path]
    """Those that it was read from."""

    def __init__(self, good: FilePath | Iterable[ImageSource]) -> None:
        """From a folder, a file, or a list of images or files."""
        samples = _samples(good)
        self.files = [Path(each) for each in samples if isinstance(each, str | os.PathLike)]
        lattices = [analyze(as_image(each)).lattice for each in samples]
        found = sorted((each for each in lattices if each is not None), key=cell_px)
        self.lattice = found[len(found) // 2] if 2 * len(found) > len(samples) else None
        quarters: list[Floats] = []
        for sample, own in zip(samples, lattices, strict=True):
            lattice = self._lattice_for(own)
            for _, _, planes in pieces(as_image(sample), lattice):
                ranges, least = zip(
                    *((_ranges(cue.values), cue.least) for cue in _cues(planes, lattice)),
                    strict=True,
                )
                quarters.extend(np.swapaxes(ranges, 0, 1))
        lows, means, highs = np.transpose(quarters, (2, 0, 1))
        self._centres = np.median(means, axis=0)
        # (2, quarters, cues): how far each quarter goes below the centre, and above it.
        reaches = np.maximum([self._centres - lows, highs - self._centres], least)
        *_, runner_up, self._reaches = np.sort(reaches, axis=1).swapaxes(0, 1)
        # What each quarter would score if it were new. Only one that holds a record is above 1.
        held_out = (reaches / runner_up[:, None]).max(axis=(0, 2))
        self.threshold = max(_LEAST_THRESHOLD, _SAFETY * float(np.quantile(held_out, 0.75)))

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
            made.lattice = fields["lattice"] and np.array(fields["lattice"], float).reshape(2, 2)
            count = CUES + 2 * (made.lattice is not None)
            made._centres = np.array(fields["centres"], float).reshape(count)
            made._reaches = np.array(fields["reaches"], float).reshape(2, count)
            cell = 2 if made.lattice is None else cell_px(made.lattice)
            sizes = np.r_[made.threshold, made._reaches.ravel(), cell - 1]
            if not (np.isfinite(np.r_[sizes, made._centres]).all() and (sizes > 0).all()):
                raise ValueError
            return made

        return _FORMAT.load(path, build)

    def heat(self, image: Image) -> Floats:
        """The furthest departure at each pixel; 1 at the threshold."""
        lattice = None if self.lattice is None else self._lattice_for(analyze(image).lattice)
        heat = np.empty(image.shape[:2], np.float32)
        for window, own, planes in pieces(image, lattice):
            heat[window] = self._heat_of(planes, lattice)[own]
        return heat

    def _lattice_for(self, own: Vectors | None) -> Vectors | None:
        """A surface may lie a little turned, so its own lattice counts first."""
        return self.lattice if self.lattice is None or own is None else own

    def _heat_of(self, planes: list[Floats], lattice: Vectors | None) -> Floats:
        by_size: dict[tuple[int, ...], Floats] = {}
        gains = (1 / (self.threshold * self._reaches.T)).tolist()
        for cue, centre, (below, above) in zip(
            _cues(planes, lattice), self._centres.tolist(), gains, strict=True
        ):
            gaps = cue.values - centre
            heat = np.maximum(gaps * -below, gaps * above)
            by_size[heat.shape] = np.maximum(by_size.get(heat.shape, heat), heat)
        return resized(
            reduce(_joined, sorted(by_size.values(), key=np.size)[::-1]), planes[0].shape
        )


def _joined(fine: Floats, coarse: Floats) -> Floats:
    """The greater. But a coarse statistic's halo is cooled around what a finer one has outlined."""
    is_found = resized((fine > 1).astype(np.float32), coarse.shape) > 0
    near = resized(
        np.asarray(cv2.dilate(is_found.astype(np.float32), _HALO), np.float32), fine.shape
    )
    coarse = resized(coarse, fine.shape)
    return np.maximum(fine, np.where((near > 0) & (fine <= 1), np.minimum(coarse, 0.6), coarse))


def _samples(good: FilePath | Iterable[ImageSource]) -> list[ImageSource]:
    if isinstance(good, str | os.PathLike):
        files, failures = find_images([good])
        if failures:
            raise FileError(failures[0].message)
        return list(files)
    samples: list[ImageSource] = [good] if isinstance(good, np.ndarray) else list(good)
    if not samples:
        raise OptionError("good is empty; pass at least one sound sample")
    return samples


def _cues(planes: list[Floats], lattice: Vectors | None) -> Iterator[Cue]:
    yield from map(_steadied, cues_of(planes))
    if lattice is not None:
        yield from mismatch(planes, lattice)[:2]


def _steadied(cue: Cue) -> Cue:
    """At the rim a statistic sees half as many pixels, so its departures are scaled down there."""
    mean = cv2.mean(cue.values)[0]
    for values in cue.values, cue.values.T:
        for row, share in enumerate((0.6, 0.75, 0.9)[: len(values) // 4]):
            values[[row, -1 - row]] = mean + share * (values[[row, -1 - row]] - mean)
    return cue


def _ranges(values: Image) -> list[tuple[float, float, float]]:
    """Each quarter's least, mean and greatest."""
    quarters = (q for half in np.array_split(values, 2) for q in np.array_split(half, 2, axis=1))
    return [(each.min(), cv2.mean(each)[0], each.max()) for each in quarters]
