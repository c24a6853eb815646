"""The encoder's loop for one region: synthesize, judge, and spend more until it is good enough."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from texsight.coding.txs.container import side_information
from texsight.coding.txs.exemplars import exemplar_cells
from texsight.coding.txs.guarding import Cover, cover_of, spoilt
from texsight.coding.txs.guides import guide_of
from texsight.coding.txs.matching import placements, traits
from texsight.coding.txs.noise import SMALLEST_SAMPLE_PX, noise_of, noise_tile
from texsight.coding.txs.painting import paint, tones
from texsight.coding.txs.plan import CELL_PX, FEATHER_PX, Patchwork, blocks_of
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.masks import Mask
from texsight.quality.comparison import compare
from texsight.quality.metrics.texture import VERDICTS
from texsight.segmentation.cells import by_pixel, window_in
from texsight.segmentation.stationarity import Cells
from texsight.structure.analysis import analyze
from texsight.transforms.tiling import Window

(GOOD, _), (PASSABLE, _) = VERDICTS[:2]
"""Scores of the `texture` metric: one that ends the search, and the least that is accepted."""

_NEARLY_GOOD = 0.94
_DOUBLING = 0.04  # The gain in score that is worth twice the bytes.
_EVEN, _MATERIAL_CELLS = 0.8, 24**2  # A stationarity, and an area.
_LEAST_STATIONARITY = 0.62
_STOCHASTIC, _PATTERNED = 0.08, 0.45  # Regularities.
_EDGE_BYTES = 3  # What the picture spends on each side of a blank cell beside a coded one.
_FEWEST = 0.4  # If no more of its cells pass, a region is not the texture that it seemed.
_LEAST_SAVING = 200  # Bytes.


class Recipe(NamedTuple):
    share: float
    """Of the region, sent as its exemplar; 0 sends statistics."""
    block_px: int
    guide_px: int


# The cheapest first.
_STATISTICS = Recipe(0, 64, 48)
_FOR_MATERIALS = (
    Recipe(0.05, 64, 64),
    Recipe(0.05, 48, 48),
    Recipe(0.05, 32, 32),
    Recipe(0.12, 32, 32),
)
_FOR_SCENES = Recipe(0.15, 32, 16), Recipe(0.2, 16, 16), Recipe(0.15, 16, 8)


class Outcome(NamedTuple):
    work: Patchwork
    score: float
    size: float
    """An estimate of the bytes that the whole region takes."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture, and what conventional coding makes of it."""

    pixels: Image
    plain: Image
    """The decoded file of `compress`, which stands for the exemplars as they will be decoded."""
    plain_size: int
    cells: Cells

    @cached_property
    def is_even(self) -> bool:
        """Whether all of it seems to be one material."""
        return self.cells.stationarity(np.ones_like(self.cells.inked)) >= _EVEN

    @cached_property
    def cover(self) -> Cover:
        return cover_of(self.pixels)

    @cached_property
    def costs(self) -> Floats:
        """An estimate of each cell's bytes."""
        bits = np.log2(1 + self.cells.energies[..., :2].mean(axis=2) / 0.006**2) + 0.2
        return np.asarray(bits * self.plain_size / bits.sum(), np.float32)


