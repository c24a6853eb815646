"""Where people looked, as pictures: a mask, a density, and scan paths."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from texsight.errors import OptionError
from texsight.gaze.fixations import Fixations, as_columns
from texsight.gaze.trials import are_inside
from texsight.imaging.arrays import Floats, check_size
from texsight.imaging.drawing import Picture, draw_lines
from texsight.imaging.masks import Mask
from texsight.options import check_positive, check_whole

_RUN = 1024
_MOST_NUMBERED = 3
_RADIUS_PX = 0.7  # Times the root of the duration in ms, so that area goes with time.


def pixels_of(
    x: ArrayLike, y: ArrayLike, size: tuple[int, ...]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and the columns of those positions that lie on the image."""
    across, down = as_columns(x=x, y=y)
    inside = are_inside(across, down, size)
    return down[inside].astype(np.intp), across[inside].astype(np.intp)


def mask(x: ArrayLike, y: ArrayLike, size: tuple[int, int]) -> Mask:
    """An array of `size`, (height, width), true at each fixation (x, y) that lies on it."""
    fixated = np.zeros(_checked(size), bool)
    fixated[pixels_of(x, y, size)] = True
    return fixated


def density(x: ArrayLike, y: ArrayLike, size: tuple[int, int], *, ppd: float) -> Floats:
    """Floats of `size`, (height, width): the sum of a Gaussian at each fixation (x, y).

    Its deviation is 1°, which is `ppd` pixels. The sum is scaled to a peak of 1.
    """
    check_positive("ppd", ppd)
    total = np.zeros(_checked(size), np.float32)
    places = pixels_of(x, y, size)
    # Tails end at 6°, where they are still too large to slow the processor down.
    bells = [np.abs(np.arange(1 - side, side)) / ppd for side in size]
    bells = [(np.exp(-0.5 * np.minimum(e, 6) ** 2) * (e < 6)).astype(np.float32) for e in bells]
    shifts = [
        np.lib.stride_tricks.sliding_window_view(*each)[::-1]
        for each in zip(bells, size, strict=True)
    ]
    for start in range(0, len(places[0]), _RUN):
        down, across = (s[p[start : start + _RUN]] for s, p in zip(shifts, places, strict=True))
        total += down.T @ across
    total /= total.max() or 1
    return total


def scan_paths(under: Picture, paths: Sequence[Fixations], scale: float) -> Picture:
    """Each in its own colour, with a ring for each fixation. `scale` takes them to `under`."""
    picture = np.asarray(cv2.convertScaleAbs(under, alpha=0.75, beta=16), np.uint8)
    hues = np.stack(
        [np.arange(len(paths)) * 111 % 180 + 25, *np.full((2, len(paths)), [[200], [255]])], 1
    )
    colours: Any = (
        cv2.cvtColor(hues.astype(np.uint8)[None], cv2.COLOR_HSV2RGB)[0].tolist() if paths else []
    )
    labels = []
    for path, colour in zip(paths, colours, strict=True):
        points = np.stack([path.y, path.x], axis=1) * scale
        draw_lines(picture, np.stack([points[:-1], points[1:]], axis=1), colour)
        radii = np.clip(_RADIUS_PX * np.sqrt(path.duration_ms), 4, 60).astype(int).tolist()
        for index, (y, x) in enumerate(points.astype(int).tolist()):
            cv2.circle(picture, (x, y), radii[index], (0, 0, 0), 3, cv2.LINE_AA)
            cv2.circle(picture, (x, y), radii[index], colour, 2, cv2.LINE_AA)
            labels.append((str(index + 1), (x + radii[index] + 2, y + 5)))
    for text, corner in labels if len(paths) <= _MOST_NUMBERED else ():
        for ink, width in ((0, 0, 0), 3), ((255, 255, 255), 1):
            cv2.putText(
                picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5, ink, width, cv2.LINE_AA
            )
    return picture


def _checked(size: tuple[int, int]) -> tuple[int, int]:
    if not (isinstance(size, tuple | list) and len(size) == 2):
        raise OptionError(f"size is {size!r}; pass (height, width)")
    for side in size:
        check_whole("a side of size", side, 1)
    check_size(*size)
    return size
