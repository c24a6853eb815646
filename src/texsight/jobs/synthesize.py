"""Syntheses from files to files: each image, its maps, and what reproduces it."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from texsight.batch.inputs import Paths, as_paths
from texsight.batch.mirroring import Mirror
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.errors import FileError, OptionError
from texsight.imaging.arrays import Image
from texsight.imaging.documents import is_document
from texsight.imaging.entry import as_image
from texsight.imaging.formats import FORMATS, lossless_suffix
from texsight.imaging.outputs import FilePath, check_output, check_outputs, make_folder
from texsight.imaging.reading import read_image
from texsight.imaging.writing import WRITTEN_SUFFIXES, check_writable, write_image
from texsight.options import check_whole, settings_of
from texsight.synthesis import SYNTHESIZERS
from texsight.synthesis.coordinates import check_coordinates_name
from texsight.synthesis.synthesize import checked_size, synthesize

_LOSSLESS_FOR_DATA = {*FORMATS["tiff"].suffixes, *FORMATS["tga"].suffixes}


class _Task(NamedTuple):
    file: Path
    seed: int
    output: Path
    maps: dict[str, Path]


def synthesize_files(
    paths: Paths,
    output: FilePath,
    size: int | tuple[int, int] | None = None,
    method: str = SYNTHESIZERS.default,
    *,
    tile: bool = False,
    maps: Mapping[str, FilePath] | None = None,
    seeds: int | Iterable[int] = 0,
    mask: FilePath | None = None,
    flatten: bool = False,
    replay: FilePath | None = None,
    options: Mapping[str, Any] | None = None,
    save_coordinates: FilePath | None = None,
    save_statistics: FilePath | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`synthesize` from files and folders, giving a record for each exemplar and seed.

    Parameters
    ----------
    output
        A folder, or an image file for one exemplar.
    maps
        One exemplar's. Each is written beside the image, with "_" and its name added.
    seeds
        With several, each output's name gains its own, as in wall.seed2.png.
    save_coordinates, save_statistics
        An .npz file of one synthesis, for `replay`; a .json file, from "portilla".
    size, method, tile, mask, flatten, replay, options
        As for `synthesize`.
    """
    chosen = list(dict.fromkeys(seeds if isinstance(seeds, Iterable) else [seeds]))
    check_whole("the number of seeds", len(chosen), 1)
    for seed in chosen:
        check_whole("seed", seed, 0)
    batch, mirror, options = Batch(**running), Mirror(paths, output), dict(options or {})
    has_statistics = any(map(is_document, mirror.stems))
    member = SYNTHESIZERS["portilla" if has_statistics else method]
    settings_of(member, options, f"the method {method!r}")
    if maps and len(mirror.stems) > 1:
        raise OptionError("maps belong to one exemplar; synthesize each material in turn")
    if (save_coordinates and len(chosen) > 1) or (
        (save_coordinates or save_statistics) and len(mirror.stems) > 1
    ):
        raise OptionError("what is saved is that of one synthesis; name one exemplar and one seed")
    if save_coordinates:
        check_coordinates_name(save_coordinates)
        if method in ("portilla", "adaptive") or has_statistics:
            raise OptionError("only 'auto' and the graph cuts are sure to give coordinates")
    if save_statistics and not (is_document(save_statistics) and method == "portilla"):
        raise OptionError("statistics come from the method 'portilla', and go in a .json file")

    layers = {name: read_image(path, data=True) for name, path in (maps or {}).items()}
    tasks = []
    for file, (place,) in mirror.tasks(
        lambda file: [lossless_suffix(file)], one_file=WRITTEN_SUFFIXES, force=True
    ):
        for seed in chosen:
            own = place.with_stem(f"{place.stem}.seed{seed}") if len(chosen) > 1 else place
            beside = {n: _map_path(own, n, layers[n], Path(e)) for n, e in (maps or {}).items()}
            tasks.append(_Task(file, seed, own, beside))
    saved = as_paths(filter(None, [save_coordinates, save_statistics]))
    outputs = [path for task in tasks for path in (task.output, *task.maps.values())]
    if len({str(path).casefold() for path in outputs}) < len(outputs):
        raise FileError("two outputs would have one name; give each map a name of its own")
    inputs = as_paths(filter(None, [*mirror.stems, *(maps or {}).values(), mask, replay]))
    check_outputs(outputs, force=force, inputs=inputs)
    for path in saved:
        check_output(path, force=force, inputs=inputs)
    job = partial(
        _synthesize,
        size=None if size is None else checked_size(size),
        maps=layers,
        saved=saved,
        options={"method": method, "tile": tile, "mask": mask, "flatten": flatten, "replay": replay}
        | options,
    )
    return batch.survey(job, tasks, mirror.failures, slow=True)


def _synthesize(
    task: _Task,
    size: tuple[int, int] | None,
    maps: Mapping[str, Image],
    saved: list[Path],
    options: Mapping[str, Any],
) -> list[Record]:
    source = task.file if is_document(task.file) else as_image(task.file)
    like = np.zeros((1, 1), np.uint8) if isinstance(source, Path) else source
    check_writable(task.output, like, size)
    for name, place in task.maps.items():
        check_writable(place, maps[name], None, data=True)

    made = synthesize(source, size, maps=maps, seed=task.seed, **options)
    make_folder(task.output.parent)
    write_image(task.output, made.image)
    for name, place in task.maps.items():
        write_image(place, made.maps[name], data=True)
    for path in saved:
        if kept := made.statistics if is_document(path) else made.coordinates:
            kept.save(path)
    record = {
        "file": str(task.file),
        "output": str(task.output),
        "width": made.image.shape[1],
        "height": made.image.shape[0],
        "method": made.method,
        "reason": made.reason,
        "score": made.score,
        "verdict": made.comparison.verdict if made.comparison else None,
        "mainly": made.comparison.mainly if made.comparison else None,
        "seed": made.seed,
        "converged": made.converged,
        "settings": dict(made.settings),
        "maps": {name: str(place) for name, place in task.maps.items()},
        "errors": dict(made.errors),
    }
    return [record]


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
