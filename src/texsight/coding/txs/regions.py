"""The encoder's loop for one region: synthesize, judge, and spend more until it is good enough."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from texsight.coding.txs import recipes
from texsight.coding.txs.container import side_information
from texsight.coding.txs.exemplars import exemplar_cells
from texsight.coding.txs.guarding import chopping, spoilt
from texsight.coding.txs.guides import guide_of, means_of, thinned
from texsight.coding.txs.matching import placements, traits
from texsight.coding.txs.noise import SMALLEST_SAMPLE_PX, noise_of, noise_tile
from texsight.coding.txs.painting import coverage, paint, tones
from texsight.coding.txs.plan import CELL_PX, FEATHER_PX, Patchwork, blocks_of
from texsight.coding.txs.recipes import Demand, Recipe
from texsight.coding.txs.scenes import EVEN, Scene, box_of, placed
from texsight.coding.txs.wrapping import joinable, joined, paired
from texsight.imaging.arrays import Image
from texsight.imaging.masks import Mask
from texsight.quality.comparison import compare
from texsight.segmentation.cells import by_pixel, window_in
from texsight.structure.analysis import Analysis, analyze
from texsight.transforms.tiling import Window

_NEARLY = 0.01
_HOPELESS = 1.3  # Times the chopping allowed: only a finer guide can mend so much.
_DOUBLING = 0.04  # The gain in score that is worth twice the bytes.
_MATERIAL_CELLS = 24**2
_LEAST_STATIONARITY = 0.62
_LARGE_PX, _LARGE_IF_IRREGULAR_PX = 24, 56
_STOCHASTIC, _DISTINCT, _PATTERNED = 0.08, 0.3, 0.45  # Regularities.
_EDGE_BYTES = 3  # What the picture spends on each side of a blank cell beside a coded one.
_FEWEST = 0.4  # If no more of its cells pass, a region is not the texture that it seemed.
_LEAST_SAVING = 200  # Bytes.
_SAMPLE_CELLS, _LARGE = 64, 1.5  # A side, and the samples in a region that is rehearsed.
_DENSE, _MOST_SHARES = 0.7, 2

NO_TEXTURE, UNLIKE, NO_SAVING = "no even texture", "would look different", "no saving"


class Outcome(NamedTuple):
    recipe: Recipe
    work: Patchwork
    score: float
    size: float
    """An estimate of the bytes that the whole region takes."""
    chop: float
    """As `chopping`."""


def patchwork_for(
    scene: Scene, region: Mask, stationarity: float, demand: Demand, *, noise: bool
) -> Patchwork | str:
    """Or why there is none. `noise` allows statistics."""
    region = paired(region, scene.wraps)
    if stationarity < _LEAST_STATIONARITY or not region.any():
        return NO_TEXTURE
    is_material = stationarity >= EVEN and (scene.is_even or region.sum() >= _MATERIAL_CELLS)
    box = box_of(region, recipes.ALIGNMENT_PX)
    coder = _Coder.of(scene.part(box), region[box], is_material)
    if coder is None:
        return NO_TEXTURE
    rehearsal = coder.rehearsal()
    best = _best(rehearsal, rehearsal.recipes(noise=noise), demand)
    if rehearsal is not coder and isinstance(best, Outcome):
        best = _best(coder, iter([best.recipe]), demand)
    return best if isinstance(best, str) else placed(best.work, box, scene.pixels.shape)


def _best(coder: "_Coder", choices: Iterator[Recipe], demand: Demand) -> Outcome | str:
    outcomes, why, coarsest = list[Outcome](), UNLIKE, math.inf
    most = coder.scene.costs[coder.region].sum() - _LEAST_SAVING
    for recipe in choices:
        if outcomes and recipe in recipes.LAST_RESORTS:
            break
        if recipe.guide_px > coarsest or (outcome := coder.attempt(recipe)) is None:
            continue
        if outcome.chop > _HOPELESS * demand.chop:
            coarsest = min(recipe.guide_px / 2, CELL_PX)
        # Statistics leave out too much to be taken on a passable score.
        least = demand.least if recipe.share else max(demand.least, demand.enough - _NEARLY)
        if not coder.is_material:  # Its small sample scores low, and its guards are tight.
            least -= (1 - least) / 2
        polish = recipes.POLISH * bool(coder.scene.is_even and recipe.share)
        if outcome.score < least - polish or outcome.chop > demand.chop:
            continue
        if outcome.size >= most:
            why = NO_SAVING
            continue
        outcomes.append(outcome)
        if outcome.score >= demand.enough - polish * 2 / 3 and coder.is_material:
            break

    def merit(outcome: Outcome) -> float:
        # In a scene, a high score mostly says that few cells got past the guards.
        return outcome.score * coder.is_material - _DOUBLING * math.log2(outcome.size)

    return max(outcomes, key=merit, default=why)


@dataclass(frozen=True, eq=False)
class _Coder:
    scene: Scene
    region: Mask
    sample: Window
    """A large rectangle of the region, in pixels, on which it is analyzed and scored."""
    is_material: bool

    @classmethod
    def of(cls, scene: Scene, region: Mask, is_material: bool) -> "_Coder | None":
        sample = _sample_of(region, scene.pixels.shape)
        return cls(scene, region.copy(), sample, is_material) if sample else None

    @cached_property
    def analysis(self) -> Analysis:
        return analyze(self.scene.pixels[self.sample])

    @property
    def has_primitives(self) -> bool:
        """Whether it is made of things so large that a patch would cut them up."""
        found = self.analysis
        least = _LARGE_PX if found.regularity >= _DISTINCT else _LARGE_IF_IRREGULAR_PX
        return self.is_material and found.primitive_size_px >= least

    @cached_property
    def means(self) -> Image:
        return means_of(self.scene.pixels, self.region)

    def rehearsal(self) -> "_Coder":
        """For a large material, a sample of it on which to choose the recipe."""
        rows, columns = (slice(each.start // CELL_PX, each.stop // CELL_PX) for each in self.sample)
        part = self.region[rows, columns]
        is_large = self.region.sum() > _LARGE * part.size > _SAMPLE_CELLS**2
        found = is_large and _Coder.of(self.scene.part((rows, columns)), part, self.is_material)
        return found or self

    def recipes(self, *, noise: bool) -> Iterator[Recipe]:
        is_large = min(self.scene.pixels[self.sample].shape[:2]) >= SMALLEST_SAMPLE_PX
        if noise and is_large and self.is_material and self.analysis.regularity < _STOCHASTIC:
            yield recipes.STATISTICS
        if not self.is_material:
            yield from recipes.FOR_SCENES
        else:
            yield from recipes.FOR_PRIMITIVES if self.has_primitives else recipes.FOR_MATERIALS

    def attempt(self, recipe: Recipe) -> Outcome | None:
        scene = self.scene
        made = self._patchwork(recipe)
        if made is None:
            return None
        work, tile = made
        painted = scene.plain.copy()
        paint(painted, scene.plain, work, tile)
        lost = spoilt(scene.pixels, painted, scene.cover, work.cells, is_material=self.is_material)
        # A lone blank cell saves less than its edges cost.
        cells = paired(_opened(paired(work.cells & ~lost, scene.wraps)), scene.wraps)
        if cells.sum() <= _FEWEST * work.cells.sum():
            return None
        old, new = (blocks_of(each, work.block_px) @ (2**32, 1) for each in (work.cells, cells))
        left = np.isin(old, new)
        before, after = (coverage(each, painted.shape)[self.sample] for each in (work.cells, cells))
        share = after / np.maximum(before, 1, dtype=np.float32)
        seen = cv2.blendLinear(painted[self.sample], scene.plain[self.sample], share, 1 - share)
        work = replace(work, cells=cells, corners=work.corners[left], gains=work.gains[left])
        original, shown = scene.pixels[self.sample], after > FEATHER_PX
        edges = np.count_nonzero(np.diff(cells, axis=0)) + np.count_nonzero(np.diff(cells, axis=1))
        size = scene.costs[self.region & ~cells].sum() + _EDGE_BYTES * edges
        size += len(side_information((replace(work, guide=thinned(work)),)))
        chop = chopping(original, seen, shown) if self.has_primitives else 0
        return Outcome(recipe, work, compare(original, seen).score, float(size), chop)

    def _patchwork(self, recipe: Recipe) -> tuple[Patchwork, Image | None] | None:
        scene, block = self.scene, recipe.block_px
        overlap, shape = max(FEATHER_PX, block // 12), scene.pixels.shape
        least = (block * (1 + any(scene.wraps)) + 2 * overlap) // CELL_PX + 2
        share = recipe.share
        if self.is_material:  # A small one needs more of itself to show its variety.
            share *= np.clip(_SAMPLE_CELLS / math.sqrt(self.region.sum()), 1, _MOST_SHARES)
        exemplar = exemplar_cells(
            scene.cells, self.region, share, least, max(least, 32 if self.is_material else 5)
        )
        work = Patchwork(
            cells=joinable(self.region & ~exemplar, scene.wraps, shape, block, overlap),
            block_px=block,
            overlap_px=overlap,
            guide_px=recipe.guide_px,
            guide=joined(guide_of(self.means, shape, recipe.guide_px), scene.wraps),
            corners=np.zeros((0, 2), np.int64),
            gains=np.zeros(0, np.uint8),
        )
        if recipe.share:
            tile, usable = None, by_pixel(exemplar, shape)
            source = traits(scene.plain, work, usable)
        else:
            (rows, columns), sample = self.sample, scene.pixels[self.sample]
            noise = noise_of(sample - tones(work, rows.start, columns.start, *sample.shape[:2]))
            work, tile = replace(work, noise=noise), noise_tile(noise)
            source = traits(tile, None, usable := np.ones(tile.shape[:2], bool))
        free = self.analysis.regularity < _PATTERNED
        found = placements(scene.pixels, work, source, usable, scene.wraps, free=free)
        return None if found is None else (replace(work, corners=found[0], gains=found[1]), tile)


def _sample_of(region: Mask, shape: tuple[int, ...]) -> Window | None:
    cells, side = region.astype(np.uint8), _SAMPLE_CELLS
    if region.sum() > _LARGE * side**2 and min(region.shape) > side:
        shares = cv2.blur(cells.astype(np.float32), (side, side), anchor=(0, 0))[:-side, :-side]
        _, most, _, (x, y) = cv2.minMaxLoc(shares)
        if most >= _DENSE:
            return np.s_[y * CELL_PX : (y + side) * CELL_PX, x * CELL_PX : (x + side) * CELL_PX]
    return window_in(cv2.morphologyEx(cells, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)) > 0, shape)


def _opened(cells: Mask) -> Mask:
    """Only those that are part of a square of four."""
    square = np.ones((2, 2), np.uint8)
    corners = cv2.erode(cells.view(np.uint8), square, anchor=(0, 0))
    return np.asarray(cv2.dilate(corners, square, anchor=(1, 1)) > 0)
