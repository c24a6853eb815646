"""Regularity and granularity, by any method."""

from typing import Any

from texsight.imaging.entry import ImageSource, as_image
from texsight.options import settings_of
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS
from texsight.structure.results import Granularity, Regularity


def regularity(
    image: ImageSource, method: str = REGULARITY_METHODS.default, **options: Any
) -> Regularity:
    """A `Regularity`, whose score says how regular a texture looks, from 0 to 1.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    method
        ``"structure"`` (texsight's own), ``"saliency"`` (Varadarajan 2014, chapter 4) or
        ``"pattern"`` (Chetverikov 2000).
    **options
        The method's own, by keyword (docs/published-methods.md). The default method has none.
    """
    member = REGULARITY_METHODS[method]
    settings_of(member, options, f"the method {method!r}")
    return member(as_image(image), **options)


def granularity(
    image: ImageSource, method: str = GRANULARITY_METHODS.default, **options: Any
) -> Granularity:
    """A `Granularity`, whose score says how fine a texture looks; higher is finer.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    method
        ``"scale"`` (texsight's own, in 0..1) or ``"wavelet"`` (Varadarajan 2014, §6.2.3).
    **options
        The method's own, by keyword (docs/published-methods.md). The default method has none.
    """
    member = GRANULARITY_METHODS[method]
    settings_of(member, options, f"the method {method!r}")
    return member(as_image(image), **options)
