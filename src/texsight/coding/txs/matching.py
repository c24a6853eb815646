"""Choose each block's patch: the one most like the original there, and like the patches beside it.

Following the original keeps lattices in step and long lines whole, with no model of either.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from texsight.coding.txs.painting import tones
from texsight.coding.txs.plan import UNIT_GAIN, Patchwork, blocks_of
from texsight.coding.txs.wrapping import Span, Wraps, spans_of
from texsight.imaging.appearance import opponent_planes, resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.masks import Mask
from texsight.segmentation.cells import by_pixel
from texsight.synthesis.matching import open_corners
from texsight.transforms.filters import blur
from texsight.transforms.tiling import tiles, with_margin

Point = tuple[int, int]

_TILE_PX, _MARGIN_PX = 512, 48
_SAMPLES = 12  # Along a patch's side, in the coarse search.
_MOST_CANDIDATES = 6_000
_REMEMBERED = 512  # Patches whose overlap with each candidate is kept.
_CHROMA, _GRAIN = 1.5, 1.5  # Their weights beside luma.
_GAINS = 0.8, 1.25
_CONTRAST, _WEAR, _ECHO = 0.5, 0.12, 0.1  # Costs, in units of correlation.
_UNIT = 32  # Of a trait, for one level.


def traits(pixels: Image, work: Patchwork | None, needed: Mask) -> Image:
    """(H, W, N) integers: the luma and chromas of what the guide leaves, and its grain."""
    found = np.zeros((*pixels.shape[:2], pixels.shape[2] + 1), np.int16)
    for window in tiles(pixels.shape, _TILE_PX):
        if not needed[window].any():
            continue
        left, top, width, height = cv2.boundingRect(needed[window].astype(np.uint8))
        top, left = top + window[0].start, left + window[1].start
        window = np.s_[top : top + height, left : left + width]
        inner, piece = with_margin(pixels, window, _MARGIN_PX)
        values = piece.astype(np.float32)
        if work:
            values -= tones(work, top - inner[0].start, left - inner[1].start, *piece.shape[:2])
        luma, *chromas = opponent_planes(values if values.shape[2] == 3 else values[..., 0])
        grain = blur(np.abs(luma - blur(luma, 1.5)), 2)
        planes = [luma, *(_CHROMA * each for each in chromas), _GRAIN * (grain - blur(grain, 24))]
        found[window] = cv2.merge(planes)[inner] * _UNIT
    return found


class _Group(NamedTuple):
    """One block, or those that meet across the picture's edge."""

    place: Point
    rows: Span
    columns: Span


