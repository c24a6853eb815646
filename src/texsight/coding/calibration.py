"""What a named target means for a metric other than `fidelity`."""

from dataclasses import replace
from functools import lru_cache

from texsight.coding import DEFAULT_METRIC, DEFAULT_TARGET
from texsight.coding.judging import Judge, Judges, own_judges
from texsight.coding.search import Search
from texsight.coding.settings import Settings, checked_settings
from texsight.coding.subject import subject_of
from texsight.imaging.arrays import Image
from texsight.imaging.displays import Display
from texsight.imaging.reading import decode_image
from texsight.quality import METRICS
from texsight.samples import material, photograph

_SIDE_PX = 256
_BACKSTOP = 2  # Times the load of the target.


def judges_for(settings: Settings) -> Judges:
    """A named target is the metric's second best score on six samples compressed to that target.

    Several metrics saturate, or miss whole kinds of damage. A name promises a look, so `fidelity`
    stands behind it. A number is the metric's alone.
    """
    judges = own_judges(settings)
    if settings.metric == DEFAULT_METRIC:
        return judges
    return replace(judges, colour=_judge(settings, grey=False), grey=_judge(settings, grey=True))


def _judge(settings: Settings, *, grey: bool) -> Judge:
    member = METRICS[settings.metric]

    def score_at(name: str) -> float:
        if name == "lossless":
            return member.identical
        pairs = _compressed_samples(name, settings.display, grey)
        scores = (float(member.measure(*pair, **settings.options).score) for pair in pairs)
        return sorted(scores, reverse=member.higher_is_better)[1]

    usual, target = score_at(DEFAULT_TARGET), settings.target
    if not isinstance(target, str):
        return Judge(settings.metric, settings.options, target, usual)
    own = own_judges(settings).own
    backstop = replace(own, target=1 / (1 + _BACKSTOP * (1 / own.target - 1)))
    score = usual if target == DEFAULT_TARGET else score_at(target)
    return Judge(settings.metric, settings.options, score, usual, backstop if own.limit else None)


@lru_cache(8)
def _compressed_samples(target: str, display: Display, grey: bool) -> list[tuple[Image, Image]]:
    settings = checked_settings("avif", target=target, display=display)
    images = [material(name, size=(_SIDE_PX,) * 2).image for name in ("bricks", "dots", "pebbles")]
    grains = (photograph(name)[:_SIDE_PX, :_SIDE_PX, None] for name in ("brick", "grass", "gravel"))
    images += [images[-1] // 2 + grain // 2 for grain in grains]
    images = [image[..., 1] if grey else image for image in images]
    pairs, judge = [], own_judges(settings).own
    for image in images:
        subject = subject_of(image, "colour", settings)
        search = Search.of(subject, judge, settings)
        files = {id(trial): data for trial, data in search.advance(subject, judge.limit)}
        pairs.append((image, decode_image(files[id(search.nearest(judge.limit))])))
    return pairs
