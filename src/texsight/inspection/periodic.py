"""Where a pattern fails to match the cells around it."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats
from texsight.imaging.masks import Mask
from texsight.inspection.cues import Cue
from texsight.structure.lattice import Vectors, cell_px
from texsight.transforms.compiling import compiled
from texsight.transforms.filters import blur, gradient, local_maximum, squared_norm

_DIRECTIONS = np.array([(1, 0), (0, 1), (1, 1), (1, -1)])
_REACH_PX = 40  # Cells are compared about this far apart, so that a flaw does not match itself.
_CELL_PX = 32  # A larger cell is reduced to this.
_GUIDE_CELL_PX = 7
_FLOW_CELL_PX = 20  # A finer pattern is followed no more closely than one of this cell.
_RIM_PX = 3  # Smoothing has mixed the image's rim with its mirror image.
_NOWHERE, _REAL = (
    1e9,
    100,
)  # Outside the image; and more than any value that has none of that in it.
_POOL_PX = 2.5  # However fine the pattern, a speck is no flaw.
_FAINT = 2e-5  # A squared slope that is hardly seen.
_FEW = 0.7  # Three likes or fewer show less of the range, so a mismatch counts for less.


class Mismatch:
    """How each place differs from its likes, except at flaws that are known already."""

    def __init__(self, planes: list[Floats], lattice: Vectors, known: Mask | None = None) -> None:
        size = _scaled(planes[0].shape, _CELL_PX / cell_px(lattice))
        lattice = lattice * np.divide(size, planes[0].shape)
        planes, self._cell = [resized(each, size) for each in planes], cell_px(lattice)
        self._skipped = np.ones(size, bool)
        self._skipped[_RIM_PX:-_RIM_PX, _RIM_PX:-_RIM_PX] = False
        if known is not None and known.any():  # Left in, they would spread over whole cells.
            covered = resized(known.astype(np.float32), size)
            planes = [np.where(covered > 0, np.median(e[::3, ::3]), e) for e in planes]
            self._skipped |= local_maximum(local_maximum(covered)) > 0
        light = blur(planes[0], 2.5 * self._cell) + np.float32(0.03)
        self._planes = [blur(each / light, 0.8) for each in planes]
        contrasts = [float(cv2.meanStdDev(each)[1][0, 0]) for each in self._planes]
        self._contrast = max(contrasts)
        logs = np.log(np.maximum(self._planes[0], 0) + np.float32(0.1))
        self._slopes = squared_norm(gradient(logs))
        self._guide = _Guide(self._planes[np.argmax(contrasts)], lattice)

    def cues(self) -> tuple[Cue, Cue]:
        """How far colour, and then edges, are outside the range of their likes.

        Edges show a flaw among cells that differ in colour anyway.
        """
        usual = np.float32(0.25 * cv2.mean(self._slopes)[0] + _FAINT)
        stack = np.asarray(
            cv2.merge([np.log(blur(self._slopes, 1) + usual), *self._planes]), np.float32
        )
        stack[self._skipped] = _NOWHERE
        copies = np.empty((len(self._guide.flows), *stack.shape), np.float32)
        for copy, places in zip(copies, self._guide.likes(), strict=True):
            _sampled(stack, places, copy)
        excess = _excess(stack.ravel(), copies.reshape(len(copies), -1)).reshape(stack.shape)
        pool = max(0.17 * self._cell, _POOL_PX)
        edges, *colours = (blur(np.asarray(e, np.float32), pool / 2.1) for e in cv2.split(excess))
        return (
            Cue(np.sqrt(blur(squared_norm(colours), pool)), 0.03 * self._contrast + 1e-3),
            Cue(np.sqrt(blur(edges * edges, pool)), 0.05),
        )

    def vigour(self) -> Floats:
        """The log of the local contrast. A blank stretch matches itself but lacks it."""
        coarse = resized(self._slopes, _scaled(self._slopes.shape, 4 / self._cell))
        return np.asarray(np.log(blur(coarse, 2.5) + np.float32(_FAINT)) / 2)

    def unlike(self) -> Floats:
        """1 less the correlation with the best like. In a wide flaw, the range itself is wide."""
        unlikes = np.array([self._guide.unlike(flow) for flow in self._guide.flows])
        trust = np.where(np.isfinite(unlikes).sum(axis=0) > 3, np.float32(1), np.float32(_FEW))
        return np.asarray(trust * np.nan_to_num(np.fmin.reduce(unlikes)), np.float32)


class _Guide:
    """A small copy of the pattern, on which eight other cells are followed."""

    def __init__(self, plane: Floats, lattice: Vectors) -> None:
        self._shape = len(plane), plane.shape[1]
        size = _scaled(plane.shape, _GUIDE_CELL_PX / cell_px(lattice))
        self._zoom = np.divide(plane.shape, size)[::-1]
        self._whole = blur(resized(plane, size), 0.8)
        # Clipped, so that a small strong flaw does not outweigh the cells around it.
        self._whole = self._whole.clip(
            *np.quantile(self._whole.ravel()[::7], (0.02, 0.98)).tolist()
        )
        self._whole -= blur(self._whole, _GUIDE_CELL_PX)
        self._coarse = _scaled(plane.shape, 2 / max(cell_px(lattice), _FLOW_CELL_PX))
        rows, columns = map(_scattered, size, self._coarse)
        self._points = np.ix_(rows, columns)
        self._values, self._grid = self._whole[self._points], _grid(rows, columns)
        vectors, reach = _DIRECTIONS @ lattice[:, ::-1], min(_REACH_PX, min(plane.shape) / 4)
        shifts = [max(1, round(reach / math.hypot(*each))) * each / self._zoom for each in vectors]
        self.flows = list(self._fitted(sign * each for each in shifts for sign in (1, -1)))

    def likes(self) -> Iterator[Floats]:
        """For each flow, the (x, y) of each pixel's like, at full size."""
        grid = _grid(*map(np.arange, self._shape))
        for flow in self.flows:
            moves = np.asarray(cv2.transform(flow, np.diag(self._zoom)), np.float32)
            places = resized(moves, self._shape)
            places += grid
            yield places

    def unlike(self, flow: Floats) -> Floats:
        """NaN where the like is mostly outside the image."""
        copy = _sampled(self._whole, self._grid + flow)
        there = (np.abs(copy) < _REAL).astype(np.float32)
        own, copy = self._values * there, copy * there
        gaps, energy, share = (
            blur(resized(e, self._coarse), 1.2)
            for e in ((own - copy) ** 2, own**2 + copy**2, there)
        )
        return np.where(share > 0.4, gaps / (energy + np.float32(2 * _FAINT)), np.float32(np.nan))

    def _fitted(self, shifts: Iterable[Vectors]) -> Iterator[Floats]:
        """Lucas and Kanade's flow, from each uniform shift and in ever smaller windows."""
        guide, grid = self._values, self._grid
        down, across = (each[self._points] for each in gradient(self._whole))
        damping = np.float32(0.02 * cv2.mean(squared_norm([down, across]))[0] + 1e-9)
        usual = np.float32(0.5 * cv2.mean(guide * guide)[0] + 1e-9)
        for shift in shifts:
            flow = np.tile(shift.astype(np.float32), (*guide.shape, 1))
            for window in 6, 3, 2:
                products = _products(guide, _sampled(self._whole, grid + flow), across, down, usual)
                xx, yy, xy, xd, yd = (blur(resized(e, self._coarse), window) for e in products)
                xx, yy = xx + damping, yy + damping
                step = np.dstack([yy * xd - xy * yd, xx * yd - xy * xd])
                flow += resized(step / (xx * yy - xy * xy)[..., None], guide.shape)
            yield flow


