"""Pieces of images as a screen shows them. Nothing is ever scaled."""

from collections.abc import Sequence

import numpy as np

from texsight.imaging.appearance import appearance
from texsight.imaging.arrays import Floats, Image, has_alpha, is_opaque, to_float
from texsight.imaging.drawing import Picture, as_picture

Size = tuple[int, int]
Place = tuple[float, float]
"""How far down and across a piece lies, as shares of the room that it has."""

MIDDLE = 0.5, 0.5

_GAP_PX = 24
_GREY = 128


def shared_size(images: Sequence[Image]) -> Size:
    """The largest that each of them holds."""
    return min(len(each) for each in images), min(each.shape[1] for each in images)


def piece(image: Image, size: Size, place: Place = MIDDLE) -> Image:
    """At most `size` of it."""
    top, left = (int(max(0, image.shape[n] - size[n]) * place[n]) for n in (0, 1))
    return image[top : top + size[0], left : left + size[1]]


def quarters(image: Image) -> list[Image]:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return [image[y : y + height, x : x + width] for y in (0, height) for x in (0, width)]


def as_shown(*pieces: Image) -> list[Picture]:
    """Opaque and in 8 bits. The pieces, of one size, share a backdrop, so it gives none away."""
    if all(map(is_opaque, pieces)):
        return [as_picture(appearance(each)) for each in pieces]
    return np.split(as_picture(appearance(np.vstack(list(map(_rgba, pieces))))), len(pieces))


def _rgba(image: Image) -> Floats:
    values, rgba = np.atleast_3d(to_float(image)), np.ones((*image.shape[:2], 4), np.float32)
    if has_alpha(image):
        values, rgba[..., 3] = values[..., :-1], values[..., -1]
    rgba[..., :3] = values
    return rgba


def arranged(pictures: Sequence[Picture]) -> Picture:
    """Two side by side, or two by two, with neutral grey between them."""
    height, width = (side + _GAP_PX for side in pictures[0].shape[:2])
    whole = np.full(
        (len(pictures) // 2 * height - _GAP_PX, 2 * width - _GAP_PX, 3), _GREY, np.uint8
    )
    for index, picture in enumerate(pictures):
        top, left = index // 2 * height, index % 2 * width
        whole[top : top + len(picture), left : left + picture.shape[1]] = picture
    return whole
