"""From a stimulus's name in a recording to an image file."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path, PureWindowsPath

from texsight.batch.inputs import caseless, find_images
from texsight.batch.outcomes import Failure
from texsight.errors import FileError
from texsight.imaging.formats import FORMAT_OF_SUFFIX
from texsight.imaging.outputs import FilePath
from texsight.tables.table import words_of


class Catalogue:
    """Images by their names, whatever the letter case, the suffix or the tracker's own folders."""

    def __init__(
        self, named: Sequence[FilePath], failures: list[Failure], *, tags: Collection[str] = ()
    ) -> None:
        """A name may also end in a dot and one of `tags`."""
        self._is_given = bool(named)
        self._files, unread = find_images(named)
        failures += unread
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for file in self._files:
            self._by_stem[caseless(file.stem)].append(file)
            if Path(file.stem).suffix[1:] in tags:
                self._by_stem[caseless(Path(file.stem).stem)].append(file)

    def image_of(self, stimulus: str, recording: Path) -> Path | None:
        name = PureWindowsPath(stimulus)
        if not self._is_given:
            beside = recording.parent.joinpath(name.as_posix())
            return beside if stimulus and os.path.isfile(beside) else None  # noqa: PTH113
        if not stimulus:
            return self._files[0] if len(self._files) == 1 else self._within(recording)
        found = self._by_stem.get(
            caseless(name.stem if name.suffix.lower() in FORMAT_OF_SUFFIX else name.name), []
        )
        wanted = caseless(name.as_posix()).split("/")[::-1]
        return _only(
            stimulus,
            found,
            lambda file: [
                own == other
                for own, other in zip(
                    caseless(file.absolute().as_posix()).split("/")[::-1], wanted, strict=False
                )
            ],
        )

    def _within(self, recording: Path) -> Path | None:
        """The image whose name is part of the recording's, as Rome is of UH21_img_Rome."""
        words = f" {' '.join(words_of(recording.stem))} "
        found = [file for file in self._files if f" {' '.join(words_of(file.stem))} " in words]
        return _only(recording.name, found, lambda file: [len(file.stem)])


def _only(name: str, files: list[Path], fit: Callable[[Path], Sequence[int]]) -> Path | None:
    """The one that fits best."""
    ranked = sorted(files, key=lambda file: list(fit(file)), reverse=True)
    if len(ranked) > 1 and fit(ranked[0]) == fit(ranked[1]):
        raise FileError(f"{name!r} may be {ranked[0]} or {ranked[1]}; pass only one in --images")
    return ranked[0] if ranked else None
