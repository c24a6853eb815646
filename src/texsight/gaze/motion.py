"""Which steps of a recording are faster than an eye at rest, given the tracker's noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsight.imaging.arrays import Doubles
from texsight.transforms.compiling import compiled

_SAMPLED = 4096
_SPAN_MS = 8.0  # Speed is taken over this long, or over one step of a slower tracker.
_NOISE_MOVES = 3.0


class Motion(NamedTuple):
    x: Doubles
    """Without spikes of one sample."""
    y: Doubles
    is_fast: NDArray[np.bool_]
    """For each step from one sample to the next."""
    noise_px: float
    """The median move, which is the tracker's own, since the eye mostly rests."""


def motion_of(x: Doubles, y: Doubles, period_ms: float, least_px_ms: float) -> Motion:
    reach = max(0, round((_SPAN_MS / period_ms - 1) / 2))
    span = 2 * reach + 1
    places = some_of(len(x) - span)
    moves = np.hypot(x[places + span] - x[places], y[places + span] - y[places])
    noise_px = float(np.median(moves)) if len(moves) else 0.0
    # Every span is allowed the usual one's move, so that a gap cannot hide a saccade.
    most_px = max(least_px_ms * span * period_ms, _NOISE_MOVES * noise_px)
    x, y = _despiked(x), _despiked(y)
    return Motion(x, y, _farther(x, y, reach, most_px), noise_px)


def some_of(count: int) -> NDArray[np.intp]:
    """Indices with an odd stride, so that of two kinds that take turns both are met."""
    return np.arange(0, count, max(count, 0) // _SAMPLED | 1)


@compiled
def _despiked(values: Doubles) -> Doubles:
    """The median of each three."""
    result = values.copy()
    for index in range(len(values) - 2):
        before, here, after = values[index], values[index + 1], values[index + 2]
        result[index + 1] = max(min(before, here), min(max(before, here), after))
    return result


@compiled
def _farther(x: Doubles, y: Doubles, reach: int, most_px: float) -> NDArray[np.bool_]:
    result = np.empty(max(len(x) - 1, 0), np.bool_)
    for step in range(len(result)):
        first, last = max(step - reach, 0), min(step + 1 + reach, len(x) - 1)
        across, down = x[last] - x[first], y[last] - y[first]
        result[step] = across * across + down * down > most_px * most_px
    return result
