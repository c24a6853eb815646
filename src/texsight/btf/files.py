"""BTFs from files and to files."""

import os
from pathlib import Path

from texsight.batch.outcomes import Progress
from texsight.btf.base import Btf
from texsight.btf.names import ARCHIVE_FORMATS
from texsight.btf.ubo2003 import read_archive, read_folder, write_archive
from texsight.btf.ubo2014 import SIGNATURES, read_factors
from texsight.errors import FileError, OptionError
from texsight.imaging.outputs import FilePath, writing_whole
from texsight.imaging.places import located
from texsight.imaging.reading import open_image
from texsight.options import check_choice

BtfSource = Btf | FilePath


def read(path: FilePath) -> Btf:
    """A UBO2003 archive or folder, whole or partial, or a UBO2014 `.btf` file.

    Only the directions and the size are read now. The content decides the format, not the suffix.

    Raises
    ------
    FileError
        It is missing, truncated, damaged or in an unknown format.
    ImageError
        It is past the limits of 512 views, 512 lights and 2048x2048 texels.
    """
    path = Path(path)
    if located(path).is_dir():
        return read_folder(path)
    with open_image(path) as file:
        start = file.read(16)
        if start.startswith(SIGNATURES):
            return read_factors(path, file)
    if start.startswith(b"PK"):
        return read_archive(path)
    raise FileError(
        f"cannot read {path}: its signature is {start[:9]!r}, which is no BTF's; "
        "name a UBO2003 archive or folder, or a UBO2014 .btf file"
    )


def write(
    path: FilePath, btf: BtfSource, *, format: str = "jpeg", progress: Progress | None = None
) -> None:
    """Write or replace a UBO2003 archive, whose name ends in .zip. `compress` makes `.btf` files.

    Parameters
    ----------
    btf
        A BTF or its path.
    format
        Of its images: "jpeg", like Bonn's, or the lossless "png".
    progress
        Called with (done, total, None) as images are written.
    """
    check_suffix(path, ".zip")
    check_choice("format", format, ARCHIVE_FORMATS)
    btf = as_btf(btf)
    btf.check_whole()
    tell = progress or (lambda done, total, failure: None)
    with writing_whole(path) as file:
        write_archive(file, btf, format, lambda done: tell(done, btf.pair_count, None))


def as_btf(source: BtfSource) -> Btf:
    """The BTF itself, or that at a path."""
    if not isinstance(source, Btf | str | os.PathLike):
        raise OptionError(f"a {type(source).__name__} is no BTF; pass a path, or read one")
    return source if isinstance(source, Btf) else read(source)


def check_suffix(path: FilePath, suffix: str) -> None:
    """Refuse an output whose name would not tell its format."""
    if Path(path).suffix.lower() != suffix:
        raise FileError(f"cannot write {path}: its name must end in {suffix}")
