"""The ways to synthesize a region, and what a target asks of them."""

from typing import NamedTuple

import numpy as np

from texsight.coding import DEFAULT_TARGET, TARGETS


class Recipe(NamedTuple):
    share: float
    """Of the region, sent as its exemplar; 0 sends statistics."""
    block_px: int
    guide_px: int


# The cheapest first.
STATISTICS = Recipe(0, 64, 48)
_USUAL = Recipe(0.05, 64, 48), Recipe(0.06, 48, 48), Recipe(0.06, 32, 48)
LAST_RESORTS = Recipe(0.15, 32, 32), Recipe(0.1, 32, 16), Recipe(0.1, 32, 8)
FOR_MATERIALS = *_USUAL, LAST_RESORTS[0]
FOR_PRIMITIVES = *_USUAL[1:], *LAST_RESORTS  # The finest guides draw the primitives.
FOR_SCENES = Recipe(0.15, 32, 16), Recipe(0.2, 16, 16), Recipe(0.15, 16, 8)
ALIGNMENT_PX = 192
"""A multiple of every block and guide."""
POLISH = 0.015
"""The score that an exemplar of higher quality may add."""

_LEAST = {"draft": 0.8, "close": 0.85, "same": 0.9, "pristine": 0.95, "lossless": 1.0}


class Demand(NamedTuple):
    """Scores of the `texture` metric."""

    least: float
    enough: float
    """From here, no more bytes are spent."""

    @property
    def chop(self) -> float:
        """The most `chopping`: 1 at the default target."""
        return float(((1 - self.enough) / (1 - TARGETS[DEFAULT_TARGET])) ** 0.3)

    @classmethod
    def of(cls, target: str | float) -> "Demand":
        enough = TARGETS[target] if isinstance(target, str) else target
        steps = [0, *(TARGETS[name] for name in _LEAST)], [0, *_LEAST.values()]
        return cls(float(np.interp(enough, *steps)), enough)
