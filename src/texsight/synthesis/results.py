"""What a synthesis returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from texsight.imaging.arrays import Image
from texsight.imaging.drawing import Picture, preview
from texsight.imaging.results import Pictured
from texsight.quality.comparison import Comparison, compare
from texsight.synthesis.coordinates import Coordinates

if TYPE_CHECKING:
    from texsight.descriptors.portilla_groups import PortillaStatistics

_SCORED_PX = 2048


@dataclass(frozen=True, kw_only=True, eq=False)
class Synthesis(Pictured):
    """A new texture, and how it was made."""

    image: Image = field(repr=False)
    """At the exemplar's depth and with its channels."""
    maps: Mapping[str, Image] = field(default_factory=dict, repr=False)
    """By name, each at its own depth and scale."""
    method: str
    """The one that made it, which ``"auto"`` and ``"adaptive"`` choose."""
    reason: str = "as asked"
    """Why that method, in words."""
    seed: int | None
    settings: Mapping[str, object]
    version: int = 1
    exemplar: Image | None = field(repr=False)
    """As it was used, so masked and flattened if asked; None if statistics stood in for it."""
    coordinates: Coordinates | None = field(default=None, repr=False)
    """From a method of patches."""
    statistics: "PortillaStatistics | None" = field(default=None, repr=False)
    """The target of ``"portilla"``."""
    errors: Mapping[str, float] = field(default_factory=dict)
    """How far each group of those statistics is missed, as a share of its size."""
    converged: bool | None = None
    """Whether none is missed by more than a tenth."""
    _kept: dict[str, Comparison] = field(default_factory=dict, repr=False)

    @property
    def comparison(self) -> Comparison | None:
        """With the exemplar, by the default metric, on at most 2048 px a side of each."""
        if self.exemplar is None:
            return None
        if not self._kept:
            pair = (each[:_SCORED_PX, :_SCORED_PX] for each in (self.exemplar, self.image))
            self._kept["comparison"] = compare(next(pair), next(pair))
        return self._kept["comparison"]

    @property
    def score(self) -> float | None:
        """That of `comparison`: 1 if it looks just like the exemplar."""
        return None if self.comparison is None else self.comparison.score

    def picture(self) -> Picture:
        """The image, reduced."""
        return preview(self.image)
