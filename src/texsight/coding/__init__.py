"""Compression to what people can see. The command's help reads these tables: no NumPy here."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Codec:
    """What a search may ask of one of `imaging.formats.FORMATS`."""

    in_browsers: bool = False
    lossless: bool = False
    """Whether it is used without loss."""
    lossy_alpha: bool = False
    """Whether its lossy form keeps alpha exactly."""
    lossy_hidden: bool = False
    """Whether its lossy form keeps the colour under alpha 0."""
    cheap_chroma: bool = False
    """Whether 4:4:4 can be the smaller even for an image that 4:2:0 does no harm."""


CODECS = {
    "avif": Codec(in_browsers=True, lossy_alpha=True, lossy_hidden=True, cheap_chroma=True),
    "jpegxl": Codec(lossless=True, lossy_alpha=True),
    "webp": Codec(in_browsers=True, lossless=True, lossy_alpha=True, lossy_hidden=True),
    "jpeg": Codec(in_browsers=True),
    "jpeg2000": Codec(lossless=True),
    "png": Codec(in_browsers=True, lossless=True),
}
"""Those that usually give the smallest file come first."""

TARGETS = {"lossless": 1.0, "pristine": 0.975, "same": 0.95, "close": 0.92, "draft": 0.88}
"""The least `fidelity` that each allows."""
DEFAULT_TARGET = "same"
DEFAULT_METRIC = "fidelity"

ROLES = "colour", "normal", "data"
ALPHA_MEANINGS = "data", "opacity"
