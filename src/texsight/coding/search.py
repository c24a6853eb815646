"""The search for the smallest file within a limit of load.

Each variant is probed once. From then on, whichever promises the smallest file gets the next
encode, until none promises a real gain over the best file in hand. A search holds no pixels and no
files, so it can go from worker to worker, and be taken up again at another limit.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from texsight.coding import CODECS
from texsight.coding.judging import Judge
from texsight.coding.prediction import MIDDLING, Cues, cues_of, curve_of
from texsight.coding.settings import Settings
from texsight.coding.subject import Subject
from texsight.coding.trials import Attempt, Trial, attempt, keeping, subsampling_load
from texsight.coding.variants import Variant, variants_for
from texsight.errors import FileError
from texsight.imaging.writing import encode_image

_WORTHWHILE = 0.98
_HARMLESS, _HOPELESS = 0.5, 1.5  # The load of subsampling alone, as a share of the limit.
_TRIALS_BY_CURVE, _TRIALS_A_VARIANT = 4, 12
_DOUBT = 0.2  # In the logarithm of a size, for each level that it is extrapolated.
_LOWEST_LEVEL = -4.0
_SLOPES = 0.25, 4.0  # Of a texture's level against its curve's.
_LOSSLESS_SHARE = 0.25  # Of PNG's size: the least that another lossless format is likely to need.
_REHEARSED_PIXELS, _SQUARE_PX = 3 * 2**20, 256
_SAMPLE_STRIPS, _STRIP_ROWS = 8, 16


class Step(NamedTuple):
    """An encode worth making, and the size that it is expected to give."""

    size: float
    variant: Variant
    quality: int | None
    luck: float = 1.0
    """The share of that size that it could well give."""

    @property
    def hope(self) -> float:
        return self.size * self.luck


@dataclass(kw_only=True)
class Search:
    """What is known of one image."""

    role: str
    judge: Judge
    variants: list[Variant]
    cues: Cues
    png_size: float
    """A guess from a sample."""
    chroma_load: float
    """That of subsampling alone."""
    blind: bool
    """Whether each quality is taken to give its predicted load."""
    trials: list[Trial] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Of the encoders that failed, whose variants were then dropped."""
    rehearsal: Trial | None = None
    """The best of a search on a large image's sample. Its variant leads, and from its quality."""

    @classmethod
    def of(cls, subject: Subject, judge: Judge, settings: Settings) -> "Search":
        variants = variants_for(subject, settings.formats)
        lossy = [] if settings.target == "lossless" else [each for each in variants if each.lossy]
        lossless = [each for each in variants if not each.lossy]
        may_subsample = any(each.subsampling == "4:2:0" for each in lossy)
        return cls(
            role=subject.role,
            judge=judge,
            variants=lossy + lossless,
            cues=cues_of(subject) if lossy else MIDDLING,
            png_size=_png_size(subject) if lossless and lossy else 0,
            chroma_load=subsampling_load(subject, judge) if may_subsample else 0,
            blind=not settings.search,
        )

    @property
    def encodes(self) -> int:
        return sum(not trial.kept for trial in self.trials)

    def advance(self, subject: Subject, limit: float) -> Iterator[Attempt]:
        """Make each encode that is worth making at this limit."""
        if not (self.trials or self.blind) and (sample := _sample_of(subject)):
            self._rehearse(sample, limit)
        if subject.source and not self.trials:
            yield self._noted(keeping(subject.source, self.judge))
        while step := self._next(limit):
            try:
                yield self._noted(attempt(subject, self.judge, step.variant, step.quality))
            except FileError as error:
                self.faults.append(str(error))
                self.variants.remove(step.variant)

    def has_next(self, limit: float) -> bool:
        return self._next(limit) is not None

    def best(self, limit: float) -> Trial | None:
        """The smallest within the limit; of equals, the least damaged, and then the first."""
        passing = (trial for trial in self.trials if trial.load <= limit)
        return min(passing, key=lambda trial: (trial.size, trial.load), default=None)

    def nearest(self, limit: float) -> Trial:
        """`best`, or failing that the least damaged."""
        return self.best(limit) or min(self.trials, key=lambda trial: (trial.load, trial.size))

    def expected_size(self, limit: float) -> float:
        """The size that `advance` is likely to reach."""
        probed = {trial.variant for trial in self.trials}
        steps = (self._lossy_step(each, limit) for each in self._lossy(limit) if each in probed)
        sizes = [step.size for step in steps if step and step.size < math.inf]
        if best := self.best(limit):
            return min([best.size, *(size for size in sizes if size < _WORTHWHILE * best.size)])
        untried = any(not each.lossy for each in self.variants)
        return min(sizes, default=self.png_size if untried else self.nearest(limit).size)

    def _rehearse(self, sample: Subject, limit: float) -> None:
        lossy = [each for each in self.variants if each.lossy]
        small = replace(self, variants=lossy, trials=[], faults=[])
        deque(small.advance(sample, limit), 0)
        self.rehearsal = small.best(limit)

    def _noted(self, made: Attempt) -> Attempt:
        trial, data = made
        if self.blind and trial.quality:
            level = curve_of(trial.variant, self.role).level(trial.quality, self.cues)
            trial = replace(trial, load=math.exp(level))
        self.trials.append(trial)
        return trial, data

    def _next(self, limit: float) -> Step | None:
        best = self.best(limit)
        tried = {trial.variant for trial in self.trials if not trial.kept}
        steps = self._lossy_steps(limit)
        if not (self.blind and any(trial.quality and trial.load <= limit for trial in self.trials)):
            lossless = (each for each in self.variants if not each.lossy and each not in tried)
            size = math.inf if self.blind and any(steps) else _LOSSLESS_SHARE * self.png_size
            steps += [Step(size, each, None) for each in lossless]
        step = min(filter(None, steps), key=lambda step: step.hope, default=None)
        return step if step and (not best or step.hope < _WORTHWHILE * best.size) else None

    def _lossy_steps(self, limit: float) -> list[Step | None]:
        """The others wait for a leader to fail."""
        steps = {each: self._lossy_step(each, limit) for each in self._lossy(limit)}
        if self.rehearsal and (leader := self.rehearsal.variant) in steps:
            passes = any(each.variant == leader and each.load <= limit for each in self.trials)
            if passes or steps[leader]:
                return [steps[leader]]
        return list(steps.values())

    def _lossy(self, limit: float) -> list[Variant]:
        """Those that stand a chance at this limit."""
        lossy = [each for each in self.variants if each.lossy]
        halved = [each for each in lossy if each.subsampling == "4:2:0"]
        others = [each for each in lossy if each not in halved]
        if self.chroma_load > (_HARMLESS if self.blind else _HOPELESS) * limit:
            lossy = others or lossy
        elif self.chroma_load < _HARMLESS * limit:
            stuck = any(trial.quality == 100 and trial.load > limit for trial in self.trials)
            done = {
                each.format for each in halved if not (stuck or CODECS[each.format].cheap_chroma)
            }
            lossy = [each for each in lossy if each in halved or each.format not in done]
        return lossy[:1] if self.blind else lossy

    def _lossy_step(self, variant: Variant, limit: float) -> Step | None:
        """The lowest untried quality that should pass. A first probe claims a size of 0."""
        curve, aim = curve_of(variant, self.role), _level(limit)
        own = {curve.rung(t.quality): t for t in self.trials if t.variant == variant and t.quality}
        count = len(curve.qualities)
        if not own:
            levels = curve.levels + curve.offset(self.cues) + self._surprise()
            return Step(0, variant, curve.qualities[_lowest_below(levels, aim, 0, count - 1)])
        passes = min((rung for rung in own if own[rung].load <= limit), default=count)
        fails = max((rung for rung in own if rung < passes), default=-1)
        if passes - fails < 2 or len(own) >= _TRIALS_A_VARIANT:
            return None
        is_bracketed = fails >= 0 and passes < count
        near = [fails, passes] if is_bracketed else sorted(own, reverse=passes == count)[:2]
        levels = _through(curve.levels, {rung: _level(own[rung].load) for rung in near})
        rung = _lowest_below(levels, aim, fails + 1, min(passes, count - 1))
        if len(own) > _TRIALS_BY_CURVE and rung != passes:  # The curve does not suit this judge.
            rung = (fails + passes) // 2
        if rung == passes:
            return None
        log_sizes = _through(curve.log_sizes, {each: math.log(own[each].size) for each in near})
        reach = min(abs(levels[rung] - levels[each]) for each in near)
        return Step(
            math.exp(log_sizes[rung]), variant, curve.qualities[rung], math.exp(-_DOUBT * reach)
        )

    def _surprise(self) -> float:
        """How far the last trial lay above its predicted level."""
        for trial in (*reversed(self.trials), self.rehearsal):
            if trial and trial.quality:
                predicted = curve_of(trial.variant, self.role).level(trial.quality, self.cues)
                return _level(trial.load) - predicted
        return 0.0


