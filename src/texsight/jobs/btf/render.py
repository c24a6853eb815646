"""A render of a BTF file, as image files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from texsight.btf.cube import render_cube
from texsight.btf.files import read
from texsight.btf.names import FACES
from texsight.btf.plane import render_plane
from texsight.imaging.outputs import check_output
from texsight.imaging.writing import write_image, written_format
from texsight.jobs.btf.info import stored_files


def render_file(
    path: Path,
    output: Path,
    *,
    shapes: str | None,
    options: Mapping[str, Any],
    masks: bool,
    force: bool,
) -> list[Path]:
    """A cube, or without `shapes` a plane. Returns the files written."""
    written_format(output)
    outputs = [output, *(output.with_name(f"{output.stem}_{face}.png") for face in FACES if masks)]
    inputs = stored_files(path)
    for each in outputs:
        check_output(each, force=force, inputs=inputs)
    if shapes is None:
        images = [render_plane(read(path), **options)]
    else:
        cube = render_cube(read(path), shapes, **options)
        images = [cube.image, *cube.masks.values()]
    for each, image in zip(outputs, images, strict=False):
        write_image(each, image)
    return outputs
