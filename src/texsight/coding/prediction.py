"""The load that a quality will put on a texture, foretold from its structure.

A level is the logarithm of a load. benchmarks/fit_prediction.py writes predictions.json.
"""

import bisect
import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texsight.coding.subject import Subject
from texsight.coding.variants import Variant
from texsight.imaging.entry import MIN_SIDE_PX
from texsight.quality.repainting import colour_of
from texsight.structure.analysis import analyze

Cues = tuple[float, float, float]
"""Regularity, granularity, and the logarithm of the contrast in the second finest octave."""

KNOTS = 1, 10, 25, 40, 55, 70, 80, 90, 96, 100
MIDDLING: Cues = 0.5, 0.5, -3.5


@dataclass(frozen=True, eq=False)
class Curve:
    """What one variant does to a middling texture, on each rung of its ladder of qualities."""

    qualities: list[int]
    """Rising, and without those that give the same file as the one before."""
    levels: NDArray[np.float64]
    """Strictly falling."""
    log_sizes: NDArray[np.float64]
    weights: Cues

    def rung(self, quality: int) -> int:
        return bisect.bisect(self.qualities, quality) - 1

    def level(self, quality: int, cues: Cues) -> float:
        """The prediction."""
        return float(self.levels[self.rung(quality)]) + self.offset(cues)

    def offset(self, cues: Cues) -> float:
        """How far above `levels` a texture with these cues is expected to lie."""
        return float(np.dot(self.weights, np.subtract(cues, MIDDLING)))


def cues_of(subject: Subject) -> Cues:
    if min(subject.pixels.shape[:2]) < MIN_SIDE_PX:
        return MIDDLING
    analysis = analyze(subject.pixels if subject.alpha_is_opacity else colour_of(subject.pixels))
    return analysis.regularity, analysis.granularity, math.log(analysis.scale.contrasts[1] + 0.003)


def key_of(variant: Variant, role: str) -> str:
    """The name of a curve in predictions.json."""
    return f"{role} {variant.format} {variant.subsampling or 'plain'}"


@cache
def curve_of(variant: Variant, role: str) -> Curve:
    stored = _stored()[key_of(variant, role)]
    qualities = [quality for quality in range(1, 101) if quality not in stored["repeats"]]
    rungs, knots = range(len(qualities)), np.searchsorted(qualities, KNOTS, "right") - 1
    levels, sizes = (np.interp(rungs, knots, stored[name]) for name in ("levels", "log_sizes"))
    return Curve(qualities, levels, sizes, tuple(stored["weights"]))


@cache
def _stored() -> dict[str, Any]:
    return dict(json.loads(files(__package__).joinpath("predictions.json").read_bytes()))
