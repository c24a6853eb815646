"""One encoding of an image, decoded and scored."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from texsight.coding.judging import Judge
from texsight.coding.subject import Subject
from texsight.coding.variants import Variant
from texsight.errors import FileError
from texsight.imaging.arrays import Image, has_alpha
from texsight.imaging.formats import FORMATS
from texsight.imaging.reading import decode_image
from texsight.imaging.writing import encode_image
from texsight.quality.metric import Finding
from texsight.quality.repainting import colour_of


@dataclass(frozen=True, kw_only=True, slots=True)
class Trial:
    """What one setting gave."""

    variant: Variant
    quality: int | None
    size: int
    score: float
    load: float
    details: Mapping[str, float]
    exact: bool
    """Whether it decodes to the very same pixels."""
    kept: bool = False
    """Whether it is the source's own file."""


Attempt = tuple[Trial, bytes]


def attempt(subject: Subject, judge: Judge, variant: Variant, quality: int | None) -> Attempt:
    """Raises `FileError` if the encoder fails, or changes what it must keep."""
    is_data = subject.role != "colour"
    data = encode_image(
        subject.pixels,
        variant.format,
        quality=quality,
        subsampling=variant.subsampling,
        data=is_data,
        smallest=True,
    )
    decoded = np.atleast_3d(decode_image(data, data=is_data))
    kept_alpha = _has_same_alpha(subject.pixels, decoded) and decoded.dtype == subject.pixels.dtype
    exact = kept_alpha and bool((colour_of(decoded) == colour_of(subject.pixels)).all())
    if not (exact or (kept_alpha and variant.lossy)):
        label = FORMATS[variant.format].label
        raise FileError(f"the {label} encoder changed values that it must keep")
    if subject.is_grey and decoded.shape[2] > 2:  # Some formats store grey only as colour.
        decoded = decoded.take([1, 3][: subject.pixels.shape[2]], axis=2)
    found, load = (Finding(judge.identical), 0.0) if exact else judge.weigh(subject, decoded)
    trial = Trial(
        variant=variant,
        quality=quality,
        size=len(data),
        score=float(found.score),
        load=load,
        details={name: float(value) for name, value in found.details.items()},
        exact=exact and not subject.rounded,
    )
    return trial, data


def subsampling_load(subject: Subject, judge: Judge) -> float:
    """The load of halving the chroma, with no other loss."""
    pixels = subject.pixels
    height, width = pixels.shape[:2]
    planes = cv2.cvtColor(np.ascontiguousarray(pixels), cv2.COLOR_RGB2YCrCb)
    halved = cv2.resize(planes, (-(-width // 2), -(-height // 2)), interpolation=cv2.INTER_AREA)
    blurred = cv2.resize(halved, (width, height))
    blurred[..., 0] = planes[..., 0]
    test = cv2.cvtColor(blurred, cv2.COLOR_YCrCb2RGB)
    return judge.weigh(subject, np.dstack([test, pixels[..., 3:]]))[1]


def keeping(source: tuple[str, bytes], judge: Judge) -> Attempt:
    """The source's own file, as a trial that nothing larger can beat."""
    format, data = source
    trial = Trial(
        variant=Variant(format, lossy=False),
        quality=None,
        size=len(data),
        score=judge.identical,
        load=0,
        details={},
        exact=True,
        kept=True,
    )
    return trial, data


def _has_same_alpha(pixels: Image, decoded: Image) -> bool:
    if not has_alpha(pixels):
        return not has_alpha(decoded)
    return has_alpha(decoded) and bool((pixels[..., -1] == decoded[..., -1]).all())
