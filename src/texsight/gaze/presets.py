"""What counts as a fixation. The command's help reads this, so it imports no NumPy."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Rule:
    dispersion_deg: float
    duration_ms: float
    max_gap_ms: float = 75.0
    speed_deg_s: float | None = None
    """If set, a faster step ends a window, and the limits rise with a tracker's noise."""


PRESETS = {
    "coders": Rule(dispersion_deg=3.0, duration_ms=40, speed_deg_s=30),
    "thesis": Rule(dispersion_deg=1.2, duration_ms=200),
}
DEFAULT_PRESET = "coders"
ROUNDING_MS = 1e-6

EYES = "both", "left", "right"
PLACEMENTS = "auto", "centered", "fit", "stretch", "image"


def checked_rule(
    preset: str = DEFAULT_PRESET,
    dispersion_deg: float | None = None,
    duration_ms: float | None = None,
    max_gap_ms: float | None = None,
) -> Rule:
    """A preset, with what the user has changed."""
    from texsight.options import check_choice, check_positive

    check_choice("preset", preset, list(PRESETS))
    given = {"dispersion_deg": dispersion_deg, "duration_ms": duration_ms, "max_gap_ms": max_gap_ms}
    changes = {name: value for name, value in given.items() if value is not None}
    for name, value in changes.items():
        check_positive(name, value)
    return replace(PRESETS[preset], **changes)
