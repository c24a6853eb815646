"""The nearest textures in an index."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np

from texsight.errors import FileError, OptionError
from texsight.imaging.arrays import Floats
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.outputs import FilePath
from texsight.options import check_choice, check_whole
from texsight.retrieval.database import FILE, folder_of, opened
from texsight.retrieval.likeness import AXES, PATTERN_AXES, points_of
from texsight.structure.analysis import analyze
from texsight.structure.results import HYBRID_FROM, REGULAR_FROM, Kind, kind_of

Range = tuple[float, float]

KINDS = (*get_args(Kind), "same")

_SHORTLIST = 256
_MIDDLE_COST = 1.5  # A close-up of the example may miss its pattern, as within one brick.


@dataclass(frozen=True)
class Match:
    """A texture that `search` found."""

    file: Path
    distance: float
    """0 for the same picture."""
    regularity: float
    kind: Kind
    granularity: float


class Index:
    """An index as it was when it was opened, in memory. Threads may share it."""

    def __init__(self, path: FilePath) -> None:
        """From its file, or from the folder that holds it."""
        self.path = Path(path) / FILE if Path(path).is_dir() else Path(path)
        if not self.path.is_file():
            raise FileError(f"there is no index {self.path}; make one with texsight index")
        with opened(self.path) as connection:
            self.folder = folder_of(connection, self.path)
            query = "SELECT regularity, name, granularity, points FROM images"
            rows = sorted(connection.execute(query))  # So each kind is one run of rows.
        if not self.folder.is_dir():
            raise FileError(
                f"{self.path} is the index of {self.folder}, which is not there; "
                "mount it, or index it at its new place"
            )
        self._top = self.folder.absolute()
        try:
            self._regularities, self._granularities = (
                np.array([row[column] for row in rows], float) for column in (0, 2)
            )
            points = np.frombuffer(b"".join(row[3] for row in rows), "<f4")
            self._points = points.reshape(len(rows), 2, AXES)
        except (TypeError, ValueError):
            raise FileError(
                f"cannot use {self.path}: it is damaged; delete and remake it"
            ) from None
        self._names = [row[1] for row in rows]
        self._squares = {
            axes: np.einsum("nva,nva->nv", *[self._points[..., :axes]] * 2)
            for axes in (PATTERN_AXES, AXES)
        }

    def __len__(self) -> int:
        return len(self._names)

    def search(
        self,
        example: ImageSource,
        *,
        count: int = 15,
        kind: str | None = None,
        regularity: Range = (0, 1),
        granularity: Range = (0, 1),
        color: bool = True,
    ) -> list[Match]:
        """The `count` most like the example, nearest first.

        `kind` keeps one kind, or the "same" as the example's. `regularity` and `granularity` keep
        (low, high). Without `color`, only the pattern of light and dark counts.
        """
        check_whole("count", count, 1)
        if kind is not None:
            check_choice("kind", kind, KINDS)
        regularity, (coarsest, finest) = (
            _range("regularity", regularity),
            _range("granularity", granularity),
        )
        image, axes = as_image(example), AXES if color else PATTERN_AXES
        run = self._run(analyze(image).kind if kind == "same" else kind, regularity)
        points, own = self._points[run, :, :axes], points_of(image)[:, :axes]
        flat, squares = points.reshape(-1, axes), self._squares[axes][run].ravel()
        whole, middle = (squares + each @ each - flat @ (2 * each) for each in own)
        nearest = np.minimum(whole, _MIDDLE_COST**2 * middle)
        grains = self._granularities[run]
        kept = np.flatnonzero((grains >= coarsest) & (grains <= finest))
        matches, missing = list[Match](), 0
        for place in _ascending(np.minimum(nearest[::2], nearest[1::2])[kept]):
            row = run.start + kept[place]
            if not os.path.lexists(self._top / os.fsdecode(self._names[row])):
                missing += 1
                continue
            matches.append(self._match(row, own))
            if len(matches) == count:
                break
        if missing:
            logging.getLogger("texsight").warning(
                "%d of the nearest files are gone; index the folder again.", missing
            )
        return sorted(matches, key=lambda match: (match.distance, match.file))

    def _run(self, kind: str | None, regularity: Range) -> slice:
        edges = [0, *self._regularities.searchsorted([HYBRID_FROM, REGULAR_FROM]), len(self)]
        step = ("irregular", "hybrid", "regular").index(kind) if kind else None
        start, stop = (0, len(self)) if step is None else edges[step : step + 2]
        return slice(
            max(start, self._regularities.searchsorted(regularity[0])),
            min(stop, self._regularities.searchsorted(regularity[1], "right")),
        )

    def _match(self, row: int, own: Floats) -> Match:
        gaps = self._points[row, :, None, : own.shape[1]] - own
        regularity = float(self._regularities[row])
        return Match(
            self.folder / os.fsdecode(self._names[row]),
            float((np.linalg.norm(gaps, axis=2) * (1, _MIDDLE_COST)).min()),
            regularity,
            kind_of(regularity),
            float(self._granularities[row]),
        )


def _range(name: str, value: Range) -> Range:
    try:
        low, high = map(float, value)
    except (TypeError, ValueError):
        low, high = 1, 0
    if not 0 <= low <= high <= 1:
        raise OptionError(f"{name} is {value!r}; pass a low and a high end within 0 to 1")
    return low, high


def _ascending(values: Floats) -> Iterator[int]:
    """Their places. Beyond a shortlist, they are sorted only if they are asked for."""
    cut = np.partition(values, _SHORTLIST)[_SHORTLIST] if len(values) > _SHORTLIST else np.inf
    for is_near in True, False:
        places = np.flatnonzero((values <= cut) == is_near)
        yield from places[values[places].argsort(kind="stable")].tolist()
