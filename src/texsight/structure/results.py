"""Results that the methods of a family share."""

from dataclasses import dataclass
from typing import Literal

from texsight.imaging.results import Measurement

Kind = Literal["regular", "hybrid", "irregular"]

HYBRID_FROM = 0.3
REGULAR_FROM = 0.5


def kind_of(score: float) -> Kind:
    """The class that a regularity score falls in, by the thesis's thresholds (§5.2)."""
    return "regular" if score >= REGULAR_FROM else "hybrid" if score >= HYBRID_FROM else "irregular"


@dataclass(frozen=True, kw_only=True, eq=False)
class Regularity(Measurement):
    """What `regularity` returns: a `score` from 0 to 1. Each method adds its parts as fields."""

    higher_means: str = "more regular"

    @property
    def kind(self) -> Kind:
        """Irregular below 0.3, regular from 0.5, hybrid between."""
        return kind_of(self.score)


@dataclass(frozen=True, kw_only=True, eq=False)
class Granularity(Measurement):
    """What `granularity` returns: a `score`, higher for finer. Each method adds its parts."""

    higher_means: str = "finer"
