"""Split a picture into regions, and say which of them are textures."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.appearance import appearance, fitted
from texsight.imaging.drawing import PINK, Picture, as_picture
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.masks import Mask
from texsight.imaging.results import Pictured
from texsight.options import check_whole
from texsight.segmentation.cells import by_cell, by_pixel, cells_within, window_in
from texsight.segmentation.cutouts import clear_part, plain_ground
from texsight.segmentation.partition import MAX_REGIONS, partition
from texsight.segmentation.stationarity import Cells
from texsight.structure.analysis import Analysis, analyze

_OVERLAY_PIXELS = 1024**2
_PATTERN = 0.6  # A regularity.
_GOLDEN_ANGLE = 0.382  # Of a turn: it keeps any number of hues apart.


@dataclass(frozen=True, kw_only=True, eq=False)
class Region:
    """All pixels of one label. They need not be connected."""

    label: int
    area_px: int
    is_texture: bool
    """Whether it is a pattern, or has grain and the same throughout."""
    stationarity: float
    """From 0 to 1: how alike its parts are. A texture that is no pattern has at least a half."""
    window: tuple[slice, slice] | None
    """The rows and columns of a large rectangle within it, or None if 32 px do not fit."""
    analysis: Analysis | None
    """Of that rectangle."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Segmentation(Pictured):
    """A picture's regions."""

    labels: NDArray[np.int32] = field(repr=False)
    """(H, W), from 0 for the largest region."""
    texture: Mask = field(repr=False)
    """(H, W): the regions that are textures, less the objects and writing on them."""
    regions: tuple[Region, ...]
    settings: Mapping[str, object]
    """The options used, defaults included."""
    version: int = 2
    _preview: Picture = field(repr=False)

    def picture(self) -> Picture:
        """At most a million pixels, with boundaries, numbers and a tint on textures."""
        size = self._preview.shape[1::-1]
        labels, texture = (
            cv2.resize(each.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
            for each in (self.labels, self.texture)
        )
        hues = (np.arange(len(self.regions)) * _GOLDEN_ANGLE % 1 * 180).astype(np.uint8)
        wheel = np.dstack([hues, np.full_like(hues, 220), np.full_like(hues, 255)])
        tints = cv2.cvtColor(wheel, cv2.COLOR_HSV2RGB)[0]
        tinted = cv2.addWeighted(self._preview, 0.75, tints[labels], 0.25, 0)
        picture = np.where(texture[..., None] > 0, tinted, self._preview).astype(np.uint8)
        picture[cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0] = PINK
        for region in self.regions:
            own = np.pad(labels == region.label, 1).view(np.uint8)
            x, y = cv2.minMaxLoc(cv2.distanceTransform(own, cv2.DIST_L2, 3))[3]
            for ink, width in (((0, 0, 0), 5), ((255, 255, 255), 2)):
                cv2.putText(
                    picture, str(region.label), (x - 7, y + 7), 0, 0.7, ink, width, cv2.LINE_AA
                )
        return picture


def segment(image: ImageSource, regions: int | None = None) -> Segmentation:
    """The picture's homogeneous regions, each with its analysis.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    regions
        How many there are, up to 64. By default that is found, up to 18.

    Examples
    --------
    >>> import numpy as np
    >>> import texsight as ts
    >>> pair = np.hstack([ts.samples.photograph(name)[:256, :200] for name in ("brick", "grass")])
    >>> len(ts.segment(pair).regions)
    2
    """
    if regions is not None:
        check_whole("regions", regions, 1, MAX_REGIONS)
    pixels = as_image(image)
    count, clear = None if regions is None else int(regions), clear_part(pixels)
    clear = plain_ground(pixels) if clear is None else clear
    labels, cells = partition(pixels, count, clear=clear), Cells.of(pixels)
    within = cells_within(labels)
    if clear is not None:
        within[by_cell(clear.astype(np.uint8)) > 0] = -1
    found, strangers = [], np.zeros(within.shape, bool)
    for label in range(int(labels.max()) + 1):
        window = window_in(region := within == label, pixels.shape)
        analysis = analyze(pixels[window]) if window else None
        is_pattern = analysis is not None and analysis.regularity >= _PATTERN
        stationarity, usual = cells.verdict(region, is_pattern=is_pattern)
        strangers |= region & ~usual
        found.append(
            Region(
                label=label,
                area_px=int(np.count_nonzero(labels == label)),
                is_texture=bool(usual.any()) and (is_pattern or not cells.is_hazy(usual)),
                stationarity=stationarity,
                window=window,
                analysis=analysis,
            )
        )
    size = fitted(pixels.shape, pixels=_OVERLAY_PIXELS)
    texture = np.array([each.is_texture for each in found])[labels]
    texture &= ~by_pixel(strangers, labels.shape)
    return Segmentation(
        labels=labels.astype(np.int32),
        texture=texture if clear is None else texture & ~clear,
        settings={"regions": count},
        regions=tuple(found),
        _preview=as_picture(appearance(pixels, size)),
    )
