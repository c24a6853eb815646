"""Checks on the options of a method."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from texsight.errors import OptionError

Choice = tuple[str, Mapping[str, Any]]
"""A method's name and its options."""
Choices = str | Iterable[str | Choice]


def as_choices(given: Choices) -> list[Choice]:
    """From a name, or from a list of names and (name, options) pairs."""
    listed = [given] if isinstance(given, str) else given
    choices = [(each, {}) if isinstance(each, str) else each for each in listed]
    if not (choices and all(isinstance(each, Sequence) and len(each) == 2 for each in choices)):
        raise OptionError(f"{given!r} names no methods; pass a name, or a list of (name, options)")
    return choices


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    """Refuse a value that is not one of `choices`."""
    if not np.isscalar(value) or value not in choices:
        raise OptionError(f"{name} is {value!r}; choose from {', '.join(map(repr, choices))}")


def check_whole(name: str, value: object, low: int, high: float = math.inf) -> None:
    """Refuse anything but a whole number from `low` to `high`."""
    if not (isinstance(value, int | np.integer) and low <= value <= high):
        limits = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise OptionError(f"{name} is {value!r}; pass a whole number {limits}")


def check_positive(name: str, value: object) -> None:
    """Refuse anything but a finite number above 0."""
    if not (isinstance(value, int | float | np.integer | np.floating) and 0 < value < math.inf):
        raise OptionError(f"{name} is {value!r}; pass a finite number above 0")


def settings_of(
    method: Callable[..., object], options: Mapping[str, object], owner: str
) -> dict[str, object]:
    """The method's keyword options, defaults included. Refuses those that it does not take."""
    parameters = inspect.signature(method).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
    if unknown := sorted(options.keys() - defaults.keys()):
        choices = f"choose from {', '.join(defaults)}" if defaults else "it takes none"
        raise OptionError(f"{owner} has no option {unknown[0]!r}; {choices}")
    return defaults | dict(options)
