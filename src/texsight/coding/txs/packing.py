"""The encoder: the framework of Varadarajan 2014, Figures 5.1 and 5.2."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from texsight.coding import DEFAULT_TARGET
from texsight.coding.roles import checked_role
from texsight.coding.settings import Settings, checked_settings
from texsight.coding.subject import subject_of
from texsight.coding.txs.container import MAX_NOISES, MAX_PATCHED_PIXELS, MAX_PATCHWORKS, to_bytes
from texsight.coding.txs.conventional import Conventional
from texsight.coding.txs.plan import Patchwork, Plan
from texsight.coding.txs.recipes import POLISH, Demand
from texsight.coding.txs.regions import NO_SAVING, NO_TEXTURE, UNLIKE, patchwork_for
from texsight.coding.txs.scenes import Scene
from texsight.coding.txs.unpacking import decoded
from texsight.errors import TexsightError
from texsight.imaging.arrays import Image, has_alpha
from texsight.imaging.displays import EVERYDAY_DISPLAY, Display
from texsight.imaging.entry import MIN_SIDE_PX, ImageSource
from texsight.imaging.masks import Mask, as_mask
from texsight.imaging.reading import read_image
from texsight.imaging.writing import encode_image
from texsight.quality.comparison import compare
from texsight.quality.signatures import signature
from texsight.segmentation.cells import by_cell, by_pixel, cells_within, grid_of
from texsight.segmentation.partition import partition

_SMALLEST_PX = 96
_COARSER, _FINER = 0.5, 2.2  # A material is best left whole, and a scene well split.
_POLISHES = 4, 8  # Steps of quality.


@dataclass(frozen=True, eq=False)
class Packing:
    """A file, and its source."""

    plan: Plan
    pixels: Image
    reason: str | None = None
    """Why nothing is synthesized."""

    @cached_property
    def data(self) -> bytes:
        return to_bytes(self.plan)

    @cached_property
    def judgement(self) -> tuple[float | None, str | None]:
        """The score and the verdict of `texture` on the decoded file, unless it is tiny."""
        if min(self.plan.size) < MIN_SIDE_PX:
            return None, None
        found = compare(self.pixels, decoded(self.plan))
        return found.score, found.verdict

    @property
    def score(self) -> float:
        return self.judgement[0] or 0


def pack(
    image: ImageSource,
    *,
    keep: ImageSource | None = None,
    target: str | float = DEFAULT_TARGET,
    display: str | Display = EVERYDAY_DISPLAY,
    role: str = "auto",
    bits: int | None = None,
) -> bytes:
    """A .txs file, whose textures will look alike but will not be the original's pixels.

    Parameters
    ----------
    image
        An array or a path, of any size.
    keep
        White, or True, where nothing may be synthesized.
    target, display, role, bits
        As for `compress`, which codes the rest. Only colour maps are synthesized. The target also
        sets how alike a synthesis must look.

    Examples
    --------
    >>> import texsight as ts
    >>> gravel = ts.samples.photograph("gravel")
    >>> ts.unpack(ts.pack(gravel)).shape
    (512, 512)
    """
    settings = checked_settings("auto", target=target, display=display, bits=bits)
    return packing_of(image, settings, role, keep).data


def packing_of(
    image: ImageSource,
    settings: Settings,
    role: str,
    keep: ImageSource | None,
    maps: Sequence[Path] = (),
) -> Packing:
    """`pack`, with what came of it. It must stay in line with those `maps` that fit it."""
    subject = subject_of(image, checked_role(role), settings)
    pixels = subject.pixels
    size = pixels.shape[0], pixels.shape[1]
    free = (
        np.ones(grid_of(size), bool)
        if keep is None
        else ~_near(as_mask(keep, size, may_be_empty=True))
    )
    conventional = Conventional(subject, settings)
    plan = Plan(
        size=size,
        picture=conventional.best.data,
        is_data=subject.role != "colour",
        is_grey=subject.is_grey,
        tqm=signature(pixels, "tqm").numbers if min(size) >= MIN_SIDE_PX else (),
    )
    hindrances = {
        "lossless": settings.target == "lossless",
        f"{subject.role} map": subject.role != "colour",
        "has other maps": any(_fits(each, size) for each in maps),
        "16-bit": subject.bits > 8,
        "alpha": has_alpha(pixels),
        "too small": min(size) < _SMALLEST_PX,
        "too large": size[0] * size[1] > MAX_PATCHED_PIXELS,
        "all kept": not free.any(),
    }
    found = next(filter(hindrances.get, hindrances), None) or _synthesis(
        pixels, plan, conventional, free, Demand.of(settings.target)
    )
    return Packing(plan, pixels, found) if isinstance(found, str) else found


def _fits(file: Path, size: tuple[int, int]) -> bool:
    """Maps of one material may differ in resolution. One that is damaged may yet be mended."""
    try:
        height, width = read_image(file, data=True).shape[:2]
    except TexsightError:
        return True
    return bool(abs(height * size[1] - width * size[0]) <= max(*size, height, width))


def _near(mask: Mask) -> Mask:
    """The cells that hold any of the mask, and their neighbours, whose blending would reach it."""
    cells = (by_cell(mask.view(np.uint8)) > 0).view(np.uint8)
    return np.asarray(cv2.dilate(cells, np.ones((3, 3), np.uint8)) > 0)


def _synthesis(
    pixels: Image, simple: Plan, conventional: Conventional, free: Mask, demand: Demand
) -> Packing | str:
    """Or why there is none."""
    if (plain := conventional.avif()) is None:
        return NO_SAVING
    scene = Scene.of(pixels, np.atleast_3d(plain.decoded()), len(plain.data))
    works, is_even = _patchworks(scene, free, demand), scene.is_even
    del scene
    if isinstance(works, str):
        return works
    blanked, quality = _blanked(pixels, works), cast(int, plain.settings["quality"])
    subsampling = cast(str | None, plain.settings["subsampling"])

    def written(quality: int) -> Packing:
        picture = encode_image(blanked, "avif", quality=quality, subsampling=subsampling)
        return Packing(replace(simple, picture=picture, is_grey=False, patchworks=works), pixels)

    # Each region has passed alone. This is the very file, as its reader will see it.
    found = written(quality)
    if is_even and found.score < demand.enough:
        found = _polished(found, (written(min(quality + n, 100)) for n in _POLISHES), demand)
    if found.score < demand.least:
        return UNLIKE
    return found if len(found.data) < len(to_bytes(simple)) else NO_SAVING


def _polished(first: Packing, finer: Iterator[Packing], demand: Demand) -> Packing:
    """A file with a sharper exemplar, if that takes it over a bar that it has just missed."""
    bar = demand.least if first.score < demand.least else demand.enough
    if first.score < bar - POLISH:
        return first
    return next((each for each in finer if each.score >= bar), first)


def _patchworks(scene: Scene, free: Mask, demand: Demand) -> tuple[Patchwork, ...] | str:
    labels = cells_within(
        partition(scene.pixels, None, fineness=_COARSER if scene.is_even else _FINER)
    )
    works: list[Patchwork] = []
    why = NO_TEXTURE
    for label in range(min(labels.max() + 1, MAX_PATCHWORKS)):
        stationarity, texture = scene.cells.verdict(labels == label)
        noise = sum(work.noise is not None for work in works) < MAX_NOISES
        found = patchwork_for(scene, texture & free, stationarity, demand, noise=noise)
        if isinstance(found, Patchwork):
            works.append(found)
        elif why == NO_TEXTURE:
            why = found
    return tuple(works) or why


def _blanked(pixels: Image, works: tuple[Patchwork, ...]) -> Image:
    """With each patchwork's cells in one flat colour, which costs less than any smooth filling."""
    blanked = pixels.copy()
    for work in works:
        hidden = by_pixel(work.cells, pixels.shape).astype(np.uint8)
        mean = np.rint(cv2.mean(pixels, hidden)[: pixels.shape[2]]).astype(np.uint8)
        np.copyto(blanked, mean, where=hidden.view(bool)[..., None])
    return blanked
