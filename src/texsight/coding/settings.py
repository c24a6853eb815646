"""What a user asks of compression, checked once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from texsight.coding import ALPHA_MEANINGS, CODECS, DEFAULT_METRIC, DEFAULT_TARGET, TARGETS
from texsight.errors import OptionError
from texsight.imaging.displays import EVERYDAY_DISPLAY, Display, as_display
from texsight.imaging.formats import FORMAT_OF_SUFFIX
from texsight.options import check_choice, settings_of
from texsight.quality import METRICS
from texsight.quality.comparison import compare

_GROUPS = {"auto": [name for name in CODECS if CODECS[name].in_browsers], "all": list(CODECS)}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that decides a file's output, but for its role."""

    formats: tuple[str, ...]
    target: str | float
    metric: str
    options: Mapping[str, Any]
    """The metric's, with the display if it takes one."""
    display: Display
    alpha: str
    bits: int | None
    search: bool


def checked_settings(
    format: str | Iterable[str],
    *,
    target: str | float = DEFAULT_TARGET,
    metric: str = DEFAULT_METRIC,
    options: Mapping[str, Any] | None = None,
    display: str | Display = EVERYDAY_DISPLAY,
    alpha: str = "data",
    bits: int | None = None,
    search: bool = True,
) -> Settings:
    """The options of `compress`, or the first fault among them."""
    check_choice("alpha", alpha, ALPHA_MEANINGS)
    if bits is not None:
        check_choice("bits", bits, (8, 16))
    member, screen, taken = METRICS[metric], as_display(display), dict(options or {})
    if "display" in settings_of(member.measure, taken, f"the metric {metric!r}"):
        taken.setdefault("display", screen)
    if options:
        trial = np.zeros((64, 64), np.uint8)
        compare(trial, trial, metric, **taken)
    low, high = member.range
    low = 0.5 if metric == DEFAULT_METRIC else low  # Far below what any codec gives.
    if isinstance(target, Real) and low <= float(target) <= high and np.isfinite(float(target)):
        target = float(target)
    elif not (isinstance(target, str) and target in TARGETS):
        raise OptionError(
            f"target is {target!r}; choose from {', '.join(TARGETS)}, "
            f"or pass a score of {metric} from {low:g} to {high:g}"
        )
    return Settings(
        formats=_formats(format),
        target=target,
        metric=metric,
        options=taken,
        display=screen,
        alpha=alpha,
        bits=bits,
        search=bool(search),
    )


def _formats(format: str | Iterable[str]) -> tuple[str, ...]:
    names = (
        list(format) if isinstance(format, Iterable) and not isinstance(format, str) else [format]
    )
    allowed = set()
    for given in names or [""]:
        name = str(given).lower().lstrip(".")
        name = FORMAT_OF_SUFFIX.get(f".{name}", name)
        if name not in CODECS and name not in _GROUPS:
            choices = ", ".join([*_GROUPS, *CODECS])
            raise OptionError(f"cannot compress to the format {given!r}; choose from {choices}")
        allowed.update(_GROUPS.get(name, [name]))
    return tuple(name for name in CODECS if name in allowed)
