"""A screen's geometry, and where an image stood on it."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

from texsight.errors import OptionError
from texsight.gaze.presets import PLACEMENTS
from texsight.options import check_choice, check_positive

Size = tuple[float, float]
"""(height, width)."""

_PPD_RANGE = 2, 500


class Rectangle(NamedTuple):
    """In the screen's pixels."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True, kw_only=True)
class Screen:
    """What is known of the set-up. It counts before what a recording says of itself.

    Give `ppd`, or else `size_cm` and `distance_cm`, as in ``Screen(size_px=(1080, 1920), ppd=40)``.
    """

    size_px: Size | None = None
    """(height, width)."""
    size_cm: Size | None = None
    """(height, width)."""
    distance_cm: float | None = None
    """From the eye."""
    ppd: float | None = None
    """Pixels per degree, in place of the two above."""
    placement: str = "auto"
    """Of images: as the recording says ("auto"), "centered" at their own size, scaled to "fit" or
    to "stretch" over the screen; or "image", if positions are in the image's own pixels."""

    def __post_init__(self) -> None:
        check_choice("placement", self.placement, PLACEMENTS)
        for name, size in {"size_px": self.size_px, "size_cm": self.size_cm}.items():
            is_pair = isinstance(size, tuple | list) and len(size) == 2
            if size is not None and not (
                is_pair and all(isinstance(n, Real) and 0 < n < math.inf for n in size)
            ):
                raise OptionError(f"{name} is {size!r}; pass (height, width), both above 0")
        for name, value in {"distance_cm": self.distance_cm, "ppd": self.ppd}.items():
            if value is not None:
                check_positive(name, value)
        if (self.size_cm is None) != (self.distance_cm is None) or (self.size_cm and self.ppd):
            raise OptionError("pass the screen's size in cm with its distance, or else ppd")

    def pixels_per_degree(self, size_px: Size | None) -> float | None:
        """At the screen's middle. `size_px` is what the recording says."""
        size_px = self.size_px or size_px
        if not (self.size_cm and self.distance_cm):
            return self.ppd
        if size_px is None:
            raise OptionError("the screen's size in pixels is unknown; pass --screen (size_px)")
        ppd = ppd_of(math.hypot(*size_px) / math.hypot(*self.size_cm), self.distance_cm)
        if not _PPD_RANGE[0] <= ppd <= _PPD_RANGE[1]:
            raise OptionError(
                f"this screen has {ppd:.3g} pixels per degree, outside {_PPD_RANGE[0]} to "
                f"{_PPD_RANGE[1]}; check that its size and its distance are in cm"
            )
        return ppd


def ppd_of(pixels_per_unit: float, distance: float) -> float:
    return float(2 * math.tan(math.radians(0.5)) * distance * pixels_per_unit)


class Placement(NamedTuple):
    """Where an image stood, as far as is known without its size."""

    rule: str
    """One of `PLACEMENTS`, or "at": the image's own share `anchor` stood on the point."""
    point: tuple[float, float] | None = None
    """(x, y)."""
    anchor: float = 0
    size: Size | None = None
    """As it was shown, if that may not have been its own."""

    def rectangle(self, image: Size, screen: Size | None) -> Rectangle:
        height, width = image
        if self.point is not None:
            height, width = self.size or image
            x, y = self.point
            return Rectangle(x - self.anchor * width, y - self.anchor * height, width, height)
        if self.rule == "image" or (self.rule == "auto" and screen is None):
            return Rectangle(0, 0, width, height)
        if screen is None:
            raise OptionError(f"the placement {self.rule!r} needs the screen's size; pass --screen")
        if self.rule == "stretch":
            height, width = screen
        elif self.rule == "fit":
            scale = min(screen[0] / height, screen[1] / width)
            height, width = scale * height, scale * width
        return Rectangle((screen[1] - width) / 2, (screen[0] - height) / 2, width, height)
