"""Masks: which pixels of an image count."""

import os

import numpy as np
from numpy.typing import NDArray

from texsight.errors import ImageError
from texsight.imaging.arrays import Image, has_alpha
from texsight.imaging.entry import ImageSource, as_array, as_image

Mask = NDArray[np.bool_]


def as_mask(mask: ImageSource, shape: tuple[int, ...], *, may_be_empty: bool = False) -> Mask:
    """C-ordered (H, W) booleans for an image of `shape`, true where a pixel counts.

    A pixel counts where the mask is over half as bright as its brightest, so 0/1, 0/255 and
    soft edges all work. What is transparent does not count. Booleans may come back uncopied.
    """
    values = as_image(mask, min_side=1) if isinstance(mask, str | os.PathLike) else as_array(mask)
    if values.ndim not in (2, 3) or values.dtype.kind not in "biuf" or not values.size:
        raise ImageError(
            f"a mask of shape {values.shape} and type {values.dtype} cannot be used; "
            "pass (height, width) booleans or a black and white image"
        )
    if values.shape[:2] != shape[:2]:
        raise ImageError(
            f"the mask is {values.shape[1]}x{values.shape[0]} px, but the image is "
            f"{shape[1]}x{shape[0]} px; use a mask of the image's size"
        )
    if has_alpha(values):
        opaque, colour = _bright(values[..., -1]), values[..., :-1]
        # A shape of one colour on a transparent ground counts even if it is black.
        chosen = opaque & _bright(colour) if opaque.all() or colour[opaque].any() else opaque
    else:
        chosen = _bright(values)
    if not (may_be_empty or chosen.any()):
        raise ImageError("the mask selects no pixel; make the part to measure white, or True")
    return np.ascontiguousarray(chosen)


def _bright(values: Image) -> Mask:
    if values.ndim == 3:
        values = values.max(axis=2)
    if values.dtype.kind == "b":
        return values
    top = float(values.max())
    if not np.isfinite(top):
        raise ImageError("the mask holds NaN or infinite values; replace them (numpy.nan_to_num)")
    return values > max(top, 0) / 2
