"""How well a saliency map predicts fixations: the measures of the thesis's section 3.2."""

import os
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from texsight.errors import ImageError, OptionError
from texsight.gaze.ranks import ranks
from texsight.gaze.truth import density, pixels_of
from texsight.imaging.arrays import Doubles, Floats, Image, check_size
from texsight.imaging.entry import ImageSource, as_array

ROC_THRESHOLDS = 101

_FAINT = 1e-3


@dataclass(frozen=True, kw_only=True, eq=False)
class Scores:
    """What `score` gives: means over the fixations. Higher is better; an AUC of 0.5 is chance."""

    auc: float
    """Against all pixels, which is what the thesis's random ones (AUC I) give on average."""
    auc_unfixated: float
    """Against the pixels that nobody fixated (AUC II)."""
    auc_shuffled: float | None
    """Against the places fixated on other images, if those were given."""
    nss: float
    """The map at the fixations, in deviations from its mean."""
    correlation: float | None
    """With the density of fixations, if `ppd` was given."""
    fixations: int
    off_image: int
    """How many more were left out."""
    roc: Doubles = field(repr=False)
    """(101, 3): the share of fixations, of unfixated pixels and of others' places that reach each
    of 101 even thresholds, from above the map's greatest value down to its least."""


def score(
    saliency: ImageSource,
    x: ArrayLike,
    y: ArrayLike,
    *,
    others: tuple[ArrayLike, ArrayLike] | None = None,
    ppd: float | None = None,
) -> Scores:
    """Score an (H, W) map, on any scale, against fixations in its pixels.

    Parameters
    ----------
    saliency
        An array, or a grey image's path.
    x, y
        From the top left corner. Those off the map are counted and left out.
    others
        The x and the y of fixations on other images, scaled to this one, for `auc_shuffled`.
    ppd
        The map's pixels per degree, for `correlation`.

    Examples
    --------
    >>> import texsight as ts
    >>> found = ts.gaze.score([[0.0, 0.1], [0.2, 0.9]], x=[1, 5], y=[1, 1])
    >>> found.auc, found.auc_unfixated, found.off_image
    (0.875, 1.0, 1)
    """
    return _scoring(saliency, x, y, others, ppd).scores()


def auc(saliency: ImageSource, x: ArrayLike, y: ArrayLike) -> float:
    """How often an (H, W) map is higher at a fixation (x, y) than at any pixel; 0.5 is chance.

    It is the `auc` of `score`, alone and sooner.
    """
    return _scoring(saliency, x, y).auc


def nss(saliency: ImageSource, x: ArrayLike, y: ArrayLike) -> float:
    """An (H, W) map's mean at the fixations (x, y), in deviations from its own; 0 is chance.

    It is the `nss` of `score`, alone and sooner.
    """
    return _scoring(saliency, x, y).nss


def _scoring(
    saliency: ImageSource,
    x: ArrayLike,
    y: ArrayLike,
    others: tuple[ArrayLike, ArrayLike] | None = None,
    ppd: float | None = None,
) -> "Scoring":
    values = as_map(saliency)
    return Scoring(Truth(x, y, (len(values), values.shape[1]), others=others, ppd=ppd), values)


def as_map(source: ImageSource) -> Image:
    """As (H, W) floats that keep the order of its values."""
    if isinstance(source, str | os.PathLike):
        from texsight.imaging.reading import read_image

        source = read_image(source, data=True)
    values = as_array(source)
    if values.ndim == 3 and values.shape[2] in (1, 2, 3, 4):
        colours = values[..., : 3 if values.shape[2] > 2 else 1]
        values = values[..., 0] if (colours == colours[..., :1]).all() else values
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        raise ImageError(
            f"a saliency map of shape {values.shape} and type {values.dtype} cannot be used; "
            "pass (height, width) numbers or a grey image"
        )
    check_size(*values.shape)
    return np.ascontiguousarray(values, np.result_type(values.dtype, np.float32).newbyteorder("="))


