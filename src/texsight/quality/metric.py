"""What a metric is: a function of two images, and how to read its score."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from texsight.errors import ImageError
from texsight.imaging.arrays import Floats, Image

Numbers = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Finding:
    """What a metric's function returns."""

    score: float
    map: Floats | Callable[[], Floats] | None = None
    """Where the two differ, from 0 (not at all) to 1, over the whole test image at any
    resolution; or a function that makes it, if that costs time."""
    details: Mapping[str, float] = field(default_factory=dict)
    """The score's parts, by name."""
    verdict: str | None = None
    mainly: str | None = None


@dataclass(frozen=True)
class Reduction:
    """How a metric works from a few numbers in place of the reference."""

    reduce: Callable[[Image], Numbers]
    measure: Callable[..., Finding]
    """Takes the reference's numbers, the test image, and the metric's options by keyword."""
    length: int


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A member of `METRICS`."""

    measure: Callable[..., Finding]
    """Takes the reference and the test, as `as_image` has checked them, and options by keyword."""
    version: int = 1
    """Raised whenever its scores change."""
    higher_is_better: bool = True
    range: tuple[float, float] = (0.0, 1.0)
    identical: float = 1.0
    """The score of an image against itself, with the default options."""
    aligned: bool = False
    """Whether it compares pixel with pixel, and so needs equal sizes."""
    approximate: bool = False
    """Whether it stands in for a published method whose details could not all be had."""
    reduction: Reduction | None = None


def check_equal_sizes(reference: Image, test: Image, who_needs: str, remedy: str) -> None:
    """Refuse a pair that cannot be compared place by place."""
    if reference.shape[:2] != test.shape[:2]:
        sizes = " and ".join(f"{each.shape[1]}x{each.shape[0]}" for each in (reference, test))
        raise ImageError(
            f"the images are {sizes} px, but {who_needs} equal sizes; crop one, or {remedy}"
        )
