"""What a BTF file holds."""

from pathlib import Path

from texsight.batch.inputs import find_images
from texsight.batch.outcomes import Progress, Record
from texsight.btf.factors import Factors
from texsight.btf.files import read
from texsight.btf.ubo2003 import NAME
from texsight.imaging.outputs import check_output
from texsight.imaging.writing import write_image, written_format


def describe_file(
    path: Path, *, sheet: Path | None, check: bool, force: bool, progress: Progress
) -> Record:
    """`check` reads every image, so that a damaged or missing one is refused."""
    if sheet is not None:
        written_format(sheet)
        check_output(sheet, force=force, inputs=stored_files(path))
    btf = read(path)
    if check and isinstance(btf, Factors):
        btf.image(light=btf.lights[0], view=btf.views[0])  # That reads both matrices.
    elif check:
        btf.check_whole()
        for block in btf.blocks():
            btf.images(block)
            progress(int(block[-1]) + 1, btf.pair_count, None)
    if sheet is not None:
        write_image(sheet, btf.picture())
    return {
        "file": str(path),
        "format": "UBO2014" if isinstance(btf, Factors) else "UBO2003",
        "bytes": stored_bytes(path),
        "width": btf.size[1],
        "height": btf.size[0],
        "rank": btf.rank if isinstance(btf, Factors) else None,
        "views": btf.views.tolist(),
        "lights": btf.lights.tolist(),
        "missing": list(btf.missing().values()),
    }


def stored_files(path: Path) -> list[Path]:
    """The file itself, or a folder's images that are named for a light and a view."""
    files, _ = find_images([path])
    return [file for file in files if file == path or NAME.search(file.stem)]


def stored_bytes(path: Path) -> int:
    return sum(file.stat().st_size for file in stored_files(path))
