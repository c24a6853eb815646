"""Screens and how they are viewed. The command's help reads this, so it imports no NumPy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from types import MappingProxyType

from texsight.errors import OptionError

_METRES_PER_INCH = 0.0254
_PIXELS_PER_DEGREE = (2, 500)


@dataclass(frozen=True, kw_only=True)
class Display:
    """A screen of square pixels that shows an image pixel for pixel, and its viewer's distance."""

    diagonal_inches: float
    resolution_px: tuple[int, int]
    """(height, width)."""
    distance_m: float
    peak_cd_m2: float = 200.0
    """The luminance of white."""
    black_cd_m2: float = 0.6
    """The luminance of black, with the light that the screen reflects."""
    gamma: float = 2.2

    def __post_init__(self) -> None:
        sides = self.resolution_px
        if not (
            isinstance(sides, tuple | list)
            and len(sides) == 2
            and all(isinstance(side, Integral) and int(side) > 0 for side in sides)
        ):
            raise OptionError(f"resolution_px is {sides!r}; pass (height, width) in whole pixels")
        object.__setattr__(self, "resolution_px", (int(sides[0]), int(sides[1])))
        self._check("diagonal_inches", 0.1, 5000)
        self._check("distance_m", 0.01, 100)
        self._check("peak_cd_m2", 0.01, 10_000)
        self._check("black_cd_m2", 0, self.peak_cd_m2)
        self._check("gamma", 1, 4)
        low, high = _PIXELS_PER_DEGREE
        if not low <= self.pixels_per_degree <= high:
            raise OptionError(
                f"this display has {self.pixels_per_degree:.4g} pixels per degree, outside {low} "
                f"to {high}; check that its diagonal is in inches and its distance in metres"
            )

    @property
    def pixels_per_degree(self) -> float:
        """How many pixels one degree of visual angle spans at the middle of the screen."""
        pitch_m = self.diagonal_inches * _METRES_PER_INCH / math.hypot(*self.resolution_px)
        return 2 * math.tan(math.radians(0.5)) * self.distance_m / pitch_m

    def _check(self, name: str, low: float, high: float) -> None:
        value = getattr(self, name)
        if not (isinstance(value, Real) and low <= float(value) <= high):
            raise OptionError(f"{name} is {value!r}; pass a number from {low:g} to {high:g}")
        object.__setattr__(self, name, float(value))


DISPLAYS: Mapping[str, Display] = MappingProxyType(
    {
        name: Display(
            diagonal_inches=diagonal,
            resolution_px=resolution,
            distance_m=distance,
            peak_cd_m2=peak,
            black_cd_m2=black,
        )
        for name, diagonal, resolution, distance, peak, black in (
            ("filip", 18.655, (1024, 1280), 0.7, 120, 0),  # 37 cm wide.
            ("filip-experiment", 20.1, (1200, 1600), 0.7, 120, 0),
            # Black is a thousandth of white, and 0.4 cd/m² of an office's light or 0.1 of a home's.
            ("desktop-fhd", 24, (1080, 1920), 0.6, 200, 0.6),
            ("desktop-qhd", 27, (1440, 2560), 0.7, 200, 0.6),
            ("desktop-4k", 27, (2160, 3840), 0.7, 200, 0.6),
            ("laptop", 14, (1800, 2880), 0.5, 300, 0.7),
            ("tablet", 11, (1640, 2360), 0.4, 400, 0.8),
            ("phone", 6.1, (2532, 1170), 0.3, 500, 0.9),
            ("tv-4k", 55, (2160, 3840), 2.0, 200, 0.3),
        )
    }
)
DEFAULT_DISPLAY = "filip"
"""That of the published predictor."""
EVERYDAY_DISPLAY = "desktop-fhd"
"""That of `fidelity` and compression: of the usual screens, it has the largest pixels."""


def as_display(display: str | Display) -> Display:
    """The display itself, or the preset of that name."""
    if isinstance(display, Display):
        return display
    if not (isinstance(display, str) and display in DISPLAYS):
        raise OptionError(f"unknown display {display!r}; choose from {', '.join(DISPLAYS)}")
    return DISPLAYS[display]