def placements(
    pixels: Image, work: Patchwork, source: Image, usable: Mask, wraps: Wraps, *, free: bool
) -> tuple[NDArray[np.int64], NDArray[np.uint8]] | None:
    """Each block's corner in `source` and its gain, or None if no patch fits in `usable`.

    `source` is the `traits` of what patches are cut from. A `free` patch may leave the original to
    continue its neighbours. In a pattern, that would spread one fault along a whole row.
    """
    block, overlap, size = work.block_px, work.overlap_px, pixels.shape[:2]
    blocks = list(map(tuple, blocks_of(work.cells, block).tolist()))
    if not (blocks and usable.any()):
        return None
    own = by_pixel(work.cells, size)
    # A patch's rim matters beside other pixels; further out it is never shown.
    near = cv2.dilate(own.view(np.uint8), np.ones((2 * overlap + 1,) * 2, np.uint8))
    canvas = traits(pixels, work, near.view(bool))
    contrasts = canvas[..., 0].copy() if free else canvas[..., 0]
    offer = _Offer(source, usable, work.patch_px)
    stock_of = cache(lambda shape: _Stock(offer, shape))
    chosen: dict[Point, Point] = {}
    found: dict[Point, tuple[int, int, int]] = {}
    for wave in _waves(set(blocks), size, block, wraps):
        shape = wave[0].rows.length_px + 2 * overlap, wave[0].columns.length_px + 2 * overlap
        if not (stock := stock_of(shape)).has_room:
            return None
        windows = [_Window(group, overlap, size, wraps) for group in wave]
        masses = [each.of(near).astype(np.float32) for each in windows]
        targets: list[Image] = [
            each.of(canvas) * (mass / _UNIT)[..., None]
            for each, mass in zip(windows, masses, strict=True)
        ]
        for group, window, target, scores in zip(
            wave, windows, targets, stock.scores(targets, masses), strict=True
        ):
            row, column = group.place
            around = product(range(row - 2, row + 1), range(column - 2, column + 3))
            y, x = chosen[group.place] = stock.best(
                target, *scores, [chosen[each] for each in around if each in chosen]
            )
            patch = source[y : y + shape[0], x : x + shape[1]]
            inner = np.s_[overlap:-overlap, overlap:-overlap]
            shown = window.of(own)[inner].astype(np.uint8)
            wanted, offered = (
                cv2.meanStdDev(np.ascontiguousarray(each[inner]), mask=shown)[1].item() + _UNIT / 2
                for each in (window.of(contrasts), patch[..., 0])
            )
            gain = 2 * round(UNIT_GAIN / 2 * min(max(wanted / offered, _GAINS[0]), _GAINS[1]))
            for (r, dy), (c, dx) in product(
                group.rows.offsets.items(), group.columns.offsets.items()
            ):
                found[r, c] = y + dy, x + dx, gain
            if free:
                window.put(canvas, patch * np.float32(gain / UNIT_GAIN))
    table = np.array([found[each] for each in blocks])
    return table[:, :2], table[:, 2].astype(np.uint8)


def _waves(
    blocks: set[Point], size: tuple[int, ...], block_px: int, wraps: Wraps
) -> Iterator[list[_Group]]:
    """Groups of one shape that do not touch, after all that they have to continue."""
    down, across = (spans_of(n, block_px, wrap=wrap) for n, wrap in zip(size, wraps, strict=True))
    waves = defaultdict(list)
    for (row, rows), (column, columns) in product(enumerate(down), enumerate(across)):
        if not blocks.isdisjoint(product(rows.offsets, columns.offsets)):
            key = 2 * row + column, rows.length_px, columns.length_px
            waves[key].append(_Group((row, column), rows, columns))
    return (waves[key] for key in sorted(waves))


class _Window:
    """A group's patch in the picture. It wraps around a tile, and else holds zeros outside."""

    def __init__(self, group: _Group, overlap: int, size: tuple[int, ...], wraps: Wraps) -> None:
        axes = []
        for span, length, wrap in zip(group[1:], size, wraps, strict=True):
            start, count = span.start_px - overlap, span.length_px + 2 * overlap
            parts = []
            for shift in (length, 0, -length) if wrap else (0,):
                first, last = max(start + shift, 0), min(start + shift + count, length)
                if first < last:
                    offset = start + shift
                    parts.append((slice(first, last), slice(first - offset, last - offset)))
            axes.append(parts)
        self._shape = tuple(span.length_px + 2 * overlap for span in group[1:])
        self._parts = [tuple(zip(*pair, strict=True)) for pair in product(*axes)]

    def of(self, plane: Image) -> Image:
        if (first := plane[self._parts[0][0]]).shape[:2] == self._shape:
            return np.asarray(first)
        piece = np.zeros((*self._shape, *plane.shape[2:]), plane.dtype)
        for there, here in self._parts:
            piece[here] = plane[there]
        return piece

    def put(self, plane: Image, piece: Image) -> None:
        for there, here in self._parts:
            plane[there] = piece[here]


