"""Fixations, one at a time and as columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles


class Fixation(NamedTuple):
    """When the eye rested, and its mean position then, in pixels."""

    start_ms: float
    end_ms: float
    """The time of its last sample."""
    x: float
    y: float

    @property
    def duration_ms(self) -> float:
        return self.end_ms - self.start_ms


@dataclass(frozen=True, eq=False)
class Fixations(Sequence[Fixation]):
    """A sequence of `Fixation`, whose fields it also has as arrays."""

    start_ms: Doubles
    end_ms: Doubles
    x: Doubles
    y: Doubles

    @classmethod
    def joined(cls, parts: Iterable["Fixations"]) -> "Fixations":
        return cls(*np.hstack([np.empty((4, 0)), *(part._columns for part in parts)]))

    @property
    def duration_ms(self) -> Doubles:
        return self.end_ms - self.start_ms

    def __len__(self) -> int:
        return len(self.x)

    def __iter__(self) -> Iterator[Fixation]:
        return map(Fixation, *(column.tolist() for column in self._columns))

    @overload
    def __getitem__(self, index: int) -> Fixation: ...

    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> "Fixations": ...

    def __getitem__(self, index: int | slice | NDArray[Any]) -> "Fixation | Fixations":
        taken = [column[index] for column in self._columns]
        return Fixations(*taken) if taken[0].ndim else Fixation(*map(float, taken))

    @property
    def _columns(self) -> list[Doubles]:
        return [self.start_ms, self.end_ms, self.x, self.y]


def as_columns(**columns: ArrayLike) -> list[Doubles]:
    """A user's lists of numbers, checked. What is masked or None becomes NaN."""
    arrays = []
    for name, given in columns.items():
        try:
            array = np.ma.filled(np.asanyarray(given).astype(np.float64, copy=False), np.nan)
        except (TypeError, ValueError):
            raise OptionError(f"{name} is not all numbers; pass a list of numbers") from None
        if array.ndim != 1:
            raise OptionError(f"{name} has shape {array.shape}; pass a list of numbers")
        arrays.append(np.require(array, requirements=["C", "W"]))
    if len(set(map(len, arrays))) > 1:
        lengths = ", ".join(f"{n} has {len(a):,}" for n, a in zip(columns, arrays, strict=True))
        raise OptionError(f"{lengths} values; pass lists of one length")
    return arrays
