"""ICC profiles, by Little CMS: from the colours that a file stores to sRGB."""

from collections.abc import Sequence
from functools import cache, lru_cache

import imagecodecs
import numpy as np

from texsight.imaging.arrays import Image

REC_709 = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290)
_SPACES = {"grey": "gray", "rgb": "rgb", "cmyk": "cmyk", "lab": "lab"}
_SIGNATURES = {"grey": b"GRAY", "rgb": b"RGB ", "cmyk": b"CMYK"}
# The many published sRGB profiles differ from each other by less than one 8-bit level.
_SAME_WITHIN = {False: 1 / 255, True: 1 / 2000}


@cache
def named_profile(name: str) -> bytes:
    """The built-in profile "srgb" or "lab4" (CIELAB under D50)."""
    return imagecodecs.cms_profile(name)


@lru_cache(maxsize=16)
def linear_profile(chromaticities: Sequence[float] = REC_709) -> bytes:
    """The profile of linear RGB, from a tuple of x and y for red, green, blue and white."""
    return imagecodecs.cms_profile(
        "rgb", primaries=chromaticities[:6], whitepoint=chromaticities[6:], gamma=1.0
    )


def convert(colours: Image, model: str, profile: bytes, *, linear: bool = False) -> Image:
    """(H, W, C) colours in sRGB, or its `linear` form, at their own depth. Grey stays grey."""
    # The shortcuts that Little CMS takes by default are good enough for 8-bit colour only.
    flags = 0 if colours.itemsize == 1 and model != "grey" else imagecodecs.CMS.FLAGS.NOOPTIMIZE
    converted = imagecodecs.cms_transform(
        colours[..., 0] if model == "grey" else colours,
        profile,
        linear_profile() if linear else named_profile("srgb"),
        colorspace=_SPACES[model],
        outcolorspace="rgb",
        flags=flags,
    )
    return converted[..., 1:2] if model == "grey" else converted


@lru_cache(maxsize=16)
def changes_colours(profile: bytes, model: str, *, linear: bool = False) -> bool:
    """False if `convert` would change nothing, or the profile is damaged or for another model."""
    if profile[16:20] != _SIGNATURES.get(model):
        return False
    channels = {"grey": 1, "rgb": 3, "cmyk": 4}[model]
    levels = np.linspace(0, 1, {1: 256, 3: 9, 4: 2}[channels], dtype=np.float32) ** 2
    probe = np.stack(np.meshgrid(*[levels] * channels), axis=-1).reshape(1, -1, channels)
    try:
        converted = convert(probe, model, profile, linear=linear)
    except imagecodecs.CmsError:
        return False
    return model == "cmyk" or bool(
        np.abs(converted.clip(0, 1) - probe).max() > _SAME_WITHIN[linear]
    )
