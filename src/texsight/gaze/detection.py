"""Fixations by dispersion and duration (Salvucci and Goldberg 2000), with windows in time."""

import numpy as np
from numpy.typing import ArrayLike

from texsight.errors import OptionError
from texsight.gaze.eyes import is_valid
from texsight.gaze.fixations import Fixations, as_columns
from texsight.gaze.motion import motion_of, some_of
from texsight.gaze.presets import DEFAULT_PRESET, checked_rule
from texsight.gaze.windows import windows
from texsight.imaging.arrays import Doubles
from texsight.options import check_positive

_MOST_BACKWARDS = 0.05
_GAP_STEPS = 2.5  # However slow the tracker, one lost sample is bridged.
_STEPS_MS = 0.1, 400
_JOIN_DEG = 0.3
_NOISE_DISPERSION = 10


def detect_fixations(
    time_ms: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    *,
    ppd: float,
    preset: str = DEFAULT_PRESET,
    dispersion_deg: float | None = None,
    duration_ms: float | None = None,
    max_gap_ms: float | None = None,
) -> Fixations:
    """Where the eye rested: stretches whose width plus height stay within a dispersion.

    The result is a sequence of `Fixation`, and has their `start_ms`, `end_ms`, `x` and `y` as
    arrays.

    Parameters
    ----------
    time_ms
        At any rate, even or not. A step backwards starts anew.
    x, y
        In pixels. NaN, (0, 0) and (-1, -1) are lost samples.
    ppd
        Pixels per degree of visual angle.
    preset
        ``"coders"``, which also ends a fixation at a saccade's speed and agrees best with human
        coders; or ``"thesis"``, which is dispersion and duration alone, at 1.2° and 200 ms.
    dispersion_deg, duration_ms, max_gap_ms
        In place of the preset's. A fixation goes on across a loss of up to `max_gap_ms`.

    Examples
    --------
    >>> import texsight as ts
    >>> ts.detect_fixations(range(0, 600, 10), [100] * 30 + [400] * 30, [50] * 60, ppd=40)[1]
    Fixation(start_ms=300.0, end_ms=590.0, x=400.0, y=50.0)
    """
    check_positive("ppd", ppd)
    rule = checked_rule(preset, dispersion_deg, duration_ms, max_gap_ms)
    times, xs, ys = _valid(*as_columns(time_ms=time_ms, x=x, y=y))
    places = some_of(len(times) - 1)
    steps = times[places + 1] - times[places]
    if len(steps) > 20 and np.mean(steps < 0) > _MOST_BACKWARDS:
        raise OptionError(
            f"time runs backwards in {np.mean(steps < 0):.0%} of its steps; pass one observer's "
            "samples, in the order in which they were taken"
        )
    step_ms = float(np.median(steps[steps > 0])) if (steps > 0).any() else 1.0
    if len(steps) > 20 and not _STEPS_MS[0] <= step_ms <= _STEPS_MS[1]:
        raise OptionError(f"samples are {step_ms:.3g} ms apart; pass time_ms in milliseconds")
    gap_ms = max_gap_ms or max(rule.max_gap_ms, _GAP_STEPS * step_ms)
    dispersion_px, join_px = rule.dispersion_deg * ppd, -1.0
    pauses = np.diff(times)
    breaks = (pauses < 0) | (pauses > gap_ms)
    if rule.speed_deg_s is not None:
        period_ms = step_ms * float(np.mean(steps > 0)) if (steps > 0).any() else step_ms
        motion = motion_of(xs, ys, period_ms, rule.speed_deg_s * ppd / 1000)
        breaks |= motion.is_fast
        xs, ys, join_px = motion.x, motion.y, max(_JOIN_DEG * ppd, motion.noise_px)
        if dispersion_deg is None:
            dispersion_px = max(dispersion_px, _NOISE_DISPERSION * motion.noise_px)
    found = windows(times, xs, ys, breaks, dispersion_px, rule.duration_ms, gap_ms, join_px)
    return Fixations(*found)


def _valid(times: Doubles, x: Doubles, y: Doubles) -> tuple[Doubles, Doubles, Doubles]:
    kept = is_valid(x, y) & np.isfinite(times)
    return (times, x, y) if kept.all() else (times[kept], x[kept], y[kept])
