"""How far each cue goes in sound samples, and which samples are not sound after all."""

from typing import NamedTuple

import numpy as np

from texsight.imaging.arrays import Floats

_LEAST_THRESHOLD = 1.7
_SAFETY = 1.35
_OUTLYING = 1.25  # The heat at which a sample is left out. Sound ones with a rare feature pass 1.

Quarters = Floats
"""(3, quarters, cues): the least, mean and greatest in the parts of one sample."""


class Learned(NamedTuple):
    centres: Floats
    reaches: Floats
    """(2, cues): how far the samples go below the centres, and above them."""
    threshold: float


def learned(samples: list[Quarters], least: Floats, leeway: Floats) -> Learned:
    quarters = np.concatenate(samples, axis=1)
    centres = np.median(quarters[1], axis=0)
    reaches = np.maximum(_reaches(quarters, centres), least)
    *_, runner_up, furthest = np.sort(reaches, axis=1).swapaxes(0, 1)
    # What each quarter would score if it were new. Only one that holds a record is above 1.
    held_out = (reaches / runner_up[:, None]).max(axis=(0, 2))
    threshold = max(_LEAST_THRESHOLD, _SAFETY * float(np.quantile(held_out, 0.75)))
    return Learned(centres, leeway * furthest, threshold)


def outliers(samples: list[Quarters], least: Floats, leeway: Floats) -> list[int]:
    """Those that the others would call flawed: fewer than a third, who may share their flaw."""
    most, centres = (len(samples) - 1) // 3, learned(samples, least, leeway).centres
    reaches = np.array([np.maximum(_reaches(e, centres).max(axis=1), least) for e in samples])
    oddness = (reaches / np.sort(reaches, axis=0)[-1 - most]).max(axis=(1, 2))
    suspects = set(np.argsort(-oddness, kind="stable")[:most].tolist())
    while True:
        rest = learned([e for n, e in enumerate(samples) if n not in suspects], least, leeway)
        limits = _OUTLYING * rest.threshold * rest.reaches[:, None]
        cleared = {n for n in suspects if (_reaches(samples[n], rest.centres) <= limits).all()}
        if not cleared:
            return sorted(suspects)
        suspects -= cleared


def _reaches(quarters: Quarters, centres: Floats) -> Floats:
    return np.array([centres - quarters[0], quarters[2] - centres])
