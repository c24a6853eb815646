"""The flat material under any light, from any view."""

import numpy as np
from numpy.typing import ArrayLike

from texsight.btf.base import Btf
from texsight.btf.directions import Directions, Indices, as_direction, vectors_of, worded
from texsight.btf.files import BtfSource, as_btf
from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles, Floats, Image

_REACH_DEG = 20.0


def render_plane(btf: BtfSource, *, light: ArrayLike = (0, 0), view: ArrayLike = (0, 0)) -> Image:
    """An (H, W, 3) sRGB image like the BTF's own, which it equals at a measured light and view.

    `btf` is a BTF or its path. `light` and `view` are (polar, azimuth) in degrees: from the normal,
    and anticlockwise from the image's right. Between measured directions, three lights and three
    views are blended. More than 20° beyond them all, a direction is refused.
    """
    btf = as_btf(btf)
    return blended(
        btf, _reached(btf, "light", light, btf.light_set), _reached(btf, "view", view, btf.view_set)
    )


def blended(btf: Btf, light: Doubles, view: Doubles) -> Image:
    """`render_plane`, however far the directions are from those measured."""
    views, by_view = _members(view, btf.view_set)
    lights, by_light = _members(light, btf.light_set)
    pairs = btf.pairs_of(views, lights)
    if len(pairs) == 1 and btf.light_set.nearest(light)[1] < 1e-3:
        return btf.images(pairs)[0].copy()
    weights = np.outer(by_view, by_light).ravel() * np.float32(vectors_of(light)[2])
    return btf.pictured(np.tensordot(weights, btf.reflectances(pairs), 1))


def _reached(btf: Btf, noun: str, given: ArrayLike, among: Directions) -> Doubles:
    angles = as_direction(noun, given)
    nearest, distance = among.nearest(angles)
    if distance > _REACH_DEG and among.gaps_deg(vectors_of(angles[None]))[0] > _REACH_DEG:
        raise OptionError(
            f"{btf.name} has no {noun} within {_REACH_DEG:g}° of {worded(angles)}; "
            f"the nearest is {worded(among.angles[nearest])}"
        )
    return angles


def _members(angles: Doubles, among: Directions) -> tuple[Indices, Floats]:
    nearest, distance = among.nearest(angles)
    if distance < 1e-3:  # This spares the triangulation.
        return np.array([nearest]), np.ones(1, np.float32)
    (cell,), (weights,) = among.blend(vectors_of(angles[None]))
    return among.cells[cell, weights > 0], weights[weights > 0]
