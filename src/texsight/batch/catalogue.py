"""From a stimulus's name in a recording to an image file."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations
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
        self, named: Sequence[FilePath], failures: list[Failure], *, tag: str | None = None
    ) -> None:
        """A file whose stem ends in a dot and `tag` counts before one that has the bare name."""
        self._is_given = bool(named)
        self.files, unread = find_images(named)
        failures += unread
        bare: dict[str, list[Path]] = defaultdict(list)
        tagged: dict[str, list[Path]] = defaultdict(list)
        for file in self.files:
            bare[caseless(file.stem)].append(file)
            if tag and file.stem.endswith(f".{tag}"):
                tagged[caseless(file.stem.removesuffix(f".{tag}"))].append(file)
        self._by_stem = bare | tagged

    def image_of(self, stimulus: str, recording: Path) -> Path | None:
        name = PureWindowsPath(stimulus)
        if not self._is_given:
            beside = recording.parent.joinpath(name.as_posix())
            return beside if stimulus and os.path.isfile(beside) else None  # noqa: PTH113
        if not stimulus:
            return self.files[0] if len(self.files) == 1 else self._within(recording)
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
        words = tuple(words_of(recording.stem))
        runs = dict.fromkeys(words[a:b] for a, b in combinations(range(len(words) + 1), 2))
        found = [file for run in runs for file in self._by_words.get(run, ())]
        return _only(recording.name, found, lambda file: [len(file.stem)])

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[Path]]:
        files = defaultdict(list)
        for file in self.files:
            files[tuple(words_of(file.stem))].append(file)
        return files


def _only(name: str, files: list[Path], fit: Callable[[Path], Sequence[int]]) -> Path | None:
    """The one that fits best."""
    ranked = sorted(files, key=lambda file: list(fit(file)), reverse=True)
    if len(ranked) > 1 and fit(ranked[0]) == fit(ranked[1]):
        raise FileError(f"{name!r} may be {ranked[0]} or {ranked[1]}; leave one of them out")
    return ranked[0] if ranked else None
