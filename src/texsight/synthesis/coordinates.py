"""Where each pixel of a synthesis comes from, and so the same synthesis of any aligned map."""

import io
import zipfile
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from texsight.errors import FileError, ImageError
from texsight.imaging.arrays import MAX_PIXELS, Floats, Image, check_size, stored_as
from texsight.imaging.masks import Mask
from texsight.imaging.outputs import FilePath, write_whole
from texsight.imaging.places import located
from texsight.synthesis.blending import REACH_PX, blend
from texsight.synthesis.contents import as_values, is_lookup, normalize, normals_offset
from texsight.synthesis.maxflow import Ints
from texsight.synthesis.seams import EMPTY
from texsight.synthesis.stretch import Stretch
from texsight.transforms.tiling import Window, tiles

_FORMAT, _VERSION = "texsight-coordinates", 1
_TILE_PX = 1024


class Preparation(NamedTuple):
    """What was done to an exemplar first, which a replay does to that same exemplar."""

    exemplar_crc32: int
    usable: Mask
    flatten: bool

    def fits(self, other: "Preparation") -> bool:
        return (self.exemplar_crc32, self.usable.shape) == (
            other.exemplar_crc32,
            other.usable.shape,
        )


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The patches of a synthesis."""

    shown: Ints = field(repr=False)
    """For each pixel of the output, a flat index into the stretch's sheet."""
    stretch: Stretch
    wraps: bool
    blends: bool
    prepared: Preparation | None = field(default=None, repr=False)

    @property
    def size(self) -> tuple[int, int]:
        return self.shown.shape[0], self.shown.shape[1]

    @property
    def yx(self) -> Floats:
        """(H, W, 2): each pixel's place in the exemplar; whole unless that was resampled."""
        return self.stretch.places(self.shown)

    def apply(self, image: Image, name: str = "the image", *, alpha: bool = False) -> Image:
        """The synthesis of an image that is aligned with the exemplar, at its depth and channels.

        `alpha` says that the last channel is transparency, not data.
        """
        scale = scale_of(image.shape, name, self.stretch.exemplar_size, self.size)
        size = scale * self.size[0], scale * self.size[1]
        result = np.empty((*size, *image.shape[2:]), image.dtype.newbyteorder("="))
        if is_lookup(image) or (self.stretch.is_none and not self.blends):
            last = np.subtract(image.shape[:2], 1)
            for window in tiles(size, _TILE_PX):
                places = np.rint(self.stretch.places(self._shown(window, 0, scale), scale))
                result[window] = image[tuple(np.moveaxis(places.clip(0, last).astype(int), 2, 0))]
            return result

        values = as_values(image)
        sheet = self.stretch.sheet(values)
        planes = np.moveaxis(values, 2, 0)
        lows, highs = ([extreme(plane) for plane in planes] for extreme in (np.min, np.max))
        limits = np.array([0.7 * p.std() + 0.1 * np.ptp(p) + 1e-9 for p in planes], np.float32)
        limits[-1] *= not alpha
        offset = normals_offset(values, named="normal" in name.lower())
        margin = 5 * REACH_PX * scale * self.blends
        for window in tiles(size, _TILE_PX * scale):
            shown = self._shown(window, margin, scale)
            part = sheet.reshape(-1, sheet.shape[2]).take(shown, axis=0)
            if self.blends:
                blend(part, sheet, shown, REACH_PX * scale, limits)
            part = part[margin : len(part) - margin, margin : part.shape[1] - margin]
            for channel, limit in enumerate(zip(lows, highs, strict=True)):
                np.clip(part[..., channel], *limit, out=part[..., channel])
            if offset is not None:
                normalize(part, offset)
            np.atleast_3d(result)[window] = stored_as(part, image.dtype)
        return result

    def save(self, path: FilePath) -> None:
        """Write or replace an ``.npz`` file."""
        check_coordinates_name(path)
        file = io.BytesIO()
        np.savez_compressed(
            file,
            format=_FORMAT,
            version=_VERSION,
            steps=np.diff(self.shown, prepend=np.int32(0)),  # Nearly all are 1.
            wraps=self.wraps,
            blends=self.blends,
            **asdict(self.stretch),
            **(self.prepared._asdict() if self.prepared else {}),
        )
        write_whole(path, file.getvalue())

    @classmethod
    def load(cls, path: FilePath) -> "Coordinates":
        """Read what `save` wrote."""
        try:
            with located(path).open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
                members = stored.zip.infolist() if stored.zip else []
                if sum(each.file_size for each in members) > 5 * MAX_PIXELS + 2**16:
                    raise ValueError
                if (str(stored["format"]), int(stored["version"])) == (_FORMAT, _VERSION):
                    return cls._from_stored(dict(stored))
            cause = "it is of another format, or from a later texsight; upgrade texsight"
        except OSError as error:
            cause = error.strerror or str(error)
        except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error):
            cause = "it does not hold texsight's coordinates, or is damaged"
        raise FileError(f"cannot read {path}: {cause}")

    @classmethod
    def _from_stored(cls, stored: dict[str, np.ndarray]) -> "Coordinates":
        height, width = stored["exemplar_size"].tolist()
        stretch = Stretch((height, width), stored["matrix"].reshape(3, 3), int(stored["phases"]))
        shown = np.cumsum(stored["steps"], axis=1, dtype=np.int32)
        sound = np.abs(stretch.matrix - np.eye(3)).max() <= 0.5 and 1 <= stretch.phases <= 4
        if not (
            sound and 0 <= shown.min() <= shown.max() < stretch.phases**2 * np.prod(stretch.size)
        ):
            raise ValueError
        prepared = None
        if "usable" in stored:
            crc32, usable, flatten = (stored[name] for name in Preparation._fields)
            prepared = Preparation(int(crc32), usable.astype(bool), bool(flatten))
        return cls(shown, stretch, bool(stored["wraps"]), bool(stored["blends"]), prepared)

    def _shown(self, window: Window, margin: int, scale: int) -> Ints:
        """The indices in a window and around it, into a sheet of `scale` times the size."""
        along = [np.arange(span.start - margin, span.stop + margin) for span in window]
        (rows, down), (columns, across) = (np.divmod(each, scale) for each in along)
        shown: Ints = self.shown[rows % self.size[0]].take(columns, axis=1, mode="wrap")
        if scale > 1:
            width = self.stretch.size[1]
            y, x = np.divmod(shown, width)
            shown = ((scale * y + down[:, None]) * scale * width + scale * x + across).astype(
                np.int32
            )
        if not self.wraps:
            shown[(rows < 0) | (rows >= self.size[0])] = EMPTY
            shown[:, (columns < 0) | (columns >= self.size[1])] = EMPTY
        return shown


def scale_of(
    shape: tuple[int, ...], name: str, exemplar: tuple[int, ...], size: tuple[int, int]
) -> int:
    """How many times the exemplar's resolution an aligned image has. Refuses any other shape."""
    scale = max(1, shape[0] // exemplar[0])
    if shape[:2] != (scale * exemplar[0], scale * exemplar[1]):
        raise ImageError(
            f"{name} is {shape[1]}x{shape[0]} px, but the exemplar is {exemplar[1]}x{exemplar[0]} "
            "px; give it that size, or a whole multiple of it"
        )
    check_size(scale * size[0], scale * size[1])
    return scale


def check_coordinates_name(path: FilePath) -> None:
    """Refuse a name that says another format."""
    if Path(path).suffix.lower() != ".npz":
        raise FileError(f"cannot write {path}: the name of a file of coordinates must end in .npz")
