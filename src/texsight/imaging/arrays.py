"""What counts as an image array, and the scale of its values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from texsight.errors import ImageError

Image = NDArray[Any]
"""(H, W) or (H, W, C) at any accepted depth; C is 1 (grey), 2 (with alpha), 3 (RGB) or 4."""

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

MAX_PIXELS = 2**28
_FLOAT_RANGE = (-0.5, 1.5)  # Room for the overshoot of a filter or of added noise.


def check_size(height: int, width: int, *, min_side: int = 1) -> None:
    """Refuse an image that is too small for a method or too large for any."""
    if min(height, width) < min_side:
        raise ImageError(
            f"the image is {width}x{height} px, but each side must be at least {min_side} px; "
            "use a larger image"
        )
    if height * width > MAX_PIXELS:
        raise ImageError(
            f"the image is {width}x{height} px, over the limit of {MAX_PIXELS:,} pixels "
            "(16384x16384); crop or reduce it"
        )


def check_layout(image: Image, *, min_side: int = 1) -> None:
    """Refuse an array whose shape, size or type is not an image's."""
    if image.ndim not in (2, 3) or (image.ndim == 3 and not 1 <= image.shape[2] <= 4):
        raise ImageError(
            f"an array of shape {image.shape} is not an image; "
            "pass (height, width) or (height, width, channels) with 1 to 4 channels last"
        )
    check_size(*image.shape[:2], min_side=min_side)
    if image.dtype.kind not in "buf":
        raise ImageError(
            f"the range of {image.dtype} values is unknown; "
            "convert to uint8, uint16 or floats in 0..1"
        )


def check_values(image: Image) -> None:
    """Refuse floats that are not finite or lie far outside 0..1."""
    if image.dtype.kind != "f":
        return
    low, high = float(image.min()), float(image.max())
    if not np.isfinite([low, high]).all():
        raise ImageError("the image holds NaN or infinite values; replace them (numpy.nan_to_num)")
    if low < _FLOAT_RANGE[0] or high > _FLOAT_RANGE[1]:
        raise ImageError(
            f"float values run from {low:.4g} to {high:.4g}, but must lie in 0..1; "
            "rescale them (divide 0..255 by 255) or pass unsigned integers"
        )


def has_alpha(image: Image) -> bool:
    """Whether the last channel is alpha."""
    return image.ndim == 3 and image.shape[2] in (2, 4)


def is_opaque(image: Image) -> bool:
    """Whether it has no alpha, or nothing shows through it."""
    return not has_alpha(image) or bool(to_float(image[..., -1].min(keepdims=True)) == 1)


def to_float(image: Image) -> Floats:
    """A new C-ordered float32 array in 0..1: integers scaled by their type, floats clipped."""
    values = image.astype(np.float32, order="C")
    if image.dtype.kind == "u":
        # A true division, so that v/255 and 257v/65535 round to the same float.
        values /= np.float32(np.iinfo(image.dtype).max)
    else:
        np.clip(values, 0, 1, out=values)
    return values


def to_unsigned(image: Image, dtype: type[np.uint8] | type[np.uint16]) -> Image:
    """The image at 8 or 16 bits, rounded to the nearest level."""
    if image.dtype == dtype:
        return image
    values = to_float(image)
    values *= np.iinfo(dtype).max
    return np.rint(values, out=values).astype(dtype)


def stored_as(values: Floats, dtype: np.dtype[Any]) -> Image:
    """Floats as `dtype`. For unsigned integers they must lie in 0..1, and are scaled."""
    if dtype.kind == "u":
        white = np.iinfo(dtype).max
        # The white of 64 bits is no float, and the nearest one overflows.
        values = values * (
            np.float32(white) if white < 2**16 else np.nextafter(np.float64(white), 0)
        )
    return np.asarray(values if dtype.kind == "f" else np.rint(values), dtype)