def _level(load: float) -> float:
    return max(math.log(max(load, 1e-30)), _LOWEST_LEVEL)


def _lowest_below(levels: np.ndarray, aim: float, low: int, high: int) -> int:
    return next((rung for rung in range(low, high) if levels[rung] <= aim), high)


def _through(curve: np.ndarray, points: dict[int, float]) -> np.ndarray:
    """The curve, shifted and stretched to pass through one or two values by rung."""
    (first, value), *others = points.items()
    slope = 1.0
    for second, other in others:
        measured = (other - value) / (curve[second] - curve[first])
        # Between neighbours, the measure's roughness outweighs its slope.
        slope = float(np.clip(measured, *_SLOPES)) if abs(second - first) > 1 else slope
    return np.asarray(value + slope * (curve - curve[first]))


def _sample_of(subject: Subject) -> Subject | None:
    """Sixteen squares from all over a large image."""
    height, width = subject.pixels.shape[:2]
    if height * width < _REHEARSED_PIXELS or min(height, width) < 4 * _SQUARE_PX:
        return None
    rows, columns = (
        np.add.outer(np.arange(1, 8, 2) * side // 8 // 64 * 64, np.arange(_SQUARE_PX)).ravel()
        - _SQUARE_PX // 2
        for side in (height, width)
    )
    return replace(subject, pixels=subject.pixels[np.ix_(rows, columns)], source=None)


def _png_size(subject: Subject) -> float:
    pixels = subject.pixels
    step = max(_STRIP_ROWS, len(pixels) // _SAMPLE_STRIPS)
    sample = np.concatenate(
        [pixels[top : top + _STRIP_ROWS] for top in range(0, len(pixels), step)]
    )
    return len(encode_image(sample, "png")) * len(pixels) / len(sample)
