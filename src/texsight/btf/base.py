"""What every BTF is, however it is held."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from texsight.btf.directions import SAME_DEG, Directions, Indices, as_direction, worded
from texsight.btf.levels import Depth, encoded
from texsight.errors import ImageError, OptionError
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.drawing import Picture
from texsight.imaging.results import Pictured

MAX_DIRECTIONS = 512
MAX_TEXELS = 2048**2

_BLOCK_TEXELS = 2**22
_LEAST_COSINE = 0.02


class Spots(NamedTuple):
    """Places on the material, each a blend of four texels."""

    texels: NDArray[np.int32]
    """(N, 4) indices, row by row."""
    weights: Floats


def check_extent(views: int, lights: int, size: tuple[int, int]) -> None:
    """Refuse a BTF that is empty, or past the limits."""
    for noun, count in {"views": views, "lights": lights}.items():
        if not 1 <= count <= MAX_DIRECTIONS:
            raise ImageError(f"it has {count:,} {noun}, but a BTF has from 1 to {MAX_DIRECTIONS}")
    if not 1 <= size[0] * size[1] <= MAX_TEXELS:
        raise ImageError(
            f"its width and height are {size[1]}x{size[0]} px, but a BTF has from 1 to "
            f"{MAX_TEXELS:,} texels (2048x2048)"
        )


class Btf(Pictured):
    """One material, pictured under each of some lights from each of some views.

    `read` and `generate` give one. It has `views`, `lights`, a `size` and an `image` for each
    light and view, and shows as a contact sheet in a notebook.

    Its other members serve the renderers. A *pair* is a view's index times the number of lights,
    plus a light's index. *Reflectance* is an image's linear light over the cosine of its light's
    polar angle.
    """

    def __init__(
        self, views: Directions, lights: Directions, size: tuple[int, int], name: str
    ) -> None:
        self.view_set, self.light_set = views, lights
        self.size = size
        """(height, width) of each image."""
        self.name = name
        self.pair_count = len(views) * len(lights)
        cosines = np.maximum(lights.vectors[:, 2], _LEAST_COSINE).astype(np.float32)
        self.cosines: Floats = np.tile(cosines, len(views))
        """Of each pair's light."""

    dtype: Depth = np.uint8
    """Of its images."""

    @property
    def views(self) -> Doubles:
        """(N, 2): the polar angle and the azimuth of each, in degrees."""
        return self.view_set.angles.copy()

    @property
    def lights(self) -> Doubles:
        """Like `views`."""
        return self.light_set.angles.copy()

    def image(self, *, light: ArrayLike = (0, 0), view: ArrayLike = (0, 0)) -> Image:
        """The (H, W, 3) sRGB image of a measured light and view, each (polar, azimuth) in °."""
        pair = self.pairs_of(
            np.array([self._index("view", view, self.view_set)]),
            np.array([self._index("light", light, self.light_set)]),
        )
        return self.images(pair)[0].copy()

    def picture(self) -> Picture:
        """A contact sheet."""
        from texsight.btf.sheet import contact_sheet

        return contact_sheet(self)

    def __repr__(self) -> str:
        views, lights, (height, width) = len(self.view_set), len(self.light_set), self.size
        return f"<Btf {self.name!r}: {views} views, {lights} lights, {width}x{height} px>"

    def pairs_of(self, views: Indices, lights: Indices) -> Indices:
        """Each of the views with each of the lights."""
        return np.add.outer(views * len(self.light_set), lights).ravel()

    def blocks(
        self, pairs: Indices | None = None, texels: int = _BLOCK_TEXELS
    ) -> Iterator[Indices]:
        """The pairs, or all, in runs whose images may be held at once."""
        pairs = np.arange(self.pair_count) if pairs is None else pairs
        step = max(1, texels // (self.size[0] * self.size[1]))
        return (pairs[start : start + step] for start in range(0, len(pairs), step))

    def pictured(self, light: Floats) -> Image:
        """(3, texels) of linear light as an image."""
        return np.asarray(cv2.merge(list(encoded(light, self.dtype).reshape(3, *self.size))))

    def missing(self) -> dict[int, str]:
        """The pairs that have no image, and what each would be called."""
        return {}

    def check_whole(self) -> None:
        """Refuse to go on if an image is missing."""

    @abstractmethod
    def images(self, pairs: Indices) -> list[Image]:
        """(H, W, 3) sRGB, which the caller leaves as they are."""

    @abstractmethod
    def reflectances(self, pairs: Indices) -> Floats:
        """(pairs, 3, texels)."""

    @abstractmethod
    def sample(self, pairs: Indices, weights: Floats, spots: Spots) -> Floats:
        """(N, 3) reflectance: at each spot, the sum of the pairs by (pairs, N) weights."""

    def prepare(self, pairs: Indices) -> None:
        """Get ready to `sample` these."""

    @abstractmethod
    def subset(self, views: Indices, lights: Indices) -> "Btf":
        """The same material with only these directions."""

    def _index(self, noun: str, given: ArrayLike, among: Directions) -> int:
        angles = as_direction(noun, given)
        index, distance = among.nearest(angles)
        if distance > SAME_DEG:
            raise OptionError(
                f"{self.name} has no {noun} {worded(angles)}; the nearest is "
                f"{worded(among.angles[index])}, and render_plane blends between them"
            )
        return index