def _scaled(shape: tuple[int, ...], zoom: float) -> tuple[int, int]:
    return max(2, round(shape[0] * min(zoom, 1))), max(2, round(shape[1] * min(zoom, 1)))


def _scattered(length: int, blocks: int) -> NDArray[np.int_]:
    """Three places to a block. Evenly spaced, they could all meet one phase of a fine pattern."""
    steps = np.arange(3 * blocks)
    return np.asarray((steps + steps * 0.618 % 1) * length / len(steps), int)


def _grid(rows: NDArray[np.int_], columns: NDArray[np.int_]) -> Floats:
    """Each crossing's (x, y)."""
    planes = np.meshgrid(columns.astype(np.float32), rows.astype(np.float32))
    return np.asarray(cv2.merge(list(planes)), np.float32)


def _sampled(values: Floats, places: Floats, out: Floats | None = None) -> Floats:
    found = cv2.remap(
        values, places, None, cv2.INTER_LINEAR, out, cv2.BORDER_CONSTANT, (_NOWHERE,) * 4
    )
    return np.asarray(found, np.float32)


@compiled
def _products(
    guide: Floats, copy: Floats, across: Floats, down: Floats, usual: np.float32
) -> Floats:
    """A gap whose square is far above `usual` is a flaw's, and has little say."""
    products = np.zeros((5, *guide.shape), np.float32)
    for y in range(len(guide)):
        for x in range(guide.shape[1]):
            if abs(copy[y, x]) < _REAL:
                gap = guide[y, x] - copy[y, x]
                say = np.sqrt(usual / (usual + gap * gap))
                a, b, gap = say * across[y, x], say * down[y, x], say * gap
                products[0, y, x], products[1, y, x], products[2, y, x] = a * a, b * b, a * b
                products[3, y, x], products[4, y, x] = a * gap, b * gap
    return products


@compiled
def _excess(values: Floats, copies: Floats) -> Floats:
    """How far each value is beyond the middle half of those copies that lie within the image."""
    excess, far = np.empty_like(values), np.float32(_NOWHERE)
    for index in range(len(values)):
        low1 = low2 = low3 = far
        high1 = high2 = high3 = -far
        count = 0
        for copy in range(8):
            value = copies[copy, index]
            is_there = abs(value) < _REAL
            count += is_there
            up, down = (value if is_there else far), (value if is_there else -far)
            low3, high3 = min(low3, max(low2, up)), max(high3, min(high2, down))
            low2, high2 = min(low2, max(low1, up)), max(high2, min(high1, down))
            low1, high1 = min(low1, up), max(high1, down)
        low = low3 if count == 8 else low2 if count > 3 else low1
        high = high3 if count == 8 else high2 if count > 3 else high1
        own = values[index]
        excess[index] = (
            own - min(max(own, low), high) if count > 1 and own < _REAL else np.float32(0)
        )
        excess[index] *= np.float32(1 if count > 3 else _FEW)
    return excess
