"""Compare a texture with a reference, by any metric."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from texsight.errors import OptionError
from texsight.imaging.appearance import fitted, resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.documents import is_document
from texsight.imaging.drawing import PREVIEW_SIDE_PX, Picture, heat_map, preview
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.results import Pictured
from texsight.options import settings_of
from texsight.quality import METRICS
from texsight.quality.metric import Finding, check_equal_sizes
from texsight.quality.signatures import Signature, reduction_of
from texsight.transforms.filters import blur


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Pictured):
    """What `compare` returns: a score, with what is needed to read it and to reproduce it."""

    score: float
    verdict: str | None
    """The score in words, from the default metric."""
    metric: str
    higher_is_better: bool
    range: tuple[float, float]
    """The lowest and the highest score that the metric can give."""
    identical: float
    """The score of an image against itself."""
    approximate: bool
    """Whether the metric stands in for a published one whose details could not all be had."""
    version: int
    """The metric's version, raised whenever its scores change."""
    settings: Mapping[str, object]
    """The options used, defaults included."""
    details: Mapping[str, float]
    """The score's parts, by name."""
    size: tuple[int, int]
    """The test image's (height, width)."""
    _finding: Finding = field(repr=False)
    _sample: Image = field(repr=False)

    @property
    def mainly(self) -> str | None:
        """The largest kind of damage in `details`, if the verdict is that there is any."""
        return self._finding.mainly

    @cached_property
    def map(self) -> Floats | None:
        """Where the two differ, from 0 (not at all) to 1, at the test image's size, or None."""
        return None if self._own_map is None else resized(self._own_map, self.size)

    @property
    def worst_place(self) -> tuple[int, int] | None:
        """The (y, x) in the test image around which the map is highest, or None without a map."""
        if self._own_map is None:
            return None
        small = resized(self._own_map, fitted(self._own_map.shape, pixels=128**2))
        place = np.add(np.unravel_index(blur(small, 1).argmax(), small.shape), 0.5)
        y, x = (place * self.size / small.shape).astype(int).tolist()
        return y, x

    def picture(self) -> Picture:
        """The map, if there is one, over the test image."""
        under = preview(self._sample)
        return under if self._own_map is None else heat_map(self._own_map, under)

    @cached_property
    def _own_map(self) -> Floats | None:
        found = self._finding.map
        return found() if callable(found) else found


def compare(
    reference: ImageSource | Signature, test: ImageSource, metric: str | None = None, **options: Any
) -> Comparison:
    """A `Comparison` of `test` with `reference`: by default, whether a person would notice.

    Parameters
    ----------
    reference, test
        Arrays or paths, at least 32 px a side. The reference may be a `Signature`, or the path of
        a saved one.
    metric
        ``"texture"`` by default, or the signature's own. docs/comparing.md says which to choose.
    **options
        The metric's own options, by keyword.

    Examples
    --------
    >>> import texsight as ts
    >>> gravel = ts.samples.photograph("gravel")
    >>> ts.compare(gravel, gravel[::-1, ::-1]).verdict
    'looks the same'
    """
    if isinstance(reference, str | os.PathLike) and is_document(reference):
        reference = Signature.load(reference)
    if metric is None:
        metric = reference.metric if isinstance(reference, Signature) else METRICS.default
    member = METRICS[metric]
    settings = settings_of(member.measure, options, f"the metric {metric!r}")
    second = as_image(test)
    if isinstance(reference, Signature):
        if reference.metric != metric:
            raise OptionError(f"the signature is for {reference.metric!r}, not for {metric!r}")
        finding = reduction_of(metric).measure(reference.numbers, second, **options)
    else:
        first = as_image(reference)
        if member.aligned:
            check_equal_sizes(
                first, second, f"{metric!r} needs", f"use the metric {METRICS.default!r}"
            )
        finding = member.measure(first, second, **options)
    step = max(1, max(second.shape[:2]) // PREVIEW_SIDE_PX)
    return Comparison(
        score=float(finding.score),
        verdict=finding.verdict,
        metric=metric,
        higher_is_better=member.higher_is_better,
        range=member.range,
        identical=member.identical,
        approximate=member.approximate,
        version=member.version,
        settings=settings,
        details={name: float(value) for name, value in finding.details.items()},
        size=(second.shape[0], second.shape[1]),
        _finding=finding,
        _sample=second[::step, ::step].copy(),
    )
