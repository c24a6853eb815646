"""A BTF from a material's maps, with parallax, self-shadowing and highlights."""

import os
from functools import cache, lru_cache, partial
from numbers import Real
from pathlib import Path

import numpy as np

from texsight.btf.base import Btf
from texsight.btf.directions import BONN
from texsight.btf.levels import encoded
from texsight.btf.photographs import Photographs, mapped
from texsight.btf.relief import at, lit_shares, normals_of, seen_places
from texsight.errors import OptionError
from texsight.imaging.appearance import appearance, resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.linear import srgb_to_linear
from texsight.options import check_whole
from texsight.quality.repainting import colour_of
from texsight.transforms.compiling import compiled

_MAX_SIZE_PX = 1024
_MAX_DEPTH = 0.25
_LEAST_ROUGHNESS = 0.2  # A sharper highlight would fall between the directions.
_HEAD_ON_REFLECTANCE = 0.04
_BOUNCED = 0.06  # The share of light that also reaches shadows, from the surface around.
_LEVELS = 2**14


def generate(
    color: ImageSource,
    height: ImageSource,
    roughness: ImageSource | float = 0.6,
    *,
    size_px: int = 256,
    depth: float = 0.02,
) -> Btf:
    """A BTF with the 81 lights and 81 views of UBO2003. Each image is made when it is needed.

    Parameters
    ----------
    color, height
        Maps of one material, as arrays or paths. They are taken to wrap around.
    roughness
        A map, or one value from 0 to 1. Of a colour map, such as glTF's packed one, green is used.
    size_px
        The longer side of each image, from 8 to 1024.
    depth
        From black to white in the height map, as a share of that side, up to 0.25.

    Examples
    --------
    >>> import texsight as ts
    >>> made = ts.samples.material("pebbles")
    >>> ts.btf.generate(made.image, made.height, size_px=64)
    <Btf 'generated': 81 views, 81 lights, 64x64 px>
    """
    check_whole("size_px", size_px, 8, _MAX_SIZE_PX)
    _check_share("depth", depth, _MAX_DEPTH)
    colours = as_image(color, min_side=1)
    scale = size_px / max(colours.shape[:2])
    size = max(1, round(colours.shape[0] * scale)), max(1, round(colours.shape[1] * scale))
    albedo = np.broadcast_to(np.atleast_3d(srgb_to_linear(_at_size(colours, size))), (*size, 3))
    heights = _data("height", height, colours, size)
    heights = (heights - heights.mean()) * np.float32(depth * size_px)
    if isinstance(roughness, Real | float):
        _check_share("roughness", roughness, 1)
        rough = np.full(size, roughness, np.float32)
    else:
        rough = _data("roughness", roughness, colours, size)
    maps = np.dstack([albedo, normals_of(heights), np.maximum(rough, _LEAST_ROUGHNESS) ** 4])
    planes = np.ascontiguousarray(np.moveaxis(maps, 2, 0), np.float32)

    @lru_cache(4)
    def seen(view: int) -> tuple[Floats, Floats]:
        places = seen_places(heights, BONN.vectors[view])
        surface = np.array([at(plane, places).ravel() for plane in planes])
        surface[3:6] /= np.linalg.norm(surface[3:6], axis=0)
        return places, surface

    @cache
    def lit(light: int) -> Floats:
        return lit_shares(heights, BONN.vectors[light])

    def fetch(pair: int) -> Image:
        view, light = divmod(pair, len(BONN))
        places, surface = seen(view)
        image = np.empty((*size, 3), np.uint8)
        lamp, eye = BONN.vectors[[light, view]].astype(np.float32)
        _shade(surface, at(lit(light), places).ravel(), lamp, eye, _levels(), image.reshape(-1))
        return image

    name = Path(color).stem if isinstance(color, str | os.PathLike) else "generated"
    return Photographs(BONN, BONN, size, name, partial(mapped, fetch))


def _check_share(name: str, value: object, most: float) -> None:
    if not (isinstance(value, Real) and 0 <= float(value) <= most):
        raise OptionError(f"{name} is {value!r}; pass a number from 0 to {most:g}")


def _at_size(image: Image, size: tuple[int, int]) -> Floats:
    return resized(appearance(image, min(size, image.shape[:2])), size)


def _data(name: str, source: ImageSource, colours: Image, size: tuple[int, int]) -> Floats:
    if isinstance(source, str | os.PathLike):
        from texsight.imaging.reading import read_image

        source = read_image(source, data=True)
    values = colour_of(as_image(source, min_side=1))
    (height, width), (rows, columns) = colours.shape[:2], values.shape[:2]
    if abs(columns * height - rows * width) > 2 * max(height, width, rows, columns):
        raise OptionError(
            f"the {name} map is {columns}x{rows} px and the colour map {width}x{height}, which "
            "is another shape; pass maps of one material"
        )
    return _at_size(values[..., values.shape[2] // 2], size)


@cache
def _levels() -> Image:
    return encoded(np.linspace(0, 1, _LEVELS + 1, dtype=np.float32), np.uint8)


@compiled
def _shade(
    surface: Floats, lit: Floats, light: Floats, view: Floats, levels: Image, image: Image
) -> None:
    """Lambert's term and a GGX highlight, with Schlick's Fresnel term and Smith's masking."""
    one, zero = np.float32(1), np.float32(0)
    half = (light + view) / np.float32(np.sqrt(np.sum((light + view) ** 2)))
    slant = 1 - np.sum(half * view)
    fresnel = np.float32(_HEAD_ON_REFLECTANCE + (1 - _HEAD_ON_REFLECTANCE) * slant**5)
    bounced, direct = np.float32(_BOUNCED * light[2]), np.float32(1 - _BOUNCED)
    matt, shine = np.empty_like(lit), np.empty_like(lit)
    for texel in range(len(lit)):
        x, y, z, spread = surface[3, texel], surface[4, texel], surface[5, texel], surface[6, texel]
        to_light = max(x * light[0] + y * light[1] + z * light[2], zero)
        to_view = max(x * view[0] + y * view[1] + z * view[2], np.float32(0.05))
        to_half = x * half[0] + y * half[1] + z * half[2]
        facets = to_half * to_half * (spread - one) + one
        masking = (to_light + np.sqrt(spread + (one - spread) * to_light * to_light)) * (
            to_view + np.sqrt(spread + (one - spread) * to_view * to_view)
        )
        incident = to_light * lit[texel]
        matt[texel] = direct * incident + bounced
        shine[texel] = incident * fresnel * spread / (facets * facets * masking)
    for texel in range(len(lit)):
        for channel in range(3):
            value = min(surface[channel, texel] * matt[texel] + shine[texel], one)
            image[3 * texel + channel] = levels[np.uint32(value * _LEVELS + np.float32(0.5))]
