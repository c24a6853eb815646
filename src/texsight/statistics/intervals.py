"""Means and shares with their 95% intervals."""

import math

from scipy.special import bdtrc

from texsight.imaging.arrays import Doubles

_Z = 1.959964

Estimate = tuple[float | None, float | None, float | None]
"""The value, and its lower and upper bound."""


def mean_interval(values: Doubles) -> Estimate:
    """As ITU-R BT.500 has it: ± 1.96 standard errors. One value has no bounds."""
    if len(values) < 2:
        return float(values[0]) if len(values) else None, None, None
    mean, reach = float(values.mean()), _Z * float(values.std(ddof=1)) / math.sqrt(len(values))
    return mean, mean - reach, mean + reach


def share_interval(hits: int, count: int) -> Estimate:
    """Wilson's."""
    middle = (hits + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    return hits / count, max(middle - reach, 0), min(middle + reach, 1)


def p_above_chance(hits: int, count: int, chance: float) -> float:
    """The exact chance of guessing so many, or more."""
    return float(bdtrc(hits - 1, count, chance)) if hits else 1.0
