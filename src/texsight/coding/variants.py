"""The ways of storing an image that lose nothing it must keep."""

from typing import NamedTuple

from texsight.coding import CODECS
from texsight.coding.subject import Subject
from texsight.errors import ImageError
from texsight.imaging.arrays import has_alpha
from texsight.imaging.formats import FORMATS


class Variant(NamedTuple):
    """A format, and all its settings but the quality."""

    format: str
    lossy: bool
    subsampling: str | None = None


def variants_for(subject: Subject, formats: tuple[str, ...]) -> list[Variant]:
    """Lossy ones first, the likeliest to win before the others. Refuses if there is none."""
    variants, lacks = [], []
    for format in formats:
        if lack := _lack(format, subject):
            lacks.append(f"{FORMATS[format].label} cannot hold {lack}")
            continue
        if _may_lose(format, subject):
            variants += [Variant(format, True, each) for each in _subsamplings(format, subject)]
        if CODECS[format].lossless:
            variants.append(Variant(format, False))
    if not variants and not subject.source:
        able = ", ".join(name for name in CODECS if not _lack(name, subject))
        rounding = ", or set bits to 8" if subject.bits > 8 else ""
        raise ImageError(f"{'; '.join(lacks)}; allow one of {able}{rounding}")
    return sorted(variants, key=lambda variant: not variant.lossy)


def _lack(format: str, subject: Subject) -> str | None:
    entry = FORMATS[format]
    if subject.bits not in entry.bits:
        return f"its {subject.bits}-bit values"
    if has_alpha(subject.pixels) and not entry.alpha:
        return "its alpha"
    if max(subject.pixels.shape[:2]) > entry.max_side:
        return f"more than {entry.max_side} px a side"
    return None


def _may_lose(format: str, subject: Subject) -> bool:
    codec = CODECS[format]
    return (
        FORMATS[format].lossy
        and (codec.lossy_alpha or not has_alpha(subject.pixels))
        and (codec.lossy_hidden or not subject.hides_colour)
    )


def _subsamplings(format: str, subject: Subject) -> list[str | None]:
    offered = FORMATS[format].subsampling
    if subject.is_grey or not offered:
        return [None]
    return [each for each in sorted(offered) if subject.role == "colour" or each == "4:4:4"]
