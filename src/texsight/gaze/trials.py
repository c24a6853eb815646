"""One observer's look at one stimulus."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsight.errors import OptionError
from texsight.gaze.fixations import Fixations
from texsight.gaze.presets import ROUNDING_MS, checked_rule
from texsight.gaze.screens import Placement, Size
from texsight.imaging.arrays import Doubles


class Samples(NamedTuple):
    time_ms: Doubles
    x: Doubles
    """NaN where it is lost."""
    y: Doubles


class OnImage(NamedTuple):
    fixations: Fixations
    """Those on the image, in its pixels."""
    off_image: int
    scale: float
    """The image's pixels for one of the screen's."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Trial:
    """One observer's look at one stimulus, from `read`.

    It has `samples`, or `listed` fixations if the file held those. `fixations` gives them either
    way, and `on_image` takes them from the screen to the stimulus.
    """

    file: Path
    observer: str
    stimulus: str
    """Empty if the recording names none."""
    samples: Samples | None = field(default=None, repr=False)
    listed: Fixations | None = field(default=None, repr=False)
    ppd: float | None = None
    """The screen's pixels per degree."""
    screen_px: Size | None = None
    """(height, width)."""
    placement: Placement = field(default=Placement("auto"), repr=False)

    def known_ppd(self) -> float:
        """`ppd`, or an error that says how to give it."""
        if self.ppd is None:
            raise OptionError(
                f"{self.file} does not say how many pixels make a degree; pass --ppd, or "
                "--screen with --screen-cm and --distance-cm (in Python, a Screen)"
            )
        return self.ppd

    def fixations(self, **options: Any) -> Fixations:
        """In the recording's pixels. The options are those of `detect_fixations`.

        Listed ones are taken as they are, less those under a `duration_ms` that is passed.
        """
        ppd = options.pop("ppd", None)
        if self.samples is None:
            checked_rule(**options)
            return self._lasting(options.get("duration_ms"))
        from texsight.gaze.detection import detect_fixations  # Listed ones need no compiler.

        ppd = ppd or self.known_ppd()
        try:
            return detect_fixations(*self.samples, ppd=ppd, **options)
        except OptionError as error:
            raise OptionError(f"{self.file}: {error}") from None

    def on_image(self, fixations: Fixations, size: tuple[int, int]) -> OnImage:
        """Move fixations into the pixels of an image of (height, width).

        The result has the `fixations` that lie on it, and counts those `off_image`.
        """
        shown = self.placement.rectangle(size, self.screen_px)
        x = (fixations.x - shown.left) * (size[1] / shown.width)
        y = (fixations.y - shown.top) * (size[0] / shown.height)
        inside = are_inside(x, y, size)
        moved = Fixations(fixations.start_ms, fixations.end_ms, x, y)[inside]
        scale = (size[0] * size[1] / (shown.height * shown.width)) ** 0.5
        return OnImage(moved, len(fixations) - len(moved), scale)

    def _lasting(self, least_ms: float | None) -> Fixations:
        listed = self.listed or Fixations.joined([])
        if least_ms is None:
            return listed
        if listed and not listed.duration_ms.any():
            raise OptionError(f"{self.file} gives no durations; add them, or drop --duration-ms")
        return listed[listed.duration_ms >= least_ms - ROUNDING_MS]


def are_inside(x: Doubles, y: Doubles, size: tuple[int, ...]) -> NDArray[np.bool_]:
    """The first pixel covers 0 up to 1."""
    return (x >= 0) & (x < size[1]) & (y >= 0) & (y < size[0])