class _Offer:
    """The box around all that patches may be cut from, and its miniature."""

    def __init__(self, source: Image, usable: Mask, side: int) -> None:
        left, top, width, height = cv2.boundingRect(usable.view(np.uint8))
        box = np.s_[top : top + height, left : left + width]
        self.origin, self.scale = (top, left), max(2, side // _SAMPLES)
        self.usable, self.luma = usable[box], source[box][..., 0]
        self.small = self.reduced(source[box]) / _UNIT

    def reduced(self, planes: Image) -> Floats:
        rows, columns = (length // self.scale for length in planes.shape[:2])
        return resized(planes[: rows * self.scale, : columns * self.scale], (rows, columns))


class _Stock:
    """The patches of one shape, in miniature, and how often each place has been used."""

    def __init__(self, offer: _Offer, shape: Point) -> None:
        self._offer, self._shape, scale = offer, shape, offer.scale
        self.has_room = all(np.greater_equal(offer.usable.shape, shape))
        if self.has_room:
            self._corners = open_corners(offer.usable, shape)
            self.has_room = bool(self._corners.any())
        if not self.has_room:
            return
        places = np.argwhere(self._corners[::scale, ::scale])
        if not len(places):
            places = np.argwhere(self._corners)[:1] // scale
        places = places[np.random.default_rng(0).permutation(len(places))[:_MOST_CANDIDATES]]
        span = shape[0] // scale, shape[1] // scale
        windows = sliding_window_view(offer.small, span, axis=(0, 1))
        picked = windows[places[:, 0], places[:, 1]].transpose(0, 2, 3, 1)
        self._miniatures = picked.reshape(len(picked), -1)
        self._squares = np.einsum("nyxc,nyxc->nyx", picked, picked).reshape(len(picked), -1)
        self._wear = np.zeros(len(picked), np.float32)
        self._tops, self._lefts = np.ascontiguousarray(places.T * scale, np.float32)
        self._sharing = lru_cache(_REMEMBERED)(self._shared)
        self._echo = lru_cache(_REMEMBERED)(lambda corner: np.square(self._sharing(corner)))

    def scores(
        self, targets: list[Floats], weights: list[Floats]
    ) -> Iterator[tuple[Floats, Floats]]:
        """For each weighted target, each candidate's fit, and the cost of its other contrast."""
        small, mass = (
            np.stack(list(map(self._offer.reduced, each))) for each in (targets, weights)
        )
        own = (
            np.sqrt((np.square(small).sum(axis=3) / mass.clip(1e-3)).sum(axis=(1, 2)))[:, None] + 1
        )
        norms = np.sqrt(mass.reshape(len(mass), -1) @ self._squares.T) + 1
        correlations = small.reshape(len(small), -1) @ self._miniatures.T / (norms * own)
        # Fisher's transform: near a true match, no other cost can outweigh the fit.
        fits = np.arctanh(correlations.clip(-0.999, 0.999))
        return zip(fits, _CONTRAST * np.square(np.log(norms / own)), strict=True)

    def best(self, target: Floats, fits: Floats, costs: Floats, nearby: list[Point]) -> Point:
        costs += _WEAR / (self._wear.mean() + 1) * self._wear + _ECHO * sum(map(self._echo, nearby))
        index = int((fits - costs).argmax())
        corner = self._refined(int(self._tops[index]), int(self._lefts[index]), target[..., 0])
        self._wear += self._sharing(corner)
        return corner

    def _shared(self, corner: Point) -> Floats:
        """How much of each candidate a patch covers."""
        down, across = (
            np.maximum(1 - np.abs(starts - (start - origin)) / side, 0)
            for starts, start, origin, side in zip(
                (self._tops, self._lefts), corner, self._offer.origin, self._shape, strict=True
            )
        )
        return np.asarray(down * across, np.float32)

    def _refined(self, y: int, x: int, luma: Floats) -> Point:
        """The best corner near a place, to the pixel."""
        offer, reach = self._offer, max(self._offer.scale, 4)
        top, left = max(y - reach, 0), max(x - reach, 0)
        allowed = self._corners[top : y + reach + 1, left : x + reach + 1]
        area = offer.luma[top:, left:][: len(allowed) + len(luma) - 1]
        area = area[:, : allowed.shape[1] + luma.shape[1] - 1].astype(np.float32)
        fits = np.where(allowed, cv2.matchTemplate(area, luma, cv2.TM_CCORR_NORMED), -2)
        y, x = divmod(int(fits.argmax()), fits.shape[1])
        return offer.origin[0] + top + y, offer.origin[1] + left + x
