"""A BTF that is held as images, each fetched only when it is needed."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any

import cv2
import numpy as np

from texsight.batch.outcomes import Result
from texsight.btf.base import Btf, Spots
from texsight.btf.directions import Directions, Indices
from texsight.btf.levels import Depth, light_of
from texsight.errors import FileError
from texsight.imaging.arrays import Floats, Image
from texsight.transforms.compiling import compiled

Fetch = Callable[[Indices], list[Image]]
"""From pairs to their images: C-ordered (H, W, 3), of the BTF's size and type."""

_KEPT_BYTES = 2**28


def mapped(job: Callable[[Any], Result], items: Collection[Any]) -> list[Result]:
    """The job's results, on as many threads as OpenCV may use."""
    threads = min(cv2.getNumThreads(), len(items) // 2)
    if threads < 2:
        return list(map(job, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(job, items))


class Photographs(Btf):
    """It keeps the images that were last rendered from, up to 256 MB of them."""

    def __init__(
        self,
        views: Directions,
        lights: Directions,
        size: tuple[int, int],
        name: str,
        fetch: Fetch,
        dtype: Depth = np.uint8,
        gaps: Mapping[int, str] | None = None,
    ) -> None:
        super().__init__(views, lights, size, name)
        self.dtype, self._fetch, self._gaps = dtype, fetch, dict(gaps or {})
        self._room = max(9, _KEPT_BYTES // (3 * size[0] * size[1] * dtype().itemsize))
        self._kept: OrderedDict[int, Image] = OrderedDict()
        self._light, self._lock = light_of(dtype), Lock()

    def missing(self) -> dict[int, str]:
        return dict(self._gaps)

    def check_whole(self) -> None:
        self._refuse(list(self._gaps))

    def images(self, pairs: Indices) -> list[Image]:
        self._refuse([pair for pair in pairs.tolist() if pair in self._gaps])
        found = {pair: self._kept.get(pair) for pair in pairs.tolist()}
        absent = [pair for pair, image in found.items() if image is None]
        fetched = dict(zip(absent, self._fetch(np.array(absent)) if absent else [], strict=True))
        return [fetched[each] if (kept := found[each]) is None else kept for each in pairs.tolist()]

    def reflectances(self, pairs: Indices) -> Floats:
        result = np.empty((len(pairs), 3, self.size[0] * self.size[1]), np.float32)
        for planes, pair, image in zip(result, pairs, self.images(pairs), strict=True):
            _to_planes(image.reshape(-1), self._light, 1 / self.cosines[pair], planes)
        return result

    def sample(self, pairs: Indices, weights: Floats, spots: Spots) -> Floats:
        total = np.zeros((len(spots.texels), 3), np.float32)
        gains = weights / self.cosines[pairs, None]
        for image, gain in zip(self._keep(pairs), gains, strict=True):
            _add_samples(image.reshape(-1), self._light, *spots, gain, total)
        return total

    def prepare(self, pairs: Indices) -> None:
        self._keep(pairs[: self._room])

    def subset(self, views: Indices, lights: Indices) -> "Photographs":
        own = self.pairs_of(views, lights)
        return Photographs(
            self.view_set.taken(views),
            self.light_set.taken(lights),
            self.size,
            self.name,
            lambda pairs: self.images(own[pairs]),
            self.dtype,
            {new: self._gaps[old] for new, old in enumerate(own.tolist()) if old in self._gaps},
        )

    def _keep(self, pairs: Indices) -> list[Image]:
        images = self.images(pairs)
        with self._lock:
            for pair, image in zip(pairs.tolist(), images, strict=True):
                self._kept[pair] = image
                self._kept.move_to_end(pair)
            while len(self._kept) > self._room:
                self._kept.popitem(last=False)
        return images

    def _refuse(self, absent: list[int]) -> None:
        if absent:
            more = f", and {len(self._gaps) - 1:,} more" if len(self._gaps) > 1 else ""
            raise FileError(
                f"cannot use {self.name}: it lacks the image {self._gaps[absent[0]]!r}{more}; "
                "add what is missing, or remove the views or lights that are incomplete"
            )


@compiled
def _to_planes(levels: Image, light: Floats, gain: np.float32, planes: Floats) -> None:
    for texel in range(planes.shape[1]):
        for channel in range(3):
            planes[channel, texel] = gain * light[levels[3 * texel + channel]]


@compiled
def _add_samples(
    levels: Image, light: Floats, texels: Image, weights: Floats, gains: Floats, total: Floats
) -> None:
    for spot in range(len(texels)):
        red = green = blue = np.float32(0)
        for corner in range(4):
            at, weight = np.uint32(3 * texels[spot, corner]), weights[spot, corner]
            red += weight * light[levels[at]]
            green += weight * light[levels[at + np.uint32(1)]]
            blue += weight * light[levels[at + np.uint32(2)]]
        total[spot, 0] += gains[spot] * red
        total[spot, 1] += gains[spot] * green
        total[spot, 2] += gains[spot] * blue
