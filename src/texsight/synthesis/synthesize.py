"""Synthesize a texture, by any method."""

import os
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.errors import ImageError, OptionError
from texsight.imaging.arrays import Image, check_size
from texsight.imaging.documents import is_document
from texsight.imaging.entry import MIN_SIDE_PX, ImageSource, as_array, as_image
from texsight.imaging.masks import as_mask
from texsight.imaging.outputs import FilePath
from texsight.imaging.reading import read_image
from texsight.options import check_choice, check_whole, settings_of
from texsight.structure.analysis import analyze
from texsight.synthesis import SYNTHESIZERS
from texsight.synthesis.coordinates import Coordinates, Preparation, scale_of
from texsight.synthesis.graphcut import replayed
from texsight.synthesis.job import Job
from texsight.synthesis.lighting import flattened
from texsight.synthesis.results import Synthesis


def synthesize(
    exemplar: ImageSource | PortillaStatistics,
    size: int | tuple[int, int] | None = None,
    method: str = SYNTHESIZERS.default,
    *,
    tile: bool = False,
    maps: Mapping[str, ImageSource] | None = None,
    seed: int = 0,
    mask: ImageSource | None = None,
    flatten: bool = False,
    replay: Coordinates | FilePath | None = None,
    **options: Any,
) -> Synthesis:
    """More of a texture, at any size.

    Parameters
    ----------
    exemplar
        An array or a path, at least 32 px a side; or Portilla-Simoncelli statistics, or their file.
    size
        (height, width) or a square's side, at least 32; twice the exemplar's by default.
    method
        ``"auto"``, ``"graphcut"``, ``"graphcut-random"``, ``"portilla"`` or ``"adaptive"``.
    tile
        Wrap around on both axes without a seam.
    maps
        Images aligned with the exemplar, by name, which follow the same patches.
    seed
        The same seed gives the same pixels.
    mask
        White, or True, where the exemplar may be used.
    flatten
        Remove uneven lighting from the exemplar first.
    replay
        An earlier result's `coordinates`, or their file, to lay the same patches again.
    **options
        The method's own options, by keyword.

    Examples
    --------
    >>> import texsight as ts
    >>> ts.synthesize(ts.samples.photograph("gravel"), (300, 700), tile=True).image.shape
    (300, 700)
    """
    member = SYNTHESIZERS[method]
    check_whole("seed", seed, 0)
    for name, flag in (("tile", tile), ("flatten", flatten)):
        check_choice(name, flag, (True, False))
    if isinstance(exemplar, str | os.PathLike) and is_document(exemplar):
        exemplar = PortillaStatistics.load(exemplar)
    if isinstance(exemplar, PortillaStatistics):
        if maps or flatten or mask is not None or replay is not None:
            raise OptionError("maps, a mask, flattening and a replay need an image, not statistics")
        return _from_statistics(
            exemplar, checked_size((512, 512) if size is None else size), method, seed, options
        )

    settings_of(member, options, f"the method {method!r}")
    image = as_image(exemplar).copy()  # The result keeps it.
    coordinates = Coordinates.load(replay) if isinstance(replay, str | os.PathLike) else replay
    natural = coordinates.size if coordinates else (2 * image.shape[0], 2 * image.shape[1])
    size = checked_size(natural if size is None else size)
    if coordinates and size != natural:
        raise OptionError(f"size is {size}, but the replay's is {natural}; leave it out")
    original = coordinates.stretch.exemplar_size if coordinates else image.shape
    layers = {name: _as_map(name, each) for name, each in (maps or {}).items()}
    for name, each in layers.items():
        scale_of(each.shape, f"the map {name!r}", original, size)
    usable = np.ones(image.shape[:2], bool) if mask is None else as_mask(mask, image.shape)
    prepared = Preparation(zlib.crc32(image.data), usable, flatten)
    if coordinates and (earlier := coordinates.prepared) and earlier.fits(prepared):
        usable, flatten = usable & earlier.usable, flatten or earlier.flatten
    if not usable.all():  # So that a blemish sways neither the analysis, the ranges nor the score.
        image[~usable] = image[usable].mean(axis=0)
    if flatten:
        image = flattened(image, usable, analyze(image).primitive_size_px)
    if coordinates is None:
        job = Job(exemplar=image, maps=layers, usable=usable, size=size, tile=tile, seed=seed)
        made = member(job, **options)
    else:
        made = replayed(coordinates, image)
    if patches := made.coordinates:
        return replace(
            made,
            maps={name: patches.apply(each, name) for name, each in layers.items()},
            coordinates=coordinates or replace(patches, prepared=prepared),
        )
    return made


def _from_statistics(
    statistics: PortillaStatistics,
    size: tuple[int, int],
    method: str,
    seed: int,
    options: Mapping[str, Any],
) -> Synthesis:
    from texsight.synthesis.statistical import fitted_noise

    if method not in ("auto", "portilla"):
        raise OptionError(f"{method!r} needs an image; with statistics, use 'portilla'")
    if unknown := sorted(options.keys() - {"iterations"}):
        raise OptionError(f"with statistics, the only option is 'iterations', not {unknown[0]!r}")
    made = fitted_noise(statistics, size, seed, **options)
    return made if method == "portilla" else replace(made, reason="there are only statistics")


def checked_size(size: Any) -> tuple[int, int]:
    size = (size, size) if np.ndim(size) == 0 else size
    if np.shape(size) != (2,):
        raise OptionError(f"size is {size!r}; pass (height, width)")
    for name, length in zip(("the height", "the width"), size, strict=True):
        check_whole(name, length, MIN_SIDE_PX)
    check_size(int(size[0]), int(size[1]))
    return int(size[0]), int(size[1])


def _as_map(name: str, source: ImageSource) -> Image:
    """A map's values are data: any finite floats will do, and no profile is applied."""
    values = (
        read_image(source, data=True) if isinstance(source, str | os.PathLike) else as_array(source)
    )
    if values.ndim not in (2, 3) or not values.size or values.dtype.kind not in "biuf":
        raise ImageError(
            f"the map {name!r} has shape {values.shape} and type {values.dtype}; pass an image"
        )
    if values.dtype.kind == "f" and not np.isfinite([values.min(), values.max()]).all():
        raise ImageError(f"the map {name!r} holds NaN or infinite values; replace them")
    return values
