"""Describe a texture as a vector, and measure between such vectors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from texsight.descriptors import DESCRIPTORS
from texsight.descriptors.distances import DISTANCES, PUBLISHED, Distance, Scaling
from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles
from texsight.imaging.entry import ImageSource, as_image
from texsight.options import check_choice, settings_of

_BLOCK_VALUES = 2**15  # Measured at a time: temporary arrays stay in the processor's cache.


def describe(image: ImageSource, descriptor: str = DESCRIPTORS.default, **options: Any) -> Doubles:
    """The texture as a 1-D vector of finite numbers.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    descriptor
        ``"car"``, ``"lbp"``, ``"gabor"`` or ``"opponent-gabor"`` (docs/descriptors.md);
        ``"portilla"``, with the options of `portilla_statistics`; or ``"glcm"``, ``"bcm"``,
        ``"coarseness"``, ``"mrsar"`` or ``"fractal"`` (docs/classic-descriptors.md).
    **options
        The descriptor's own options, by keyword. All but ``"portilla"`` take a `mask` of the
        image's size. All but ``"opponent-gabor"`` take `channels`: ``"grey"``, ``"rgb"``, or
        ``"auto"``, with which the vector's length depends on whether the picture has colour.

    Examples
    --------
    >>> import texsight as ts
    >>> ts.describe(ts.samples.photograph("gravel"), "gabor", channels="rgb").shape
    (144,)
    """
    member = DESCRIPTORS[descriptor]
    settings_of(member, options, f"the descriptor {descriptor!r}")
    # Arithmetic on NumPy's small integers would wrap around.
    plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in options.items()}
    return member(as_image(image), **plain)


def vector_distance(
    reference: ArrayLike,
    test: ArrayLike,
    descriptor: str | None = None,
    *,
    distance: str | None = None,
    collection: ArrayLike | None = None,
) -> float | Doubles:
    """How far a vector of `describe` is from another, or from each row of an array of them.

    Parameters
    ----------
    reference
        One vector.
    test
        One vector of the same length, which gives a number, or N of them, which give N numbers.
    descriptor
        The one that made the vectors. It chooses the distance, so one of the two is needed.
    distance
        ``"l1"``, ``"l0.2"`` or ``"kl"``; or ``"l1-sigma"``, ``"squared-sigma"`` or ``"fc3"``,
        which scale each feature.
    collection
        For those last three: two or more vectors, whose means and deviations scale the features.
        Without it, each difference is relative to the two features' own size.
    """
    if descriptor is not None or distance is None:
        DESCRIPTORS.check(descriptor)
    name = PUBLISHED.get(str(descriptor), "l1-sigma") if distance is None else distance
    measure = chosen_distance(name, collected=collection is not None)
    first = _vectors("reference", reference, (1,))
    second = _vectors("test", test, (1, 2), len(first))
    if name == "kl" and min(first.min(), second.min(initial=0)) < 0:
        raise OptionError(
            "the distance 'kl' needs histograms, but a vector has negative values; "
            "use it with 'lbp', or choose another distance"
        )
    scaling = None
    if collection is not None:
        members = _vectors("collection", collection, (2,), len(first))
        if len(members) < 2:
            raise OptionError(f"collection has {len(members)} members; pass at least 2, or None")
        scaling = Scaling.of_collection(members)
    if second.ndim == 1:
        return float(measure(first, second, scaling))
    blocks = np.array_split(second, 1 + second.size // _BLOCK_VALUES)
    return np.concatenate([measure(first, block, scaling) for block in blocks])


def chosen_distance(name: str, *, collected: bool) -> Distance:
    """Refuses an unknown distance, and a collection that it would not use."""
    check_choice("distance", name, list(DISTANCES))
    if collected and not DISTANCES[name].scaled:
        scaled = ", ".join(repr(other) for other, each in DISTANCES.items() if each.scaled)
        raise OptionError(
            f"the distance {name!r} takes no collection; leave it out, or choose from {scaled}"
        )
    return DISTANCES[name]


def _vectors(name: str, values: ArrayLike, axes: tuple[int, ...], length: int = 0) -> Doubles:
    wanted = " or ".join(("a vector", "vectors of one length")[count - 1] for count in axes)
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise OptionError(
            f"{name} is not numbers in rows of equal length; pass {wanted} from describe()"
        ) from None
    if array.ndim not in axes or not array.shape[-1]:
        raise OptionError(f"{name} has shape {array.shape}; pass {wanted} from describe()")
    if length and array.shape[-1] != length:
        raise OptionError(
            f"{name} has {array.shape[-1]} features, but the reference has {length}; describe all "
            "with the same options, and with channels='rgb' if some are grey"
        )
    if not np.isfinite(array).all():
        raise OptionError(f"{name} holds NaN or infinite values; pass {wanted} from describe()")
    return array
