"""From the files and folders that a user names to a list of images."""

import os
import unicodedata
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from texsight.batch.outcomes import Failure
from texsight.imaging.formats import DRAWING_MARK, DRAWING_MARK_AT, FORMAT_OF_SUFFIX
from texsight.imaging.outputs import FilePath

Paths = FilePath | Iterable[FilePath]
"""A file or a folder, or several."""


def as_paths(named: Paths) -> list[Path]:
    return [Path(each) for each in ([named] if isinstance(named, str | os.PathLike) else named)]


def find_images(
    named: Paths,
    suffixes: Container[str] = FORMAT_OF_SUFFIX,
    *,
    noun: str = "images",
    drawings: bool = False,
) -> tuple[list[Path], list[Failure]]:
    """Each named file, and the images in each named folder and below it, once and in order.

    In a folder, images are known by their suffix. Hidden entries and links to other folders are
    passed over, and so are texsight's own `drawings`, unless there is nothing else. A named file
    is taken whatever it is, so that reading it can say what is wrong.
    """
    found: dict[str, Path] = {}
    failures: list[Failure] = []
    for path in as_paths(named):
        files = [path]
        if os.path.isdir(path):  # noqa: PTH112
            files = _images_in(path, suffixes, noun, failures)
            files = [file for file in files if drawings or not _is_drawing(file)] or files
        for file in files:
            found.setdefault(os.path.abspath(file), file)  # noqa: PTH100
    return list(found.values()), failures


def caseless(name: str) -> str:
    """What names share that some file system takes for one: case and accents' form aside."""
    return unicodedata.normalize("NFC", name).casefold()


def outside(files: list[Path], folder: Path, other: Path) -> list[Path]:
    """The files found in `folder`, less those in `other` if that lies inside it."""
    if not other.resolve().is_relative_to(folder.resolve()):
        return files
    inner = folder / other.resolve().relative_to(folder.resolve())
    return [file for file in files if not file.is_relative_to(inner)]


def _images_in(
    top: Path, suffixes: Container[str], noun: str, failures: list[Failure]
) -> list[Path]:
    errors: list[OSError] = []
    images = []
    for folder, folders, names in os.walk(top, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files = (Path(folder, name) for name in names if not name.startswith("."))
        images += [file for file in files if file.suffix.lower() in suffixes]
    for error in errors:
        failures.append(
            Failure(Path(error.filename), f"cannot read {error.filename}: {error.strerror}")
        )
    if not images and not errors:
        failures.append(Failure(top, f"there are no {noun} in {top}; name a folder that has some"))
    return sorted(images)


def _is_drawing(file: Path) -> bool:
    """Only a name such as wall.overlay.png is worth opening."""
    if file.suffix == ".png" and "." in file.stem and file.is_file():
        with suppress(OSError), file.open("rb") as stream:
            return stream.read(DRAWING_MARK_AT + len(DRAWING_MARK)).endswith(DRAWING_MARK)
    return False
