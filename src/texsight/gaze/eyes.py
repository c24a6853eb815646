"""One line of sight from one or two eyes."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles

_FAR_PX = 9999  # For a lost sample trackers write such values, or (0, 0), or (-1, -1).


def is_valid(x: Doubles, y: Doubles) -> NDArray[np.bool_]:
    """Which samples are not lost."""
    return np.asarray((np.abs(x) < _FAR_PX) & (np.abs(y) < _FAR_PX) & ((x != y) | (x > 0)))


def sight_of(path: Path, eyes: Mapping[str, Doubles], wanted: str) -> Doubles:
    """(2, N) from (2, N) for "left", "right" or "both", as far as the file has them.

    Where one eye is lost, the other is moved by half of their usual distance, so that the loss
    makes no jump.
    """
    if wanted != "both" and wanted not in eyes:
        raise OptionError(
            f"{path} has no {wanted} eye; choose {' or '.join(dict.fromkeys([*eyes, 'both']))}"
        )
    sides = [wanted] if wanted != "both" else [name for name in ("left", "right") if name in eyes]
    if wanted == "both" and len(sides) < 2 and "both" in eyes:
        sides = ["both"]
    first, *other = (np.where(is_valid(*eyes[name]), eyes[name], np.nan) for name in sides)
    if not other:
        return first
    half = (other[0] - first) / 2
    seen = ~np.isnan(half[0])
    usual = np.median(half[:, seen], axis=1, keepdims=True) if seen.any() else 0
    return np.where(seen, first + half, np.where(np.isnan(first), other[0] - usual, first + usual))
