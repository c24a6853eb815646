"""The dispersion threshold itself: windows of samples that keep together for long enough."""

import math

import numpy as np
from numpy.typing import NDArray

from texsight.gaze.presets import ROUNDING_MS
from texsight.imaging.arrays import Doubles
from texsight.transforms.compiling import compiled

Flags = NDArray[np.bool_]

_END_MS = 20.0  # Of two windows, this much of the ends that face each other is compared.


def windows(
    times: Doubles,
    x: Doubles,
    y: Doubles,
    breaks: Flags,
    dispersion_px: float,
    duration_ms: float,
    gap_ms: float,
    join_px: float,
) -> Doubles:
    """(4, N): each fixation's start, end and centre. No window spans a step that `breaks`.

    Unless `join_px` is negative, windows whose ends are that near, within `gap_ms`, are one
    fixation, and each need last only half of its duration.
    """
    least_ms = (duration_ms if join_px < 0 else duration_ms / 2) - ROUNDING_MS
    spans = np.empty((len(times) // 2 + 1, 2), np.int64)
    spans = spans[: _scan(times, x, y, breaks, float(dispersion_px), float(least_ms), spans)]
    found = np.empty((4, len(spans)))
    count = _join(times, x, y, spans, float(dispersion_px), float(gap_ms), float(join_px), found)
    return found[:, :count].compress((found[1] - found[0])[:count] >= duration_ms - ROUNDING_MS, 1)


@compiled
def _scan(
    times: Doubles,
    x: Doubles,
    y: Doubles,
    breaks: Flags,
    dispersion: float,
    duration: float,
    spans: NDArray[np.int64],
) -> int:
    """After a window that is too short, the next starts at the first that could outlast it."""
    count = first = 0
    while first < len(times):
        last = _reach(x, y, breaks, first, len(times), 1, dispersion)
        if last > first and times[last] - times[first] >= duration:
            spans[count, 0], spans[count, 1] = first, last
            count, first = count + 1, last + 1
        elif last + 1 < len(times):
            first = _reach(x, y, breaks, last + 1, first, -1, dispersion)
        else:
            break
    return count


@compiled
def _reach(
    x: Doubles, y: Doubles, breaks: Flags, start: int, stop: int, step: int, dispersion: float
) -> int:
    """The farthest sample, short of `stop`, up to which all keep together."""
    left = right = x[start]
    top = bottom = y[start]
    for index in range(start + step, stop, step):
        left, right = min(left, x[index]), max(right, x[index])
        top, bottom = min(top, y[index]), max(bottom, y[index])
        if right - left + bottom - top > dispersion or breaks[min(index, index - step)]:
            return index - step
    return stop - step


@compiled
def _join(
    times: Doubles,
    x: Doubles,
    y: Doubles,
    spans: NDArray[np.int64],
    dispersion: float,
    gap: float,
    near: float,
    found: Doubles,
) -> int:
    count = samples = 0
    left = right = top = bottom = end_x = end_y = 0.0
    for index in range(len(spans)):
        first, last = spans[index, 0], spans[index, 1]
        low_x = high_x = x[first]
        low_y = high_y = y[first]
        sum_x = sum_y = head_x = head_y = tail_x = tail_y = heads = tails = 0.0
        for at in range(first, last + 1):
            low_x, high_x = min(low_x, x[at]), max(high_x, x[at])
            low_y, high_y = min(low_y, y[at]), max(high_y, y[at])
            sum_x, sum_y = sum_x + x[at], sum_y + y[at]
            if times[at] - times[first] <= _END_MS:
                head_x, head_y, heads = head_x + x[at], head_y + y[at], heads + 1
            if times[last] - times[at] <= _END_MS:
                tail_x, tail_y, tails = tail_x + x[at], tail_y + y[at], tails + 1
        left, right = min(left, low_x), max(right, high_x)
        top, bottom = min(top, low_y), max(bottom, high_y)
        if not (
            count
            and 0 <= times[first] - found[1, count - 1] <= gap
            and math.hypot(head_x / heads - end_x, head_y / heads - end_y) <= near
            and right - left + bottom - top <= dispersion
        ):
            left, right, top, bottom, samples = low_x, high_x, low_y, high_y, 0
            found[0, count], found[2, count], found[3, count] = times[first], 0, 0
            count += 1
        total = samples + last + 1 - first
        found[1, count - 1] = times[last]
        found[2, count - 1] = (found[2, count - 1] * samples + sum_x) / total
        found[3, count - 1] = (found[3, count - 1] * samples + sum_y) / total
        samples, end_x, end_y = total, tail_x / tails, tail_y / tails
    return count
