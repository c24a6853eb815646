"""Graph-cut synthesis (Kwatra et al. 2003): from an exemplar's analysis to a quilt of it."""

import math
from dataclasses import replace

import numpy as np

from texsight.errors import ImageError
from texsight.imaging.arrays import Image, has_alpha
from texsight.options import check_choice, check_whole
from texsight.synthesis.coordinates import Coordinates
from texsight.synthesis.job import Job
from texsight.synthesis.matching import Point, open_corners, reduction
from texsight.synthesis.periods import Guide
from texsight.synthesis.quilt import Plan, Quilt
from texsight.synthesis.results import Synthesis
from texsight.synthesis.source import Source

MENDING_PERCENT = 20

_SMALLEST_PATCH_PX = 12
_WIDEST_OVERLAP_PX = 64


def graphcut(
    job: Job,
    *,
    patch_px: int | None = None,
    mending_percent: int = MENDING_PERCENT,
    blend: bool = True,
) -> Synthesis:
    """Each patch is chosen to match its neighbours (P2 of the thesis).

    Parameters
    ----------
    patch_px
        The side of a patch; from the analysis by default.
    mending_percent
        How many of the worst seams to lay a further patch over, per hundred patches.
    blend
        Spread what is left of each step in tone over the pixels around the seam.
    """
    return quilted(job, True, patch_px, mending_percent=mending_percent, blend=blend)


def graphcut_random(
    job: Job,
    *,
    patch_px: int | None = None,
    mending_percent: int = MENDING_PERCENT,
    blend: bool = True,
) -> Synthesis:
    """Each patch is drawn at random, though in step with a lattice (P1 of the thesis)."""
    return quilted(job, False, patch_px, mending_percent=mending_percent, blend=blend)


def natural_patch_px(job: Job) -> int:
    """Large enough to hold several primitives, and small enough to give many different patches."""
    side = math.sqrt(job.usable.size)
    return round(max(4 * job.analysis.primitive_size_px, min(0.45 * side, 128), side / 6, 32))


def quilted(
    job: Job,
    matched: bool,
    patch_px: int | None,
    *,
    mending_percent: int,
    blend: bool,
    zoom: float = 1,
    attempt: int = 0,
    sample_px: int | None = None,
) -> Synthesis:
    """Either method. Each `attempt` draws other patches from the seed, `zoom` times as large.

    With `sample_px`, only a square of that side is made, which does not wrap.
    """
    if patch_px is not None:
        check_whole("patch_px", patch_px, _SMALLEST_PATCH_PX)
    check_whole("mending_percent", mending_percent, 0, 1000)
    check_choice("blend", blend, (True, False))
    stock = job.stock
    source, guide = stock.source, stock.guide
    patch = _patch(job, source, guide, patch_px or natural_patch_px(job), zoom)
    overlap = np.clip(job.analysis.primitive_size_px, min(patch) / 5, min(patch) / 3)
    plan = Plan(
        patch=patch,
        overlap_px=int(np.clip(overlap, 4, _WIDEST_OVERLAP_PX)),
        reduction=reduction(source.size, min(patch), stock.period_px),
        matched=matched,
        mending=mending_percent / 100,
    )
    rng = np.random.default_rng([job.seed, attempt])
    size, tile = ((sample_px, sample_px), False) if sample_px else (job.size, job.tile)
    shown = Quilt(source, size, plan, guide, rng, tile=tile).make()
    made = replayed(Coordinates(shown, stock.stretch, tile, blend), job.exemplar)
    settings = {"patch": patch, "overlap_px": plan.overlap_px, "mending_percent": mending_percent}
    method = "graphcut" if matched else "graphcut-random"
    return replace(made, method=method, seed=job.seed, settings=settings | {"blend": blend})


def replayed(coordinates: Coordinates, exemplar: Image) -> Synthesis:
    """The same patches, of this image."""
    return Synthesis(
        image=coordinates.apply(exemplar, "the exemplar", alpha=has_alpha(exemplar)),
        method="replay",
        seed=None,
        settings={},
        exemplar=exemplar,
        coordinates=coordinates,
    )


def _patch(job: Job, source: Source, guide: Guide | None, wanted_px: int, zoom: float) -> Point:
    """As near the wanted size as leaves a choice of patches, in every phase of a pattern."""
    extent = np.array(source.size)
    # Over half of the exemplar, every patch would show its middle; a pattern needs the room more.
    largest = np.maximum((0.6 if guide else 0.45) * extent, np.minimum(0.7 * extent, 32))
    patch = np.minimum(wanted_px * max(zoom, 1), largest)
    if guide:
        options = [np.clip(extent - span - 4, 0.3 * extent, None) for span in guide.spans_px]
        patch = max((np.minimum(patch, room) for room in options), key=lambda p: (p.min(), p.max()))
    if job.tile:
        patch = np.minimum(patch, 0.75 * np.array(job.size))
    patch = np.clip(
        patch * min(zoom, 1), _SMALLEST_PATCH_PX, np.add(job.size, 2 * _WIDEST_OVERLAP_PX)
    )
    while True:
        height, width = patch.astype(int).tolist()
        choice = open_corners(source.usable, (height, width)).sum() / source.usable.sum().clip(1)
        if choice > 0.1 or (choice and patch.max() == _SMALLEST_PATCH_PX):
            return height, width
        if patch.max() == _SMALLEST_PATCH_PX:
            raise ImageError(
                f"the mask leaves no usable square of {_SMALLEST_PATCH_PX + 2} px; "
                "make it white where the exemplar may be used, and black on blemishes"
            )
        patch = np.maximum(0.8 * patch, _SMALLEST_PATCH_PX)
