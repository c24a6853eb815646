"""The cube of Filip et al.: three shaped faces with black edges, on dark grey."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from texsight.btf.base import Btf
from texsight.btf.directions import Indices, as_direction, vectors_of
from texsight.btf.files import BtfSource, as_btf
from texsight.btf.levels import encoded
from texsight.btf.lookup import Lookup, Surface
from texsight.btf.names import CUBE_PX, FACES, SHAPES
from texsight.btf.shapes import SIDE, relief_of
from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles, Floats
from texsight.imaging.drawing import Picture
from texsight.imaging.masks import Mask
from texsight.imaging.results import Pictured
from texsight.options import check_choice, check_whole

BACKGROUND = 48

_MAX_SIZE_PX = 2048
_EDGE_PER_SIZE = 0.576
_TEXELS_PER_SIZE = 256 / CUBE_PX  # About one for each pixel along an edge.
_BLACK_EDGE = 0.012
_NEWTON_STEPS = 4

# The faces' normals, seen along the cube's diagonal: x is right, y up and z towards the viewer.
_LEFT, _RIGHT, _TOP = np.array([(-1, -1, 1), (1, -1, 1), (0, 2, 1)]) / np.sqrt([2, 6, 3])
_FRAMES = np.array([(_RIGHT, _TOP, _LEFT), (-_LEFT, _TOP, _RIGHT), (_RIGHT, -_LEFT, _TOP)])
"""For each face: the material's right, its up and its normal."""

LIGHTS = {"left": (17.0, 150.0), "right": (17.0, 30.0)}
"""Each falls on the top and on its own side alike, at 48°, and on the other side at 72°."""


@dataclass(frozen=True, eq=False)
class Cube(Pictured):
    """What `render_cube` gives."""

    image: Picture = field(repr=False)
    """(H, W, 3) sRGB, at 8 bits."""
    masks: Mapping[str, Mask] = field(repr=False)
    """Where the "left", "right" and "top" face show, without the black edges."""
    shapes: str

    def picture(self) -> Picture:
        return self.image.copy()


def render_cube(
    btf: BtfSource, shapes: str = "IRB", *, light: str | ArrayLike = "left", size_px: int = CUBE_PX
) -> Cube:
    """The material on a cube. Beyond the measured directions, the nearest stand in.

    Parameters
    ----------
    btf
        A BTF or its path.
    shapes
        A letter each for the left, right and top face: I (wide indent), R (random bumps), B (wide
        bump), F (flat), H or V (horizontal or vertical waves).
    light
        "left", "right", or (polar, azimuth) in degrees from the line of sight.
    size_px
        The side of the square image, from 32 to 2048.
    """
    btf = as_btf(btf)
    scene = CubeScene(btf, shapes, light, size_px)
    return Cube(scene.render(btf), scene.masks(), scene.shapes)


class CubeScene:
    """A cube that can show any BTF with the size and the directions of `like`."""

    def __init__(
        self, like: Btf, shapes: str, light: str | ArrayLike, size_px: int, turn_deg: float = 0
    ) -> None:
        """`turn_deg` turns the material on each face."""
        check_whole("size_px", size_px, 32, _MAX_SIZE_PX)
        self.shapes, self._size_px = _checked_shapes(shapes), int(size_px)
        if isinstance(light, str):
            check_choice("light", light, list(LIGHTS))
            light = LIGHTS[light]
        towards = vectors_of(as_direction("light", light, most_deg=180))
        self._faces = [_face(*each, self._size_px) for each in enumerate(self.shapes)]
        cos, sin = math.cos(math.radians(turn_deg)), math.sin(math.radians(turn_deg))
        turn = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)])
        span = min(max(like.size), _TEXELS_PER_SIZE * size_px)
        places = np.concatenate([face.places for face in self._faces]) @ (span * turn[:2, :2].T)
        places += (np.array(like.size[::-1]) - 1) / 2
        lights, views = (
            np.concatenate([_local(face, frame @ each) for face, frame in self._framed()]) @ turn
            for each in (towards, np.array([0, 0, 1.0]))
        )
        self._lookup = Lookup(like, Surface(places, lights, views))

    def render(self, btf: Btf) -> Picture:
        light = self._lookup.light(btf)
        light *= np.concatenate([face.unblackened for face in self._faces])[:, None]
        image = _ground(self._size_px).copy()
        pixels = np.concatenate([face.pixels for face in self._faces])
        image.reshape(-1).view("V3")[pixels] = encoded(light, np.uint8).reshape(-1).view("V3")
        return image

    def masks(self) -> dict[str, Mask]:
        masks = np.zeros((len(FACES), self._size_px, self._size_px), bool)
        for mask, face in zip(masks, self._faces, strict=True):
            mask.flat[face.pixels[face.unblackened == 1]] = True
        return dict(zip(FACES, masks, strict=True))

    def _framed(self) -> "zip[tuple[_Face, Doubles]]":
        return zip(self._faces, _FRAMES, strict=True)


