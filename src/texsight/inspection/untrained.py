"""A pattern judged by itself: by what occurs nowhere else in it, and by the cells around."""

import numpy as np

from texsight.errors import ImageError
from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats, Image
from texsight.inspection.cues import Cue, cues_of
from texsight.inspection.heat import Limits, heat_of, ranges_of
from texsight.inspection.periodic import Mismatch
from texsight.inspection.pieces import lattice_of, pieces

_MISMATCH_TIMES = 6.3  # A flaw has so many times the usual mismatch,
_FADED_TIMES = 3  # or so many times less contrast than the rest,
_UNLIKE = 0.4  # or a correlation so much further from 1 than four times the calm part's,
_RARE_TIMES = 1.6  # or a cue that goes so many times as far as the rest can be expected to.
_BLOCKS = 12  # A side. A crack from rim to rim crosses fewer than 15% of them.


def untrained_heat(image: Image) -> Floats:
    if (lattice := lattice_of(image)) is None:
        raise ImageError(
            "the surface has no lattice to be checked against; "
            "pass sound samples of it (--good, or good= in Python)"
        )
    heat, vigours = np.empty(image.shape[:2], np.float32), []
    for window, own, planes in pieces(image, lattice):
        rare = heat_of(((cue.values, _own_limits(cue)) for cue in cues_of(planes)), planes[0].shape)
        rare *= np.minimum(rare, 1)  # The pattern itself goes over half way to the limits.
        mismatch = Mismatch(planes, lattice, rare > 1)
        heat[window] = np.maximum(rare, resized(_mismatched(mismatch), rare.shape))[own]
        vigours.append((window, own, rare.shape, mismatch.vigour()))
    full = max(float(np.quantile(each[-1], 0.75)) for each in vigours)
    for window, own, shape, vigour in vigours:
        loss = resized((full - vigour) / np.float32(np.log(_FADED_TIMES)), shape)[own]
        np.maximum(heat[window], loss, out=heat[window])
    return heat


def _own_limits(cue: Cue) -> Limits:
    """From how far the cue goes in most blocks, and the further the more the blocks differ."""
    lows, means, highs = np.sort(ranges_of(cue.values, _BLOCKS))
    centre = means[len(means) // 2]
    reaches = np.array([centre - lows[::-1], highs - centre])
    calm, most = (reaches[:, round(share * (len(means) - 1))] for share in (0.25, 0.85))
    return Limits(centre, *(_RARE_TIMES * np.maximum(most + 2 * (most - calm), 1.5 * cue.least)))


def _mismatched(mismatch: Mismatch) -> Floats:
    (colour, edges), unlike = mismatch.cues(), mismatch.unlike()
    worst = np.maximum(_unusual(colour), _unusual(edges)) / np.float32(_MISMATCH_TIMES)
    foreign = unlike / np.float32(_UNLIKE + 4 * np.quantile(unlike, 0.3))
    return np.asarray(np.maximum(worst, resized(foreign, worst.shape)))


def _unusual(cue: Cue) -> Floats:
    """Over what most of the piece stays below. A large flaw raises that, but not the calm part."""
    calm, most = np.quantile(cue.values[::3, ::3], (0.3, 0.85))
    return cue.values / np.float32(min(most, 5 * (calm + cue.least)) + cue.least)