def patchwork_for(
    scene: Scene, region: Mask, stationarity: float, *, noise: bool
) -> Patchwork | None:
    """None if the region would look wrong, or save nothing. `noise` allows statistics."""
    closed = cv2.morphologyEx(region.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    sample = window_in(closed > 0, scene.pixels.shape)
    if sample is None or stationarity < _LEAST_STATIONARITY:
        return None
    is_material = stationarity >= _EVEN and (scene.is_even or region.sum() >= _MATERIAL_CELLS)
    coder = _Coder(scene, region, sample, is_material)
    outcomes, most = [], scene.costs[region].sum() - _LEAST_SAVING
    for recipe in coder.recipes(noise=noise):
        outcome = coder.attempt(recipe)
        # Statistics leave out too much to be taken on a passable score.
        if (
            outcome
            and outcome.size < most
            and outcome.score >= (PASSABLE if recipe.share else _NEARLY_GOOD)
        ):
            outcomes.append(outcome)
            if outcome.score >= GOOD and is_material:
                break

    def merit(outcome: Outcome) -> float:
        # In a scene, a high score mostly says that few cells got past the guards.
        return outcome.score * is_material - _DOUBLING * math.log2(outcome.size)

    best = max(outcomes, key=merit, default=None)
    return best.work if best else None


@dataclass(frozen=True, eq=False)
class _Coder:
    scene: Scene
    region: Mask
    sample: Window
    """A large rectangle of the region, in pixels, on which it is analyzed and scored."""
    is_material: bool

    @cached_property
    def regularity(self) -> float:
        return analyze(self.scene.pixels[self.sample]).regularity

    def recipes(self, *, noise: bool) -> Iterator[Recipe]:
        is_large = min(self.scene.pixels[self.sample].shape[:2]) >= SMALLEST_SAMPLE_PX
        if noise and is_large and self.is_material and self.regularity < _STOCHASTIC:
            yield _STATISTICS
        yield from _FOR_MATERIALS if self.is_material else _FOR_SCENES

    def attempt(self, recipe: Recipe) -> Outcome | None:
        scene = self.scene
        made = self._patchwork(recipe)
        if made is None:
            return None
        work, tile = made
        lost = spoilt(
            scene.pixels,
            self._painted(work, tile),
            scene.cover,
            work.cells,
            is_material=self.is_material,
        )
        # A lone blank cell saves less than its edges cost.
        cells = _opened(work.cells & ~lost)
        if cells.sum() <= _FEWEST * work.cells.sum():
            return None
        old, new = (blocks_of(each, work.block_px) @ (2**32, 1) for each in (work.cells, cells))
        left = np.isin(old, new)
        work = replace(work, cells=cells, corners=work.corners[left], gains=work.gains[left])
        score = compare(scene.pixels[self.sample], self._painted(work, tile)[self.sample]).score
        edges = np.count_nonzero(np.diff(cells, axis=0)) + np.count_nonzero(np.diff(cells, axis=1))
        size = scene.costs[self.region & ~cells].sum() + _EDGE_BYTES * edges
        return Outcome(work, score, float(size) + len(side_information((work,))))

    def _patchwork(self, recipe: Recipe) -> tuple[Patchwork, Image | None] | None:
        pixels, block = self.scene.pixels, recipe.block_px
        overlap = max(FEATHER_PX, block // 6)
        least = (block + 2 * overlap) // CELL_PX + 2
        exemplar = exemplar_cells(
            self.scene.cells, self.region, recipe.share, least, 32 if self.is_material else 5
        )
        work = Patchwork(
            cells=self.region & ~exemplar,
            block_px=block,
            overlap_px=overlap,
            guide_px=recipe.guide_px,
            guide=guide_of(pixels, self.region, recipe.guide_px),
            corners=np.zeros((0, 2), np.int64),
            gains=np.zeros(0, np.uint8),
        )
        ground, tile = tones(work, 0, 0, *pixels.shape[:2]), None
        detail = pixels - ground
        if recipe.share:
            source, usable = self.scene.plain - ground, by_pixel(exemplar, pixels.shape)
        else:
            work = replace(work, noise=(noise := noise_of(detail[self.sample])))
            source = tile = noise_tile(noise)
            usable = np.ones(tile.shape[:2], bool)
        free = self.regularity < _PATTERNED
        found = placements(
            traits(detail), traits(source), usable, work.cells, block, overlap, free=free
        )
        return None if found is None else (replace(work, corners=found[0], gains=found[1]), tile)

    def _painted(self, work: Patchwork, tile: Image | None) -> Image:
        canvas = self.scene.plain.copy()
        paint(canvas, self.scene.plain, work, tile)
        return canvas


def _opened(cells: Mask) -> Mask:
    """Only those that are part of a square of four."""
    square = np.ones((2, 2), np.uint8)
    corners = cv2.erode(cells.view(np.uint8), square, anchor=(0, 0))
    return np.asarray(cv2.dilate(corners, square, anchor=(1, 1)) > 0)