class Truth:
    """The fixations on one image, ready to score any number of maps."""

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        size: tuple[int, int],
        *,
        others: tuple[ArrayLike, ArrayLike] | None,
        ppd: float | None,
    ) -> None:
        self._size, self._ppd, self._places = size, ppd, pixels_of(x, y, size)
        self.fixated = _flat(self._places, size)
        self.off_image = np.size(x) - len(self.fixated)
        if not len(self.fixated):
            raise OptionError(
                f"none of the {self.off_image} fixations lies on the map of {size[1]}x{size[0]} "
                "px; pass positions in its pixels"
            )
        across, down = (np.empty(0), np.empty(0)) if others is None else others
        self.others = _flat(pixels_of(across, down, size), size)

    @cached_property
    def density(self) -> Floats | None:
        rows, columns = self._places
        return None if self._ppd is None else density(columns, rows, self._size, ppd=self._ppd)


class Scoring:
    """One map against that. It is what `as_map` returns, at the image's size."""

    def __init__(self, truth: Truth, values: Image) -> None:
        self._truth, self._values, self._flat = truth, values, values.ravel()
        self._hits = np.sort(self._flat[truth.fixated])

    def _ranked(self, steps: Doubles) -> tuple[float, Image, Image]:
        """Pixels that a hit outranks; levels at `steps` of the range; pixels that reach each."""
        least, greatest, count = self._flat.min(), self._flat.max(), len(self._hits)
        _check_finite(least, greatest)
        levels = ((1 - steps) * least + steps * greatest).astype(self._flat.dtype)
        below, equal = ranks(self._flat, np.concatenate([self._hits, levels]))
        return float(np.mean((below + equal / 2)[:count])), levels, len(self._flat) - below[count:]

    @cached_property
    def _moments(self) -> tuple[float, float]:
        mean, deviation = _moments_of(self._values)
        _check_finite(mean)
        if deviation < _FAINT * abs(mean):  # The level would swamp the sum of squares.
            mean, deviation = _moments_of(self._values - self._flat[0])
            mean += float(self._flat[0])
        return mean, deviation

    @property
    def auc(self) -> float:
        return self._ranked(np.empty(0))[0] / len(self._flat)

    @property
    def nss(self) -> float:
        mean, deviation = self._moments
        return float(self._hits.mean(dtype=np.float64) - mean) / deviation if deviation else 0.0

    def scores(self) -> Scores:
        truth, hits = self._truth, self._hits
        outranked, levels, pixels = self._ranked(np.linspace(1, 0, ROC_THRESHOLDS))
        taken, others = (np.sort(self._flat[e]) for e in (np.unique(truth.fixated), truth.others))
        unfixated, below = len(self._flat) - len(taken), outranked - _outranked(taken, hits)
        reached = [len(each) - each.searchsorted(levels) for each in (hits, taken, others)]
        counts = np.stack([reached[0], pixels - reached[1], reached[2]], axis=1)
        counts[0] = 0
        return Scores(
            auc=outranked / len(self._flat),
            auc_unfixated=below / unfixated if unfixated else 0.5,
            auc_shuffled=_outranked(others, hits) / len(others) if len(others) else None,
            nss=self.nss,
            correlation=None if truth.density is None else self._correlation(truth.density),
            fixations=len(hits),
            off_image=truth.off_image,
            roc=counts / np.maximum([len(hits), unfixated, len(others)], 1),
        )

    def _correlation(self, density: Floats) -> float:
        (mean, deviation), (own_mean, own_deviation) = self._moments, _moments_of(density)
        shared = cv2.mean((self._values - mean) * (density - own_mean))[0]
        spread = deviation * own_deviation
        return float(np.clip(shared / spread, -1, 1)) if spread else 0.0


def _moments_of(values: Image) -> tuple[float, float]:
    mean, deviation = cv2.meanStdDev(values)
    return float(mean[0, 0]), float(deviation[0, 0])


def _check_finite(*values: float) -> None:
    if not np.isfinite(values).all():
        raise ImageError("the saliency map holds NaN or infinite values; replace them")


def _flat(places: tuple[Image, Image], size: tuple[int, int]) -> Image:
    return np.asarray(places[0] * size[1] + places[1])


def _outranked(ordered: Image, hits: Image) -> float:
    """How many of `ordered` a hit exceeds on average, with half of those that it equals."""
    return float(np.mean(ordered.searchsorted(hits) + ordered.searchsorted(hits, "right")) / 2)


def centre_map(size: tuple[int, int]) -> Floats:
    """The baseline that knows no image: a Gaussian with a deviation of a quarter of each side."""
    down, across = (np.exp(-8 * ((np.arange(side) + 0.5) / side - 0.5) ** 2) for side in size)
    return np.outer(down.astype(np.float32), across.astype(np.float32))
