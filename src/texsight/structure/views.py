"""A texture seen at several zooms, at a cost that stops growing with its size."""

import math
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.appearance import appearance, opponent_planes, resized
from texsight.imaging.arrays import Floats, Image, has_alpha
from texsight.imaging.drawing import PREVIEW_SIDE_PX, Picture, preview
from texsight.imaging.entry import MIN_SIDE_PX
from texsight.structure.closeup import CloseUp
from texsight.transforms.filters import band_energies
from texsight.transforms.tiling import middle

Planes = list[Floats]
"""Luma alone for a grey picture; else luma, red−green and yellow−blue."""

BASE_SIDE_PX = 256
_OVERVIEW_SIDE_PX = 362  # At least this, and under twice it.
_MAX_ASPECT = 8
_COARSEST_BAND_PX = 8
_CLOSEST_PX = 128


class Views:
    """What the structural measures look at, each part computed once.

    A "side" is the square root of an area, so that it means the same for any shape.
    """

    def __init__(self, image: Image) -> None:
        rows, columns = _region(image)
        height, width = rows.stop - rows.start, columns.stop - columns.start
        self._halvings = max(0, int(math.log2(math.sqrt(height * width) / _OVERVIEW_SIDE_PX)))
        step = 2**self._halvings
        self.shape = height - height % step, width - width % step
        """(height, width) of the part that is measured."""
        self.side_px = math.sqrt(self.shape[0] * self.shape[1])
        self.base_side_px = min(BASE_SIDE_PX, self.side_px)
        self._image = image[rows, columns][: self.shape[0], : self.shape[1]]
        self._pixels = appearance(self._image, (height // step, width // step))
        self._overview = opponent_planes(self._pixels)

    @cached_property
    def preview(self) -> Picture:
        """A small picture of the part that is measured."""
        return preview(self._pixels)

    @cached_property
    def base(self) -> Planes:
        """The whole texture at a side of 256 px, or at its own size if that is smaller."""
        size = self.size_at(self.base_side_px)
        return [resized(plane, size) for plane in self._overview]

    @cached_property
    def brightness(self) -> float:
        """The mean luma."""
        return cv2.mean(self._overview[0])[0]

    @cached_property
    def bands(self) -> NDArray[np.float64]:
        """The energy in each octave of the image's own pixels, finest first."""
        count = int(math.log2(min(self._overview[0].shape) / _COARSEST_BAND_PX)) + 1
        coarse = octave_energies(self._overview, count)
        if not self._halvings:
            return coarse
        # The octaves that the overview has lost, and the one that its reduction has dimmed.
        windows = [self.window(self.side_px, 192, centre)[0] for centre in QUARTERS]
        fine = np.mean([octave_energies(w, self._halvings + 1) for w in windows], axis=0)
        return np.concatenate([fine, coarse[1:]])

    def close_up(self, primitive_size_px: float) -> CloseUp:
        """The middle of the texture, some twelve primitives across."""
        extent = max(_CLOSEST_PX, round(12 * primitive_size_px))
        if extent >= max(self.shape):
            return CloseUp(self.preview, self.shape)
        step = 2**self._halvings if extent >= PREVIEW_SIDE_PX * 2**self._halvings else 1
        part = middle(self._pixels if step > 1 else self._image, extent // step)
        return CloseUp(preview(part), (step * part.shape[0], step * part.shape[1]))

    def size_at(self, side_px: float) -> tuple[int, int]:
        """The texture's (height, width) when it is scaled to this side."""
        zoom = side_px / self.side_px
        return round(self.shape[0] * zoom), round(self.shape[1] * zoom)

    def window(
        self, side_px: float, window_px: int, centre: tuple[float, float] = (0.5, 0.5)
    ) -> tuple[Planes, NDArray[np.float64]]:
        """A window on the texture scaled to `side_px`, and its (y, x) image pixels a pixel.

        The window has the texture's shape and a side of at most `window_px`. `centre` is in
        shares of the height and width.
        """
        size = self.size_at(min(side_px, window_px))
        share = min(1, window_px / side_px)
        step = 2**self._halvings if side_px <= self.side_px / 2**self._halvings else 1
        extents = [round(share * length / step) for length in self.shape]
        starts = [
            min(max(0, round(at * length / step - extent / 2)), length // step - extent)
            for at, length, extent in zip(centre, self.shape, extents, strict=True)
        ]
        cut = tuple(slice(s, s + extent) for s, extent in zip(starts, extents, strict=True))
        if step == 2**self._halvings:
            planes = [resized(plane[cut], size) for plane in self._overview]
        else:
            planes = opponent_planes(appearance(self._image[cut], size))
        return planes, step * np.divide(extents, size)


QUARTERS = ((0.25, 0.25), (0.25, 0.75), (0.75, 0.25), (0.75, 0.75))


def octave_energies(planes: Planes, count: int) -> NDArray[np.float64]:
    """The energy of the first `count` octaves, over all planes."""
    return np.asarray(np.sum([band_energies(plane, count) for plane in planes], axis=0))


def _region(image: Image) -> tuple[slice, slice]:
    """The rows and columns to measure: without transparent margins, and the middle of a strip."""
    spans = [(0, image.shape[0]), (0, image.shape[1])]
    if has_alpha(image):
        visible = [np.flatnonzero(image[..., -1].max(axis=axis) > 0) for axis in (1, 0)]
        if all(len(seen) and seen[-1] - seen[0] + 1 >= MIN_SIDE_PX for seen in visible):
            spans = [(int(seen[0]), int(seen[-1]) + 1) for seen in visible]
    longest = _MAX_ASPECT * min(stop - start for start, stop in spans)
    rows, columns = (
        slice(start + max(0, stop - start - longest) // 2, min(stop, (start + stop + longest) // 2))
        for start, stop in spans
    )
    return rows, columns
