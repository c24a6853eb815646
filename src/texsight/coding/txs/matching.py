"""Choose each block's patch: the one most like the original there, and like the patches beside it.

Following the original keeps lattices in step and long lines whole, with no model of either.
"""

import math
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from texsight.coding.txs.plan import UNIT_GAIN, blocks_of
from texsight.imaging.appearance import opponent_planes, resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.masks import Mask
from texsight.segmentation.cells import by_pixel
from texsight.synthesis.matching import open_corners
from texsight.transforms.filters import blur

_SAMPLES = 14  # Along a patch's side, in the coarse search.
_MOST_CANDIDATES = 6_000
_FINALISTS = 3
_REMEMBERED = 512  # Patches whose overlap with each candidate is kept.
_CHROMA, _GRAIN = 1.5, 1.5  # Their weights beside luma.
_SETTLED = 2.0  # The weight of pixels that a patch must continue, beside those it only imitates.
_GAINS = 0.8, 1.25
_CONTRAST, _WEAR, _ECHO = 0.5, 0.04, 0.1  # Costs, in units of correlation.


def traits(detail: Image) -> Floats:
    """(H, W, N) from signed levels: luma, chromas, and how much grain there is."""
    values = detail.astype(np.float32)
    luma, *chromas = opponent_planes(values if values.shape[2] == 3 else values[..., 0])
    grain = blur(np.abs(luma - blur(luma, 1.5)), 2)
    planes = [luma, *(_CHROMA * each for each in chromas), _GRAIN * (grain - blur(grain, 24))]
    return np.asarray(cv2.merge(planes), np.float32)


def placements(
    wanted: Floats,
    source: Floats,
    usable: Mask,
    cells: Mask,
    block_px: int,
    overlap_px: int,
    *,
    free: bool,
) -> tuple[NDArray[np.int64], NDArray[np.uint8]] | None:
    """Each block's corner in `source` and its gain, or None if no patch fits in `usable`.

    `wanted` and `source` are the `traits` of the original and of what patches are cut from.
    A `free` patch may leave the original to continue its neighbours. In a pattern, that would
    spread one fault along a whole row.
    """
    side = block_px + 2 * overlap_px
    corners = open_corners(usable, (side, side)) if min(usable.shape) >= side else np.zeros(0, bool)
    if not (corners.any() and cells.any()):
        return None
    stock = _Stock(source, corners, side)
    margins = (overlap_px, side), (overlap_px, side)
    canvas = np.pad(wanted, (*margins, (0, 0)))
    own = by_pixel(cells, wanted.shape)
    # A patch's rim matters beside other pixels; further out it is never shown.
    near = cv2.dilate(own.view(np.uint8), np.ones((2 * overlap_px + 1,) * 2, np.uint8))
    weights = np.pad(np.where(own, np.float32(1), near.astype(np.float32)), margins)
    chosen: dict[tuple[int, int], tuple[int, int]] = {}
    gains = []
    for row, column in blocks_of(cells, block_px).tolist():
        window = np.s_[row * block_px :, column * block_px :]
        target, weight = canvas[window][:side, :side], weights[window][:side, :side]
        around = [(row + dy, column + dx) for dy in (-2, -1, 0) for dx in (-2, -1, 0, 1, 2)]
        y, x = chosen[row, column] = stock.best(
            target, weight, [chosen[p] for p in around if p in chosen]
        )
        patch, original = source[y : y + side, x : x + side], _window(wanted, row, column, block_px)
        inner = patch[overlap_px:, overlap_px:][: len(original), : original.shape[1], 0]
        shown = _window(own, row, column, block_px)
        ratio = (original[..., 0][shown].std() + 0.5) / (inner[shown].std() + 0.5)
        gains.append(2 * round(UNIT_GAIN / 2 * float(np.clip(ratio, *_GAINS))))
        if free:
            inside = weight >= 1
            np.copyto(target, patch * (gains[-1] / UNIT_GAIN), where=inside[..., None])
            weight[inside] = _SETTLED
    return np.array(list(chosen.values())), np.array(gains, np.uint8)


