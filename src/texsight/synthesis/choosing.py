"""The two methods that choose among the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from texsight.errors import OptionError
from texsight.structure.results import HYBRID_FROM, REGULAR_FROM
from texsight.structure.salient import saliency_regularity
from texsight.synthesis import SYNTHESIZERS
from texsight.synthesis.graphcut import MENDING_PERCENT, natural_patch_px, quilted
from texsight.synthesis.job import Job
from texsight.synthesis.results import Synthesis

_LARGE_PRIMITIVE_PX = 128  # Th₃ of the thesis.
_GOOD_ENOUGH = 0.99
# Of the patch, in each attempt. Without primitives, fewer seams help; with them, more choice.
_ZOOMS = {True: (1.0, 1.5, 0.75, 2.0, 1.0), False: (1.0, 0.8, 1.5, 1.0, 1.0)}
_SAMPLE_PX = 512
_EFFORT_PIXELS = 2 * 2048**2  # In all attempts together.


def adaptive(job: Job) -> Synthesis:
    """The rule of the thesis, §5.2, on its own regularity R and primitive spacing L."""
    found = saliency_regularity(job.exemplar)
    spacing = found.spacing_px or 0
    reason = f"R is {found.score:.2f}"
    if found.score >= REGULAR_FROM:
        method = "graphcut" if spacing >= _LARGE_PRIMITIVE_PX else "portilla"
        reason += f" and L is {spacing:.0f} px"
    else:
        method = "graphcut-random" if found.score > HYBRID_FROM else "portilla"
    if job.needs_patches and method == "portilla":
        raise OptionError(
            f"{reason}, so 'adaptive' takes 'portilla', which cannot carry {job.needs_patches}; "
            "use 'auto'"
        )
    return replace(SYNTHESIZERS[method](job), reason=reason)


def auto(job: Job, *, blend: bool = True) -> Synthesis:
    """The best-scoring of a few attempts. Their number depends on the size, never on the clock.

    For an output of many patches they are small samples, and the best one's size of patch is used.
    A pattern's are whole, since a sample does not foretell how it fares across the tile.
    """
    attempt = partial(quilted, job, True, None, mending_percent=MENDING_PERCENT, blend=blend)
    patch_px = min(natural_patch_px(job), max(job.usable.shape) // 2)
    pixels, side = job.size[0] * job.size[1], max(_SAMPLE_PX, 3 * patch_px)
    zooms = _ZOOMS[job.analysis.kind == "irregular"]
    if pixels > 8 * side**2 and job.analysis.kind != "regular":
        sample = partial(attempt, sample_px=side)
        _, zoom, count = _best(sample, list(dict.fromkeys(zooms)))
        best = attempt(zoom=zoom)
    else:
        best, _, count = _best(attempt, zooms[: max(1, _EFFORT_PIXELS // pixels)])
    layout = "on a lattice" if job.analysis.lattice is not None else job.analysis.kind
    reason = f"{layout}, with primitives of {job.analysis.primitive_size_px:.0f} px"
    return replace(best, reason=reason + (f"; the best of {count} attempts" if count > 1 else ""))


def _best(
    attempt: Callable[..., Synthesis], zooms: Sequence[float]
) -> tuple[Synthesis, float, int]:
    """The best attempt, its zoom, and how many were made."""
    best, chosen, count = attempt(), zooms[0], 1
    for zoom in zooms[1:]:
        if _score(best) >= _GOOD_ENOUGH:
            break
        if _score(made := attempt(zoom=zoom, attempt=count)) > _score(best):
            best, chosen = made, zoom
        count += 1
    return best, chosen, count


def _score(made: Synthesis) -> float:
    return made.score or 0
