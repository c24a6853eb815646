"""Colour spaces that PNG and AVIF name by two numbers of ITU-T H.273, in place of a profile."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import imagecodecs
import numpy as np

from texsight.imaging.arrays import Floats, Image, has_alpha, to_float
from texsight.imaging.decoders.stored import Stored
from texsight.imaging.linear import srgb_to_linear
from texsight.imaging.profiles import REC_709, linear_profile
from texsight.imaging.strips import map_strips

_D65 = REC_709[6:]
_P3 = 0.68, 0.32, 0.265, 0.69, 0.15, 0.06
_SMPTE_170 = 0.63, 0.34, 0.31, 0.595, 0.155, 0.07, *_D65
_PRIMARIES = {
    5: (0.64, 0.33, 0.29, 0.6, 0.15, 0.06, *_D65),
    6: _SMPTE_170,
    7: _SMPTE_170,
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65),
    11: (*_P3, 0.314, 0.351),
    12: (*_P3, *_D65),
}
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}  # Browsers show the curves of video cameras as sRGB's.
_WHITE_NITS, _HLG_WHITE = 203, 0.75  # Diffuse white, by ITU-R BT.2408.


def _pq(signal: Floats) -> Floats:
    root = signal ** (32 / 2523)
    shares = (np.maximum(root - 107 / 128, 0) / ((2413 - 2392 * root) / 128)) ** (8192 / 1305)
    return np.asarray(shares * (10_000 / _WHITE_NITS))


def _hlg(signal: Floats) -> Floats:
    def scene(values: Floats | float) -> Floats:
        bright = (np.exp((values - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(values <= 0.5, values * values / 3, bright)

    return scene(signal) / float(scene(_HLG_WHITE))


_HIGH_RANGE: dict[int, Callable[[Floats], Floats]] = {16: _pq, 18: _hlg}


def spelled_out(stored: Stored) -> Stored:
    """With a profile for its code points. Samples of high dynamic range become linear floats."""
    if stored.code_points is None:
        return stored
    primaries, transfer = stored.code_points
    chromaticities, pixels = _PRIMARIES.get(primaries, REC_709), np.atleast_3d(stored.pixels)
    if transfer not in _HIGH_RANGE:
        return replace(stored, profile=_profile(chromaticities, transfer, pixels.shape[2] < 3))

    def light(strip: Image) -> Floats:
        values = to_float(strip)
        colours = values[..., :-1] if has_alpha(values) else values
        colours[...] = _HIGH_RANGE[transfer](colours)
        return values

    profile = linear_profile(chromaticities)
    return replace(stored, pixels=map_strips(light, pixels), profile=profile, linear=True)


@lru_cache(maxsize=16)
def _profile(chromaticities: tuple[float, ...], transfer: int, is_grey: bool) -> bytes | None:
    if transfer not in _GAMMAS and (is_grey or chromaticities == REC_709):
        return None
    levels = np.linspace(0, 1, 4096, dtype=np.float32)
    return imagecodecs.cms_profile(
        "gray" if is_grey else "rgb",
        primaries=chromaticities[:6],
        whitepoint=chromaticities[6:],
        gamma=_GAMMAS.get(transfer),
        transferfunction=None if transfer in _GAMMAS else srgb_to_linear(levels),
    )
