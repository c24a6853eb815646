"""A surface's flaws, and a verdict."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.errors import ImageError
from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.documents import is_document
from texsight.imaging.drawing import YELLOW, Picture, draw_lines, heat_map, shown_at
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.outputs import FilePath
from texsight.imaging.results import Pictured
from texsight.inspection.cues import Cue
from texsight.inspection.periodic import mismatch
from texsight.inspection.pieces import pieces
from texsight.inspection.standards import Standard
from texsight.options import check_positive
from texsight.structure.analysis import analyze

_COLOUR_TIMES, _EDGE_TIMES = 5.8, 5.3  # A flaw has so many times the usual mismatch,
_FADED_TIMES = 3  # or so many times less contrast than the rest,
_UNLIKE = 0.4  # or a correlation so much further from 1 than twice the calm part's.
_OUTLINE = 0.7  # A flaw extends as far as its heat is above this.

Good = Standard | FilePath | Iterable[ImageSource]
"""Sound samples, or what was learned from them, or its file."""


class Box(NamedTuple):
    """Around one flaw, in pixels."""

    top: int
    left: int
    height: int
    width: int
    score: float
    """Its greatest heat."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Inspection(Pictured):
    """What `find_defects` found."""

    score: float
    """The greatest heat. Above 1 is a flaw."""
    boxes: list[Box]
    """The worst first."""
    map: Floats = field(repr=False)
    """(H, W): each pixel's heat."""
    mask: NDArray[np.bool_] = field(repr=False)
    """(H, W): the pixels of the flaws."""
    settings: Mapping[str, object]
    higher_is_better: bool = False
    version: int = 1
    _under: Picture = field(repr=False)

    @property
    def defective(self) -> bool:
        """Whether it has a flaw."""
        return bool(self.boxes)

    def picture(self) -> Picture:
        """The heat and the boxes over the surface."""
        picture = heat_map(np.minimum(self.map / np.float32(1.5), 1) ** 2, self._under)
        zoom = np.divide(picture.shape[:2], self.map.shape)
        for box in self.boxes:
            corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
            points = (box[:2] + corners * box[2:4]) * zoom + 4 * corners - 2
            draw_lines(picture, np.stack([points, np.roll(points, 1, axis=0)], axis=1), YELLOW)
        return picture


def find_defects(
    image: ImageSource, good: Good | None = None, *, sensitivity: float = 1.0
) -> Inspection:
    """The flaws in a surface: against its own lattice, or against sound samples of any material.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    good
        A folder or a list of sound samples; or a `Standard`, or the path of a saved one.
    sensitivity
        Multiplies the heat, so that more finds fainter flaws and raises more alarms.

    Examples
    --------
    >>> import texsight as ts
    >>> studs = ts.samples.material("dots", size=(256, 256), lattice=((0, 24), (24, 0))).image
    >>> studs[100:120, 150:170] = 255
    >>> ts.find_defects(studs).defective
    True
    """
    check_positive("sensitivity", sensitivity)
    pixels = as_image(image)
    standard = as_standard(good)
    heat = _untrained_heat(pixels) if standard is None else standard.heat(pixels)
    heat *= sensitivity
    mask, boxes = _flaws(heat)
    settings = {"sensitivity": sensitivity, "against": "samples" if standard else "lattice"}
    return Inspection(
        score=float(heat.max()),
        boxes=boxes,
        map=heat,
        mask=mask,
        settings=settings,
        _under=shown_at(pixels),
    )


def as_standard(good: Good | None) -> Standard | None:
    if isinstance(good, str | os.PathLike) and is_document(good):
        return Standard.load(good)
    return good if good is None or isinstance(good, Standard) else Standard(good)


def _untrained_heat(image: Image) -> Floats:
    if (lattice := analyze(image).lattice) is None:
        raise ImageError(
            "the surface has no lattice to be checked against; pass sound samples of it with --good"
        )
    heat, vigours = np.empty(image.shape[:2], np.float32), []
    for window, own, planes in pieces(image, lattice):
        colour, edges, vigour, unlike = mismatch(planes, lattice)
        worst = np.maximum(_unusual(colour) / _COLOUR_TIMES, _unusual(edges) / _EDGE_TIMES)
        foreign = unlike / np.float32(_UNLIKE + 2 * np.quantile(unlike, 0.3))
        worst = np.maximum(worst, resized(foreign, worst.shape))
        heat[window] = resized(worst, planes[0].shape)[own]
        vigours.append((window, own, planes[0].shape, vigour))
    full = max(float(np.quantile(each[-1], 0.75)) for each in vigours)
    for window, own, shape, vigour in vigours:
        loss = resized((full - vigour) / np.float32(np.log(_FADED_TIMES)), shape)[own]
        np.maximum(heat[window], loss, out=heat[window])
    return heat


def _unusual(cue: Cue) -> Floats:
    """Over what most of the piece stays below. A large flaw raises that, but not the calm part."""
    calm, most = np.quantile(cue.values[::2, ::2], (0.3, 0.85))
    return cue.values / np.float32(min(most, 5 * (calm + cue.least)) + cue.least)


def _flaws(heat: Floats) -> tuple[Image, list[Box]]:
    warm = heat > _OUTLINE
    count, labels, extents, _ = cv2.connectedComponentsWithStats(warm.view(np.uint8))
    peaks = np.zeros(count, np.float32)
    owners = labels[warm].astype(np.intp)
    np.maximum.at(peaks, owners, heat[warm])
    boxes = [
        Box(top, left, height, width, peak)
        for (left, top, width, height, _), peak in zip(
            extents.tolist(), peaks.tolist(), strict=True
        )
        if peak > 1
    ]
    warm[warm] = peaks[owners] > 1
    return warm, sorted(boxes, key=lambda box: -box.score)
