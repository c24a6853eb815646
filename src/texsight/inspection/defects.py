"""A surface's flaws, and a verdict."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.errors import OptionError
from texsight.imaging.appearance import appearance, fitted
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.documents import is_document
from texsight.imaging.drawing import YELLOW, Picture, as_picture, draw_lines, heat_map
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.outputs import FilePath
from texsight.imaging.results import Pictured
from texsight.inspection.heat import OUTLINE
from texsight.inspection.standards import Standard, as_sources
from texsight.inspection.untrained import untrained_heat
from texsight.options import check_positive

_CLOSE_UP_PX = 256
_GAP = np.ones((9, 9), np.uint8)  # Parts this near each other are one flaw.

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
    _image: Image = field(repr=False)

    @property
    def defective(self) -> bool:
        """Whether it has a flaw."""
        return bool(self.boxes)

    def picture(self) -> Picture:
        """The heat and the boxes over the surface."""
        picture = heat_map(
            np.minimum(self.map / np.float32(1.5), 1) ** 2, self._brightened(self._image, 2**20)
        )
        zoom = np.divide(picture.shape[:2], self.map.shape)
        for box in self.boxes:
            corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
            points = (box[:2] + corners * box[2:4]) * zoom + 4 * corners - 2
            draw_lines(picture, np.stack([points, np.roll(points, 1, axis=0)], axis=1), YELLOW)
        return picture

    def close_up(self, box: Box) -> Picture:
        """A flaw and what is around it, unmarked."""
        side = max(64, max(box.height, box.width) * 3 // 2)
        middle = np.add(box[:2], np.floor_divide(box[2:4], 2))
        top, left = np.minimum(middle - side // 2, np.subtract(self.map.shape, side)).clip(0)
        return self._brightened(self._image[top : top + side, left : left + side], _CLOSE_UP_PX**2)

    def _brightened(self, part: Image, pixels: int) -> Picture:
        """A camera's 12 bits in a file of 16 would be black."""
        step = max(1, min(self.map.shape) // 128)
        white = max(float(np.quantile(appearance(self._image[::step, ::step]), 0.995)), 1e-4)
        shown = appearance(part, fitted(part.shape, pixels=pixels))
        return as_picture(np.minimum(shown / np.float32(white), 1))


def find_defects(
    image: ImageSource, good: Good | None = None, *, sensitivity: float = 1.0
) -> Inspection:
    """The flaws in a surface: against its own lattice, or against sound samples of any material.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    good
        Sound samples, as images, files or folders; or a `Standard`, or the path of a saved one.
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
    heat = untrained_heat(pixels) if standard is None else standard.heat(pixels)
    heat *= sensitivity
    mask, boxes = _flaws(heat)
    settings = {"sensitivity": sensitivity, "against": "samples" if standard else "lattice"}
    return Inspection(
        score=float(heat.max()),
        boxes=boxes,
        map=heat,
        mask=mask,
        settings=settings,
        _image=pixels.copy() if isinstance(image, np.ndarray) else pixels,
    )


def as_standard(good: Good | None) -> Standard | None:
    if good is None or isinstance(good, Standard):
        return good
    sources = as_sources(good)
    saved = [e for e in sources if isinstance(e, str | os.PathLike) and is_document(e)]
    if saved and len(sources) > 1:
        raise OptionError(f"{saved[0]} is a saved standard, which takes no more; pass it alone")
    return Standard.load(saved[0]) if saved else Standard(sources)


def _flaws(heat: Floats) -> tuple[Image, list[Box]]:
    warm = heat > OUTLINE
    if heat.max() <= 1:
        return np.zeros_like(warm), []
    count, labels = cv2.connectedComponents(cv2.dilate(warm.view(np.uint8), _GAP))
    owners, peaks = labels[warm].astype(np.intp), np.zeros(count, np.float32)
    np.maximum.at(peaks, owners, heat[warm])
    starts, ends = np.full((2, count), warm.size), np.zeros((2, count), np.intp)
    for start, end, places in zip(starts, ends, np.nonzero(warm), strict=True):
        np.minimum.at(start, owners, places)
        np.maximum.at(end, owners, places + 1)
    extents = np.vstack([starts, ends - starts]).T.tolist()
    boxes = [
        Box(top, left, height, width, peak)
        for (top, left, height, width), peak in zip(extents, peaks.tolist(), strict=True)
        if peak > 1
    ]
    warm[warm] = peaks[owners] > 1
    return warm, sorted(boxes, key=lambda box: -box.score)
