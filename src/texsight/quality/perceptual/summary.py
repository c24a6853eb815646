"""A whole picture in about 300 numbers, and the damage that two such summaries show."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from texsight.errors import OptionError
from texsight.imaging.appearance import OPPONENT, fitted, resized
from texsight.imaging.arrays import Doubles
from texsight.imaging.entry import MIN_SIDE_PX
from texsight.quality.metric import Numbers
from texsight.quality.perceptual.layers import ALPHA_CONTRAST, CHANNELS, LEVELS, SLOTS, Layers
from texsight.quality.perceptual.seams import Cuts
from texsight.quality.perceptual.shapes import SPREADS, far_matches, shapes_of

_PAIRS = np.triu_indices(3)
_SECTIONS = np.cumsum([5, len(CHANNELS), len(_PAIRS[0]), len(SLOTS) * len(SPREADS)])
LENGTH = int(_SECTIONS[-1])

_SPREADS = np.array(list(SPREADS.values()))
_SIGNED = [name.startswith(("direction", "lighting", "polarity", "convexity")) for name in SPREADS]
_CHANNEL_OF, _LEVEL_OF = np.transpose(SLOTS)
_LARGEST = 500
_OVERVIEW_PIXELS = 256**2
_HALF_SURE_PIXELS = 6000  # A level with so few pixels counts half: its statistics are chance.
_HALF_SEEN = 0.01  # A mean slope.
_LAB_STEPS = np.array([18, 11, 11])
_SOFTENING = 0.35  # The loss that one interpolation causes, and that people pass over.
_CHANCE_REPEAT = 0.15
_CHANCE_SEAM = 0.15


@dataclass(frozen=True, eq=False)
class Summary:
    """Nothing in it depends on where things lie, so all samples of a material are near."""

    height: float
    width: float
    blocking: float
    seam: float
    repeat: float
    """The best match of the whole picture with a shifted copy."""
    mean: Doubles
    """Of each channel."""
    palette: Doubles
    """The upper triangle of the square root of the colours' covariance."""
    shapes: Doubles
    """(slot, statistic)."""

    def numbers(self) -> Numbers:
        scalars = self.height, self.width, self.blocking, self.seam, self.repeat
        return tuple(np.r_[scalars, self.mean, self.palette, self.shapes.ravel()].round(4).tolist())

    @classmethod
    def from_numbers(cls, numbers: Numbers) -> "Summary":
        scalars, mean, palette, shapes = np.split(np.array(numbers), _SECTIONS[:-1])
        height, width, blocking, seam, repeat = scalars.tolist()
        if min(height, width) < MIN_SIDE_PX or np.abs(numbers[2:]).max() > _LARGEST:
            raise OptionError("the signature's numbers are not those of any image; make it again")
        shapes = shapes.reshape(len(SLOTS), -1)
        return cls(height, width, blocking, seam, repeat, mean, palette, shapes)


def summary_of(layers: Layers, cuts: Cuts) -> Summary:
    """Rounded as it would be stored, so that a stored summary gives the very same score."""
    colours = [layers[channel, 2] for channel in range(3)]
    means = [cv2.mean(layers[channel, int(channel > 0)])[0] for channel in range(len(CHANNELS))]
    values, axes = np.linalg.eigh(np.cov(np.reshape(colours, (3, -1))))
    palette = (axes * np.sqrt(values.clip(0))) @ axes.T
    shapes = [shapes_of(layers[s]) if s in layers.planes else _flat_shapes() for s in SLOTS]
    exact = Summary(
        *layers.size,
        blocking=cuts.blocking,
        seam=cuts.worst,
        repeat=_repeat(layers),
        mean=np.array(means),
        palette=palette[_PAIRS],
        shapes=np.array(shapes),
    )
    return Summary.from_numbers(exact.numbers())


def damage_between(reference: Summary, test: Summary) -> dict[str, float]:
    """Each kind of damage before it is weighted; 0 for none."""
    grains = [each.shapes[:2, :2].sum() / 2 for each in (reference, test)]  # Log fine curvature.
    return {
        "structure": _structure(reference, test),
        "grain": max(0, grains[0] - grains[1] - _SOFTENING),
        "colour": _colour(reference, test),
        "blocking": max(0, test.blocking - reference.blocking),
        "seams": float(seam_damage(test.seam, reference)),
        "repetition": max(0, test.repeat - max(reference.repeat, _CHANCE_REPEAT)),
    }


def seam_damage(cuts: float | np.ndarray, reference: Summary) -> np.ndarray:
    """How far cuts exceed any that the reference has, from 0 to 1."""
    return np.asarray(np.tanh(np.maximum(cuts - reference.seam - _CHANCE_SEAM, 0)))


def _structure(reference: Summary, test: Summary) -> float:
    apart = np.abs(test.shapes - reference.shapes) / _SPREADS
    # Changes well within the spread fade. The logarithm makes many count for more than one large.
    spread_out = np.log1p(apart**2 / (apart + 0.5)).mean(axis=1)
    # But turned grain, or bumps that have become dents, is plain though all else is kept.
    turned = np.maximum(apart[:, _SIGNED].max(axis=1) - 8, 0) / 20
    changes = np.hypot(spread_out, turned)
    # Lines one pixel apart have no slope that can be measured, but they have curvature.
    logs = [each.shapes[:, 0] + (each.shapes[:, 1] - 2).clip(0) for each in (reference, test)]
    slopes = np.exp(np.maximum(*logs))
    masking = np.where(_CHANNEL_OF > 0, 2 * slopes[:LEVELS][_LEVEL_OF], 0)
    pixels = min(each.height * each.width for each in (reference, test)) / 4.0**_LEVEL_OF
    shortest = min(reference.height, reference.width, test.height, test.width)
    weights = pixels / (pixels + _HALF_SURE_PIXELS) * (shortest / 2.0**_LEVEL_OF >= 8)
    seen = weights * changes * slopes / (slopes + masking + _HALF_SEEN)
    return float(np.linalg.norm(np.bincount(_CHANNEL_OF, seen) / np.bincount(_CHANNEL_OF, weights)))


def _colour(reference: Summary, test: Summary) -> float:
    means = np.array([[reference.mean[:3], test.mean[:3]]]) @ np.linalg.inv(OPPONENT).T
    first, second = cv2.cvtColor(means.clip(0, 1).astype(np.float32), cv2.COLOR_RGB2Lab)[0]
    cast = np.linalg.norm((second - first) / _LAB_STEPS)
    clarity = 2 * (test.mean[3] - reference.mean[3]) / ALPHA_CONTRAST
    # The first entry is the contrast of brightness, which `structure` has counted.
    contrast = max(np.linalg.norm(each.palette) for each in (reference, test)) + 0.05
    hues = 2 * np.linalg.norm((test.palette - reference.palette)[1:]) / contrast
    return math.hypot(cast, clarity, hues)


def _repeat(layers: Layers) -> float:
    size = fitted(layers.size, pixels=_OVERVIEW_PIXELS, min_side=16)
    level = min(LEVELS - 1, int(math.log2(layers.size[0] / size[0])))
    lags = size[0] // 2, size[1] // 2
    return float(far_matches(resized(layers[0, level], size), lags).max())


@cache
def _flat_shapes() -> Doubles:
    return shapes_of(np.zeros((8, 8), np.float32))