def _checked_shapes(shapes: str) -> str:
    if not (isinstance(shapes, str) and len(shapes) == 3 and set(shapes.upper()) <= set(SHAPES)):
        raise OptionError(
            f"shapes is {shapes!r}; pass three of the letters {', '.join(SHAPES)}, "
            "for the left, right and top face"
        )
    return shapes.upper()


class _Face(NamedTuple):
    pixels: Indices
    places: Floats
    """(N, 2): rightwards and downwards from the face's middle, in edges."""
    slopes: Floats
    """(2, N): rightwards and upwards."""
    unblackened: Floats


@lru_cache(18)
def _face(index: int, shape: str, size_px: int) -> _Face:
    """Where each pixel's ray meets the shape, by Newton's method."""
    right, up, normal = _FRAMES[index]
    edge_px, middle = _EDGE_PER_SIZE * size_px, (size_px - 1) / 2
    x, y = ((np.arange(size_px) - middle) / edge_px * sign for sign in (1, -1))
    to_face = np.linalg.inv(np.array([right[:2], -up[:2]]).T)
    flat = [
        np.add.outer(b * (y - normal[1] / 2), a * (x - normal[0] / 2), dtype=np.float32)
        for a, b in to_face
    ]
    inwards = 0.5 - np.maximum(np.abs(flat[0]), np.abs(flat[1]))
    unblackened = np.clip((inwards - _BLACK_EDGE) * (edge_px / math.sqrt(2)) + 0.5, 0, 1)
    pixels = np.flatnonzero(unblackened)
    level = np.stack([each.take(pixels) for each in flat], axis=1)
    drift = np.array([right[2], -up[2]], np.float32) / np.float32(normal[2])
    heights = np.zeros(len(pixels), np.float32)
    for _ in range(1 if shape == "F" else _NEWTON_STEPS):
        places = level + np.outer(heights, drift)
        relief = _sampled(relief_of(shape), (places + 0.5) * (SIDE - 1))
        heights += (relief[:, 0] - heights) / (1 - relief[:, 1:] @ drift)
    return _Face(pixels, places, np.array([relief[:, 1], -relief[:, 2]]), unblackened.take(pixels))


def _sampled(values: Floats, places: Floats) -> Floats:
    grid = np.resize(places, (len(places) // 1024 + 1, 1024, 2))  # OpenCV's maps have short sides.
    found = cv2.remap(values, grid, None, cv2.INTER_LINEAR)
    return np.asarray(found, np.float32).reshape(-1, 3)[: len(places)]


def _local(face: _Face, direction: Doubles) -> Doubles:
    """A direction in the face's frame, as the shaped material has it at each pixel."""
    (x, y, z), (across, upwards) = direction, face.slopes.astype(np.float64)
    square = 1 + across * across
    tangent, normal = np.sqrt(square), np.sqrt(square + upwards * upwards)
    up = (y * square + upwards * (z - x * across)) / (tangent * normal)
    return np.stack([(x + z * across) / tangent, up, (z - x * across - y * upwards) / normal], 1)


@lru_cache(2)
def _ground(size_px: int) -> Picture:
    """A black hexagon on the background."""
    x = np.abs(np.arange(size_px) - (size_px - 1) / 2)
    reach = np.maximum(x, x / 2 + x[:, None] * math.sqrt(0.75))
    outside = np.clip(reach - _EDGE_PER_SIZE * size_px / math.sqrt(2) + 0.5, 0, 1)
    return np.dstack([np.rint(BACKGROUND * outside).astype(np.uint8)] * 3)
