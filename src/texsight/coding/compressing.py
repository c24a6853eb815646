"""Compress one image to a target."""

from collections.abc import Iterable, Mapping
from typing import Any

from texsight.coding import CODECS, DEFAULT_METRIC, DEFAULT_TARGET
from texsight.coding.calibration import judges_for
from texsight.coding.judging import Judges
from texsight.coding.results import Compressed
from texsight.coding.roles import checked_role
from texsight.coding.search import Search
from texsight.coding.settings import Settings, checked_settings
from texsight.coding.subject import Subject, subject_of
from texsight.errors import ImageError
from texsight.imaging.displays import EVERYDAY_DISPLAY, Display
from texsight.imaging.entry import ImageSource


def compress(
    image: ImageSource,
    format: str | Iterable[str] = "auto",
    *,
    target: str | float = DEFAULT_TARGET,
    metric: str = DEFAULT_METRIC,
    options: Mapping[str, Any] | None = None,
    display: str | Display = EVERYDAY_DISPLAY,
    role: str = "auto",
    alpha: str = "data",
    bits: int | None = None,
    search: bool = True,
) -> Compressed:
    """The smallest standard file that looks the same.

    Parameters
    ----------
    image
        An array or a path, of any size.
    format
        A name, or several to choose among. ``"auto"`` stands for those that every browser opens
        (AVIF, WebP, JPEG and PNG), and ``"all"`` adds JPEG XL and JPEG 2000.
    target
        ``"lossless"``, ``"pristine"``, ``"same"``, ``"close"``, ``"draft"``, or a score.
    metric, options
        Any metric of `compare`, and its options. It judges colour maps.
    display
        A `Display` or a preset's name, on which one pixel of the image is one of the screen.
    role
        ``"colour"``, ``"normal"`` or ``"data"``. ``"auto"`` goes by a file's name.
    alpha
        ``"opacity"`` says that the colour under alpha 0 need not be kept.
    bits
        8 or 16: round deeper values to this depth.
    search
        False encodes once, at the quality that regularity and granularity predict.

    Examples
    --------
    >>> import texsight as ts
    >>> small = ts.compress(ts.samples.photograph("gravel")[:128, :128], "webp")
    >>> small.format, small.score >= 0.95
    ('webp', True)
    """
    settings = checked_settings(
        format,
        target=target,
        metric=metric,
        options=options,
        display=display,
        alpha=alpha,
        bits=bits,
        search=search,
    )
    subject = subject_of(image, checked_role(role), settings)
    return compress_subject(subject, settings, judges_for(settings))


def compress_subject(subject: Subject, settings: Settings, judges: Judges) -> Compressed:
    """`compress`, once its image and options are checked."""
    judge = judges.of(subject)
    search, chosen = Search.of(subject, judge, settings), None
    for trial, data in search.advance(subject, judge.limit):
        if trial is search.best(judge.limit):
            chosen = trial, data
    if chosen is None:
        raise ImageError(out_of_reach(search))
    return Compressed.of(search, *chosen)


def out_of_reach(search: Search) -> str:
    """Why a search has no file to give."""
    if search.faults:
        return search.faults[0]
    lossless = ", ".join(name for name, codec in CODECS.items() if codec.lossless)
    judge = search.judge
    short = f"no setting reaches {judge.name} {judge.target:.4g}"
    if search.trials:
        short += f" (the best gives {search.nearest(0).score:.4g})"
    return f"{short}, and no allowed format stores it without loss; allow one of {lossless}"
