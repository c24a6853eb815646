"""The encoder: the framework of Varadarajan 2014, Figures 5.1 and 5.2."""

from dataclasses import replace

import cv2
import numpy as np

from texsight.coding import DEFAULT_TARGET
from texsight.coding.calibration import judges_for
from texsight.coding.compressing import compress_subject
from texsight.coding.roles import checked_role
from texsight.coding.settings import checked_settings
from texsight.coding.subject import Subject, subject_of
from texsight.coding.txs.container import MAX_NOISES, MAX_PATCHED_PIXELS, MAX_PATCHWORKS, to_bytes
from texsight.coding.txs.plan import Patchwork, Plan
from texsight.coding.txs.regions import PASSABLE, Scene, patchwork_for
from texsight.coding.txs.unpacking import decoded
from texsight.imaging.arrays import Image, has_alpha
from texsight.imaging.displays import EVERYDAY_DISPLAY, Display
from texsight.imaging.entry import MIN_SIDE_PX, ImageSource
from texsight.imaging.masks import Mask, as_mask
from texsight.imaging.writing import encode_image
from texsight.quality.comparison import compare
from texsight.quality.signatures import signature
from texsight.segmentation.cells import by_cell, by_pixel, cells_within, grid_of
from texsight.segmentation.partition import partition
from texsight.segmentation.stationarity import Cells

_SMALLEST_PX = 96
_COARSER, _FINER = 0.5, 2.2  # A material is best left whole, and a scene well split.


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
        As for `compress`, which codes the rest. Only colour maps are synthesized.

    Examples
    --------
    >>> import texsight as ts
    >>> gravel = ts.samples.photograph("gravel")
    >>> ts.unpack(ts.pack(gravel)).shape
    (512, 512)
    """
    settings = checked_settings("auto", target=target, display=display, bits=bits)
    subject = subject_of(image, checked_role(role), settings)
    pixels = subject.pixels
    size = pixels.shape[0], pixels.shape[1]
    free = (
        np.ones(grid_of(size), bool)
        if keep is None
        else ~_near(as_mask(keep, size, may_be_empty=True))
    )
    plain = compress_subject(subject, settings, judges_for(settings))
    tqm = signature(pixels, "tqm").numbers if min(size) >= MIN_SIDE_PX else ()
    simple = to_bytes(
        Plan(
            size=size,
            picture=plain.data,
            is_data=subject.role != "colour",
            is_grey=subject.is_grey,
            tqm=tqm,
        )
    )
    if target == "lossless" or not _may_synthesize(subject):
        return simple
    if plain.kept or plain.format != "avif":  # No other format makes blank places so cheap.
        settings = replace(settings, formats=("avif", "png"))
        plain = compress_subject(replace(subject, source=None), settings, judges_for(settings))
    if not isinstance(quality := plain.settings["quality"], int):  # A drawing, or a strict target.
        return simple
    decoding = np.atleast_3d(plain.decoded())
    works = _patchworks(Scene(pixels, decoding, len(plain.data), Cells.of(pixels)), free)
    if not works:
        return simple
    subsampling = None if subject.is_grey else str(plain.settings["subsampling"])
    picture = encode_image(
        _blanked(pixels, works), "avif", quality=quality, subsampling=subsampling
    )
    plan = Plan(size=size, picture=picture, tqm=tqm, patchworks=works)
    packed = to_bytes(plan)
    # Each region has passed alone. This is the very file, as its reader will see it.
    if len(packed) >= len(simple) or compare(pixels, decoded(plan)).score < PASSABLE:
        return simple
    return packed


def _may_synthesize(subject: Subject) -> bool:
    height, width = subject.pixels.shape[:2]
    return (
        subject.role == "colour"
        and not (has_alpha(subject.pixels) or subject.bits > 8)
        and min(height, width) >= _SMALLEST_PX
        and height * width <= MAX_PATCHED_PIXELS
    )


def _near(mask: Mask) -> Mask:
    """The cells that hold any of the mask, and their neighbours, whose blending would reach it."""
    cells = (by_cell(mask.view(np.uint8)) > 0).view(np.uint8)
    return np.asarray(cv2.dilate(cells, np.ones((3, 3), np.uint8)) > 0)


def _patchworks(scene: Scene, free: Mask) -> tuple[Patchwork, ...]:
    labels = cells_within(
        partition(scene.pixels, None, fineness=_COARSER if scene.is_even else _FINER)
    )
    works: list[Patchwork] = []
    for label in range(min(labels.max() + 1, MAX_PATCHWORKS)):
        region = labels == label
        stationarity, texture = scene.cells.verdict(region)
        if texture.any():
            noise = sum(work.noise is not None for work in works) < MAX_NOISES
            work = patchwork_for(scene, texture & free, stationarity, noise=noise)
            works += [work] if work else []
    return tuple(works)


def _blanked(pixels: Image, works: tuple[Patchwork, ...]) -> Image:
    """With each patchwork's cells in one flat colour, which costs less than any smooth filling."""
    blanked = pixels.copy()
    for work in works:
        hidden = by_pixel(work.cells, pixels.shape)
        blanked[hidden] = np.rint(cv2.mean(pixels, hidden.view(np.uint8))[: pixels.shape[2]])
    return blanked
