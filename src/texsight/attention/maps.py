"""Saliency maps, by any model."""

from typing import Any

from texsight.attention import SALIENCY_MODELS
from texsight.imaging.arrays import Floats
from texsight.imaging.entry import ImageSource, as_image
from texsight.options import settings_of
from texsight.transforms.bicubic import resized_bicubic


def saliency(image: ImageSource, model: str = SALIENCY_MODELS.default, **options: Any) -> Floats:
    """How strongly each pixel draws the eye: (H, W) float32, from 0 to 1.

    The map of a flat image is all zeros.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    model
        ``"gbvs"``, ``"gaffe"``, ``"aws"``, ``"aim"``, ``"sun"``, ``"fts"``, ``"rarity"``, ``"icl"``
        or ``"contrast"``. docs/saliency.md describes each.
    **options
        The model's own options, by keyword. GBVS takes ``center_bias=True`` and GAFFE
        ``fixations=10``. The others take ``smoothing``, the deviation of a last blur as a share of
        the longer side, up to 0.25.
    """
    predict = SALIENCY_MODELS[model]
    settings_of(predict, options, f"the model {model!r}")
    image = as_image(image)
    return rendered(predict(image, **options), image.shape[:2])


def rendered(coarse: Floats, size: tuple[int, int]) -> Floats:
    """A model's own map at (height, width), stretched to run from 0 to 1."""
    is_own = coarse.shape == size and coarse.flags.writeable
    values = coarse if is_own else resized_bicubic(coarse, size)
    values -= values.min()
    if (top := values.max()) > 0:
        values /= top
    return values
