"""texsight's own metric: would a person notice? docs/comparing.md explains each part."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats, Image
from texsight.quality.metric import Finding, Metric, Numbers, Reduction
from texsight.quality.perceptual.aligned import align, align_moved
from texsight.quality.perceptual.layers import layers_of
from texsight.quality.perceptual.novelty import novelty
from texsight.quality.perceptual.seams import Cuts, find_cuts
from texsight.quality.perceptual.summary import (
    LENGTH,
    Summary,
    damage_between,
    seam_damage,
    summary_of,
)
from texsight.transforms.filters import blur

WEIGHTS = {
    "structure": 1.0,
    "grain": 0.9,
    "colour": 1.0,
    "blocking": 2.5,
    "seams": 0.8,
    "repetition": 0.8,
    "detail": 1.0,
    "patch": 0.8,
}
"""benchmarks/agreement.py refits and cross-validates those of blocking and detail."""

VERDICTS = (
    (0.95, "looks the same"),
    (0.85, "slightly different"),
    (0.55, "noticeably different"),
    (0.35, "very different"),
    (0.0, "unlike"),
)
"""Each from this score up."""


def score_of(parts: Mapping[str, float]) -> float:
    """1 for no damage, and a half where the weighted parts add up, in quadrature, to 1."""
    return 1 / (1 + sum(part**2 for part in parts.values()))


def _measure(reference: Image, test: Image) -> Finding:
    first, second = layers_of(reference), layers_of(test)
    cuts = find_cuts(second[0, 0])
    original = summary_of(first, find_cuts(first[0, 0]))
    damage = damage_between(original, summary_of(second, cuts))

    moved = align_moved(reference, test)
    alignment = moved or align(first, second)
    errors = np.sqrt(blur(alignment.errors, 1.5))
    unrelated = 1.0 if moved else 1 - alignment.share  # What a shift uncovers has no counterpart.
    strangeness = novelty(first, second) if unrelated else np.zeros((1, 1), np.float32)
    damage["detail"] = math.sqrt(alignment.errors.mean())
    damage["patch"] = max(
        1.5 * math.tanh(2.4 * (errors.max() - 2 * damage["detail"])),  # Even error is no patch.
        unrelated * math.tanh(math.log(max(strangeness.max(), 1))),
    )
    return _finding(damage, partial(_map, damage, errors, strangeness, unrelated, cuts, original))


def _map(
    damage: Mapping[str, float],
    errors: Floats,
    strangeness: Floats,
    unrelated: float,
    cuts: Cuts,
    original: Summary,
) -> Floats:
    size = errors.shape[0], errors.shape[1]
    strange = unrelated * np.maximum(resized(strangeness, size) - 0.35, 0)
    local = (3 * errors) ** 2 + strange**2 + (2 * seam_damage(cuts.map(size), original)) ** 2
    everywhere = [unrelated * damage["structure"], damage["colour"], damage["repetition"]]
    local += math.hypot(*everywhere, WEIGHTS["blocking"] * damage["blocking"]) ** 2
    return np.asarray(local / (1 + local), np.float32)


def _summary(image: Image) -> Summary:
    layers = layers_of(image)
    return summary_of(layers, find_cuts(layers[0, 0]))


def _measure_reduced(reference: Numbers, test: Image) -> Finding:
    return _finding(damage_between(Summary.from_numbers(reference), _summary(test)), None)


def _finding(damage: Mapping[str, float], draw: Callable[[], Floats] | None) -> Finding:
    parts = {name: WEIGHTS[name] * float(value) for name, value in damage.items()}
    score = score_of(parts)
    verdict = next(words for lowest, words in VERDICTS if score >= lowest)
    mainly = None if score >= VERDICTS[0][0] else max(parts, key=parts.__getitem__)
    return Finding(score, draw, parts, verdict, mainly)


TEXTURE = Metric(
    measure=_measure,
    reduction=Reduction(lambda image: _summary(image).numbers(), _measure_reduced, LENGTH),
)
