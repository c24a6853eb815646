"""Seeded colour materials whose lattice, jitter, primitive size and height are known."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texsight.errors import OptionError
from texsight.imaging.arrays import Floats, Image, check_size, to_unsigned
from texsight.imaging.drawing import Picture
from texsight.imaging.results import Pictured
from texsight.options import check_choice, check_positive, check_whole
from texsight.transforms.filters import blur, gradient

Vectors = NDArray[np.float64]
Rgb = tuple[float, float, float]
Outline = Callable[[Floats, Floats, Floats, Vectors], Floats]
"""(along, across, each primitive's own angle, lattice) to the size of the primitive whose
outline passes through each point."""

_MIN_CELL_PX = 2


def _disc(along: Floats, across: Floats, angle: Floats, lattice: Vectors) -> Floats:
    return 2 * np.sqrt(along * along + across * across)


def _oval(along: Floats, across: Floats, angle: Floats, lattice: Vectors) -> Floats:
    cosine, sine = np.cos(angle), np.sin(angle)
    long, short = along * cosine + across * sine, across * cosine - along * sine
    return _disc(long / 1.15, short * 1.15, angle, lattice)


def _block(along: Floats, across: Floats, angle: Floats, lattice: Vectors) -> Floats:
    """A rectangle that fills its cell along the first vector, less a joint of even width."""
    length, area = math.hypot(*lattice[0]), abs(float(np.linalg.det(lattice)))
    beyond = np.maximum(2 * np.abs(along) - length, 2 * np.abs(across) - area / length)
    return np.asarray(beyond + math.sqrt(area), np.float32)


@dataclass(frozen=True)
class _Recipe:
    outline: Outline | None
    lattice: tuple[tuple[float, float], tuple[float, float]]
    fill: float
    """The primitive's default size, over the side of a square as large as the cell."""
    bevel: float
    """The width of the primitive's rounded rim, over its size."""
    colour: Rgb
    ground: Rgb


_RECIPES = {
    "dots": _Recipe(_disc, ((0, 48), (48, 0)), 0.6, 0.3, (0.9, 0.68, 0.25), (0.13, 0.27, 0.36)),
    "bricks": _Recipe(_block, ((0, 96), (40, 48)), 0.92, 0.04, (0.62, 0.3, 0.22), (0.8, 0.77, 0.7)),
    "pebbles": _Recipe(
        _oval, ((0, 40), (35, 20)), 0.95, 0.45, (0.62, 0.6, 0.55), (0.2, 0.17, 0.14)
    ),
    "clouds": _Recipe(None, ((0, 48), (48, 0)), 1, 0, (0.97, 0.97, 0.98), (0.3, 0.52, 0.8)),
}
MATERIALS = tuple(_RECIPES)


@dataclass(frozen=True, kw_only=True, eq=False)
class Material(Pictured):
    """A generated texture with the truth about it."""

    image: Picture = field(repr=False)
    """(H, W, 3), at 8 bits."""
    height: Floats = field(repr=False)
    """(H, W), from 0 on the ground to 1 on top of a primitive."""
    lattice: Vectors | None
    """Two rows of (dy, dx) in pixels; None for clouds."""
    jitter: float
    primitive_size_px: float

    def picture(self) -> Picture:
        """The image itself."""
        return self.image


def material(
    name: str = "dots",
    *,
    size: tuple[int, int] = (512, 512),
    lattice: ArrayLike | None = None,
    jitter: float = 0.0,
    primitive_size_px: float | None = None,
    variation: float = 0.1,
    seed: int = 0,
) -> Material:
    """A lit, coloured `Material`: a generated image with its height, lattice and primitive size.

    Parameters
    ----------
    name
        ``"dots"``, ``"bricks"``, ``"pebbles"`` or ``"clouds"``.
    size
        (height, width) in pixels.
    lattice
        Two rows of (dy, dx) in pixels. Bricks lie along the first.
    jitter
        The standard deviation of each primitive's offset along y and along x, as a share of the
        side of a square as large as the cell; 0 to 1.
    primitive_size_px
        The diameter of a dot or pebble, the side of a square as large as a brick, or the size of
        the largest puffs of cloud. By default it suits the lattice.
    variation
        How much primitives differ in colour, and how grainy the surface is; 0 to 1. With 0 and
        no jitter, dots and bricks repeat exactly.
    seed
        The same seed gives the same pixels.
    """
    check_choice("name", name, MATERIALS)
    recipe = _RECIPES[name]
    if not isinstance(size, tuple | list | np.ndarray) or len(size) != 2:
        raise OptionError(f"size is {size!r}; pass (height, width)")
    for label, value in (("size[0]", size[0]), ("size[1]", size[1])):
        check_whole(label, value, 1)
    check_size(*size)
    check_whole("seed", seed, 0)
    for label, share in (("jitter", jitter), ("variation", variation)):
        if not (isinstance(share, Real) and 0 <= float(share) <= 1):
            raise OptionError(f"{label} is {share!r}; pass a number from 0 to 1")
    basis = _checked_lattice(recipe.lattice if lattice is None else lattice)
    cell_px = math.sqrt(abs(np.linalg.det(basis)))
    size_px = recipe.fill * cell_px if primitive_size_px is None else primitive_size_px
    check_positive("primitive_size_px", size_px)

    rng = np.random.default_rng(seed)
    colour, ground = np.array([recipe.colour, recipe.ground], np.float32)
    if recipe.outline is None:
        height = cover = _clouds(size, size_px, rng)
        owners, tints = np.zeros(size, np.int32), np.zeros((1, 3), np.float32)
        slopes = np.broadcast_to(np.float32(0), size)
    else:
        depth, owners, tints = _scatter(recipe.outline, size, basis, jitter * cell_px, size_px, rng)
        bevel_px = max(1.0, recipe.bevel * size_px)
        height = np.sin(np.clip(depth / bevel_px, 0, 1) * np.float32(np.pi / 2))
        cover = np.clip(depth + 0.5, 0, 1, out=depth)
        slopes = np.float32(0.15 * bevel_px) * np.add(*gradient(height))  # Lit from the top left.
    image, colours = np.empty((*size, 3), np.uint8), colour * (1 + variation * tints) - ground
    for rows in _bands(size):
        grain = 1 + 0.3 * variation * rng.standard_normal((*cover[rows].shape, 1), np.float32)
        pixels = ground + cover[rows, :, None] * colours[owners[rows]]
        image[rows] = to_unsigned(pixels * (1 + slopes[rows, :, None]) * grain, np.uint8)
    return Material(
        image=image,
        height=height,
        lattice=None if recipe.outline is None else basis,
        jitter=jitter,
        primitive_size_px=size_px,
    )


def _checked_lattice(lattice: ArrayLike) -> Vectors:
    with suppress(TypeError, ValueError):
        basis = np.array(lattice, np.float64)
        if basis.shape == (2, 2) and np.isfinite(basis).all():
            longest = np.linalg.norm(basis, axis=1).max()
            if abs(np.linalg.det(basis)) >= _MIN_CELL_PX * longest > 0:
                return basis
        lattice = basis.tolist()
    raise OptionError(
        f"lattice is {lattice!r}; pass two (dy, dx) vectors whose cell is at least "
        f"{_MIN_CELL_PX} px across"
    )


def _scatter(
    outline: Outline,
    size: tuple[int, int],
    basis: Vectors,
    jitter_px: float,
    size_px: float,
    rng: np.random.Generator,
) -> tuple[Floats, Image, Floats]:
    """Each pixel's depth in pixels inside the nearest primitive and its number; and the tints."""
    frame = np.array([basis[0], basis[0, ::-1] * (1, -1)]) / math.hypot(*basis[0])
    inverse = np.linalg.inv(basis)
    steps = inverse.astype(np.float32)

    def in_cells(y: ArrayLike, x: ArrayLike) -> Floats:
        down, across = np.asarray(y, np.float32), np.asarray(x, np.float32)
        places: Floats = np.outer(down, steps[0])[:, None] + np.outer(across, steps[1])
        return places

    corners = np.floor(in_cells([0, size[0] - 1], [0, size[1] - 1])).astype(int)
    # How many cells away a primitive can sit and still cover a pixel.
    reach = np.ceil((2.5 * jitter_px + 0.6 * size_px) * np.linalg.norm(inverse, axis=0)).astype(int)
    origin = corners.min(axis=(0, 1)) - reach
    rows, columns = corners.max(axis=(0, 1)) - origin + reach + 1
    offsets = jitter_px * rng.standard_normal((2, rows * columns), np.float32).clip(-2.5, 2.5)
    angles = rng.random(rows * columns, np.float32) * np.float32(np.pi)
    tints = rng.standard_normal((rows * columns, 4), np.float32)

    nearest, owners = np.full(size, np.inf, np.float32), np.empty(size, np.int32)
    for band in _bands(size):
        places = in_cells(np.arange(size[0])[band], np.arange(size[1]))
        home = np.floor(places)
        along, across = np.moveaxis((places - home) @ (basis @ frame.T).astype(np.float32), -1, 0)
        first = (home.astype(np.intp) - origin) @ (columns, 1)
        for i in range(1 - reach[0], reach[0] + 1):
            for j in range(1 - reach[1], reach[1] + 1):
                site = first + (i * columns + j)
                u, v = ((i, j) @ basis @ frame.T).astype(np.float32)
                du, dv = along - u - offsets[0][site], across - v - offsets[1][site]
                extent = outline(du, dv, angles[site], basis)
                np.copyto(owners[band], site, where=extent < nearest[band])
                np.minimum(nearest[band], extent, out=nearest[band])
    return (size_px - nearest) / 2, owners, tints[:, :1] + 0.15 * tints[:, 1:]


def _bands(size: tuple[int, int]) -> list[slice]:
    """Of rows, few enough to stay in the processor's cache."""
    step = max(1, 2**15 // size[1])
    return [slice(top, top + step) for top in range(0, size[0], step)]


def _clouds(size: tuple[int, int], size_px: float, rng: np.random.Generator) -> Floats:
    sigmas = [max(0.5, size_px / 2**octave) for octave in range(2, 6)]
    noise = np.sum([s**1.8 * blur(rng.standard_normal(size, np.float32), s) for s in sigmas], 0)
    return np.asarray((noise - noise.min()) / (np.ptp(noise) + 1e-12), np.float32)