def _stretched(correlation: Any) -> Any:
    """Fisher's transform. Near a true match, no other cost can outweigh the fit."""
    return np.arctanh(np.clip(correlation, -0.999, 0.999))


def _window(plane: Image, row: int, column: int, block_px: int) -> Image:
    return plane[row * block_px :, column * block_px :][:block_px, :block_px]


class _Stock:
    """The patches on offer, in miniature, and how often each place has been used."""

    def __init__(self, source: Floats, corners: Mask, side: int) -> None:
        self._source, self._corners, self._side = source, corners, side
        self._scale = scale = max(2, side // _SAMPLES)
        small = self._reduced(source)
        self._span = side // scale
        places = np.argwhere(corners[::scale, ::scale])
        if not len(places):
            places = np.argwhere(corners)[:1] // scale
        self._places = places[np.random.default_rng(0).permutation(len(places))[:_MOST_CANDIDATES]]
        windows = sliding_window_view(small, (self._span, self._span), axis=(0, 1))
        picked = windows[self._places[:, 0], self._places[:, 1]].transpose(0, 2, 3, 1)
        self._miniatures = picked.reshape(len(picked), -1)
        self._squares = np.square(picked).sum(axis=3).reshape(len(picked), -1)
        self._wear = np.zeros(len(picked), np.float32)
        self._tops, self._lefts = np.ascontiguousarray(self._places.T * scale, np.float32)
        self._echo = lru_cache(_REMEMBERED)(lambda corner: np.square(self._sharing(corner)))

    def best(
        self, target: Floats, weight: Floats, nearby: list[tuple[int, int]]
    ) -> tuple[int, int]:
        weighted = target * weight[..., None]
        small, mass = self._reduced(weighted), self._reduced(weight)
        own = math.sqrt((np.square(small).sum(axis=2) / mass.clip(1e-3)).sum()) + 1
        norms = np.sqrt(self._squares @ mass.ravel()) + 1
        others = -_CONTRAST * np.square(np.log(norms / own)) - _WEAR * self._wear / (
            self._wear.mean() + 1
        )
        others -= _ECHO * sum(map(self._echo, nearby))
        scores = _stretched(self._miniatures @ small.ravel() / (norms * own)) + others
        finalists = []
        for _ in range(_FINALISTS):
            index = int(scores.argmax())
            fit, corner = self._refined(self._places[index] * self._scale, weighted)
            finalists.append(((_stretched(fit) + scores[index] + others[index]) / 2, corner))
            apart = np.abs(self._tops - self._tops[index]) + np.abs(
                self._lefts - self._lefts[index]
            )
            scores[apart <= 3 * self._scale] = -np.inf
        corner = max(finalists)[1]
        self._wear += self._sharing(corner)
        return corner

    def _sharing(self, corner: tuple[int, int]) -> Floats:
        """How much of each candidate a patch covers."""
        down = np.maximum(1 - np.abs(self._tops - corner[0]) / self._side, 0)
        across = np.maximum(1 - np.abs(self._lefts - corner[1]) / self._side, 0)
        return np.asarray(down * across, np.float32)

    def _refined(self, place: NDArray[np.intp], weighted: Floats) -> tuple[float, tuple[int, int]]:
        """The best corner near a place, to the pixel."""
        reach = max(self._scale, 4)
        top, left = np.maximum(place - reach, 0).tolist()
        allowed = self._corners[top : place[0] + reach + 1, left : place[1] + reach + 1]
        height, width = np.add(allowed.shape, self._side - 1)
        area = self._source[top : top + height, left : left + width, 0]
        fits = np.where(allowed, cv2.matchTemplate(area, weighted[..., 0], cv2.TM_CCORR_NORMED), -2)
        y, x = divmod(int(fits.argmax()), fits.shape[1])
        return float(fits[y, x]), (top + y, left + x)

    def _reduced(self, planes: Floats) -> Floats:
        rows, columns = (length // self._scale for length in planes.shape[:2])
        return resized(planes[: rows * self._scale, : columns * self._scale], (rows, columns))
