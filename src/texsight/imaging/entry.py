"""The one way in for every function that takes an array or a path."""

import os
from typing import Any

import numpy as np

from texsight.errors import ImageError
from texsight.imaging.arrays import Image, check_layout, check_values

ImageSource = Image | str | os.PathLike[str]

MIN_SIDE_PX = 32
_CODED_MODES = "P", "PA", "CMYK", "YCbCr", "HSV", "LAB", "RGBX"


def as_image(source: ImageSource, *, min_side: int = MIN_SIDE_PX) -> Image:
    """The checked image at its stored depth. An array is neither copied nor changed."""
    if isinstance(source, str | os.PathLike):
        from texsight.imaging.reading import read_image  # Arrays need no file library.

        image = read_image(source)
        try:
            return as_image(image, min_side=min_side)
        except ImageError as error:
            raise ImageError(f"cannot use {os.fspath(source)}: {error}") from None
    image = as_array(source)
    check_layout(image, min_side=min_side)
    check_values(image)
    return image


def as_array(source: Any) -> Image:
    """An array of what is like one. A Pillow image gives its colours, never its palette indices."""
    if getattr(source, "mode", None) in _CODED_MODES:
        source = source.convert("RGBA" if source.has_transparency_data else "RGB")
    if hasattr(source, "picture"):
        name = type(source).__name__
        raise ImageError(f"a {name} is a result, not an image; pass an array, such as its .image")
    return np.asarray(source)
