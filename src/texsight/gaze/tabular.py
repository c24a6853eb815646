"""Gaze from tables: samples, as in Tobii's exports, or a list of fixations."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from texsight.errors import FileError
from texsight.gaze.columns import ms_in_unit, roles_of
from texsight.gaze.eyes import is_valid, sight_of
from texsight.gaze.fixations import Fixations
from texsight.gaze.screens import Placement, Size, ppd_of
from texsight.gaze.trials import Samples, Trial
from texsight.imaging.arrays import Doubles
from texsight.tables.table import Cells, Table, listed, shown
from texsight.tables.writing import as_given

Rows = NDArray[np.intp]

_EYES = {"both": "", "left": "_left", "right": "_right"}
_STEPS_MS = 0.45, 140.0  # From 2.2 kHz to 7 Hz a step tells its unit, and is no fixation's.
_LONGEST_FIXATION_MS = 10_000
_RESTART_MS = 100
_NO_STIMULUS = "No media"
_TOBII_CODES = "ValidityLeft", "ValidityRight"
_TOBII_WORST_VALIDITY = 1  # From 2 on, it is not known which eye was seen.
_MOST_SHARE = 2.0


def read_trials(table: Table, columns: Mapping[str, str], eye: str, fixations: bool) -> list[Trial]:
    """`columns` names the column for some roles; `fixations` says that each row is one."""
    return _Gaze(table, columns, fixations).trials(eye)


class _Gaze:
    def __init__(self, table: Table, columns: Mapping[str, str], fixations: bool) -> None:
        named = {role: table.find(name) for role, name in columns.items()}
        roles = roles_of([name for name in table.names if name not in named.values()]) | named
        self.table, self.roles = table, roles
        self._is_on_image = "image_x" in roles and "x" not in roles
        has_samples = "time" in roles and not roles.keys().isdisjoint({"x", "x_left", "x_right"})
        is_timed = "duration" in roles or {"start", "end"} <= roles.keys()
        may_be_listed = is_timed or "fixation_x" in roles
        self.is_listed = fixations or (may_be_listed and not (has_samples and self._is_dense()))
        for axis in (each for each in "xy" if each not in named):
            if self._is_on_image and f"image_{axis}" in roles:
                roles[axis] = roles[f"image_{axis}"]
            elif self.is_listed and f"fixation_{axis}" in roles:
                roles[axis] = roles[f"fixation_{axis}"]

    def trials(self, eye: str) -> list[Trial]:
        x, y = sight_of(self.table.path, self._eyes, eye)
        if not np.isfinite(x).any():
            raise FileError(f"{self.table.path}: no row has both an x and a y; check the export")
        if max(np.nanpercentile(np.abs([x, y]), 99, axis=1)) < _MOST_SHARE:
            raise FileError(
                f"{self.table.path}: its positions are shares of the screen; multiply them by the "
                "screen's width and height in pixels"
            )
        stimuli, observers = self._texts("stimulus"), self._texts("observer")
        stimuli = np.where(stimuli == "", self._texts("scene"), stimuli)
        if self.is_listed:
            times, end = self._spans()
            is_fixation = np.array([e.lower().startswith("fix") for e in self._texts("event")])
            kept = np.flatnonzero(np.isfinite(x + y) & (is_fixation | (not is_fixation.any())))
        else:
            times = self._times()
            # A row for an event or a mouse click names nothing, and must not split a trial.
            kept = np.flatnonzero(
                np.isfinite(times) & (np.isfinite(x) | (stimuli != "") | (stimuli == "").all())
            )
        placements = [self._numbers(f"media_{name}") for name in ("x", "y", "height", "width")]
        screen, ppd = self._screen(), self._ppd()
        return [
            Trial(
                file=self.table.path,
                observer=as_given(observers[rows[0]]) or self.table.path.stem,
                stimulus="" if stimuli[rows[0]] == _NO_STIMULUS else as_given(stimuli[rows[0]]),
                samples=None if self.is_listed else Samples(times[rows], x[rows], y[rows]),
                listed=_in_turn(times[rows], end[rows], x[rows], y[rows])
                if self.is_listed
                else None,
                ppd=ppd,
                screen_px=screen,
                placement=Placement("image")
                if self._is_on_image
                else _placement(*(each[rows[len(rows) // 2]] for each in placements)),
            )
            for rows in self._groups(kept, stimuli, times)
        ]

    def _groups(self, kept: Rows, stimuli: Cells, times: Doubles) -> Iterator[Rows]:
        """A stimulus that is shown again, or a clock that starts again, makes another trial."""
        frame = pd.DataFrame(
            {role: self._texts(role) for role in ("observer", "recording", "trial")}
        )
        if self.is_listed:
            frame["stimulus"] = stimuli
        groups = frame.iloc[kept].groupby(list(frame), sort=False).indices.values()
        for rows in sorted((kept[each] for each in groups), key=lambda rows: rows[0]):
            restarts = np.diff(times[rows]) < -_RESTART_MS
            if restarts.sum() > (0.3 if self.is_listed else 0.02) * len(rows) + 1:
                restarts[:] = False  # The rows are in no order of time at all.
            changes = restarts | (stimuli[rows[1:]] != stimuli[rows[:-1]])
            yield from np.split(rows, np.flatnonzero(changes) + 1)

    @cached_property
    def _eyes(self) -> dict[str, Doubles]:
        eyes = {}
        for name, side in _EYES.items():
            if f"x{side}" in self.roles:
                self._need(f"y{side}")
                points = np.array([self._numbers(f"x{side}"), self._numbers(f"y{side}")])
                for role in {"valid", f"valid{side}"} & self.roles.keys():
                    points[:, self._is_invalid(role)] = np.nan
                eyes[name] = points
        if not eyes:
            self._need("x")
        return eyes

    def _is_invalid(self, role: str) -> NDArray[np.bool_]:
        """Tobii Studio's codes run from 0, certain, to 4, lost. Elsewhere 0 is false."""
        name = self.roles[role]
        values = self.table.numbers(name, truths=True)
        is_code = self.table.is_numeric(name) and (name in _TOBII_CODES or (values > 1).any())
        return values > _TOBII_WORST_VALIDITY if is_code else values == 0

    def _times(self) -> Doubles:
        self._need("time", ", or --fixations if each row is one")
        step, scale = self._step()
        if not self._is_sampled():
            raise FileError(
                f"{self.table.path}: by {shown(self.roles['time'])}, rows are {step:.4g} apart, "
                "which is no tracker's rate; correct its unit, or pass --fixations if each is one"
            )
        return self._numbers("time") * scale

    def _step(self) -> tuple[float, float]:
        """The usual step of the time column, and the ms in its unit."""
        step = _typical(np.diff(self._numbers("time")))
        return step, ms_in_unit(self.roles["time"]) or _unit_of(step, _STEPS_MS[0] * 1e3)

    def _is_sampled(self) -> bool:
        step, scale = self._step()
        least = _STEPS_MS[0] / (10 if ms_in_unit(self.roles["time"]) else 1)
        return not step or least <= step * scale <= _STEPS_MS[1]

    def _is_dense(self) -> bool:
        """Whether rows are samples, which repeat the duration of their fixation or their trial."""
        own = self._texts("duration" if "duration" in self.roles else "start")
        return self._is_sampled() and bool(np.mean(own[1:] == own[:-1]) > 0.5)

    def _spans(self) -> tuple[Doubles, Doubles]:
        """Starts and ends in ms. With no start, the end is the duration. What is unknown is NaN."""
        first = "start" if "start" in self.roles else "time"
        start, end, duration = map(self._numbers, (first, "end", "duration"))

        def scale(role: str, lengths: Doubles) -> float:
            named = ms_in_unit(self.roles.get(role, ""))
            return named or _unit_of(_typical(lengths), _LONGEST_FIXATION_MS)

        if "duration" not in self.roles:
            return start * scale(first, end - start), end * scale("end", end - start)
        start = start * scale(first, end - start if "end" in self.roles else np.diff(start))
        return start, np.nan_to_num(start) + duration * scale("duration", duration)

    def _screen(self) -> Size | None:
        height, width = (self._numbers(f"screen_{name}")[0] for name in ("height", "width"))
        if height > 0 and width > 0:
            return float(height), float(width)
        found = re.fullmatch(r"(\d+) ?x ?(\d+)", self._texts("screen")[0])
        return (int(found[2]), int(found[1])) if found else None

    def _ppd(self) -> float | None:
        """Some exports give each point in mm as well, and the eye's distance."""
        for side in "left", "right":
            if side in self._eyes:
                x, in_mm = self._eyes[side][0], self._numbers(f"x_{side}_mm")
                distances = self._numbers(f"distance_{side}")
                known = is_valid(x, in_mm) & (distances > 0)
                if known.any() and in_mm[known].std() > 1:
                    return ppd_of(x[known].std() / in_mm[known].std(), np.median(distances[known]))
        return None

    def _numbers(self, role: str) -> Doubles:
        name = self.roles.get(role)
        return np.full(len(self.table.rows), np.nan) if name is None else self.table.numbers(name)

    def _texts(self, role: str) -> Cells:
        name = self.roles.get(role)
        return np.full(len(self.table.rows), "", object) if name is None else self.table.texts(name)

    def _need(self, role: str, otherwise: str = "") -> None:
        if role not in self.roles:
            raise FileError(
                f"{self.table.path} has no column for {role}, among "
                f"{listed(self.table.all_names, 40)}; pass --column {role}=NAME{otherwise}"
            )


def _typical(values: Doubles) -> float:
    return float(np.median(values[values > 0])) if (values > 0).any() else 0.0


def _unit_of(length: float, most_ms: float) -> float:
    """The ms in whichever of s, ms, µs and ns makes a length largest, yet under `most_ms`."""
    return float(1e3 ** (np.ceil(np.log(most_ms / length) / np.log(1e3)) - 1)) if length else 1.0


def _in_turn(start: Doubles, end: Doubles, x: Doubles, y: Doubles) -> Fixations:
    """With durations alone, each starts as the one before it ends."""
    durations = np.nan_to_num(np.where(np.isnan(start), end, end - start)).clip(min=0)
    start = np.where(np.isnan(start), np.cumsum(durations) - durations, start)
    return Fixations(start, start + durations, x, y)


def _placement(x: float, y: float, height: float, width: float) -> Placement:
    if not (np.isfinite(x + y) and height > 0 and width > 0):
        return Placement("auto")
    return Placement("at", (float(x), float(y)), 0, (float(height), float(width)))
