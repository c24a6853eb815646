"""Degrade a texture on purpose."""

from typing import Any

from texsight.imaging.arrays import Image
from texsight.imaging.entry import ImageSource, as_image
from texsight.options import settings_of
from texsight.quality import DEGRADATIONS


def degrade(image: ImageSource, degradation: str, **options: Any) -> Image:
    """A new, degraded image of the same type and channels.

    Parameters
    ----------
    image
        An array or a path.
    degradation
        ``"box"``, ``"blur"``, ``"noise"``, ``"jpeg"`` or ``"jpeg2000"``; or the thesis's
        ``"affine1"``, ``"affine2"``, ``"hue"``, ``"saturation"`` or ``"contrast"``, which take no
        options. The two affine ones give an image of another size.
    **options
        ``size_px=3`` for the box; ``sigma_px=2`` for blur; ``sigma=0.05`` of full scale and
        ``seed=0`` for noise; ``quality=30``, from 1 to 100, or a rate as `bpp`, for the codecs.

    Raises
    ------
    ImageError
        The codec cannot make a file as small as `bpp` asks.
    """
    member = DEGRADATIONS[degradation]
    settings_of(member, options, f"the degradation {degradation!r}")
    return member(as_image(image, min_side=1), **options)
