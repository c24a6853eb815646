"""A synthesis from files to files: the image, its maps, and what reproduces it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from texsight.batch.outcomes import Record
from texsight.errors import FileError, OptionError
from texsight.imaging.arrays import Image
from texsight.imaging.documents import is_document
from texsight.imaging.entry import as_image
from texsight.imaging.formats import FORMATS
from texsight.imaging.outputs import check_output
from texsight.imaging.reading import read_image
from texsight.imaging.writing import check_writable, write_image
from texsight.options import settings_of
from texsight.synthesis import SYNTHESIZERS
from texsight.synthesis.coordinates import check_coordinates_name
from texsight.synthesis.synthesize import synthesize

_LOSSLESS_FOR_DATA = {*FORMATS["tiff"].suffixes, *FORMATS["tga"].suffixes}


def synthesize_file(
    exemplar: Path,
    output: Path,
    *,
    size: tuple[int, int] | None,
    method: str,
    tile: bool,
    seed: int,
    flatten: bool,
    maps: Mapping[str, Path],
    mask: Path | None,
    replay: Path | None,
    save_coordinates: Path | None,
    save_statistics: Path | None,
    force: bool,
    options: Mapping[str, Any],
) -> Record:
    """Check every output, synthesize, and write. Each map goes beside `output`."""
    settings_of(
        SYNTHESIZERS["portilla" if is_document(exemplar) else method],
        options,
        f"the method {method!r}",
    )
    source = exemplar if is_document(exemplar) else as_image(exemplar)
    layers = {name: read_image(path, data=True) for name, path in maps.items()}
    places = {name: _map_path(output, name, layers[name], maps[name]) for name in maps}
    check_writable(output, np.zeros((1, 1), np.uint8) if isinstance(source, Path) else source, size)
    for name, place in places.items():
        check_writable(place, layers[name], None, data=True)
    if save_coordinates:
        check_coordinates_name(save_coordinates)
        if method in ("portilla", "adaptive") or isinstance(source, Path):
            raise OptionError("only 'auto' and the graph cuts are sure to give coordinates")
    if save_statistics and not (is_document(save_statistics) and method == "portilla"):
        raise OptionError("statistics come from the method 'portilla', and go in a .json file")
    outputs = list(filter(None, [output, *places.values(), save_coordinates, save_statistics]))
    inputs = list(filter(None, [exemplar, *maps.values(), mask, replay]))
    if len({str(path).casefold() for path in outputs}) < len(outputs):
        raise FileError("two outputs would have one name; give each map a name of its own")
    for path in outputs:
        check_output(path, force=force, inputs=inputs)

    made = synthesize(
        source,
        size,
        method,
        tile=tile,
        maps=layers,
        seed=seed,
        mask=mask,
        flatten=flatten,
        replay=replay,
        **options,
    )
    write_image(output, made.image)
    for name, place in places.items():
        write_image(place, made.maps[name], data=True)
    if save_coordinates and made.coordinates:
        made.coordinates.save(save_coordinates)
    if save_statistics and made.statistics:
        made.statistics.save(save_statistics)
    return {
        "output": str(output),
        "width": made.image.shape[1],
        "height": made.image.shape[0],
        "method": made.method,
        "reason": made.reason,
        "score": made.score,
        "verdict": made.comparison.verdict if made.comparison else None,
        "seed": made.seed,
        "settings": dict(made.settings),
        "maps": {name: str(place) for name, place in places.items()},
        "converged": made.converged,
        "errors": dict(made.errors),
    }


def _map_path(output: Path, name: str, values: Image, source: Path) -> Path:
    """In a format that holds the map without loss, whatever the image's own is."""
    if not re.fullmatch(r"[\w.-]+", name):
        raise OptionError(f"a map's name is {name!r}; use letters, digits, '_', '.' and '-'")
    suffix = output.suffix if output.suffix.lower() in _LOSSLESS_FOR_DATA else ".png"
    if values.dtype.kind == "f" and source.suffix.lower() == ".exr":
        suffix = ".exr"
    elif values.dtype.kind != "u" or values.itemsize > (1 if suffix.lower() == ".tga" else 2):
        suffix = ".tif"
    return output.with_name(f"{output.stem}_{name}{suffix}")
